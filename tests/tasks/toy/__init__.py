"""A third task, in which people give a word's first association. It shows that a folder and a line are enough."""
