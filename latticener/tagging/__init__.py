"""A trained model: its folder on disk, and tagging text with it."""
