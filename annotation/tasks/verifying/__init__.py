"""Rounds, leases, votes, verdicts and rulings."""
