"""Guessing whether an English word is a count noun, a mass noun, an abstract noun, a verb or an adjective."""
