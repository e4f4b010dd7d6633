"""What a team can do without, one folder each. They join the core through `bot/hooks.py`, and the core imports none."""

# In the order in which their hooks run, after the core's own. Each has the features that it needs, which come earlier.
FEATURES: dict[str, tuple[str, ...]] = {
    "capture": (),
    "blackboard": ("capture",),
    "agents": (),
    "work": (),
    "clones": ("work",),
    "tell": (),
    "importing": (),
    "topics": (),
    "report": (),
    "reminders": (),
    "chasing": (),
    "choices": (),
    "inspection": (),
    "pulls": ("inspection",),
}


class BadFeature(Exception):
    """The text is for the operator. Going on without the feature would leave what it stored unerased."""
