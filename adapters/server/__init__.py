"""The one optional HTTP server. Nothing here is imported unless `MINUTEBOOK_LISTEN` is set."""
