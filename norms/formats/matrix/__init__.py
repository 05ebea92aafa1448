"""Matrices, which have concepts along one side and features along the other."""
