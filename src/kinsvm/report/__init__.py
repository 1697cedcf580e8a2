"""Records as terminal tables, plots and HTML pages."""
