"""Notes, minutes and transcripts as passages, whatever kind of file they came in."""
