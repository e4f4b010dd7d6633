"""Personal tokens, the daemon on a person's machine, and the commands that it runs."""
