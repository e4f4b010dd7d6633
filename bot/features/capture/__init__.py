"""Finding the decisions in threads, minutes and transcripts, for a person to tick and submit."""
