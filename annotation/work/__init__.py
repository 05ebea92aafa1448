"""What every task shares: its interface, its assignments, the lease loop and the page that runs it."""
