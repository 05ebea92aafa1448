"""The listing task, and its raw answers."""
