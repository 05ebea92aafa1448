"""Long tables, which have a row for each pair or for each participant's answer."""
