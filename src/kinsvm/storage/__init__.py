"""The file format of priors and models."""
