"""Listing a pack's topics, and having the model suggest those that are missing."""
