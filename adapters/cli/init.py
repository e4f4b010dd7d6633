"""`minutebook init`."""


def init() -> None:
    """Connect Slack, Discord, Matrix and a model, step by step.

    Each answer is tried, then saved in this folder's .env. With a model, it asks whether to switch the listener on.
    Run in your team's checkout, it also offers to point coding agents to the pack.
    """
    from minutebook.adapters.cli.guide import guide

    guide()
