"""From a file to entries: uploads, previews and sources."""
