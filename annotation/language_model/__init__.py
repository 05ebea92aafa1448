"""The site's language model as a second coder: its trial, what it is sent, and its page."""
