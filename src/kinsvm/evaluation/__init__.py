"""Does transfer help, how wrong can a model be, and what drives it."""
