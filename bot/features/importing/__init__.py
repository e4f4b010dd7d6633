"""Taking in a team's packs, decision records and chat history."""
