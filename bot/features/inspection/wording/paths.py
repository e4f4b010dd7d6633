"""Paths on a card, and in the digest."""

from collections.abc import Sequence

from minutebook.bot.reply import Button, Reply, fits_a_button
from minutebook.bot.wording.blocks import how, small
from minutebook.bot.wording.text import listed, plain, typed
from minutebook.storage.records.pack import Item
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal


def suggestion(project: Project, proposal: Proposal, patterns: Sequence[str]) -> Reply:
    paths = f"paths: {', '.join(patterns)}"
    command = f"amend {project.slug}/P{proposal.number}.{proposal.version}: {paths}"
    buttons = [Button("Add paths", command)] if fits_a_button(command) else []
    way = f"Its proposer can say {typed(f'amend P{proposal.number}: {paths}')}."
    offer = f"Is this about code? Changes to {plain(', '.join(patterns))} could be checked against it."
    return Reply.of(small(offer), how(way) if buttons else small(way), buttons=buttons)


def lead_nowhere(decisions: Sequence[Item]) -> str:
    names = listed([decision.id for decision in decisions], most=6)
    command = typed(f"propose change {decisions[0].id} paths: NEW")
    return f"The paths of {names} no longer match any file in the repository. If the code has moved, say {command}."
