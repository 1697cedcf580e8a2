"""Text, molecules and tables to matrices with named columns."""
