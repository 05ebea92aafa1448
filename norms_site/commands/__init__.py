"""One module for each group of `normsmith` commands."""
