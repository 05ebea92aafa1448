"""How well, and how quickly, a block is completed."""
