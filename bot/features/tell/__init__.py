"""Carrying a message to another channel."""
