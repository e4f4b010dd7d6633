"""The report: the pack and its history as one HTML file, from the command line or attached in chat."""
