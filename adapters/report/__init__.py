"""The released paths of what is now in `bot/features/report/wording`."""
