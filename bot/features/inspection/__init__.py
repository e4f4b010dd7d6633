"""Which decisions bear on a change to the code, and which it seems to break."""
