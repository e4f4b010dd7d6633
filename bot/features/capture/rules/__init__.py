"""What capture decides without a model or the database."""
