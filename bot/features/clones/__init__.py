"""Background researchers that work on parts of one request."""
