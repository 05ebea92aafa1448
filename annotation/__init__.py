"""What people verify: proposals, votes, verdicts, studies and releases."""
