"""Risk bounds as pure functions."""
