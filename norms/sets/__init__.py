"""Norm sets, and the standing entries that are derived from them."""
