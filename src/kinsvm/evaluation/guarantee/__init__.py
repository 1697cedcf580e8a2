"""Fitting a classifier together with a bound on its error, with no held-out rows."""
