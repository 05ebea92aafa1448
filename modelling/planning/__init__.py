"""What each route to new norms will cost, and how good its norms will be. docs/estimates.md has the method."""
