"""GitHub, GitLab, and Gitea or Forgejo, behind `bot/ports/git_host.py`."""
