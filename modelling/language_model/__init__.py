"""The site's language model: its settings, one request to it, and a batch of prompts as a job."""
