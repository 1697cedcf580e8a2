"""Predictions for the rows of a file, streamed from reader to writer."""
