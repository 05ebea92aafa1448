"""What crosses jobs: importing, taking back, merging, excluding and erasing. Each makes plain calls downward."""
