"""What every layer may use: errors, array types, progress and parallel work."""
