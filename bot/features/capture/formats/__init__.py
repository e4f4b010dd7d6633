"""What capture reads by code alone."""
