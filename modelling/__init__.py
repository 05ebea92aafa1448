"""What the model predicts: runs, vector spaces and the explorer."""
