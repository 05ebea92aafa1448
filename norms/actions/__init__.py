"""Writes: atomic, keyword-only functions that record who did it."""
