"""A round trains a model, and turns its predictions into proposals."""
