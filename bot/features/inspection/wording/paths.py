"""Paths on a card, and in the digest."""

from collections.abc import Sequence

from minutebook.bot.reply import Button, Reply
from minutebook.bot.wording.text import listed, typed
from minutebook.storage.records.pack import Item
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal

_BUTTON_CHARACTERS = 90


def suggestion(project: Project, proposal: Proposal, patterns: Sequence[str]) -> Reply:
    paths = f"paths: {', '.join(patterns)}"
    command = f"amend {project.slug}/P{proposal.number}.{proposal.version}: {paths}"
    return Reply(
        "Is this about code? To have changes there checked against it, its proposer can say "
        f"{typed(f'amend P{proposal.number}: {paths}')}.",
        (Button("Add paths", command),) if len(command) <= _BUTTON_CHARACTERS else (),
    )


def lead_nowhere(decisions: Sequence[Item]) -> str:
    names = listed([decision.id for decision in decisions], most=6)
    command = typed(f"propose change {decisions[0].id} paths: NEW")
    return f"The paths of {names} no longer match any file in the repository. If the code has moved, say {command}."
