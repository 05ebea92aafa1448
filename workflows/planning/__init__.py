"""The plan: the routes to new norms with a project’s own figures, and setting up the one that is chosen."""
