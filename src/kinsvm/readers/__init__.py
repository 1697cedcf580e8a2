"""Users' files to tasks."""
