"""Questions with options. People tick what they could accept, and the winner becomes an ordinary proposal."""
