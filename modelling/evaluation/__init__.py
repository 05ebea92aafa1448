"""How good a model is: splits, metrics and simulated studies."""
