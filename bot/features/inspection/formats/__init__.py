"""How changes are read."""
