"""Blocks on the site. Their questions are verifying's, and their model is `modelling.completion`."""
