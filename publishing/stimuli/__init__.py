"""The pages for choosing stimuli: concepts and features by their measures, word variables and word pairs."""
