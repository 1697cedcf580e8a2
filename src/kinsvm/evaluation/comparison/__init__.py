"""Does transfer help on these tasks? Each in turn is the target, and the others its sources."""
