"""Pull requests hear of decisions, and the team hears of those that break one."""
