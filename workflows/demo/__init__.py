"""The demo project: model-written norms and simulated people, taken through the product’s own steps."""
