"""What is known: people, projects, concepts, features and entries."""
