"""Questions that come from suggestions, and the features that they bring."""
