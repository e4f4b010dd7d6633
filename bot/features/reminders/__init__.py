"""`remind me friday TEXT`: a private message to oneself, later."""
