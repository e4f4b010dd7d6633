"""Stand-ins for the APIs of GitHub and GitLab, on loopback. They refuse what the real ones are known to refuse."""
