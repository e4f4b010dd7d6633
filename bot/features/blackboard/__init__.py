"""What the listeners notice in talk and commits."""
