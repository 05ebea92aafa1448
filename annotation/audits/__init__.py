"""Random samples of the coding that people code again blind: the machine's codes, or another person's."""
