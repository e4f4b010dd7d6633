"""Objecting to some of a proposal's changes."""

from collections.abc import Collection

from minutebook.bot.reply import Button, Reply
from minutebook.bot.rules.parts import changes_in, is_divisible, parts_of
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.cards import LONGEST_REASON, exact_id, which_changes
from minutebook.bot.wording.changes import PAGE, in_full, numbered
from minutebook.bot.wording.text import gist, paragraphs, plain, quoted, typed
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal


def choices(project: Project, proposal: Proposal, page: int) -> Reply:
    name, exact = f"P{proposal.number}", exact_id(project, proposal)
    if not is_divisible(proposal):
        return Reply(f"{name} stands or falls as one. To object, say {typed(f'reject {name} REASON')}.")
    parts = list(parts_of(proposal).items())
    pages = -(-len(parts) // PAGE)
    page = max(1, min(page, pages))
    shown = dict(parts[(page - 1) * PAGE : page * PAGE])
    heading = f"**Which change in {name} do you object to?**" + f" Page {page} of {pages}." * (pages > 1)
    effect = "No vote is counted yet. What you name is set apart with your objection, and the rest goes on."
    way = f"Say {typed(f'object to {min(shown)} in {name}: REASON')}, with one number or more."
    buttons = [Button(f"Object to {number}", f"object to {number} in {exact}") for number in shown]
    if page < pages:
        buttons.append(Button("Next page", f"object in {project.slug}/{name} page {page + 1}"))
        way += f" For more, say {typed(f'object in {name} page {page + 1}')}."
    return Reply.of(heading, numbered(shown), effect, how(way), buttons=buttons)


def objecting(proposal: Proposal, numbers: Collection[int], reason: str) -> str:
    lead = f"Object to {which_changes(numbers)} of P{proposal.number}."
    because = reason and f"Your reason:\n{quoted(plain(reason))}"
    return paragraphs(lead, in_full(changes_in(parts_of(proposal), numbers)), because)


def set_apart(whole: Proposal, numbers: Collection[int], apart: Proposal, name: str, reason: str) -> Reply:
    """It repeats no change, since only cards are kept true after an erasure."""
    rest = f"P{whole.number}"
    return Reply(
        f"{plain(name)} objects to {which_changes(numbers)} of {rest}"
        f"{f': {gist(reason, LONGEST_REASON)}' if reason else '.'}\n"
        f"That is now P{apart.number}, which is blocked. The rest goes on as {rest}, with a new card to vote on."
    )


def no_such_part(proposal: Proposal, number: int) -> Reply:
    name = f"P{proposal.number}"
    if other := dict(proposal.set_apart).get(number):
        return Reply(
            f"Nothing is counted: change {number} of {name} has been set apart already, as P{other}. "
            f"To object to it too, say {typed(f'reject P{other} REASON')}."
        )
    return Reply(f"Nothing is counted: {name} has no change {number}. {typed(f'object in {name}')} lists them.")


def would_lose_objection(proposal: Proposal, objector: str) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"Nothing is counted. {plain(objector)} has a vote on {name} only because it changes the rules, so their "
        f"objection would be lost if it were divided. To object to all of it, say {typed(f'reject {name} REASON')}."
    )


def yours_to_say(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"Only you can cast your vote. Here is {name}. To object to one of its changes, say "
        f"{typed(f'object to N in {name}: REASON')}, where N is its number on the card."
    )
