"""The card on which a person confirms what the bot has prepared."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from minutebook.bot.reply import Button, Reply, Role, Style
from minutebook.bot.wording.blocks import how, small
from minutebook.bot.wording.changes import featured_in, in_full
from minutebook.bot.wording.forms import revising
from minutebook.bot.wording.text import bullets, fenced, gist, listed, paragraphs, plain, quoted, typed
from minutebook.storage.records.pack import Change
from minutebook.storage.records.review import Proposal
from minutebook.storage.records.talk import Errand

# Only code's word that a change was made begins with this.
DONE_MARK = "☑"
_NOUNS = {"D": "decision", "P": "proposal", "Q": "question"}
_MOST_LISTED = 6
_PROPOSING = "Propose this, for the team to approve."


class End(StrEnum):
    DONE = "done"
    CANCELLED = "cancelled"
    REPLACED = "replaced"
    LAPSED = "lapsed"


def card(errand: Errand, changes: Sequence[Change], name: str, *, changed: bool = False, slip: str = "") -> Reply:
    """`slip` is the command that their mistyped words meant. Someone who meant a vote may think it cast."""
    news = "Something has changed since that card, so nothing is done yet." if changed else ""
    buttons = (
        Button("Do it", f"do {errand.id}", Style.PRIMARY),
        Button("Edit", f"revise {errand.id}", form=revising(errand)),
        Button("Cancel", f"cancel {errand.id}"),
    )
    way = "Nothing happens until you confirm." + " Saying “yes” will do." * bool(errand.key and errand.message)
    vote = slip.startswith(("approve ", "reject "))
    if vote:
        way = f"Or say {typed(' '.join(slip.split()[:2]).rstrip(':：'))}."
    return Reply.of(
        news,
        small(f"**Shall I do this, {plain(name)}?**"),
        *featured_in(errand.shown, changes),
        small("No vote is counted until you confirm." * vote),
        how(way),
        buttons=buttons,
        card=True,
    )


def closed(errand: Errand, changes: Sequence[Change], name: str, end: End) -> Reply:
    if end is End.DONE:
        heading = small(f"{DONE_MARK}\ufe0f **Done, as {plain(name)} confirmed**")
        # The record's fields are on the proposal's own card, just below.
        return Reply.of(
            heading, *(each for each in featured_in(errand.shown, changes) if each.role is not Role.FIELD), card=True
        )
    texts = {
        End.CANCELLED: f"**Cancelled** by {plain(name)}. Nothing was changed.",
        End.REPLACED: "**Replaced** by a newer card. Nothing was changed.",
        End.LAPSED: "**Lapsed** after a day. Nothing was changed. Ask me again if you still want it.",
    }
    return Reply(texts[end], card=True)


def remembered(commands: Sequence[str], end: End | None) -> str:
    """What later prompts hold in place of the card."""
    return f"(Card from the prepare tool, {end or 'not confirmed yet'}: {' | '.join(commands)})"


def any_command(summary: str, text: str) -> str:
    return f"{plain(summary.partition('. ')[0])}:\n{quoted(plain(text))}"


def to_the_pack(changes: Sequence[Change], amends: Proposal | None, *, at_once: bool) -> str:
    lead = "Record this in the pack now." if at_once else _PROPOSING
    return paragraphs(f"Reword P{amends.number}, which clears its votes." if amends else lead, in_full(changes))


def in_turn(steps: Sequence[str]) -> str:
    """Several proposals share one heading."""
    heading = f"{_PROPOSING}\n\n"
    if steps[1:] and all(each.startswith(heading) for each in steps):
        return paragraphs("Propose each of these, for the team to approve.", *(each[len(heading) :] for each in steps))
    return paragraphs(*steps)


def on_a_proposal(verb: str, proposal: Proposal, reason: str = "") -> str:
    because = reason and f"Your reason:\n{quoted(plain(reason))}"
    return paragraphs(f"{verb} P{proposal.number}.", in_full(proposal.changes), because)


def how_to_edit(errand: Errand) -> Reply:
    lead = "Tell me in the card's thread what to change. Or copy this" if errand.by_model else "Copy this"
    return Reply(paragraphs(f"{lead}, mend it and send it to me:", *map(fenced, errand.commands)))


def gone() -> Reply:
    return Reply("That card is no longer open: it was used, cancelled or replaced, or is over a day old. Ask me again.")


def not_yours() -> Reply:
    return Reply("Only the person who asked can press that card. Ask me yourself, and I will prepare one for you.")


def which(letter: str, texts: Mapping[str, str]) -> Reply:
    lines = [f"**{name}** {gist(text)}" for name, text in list(texts.items())[-_MOST_LISTED:]]
    more = f"…and {len(texts) - len(lines)} more, from before these." if len(texts) > len(lines) else ""
    return Reply(paragraphs(f"Which {_NOUNS[letter]} do you mean?", bullets(lines), more))


def none_fits(letter: str, *, own: bool) -> Reply:
    return Reply(
        "You have no proposal waiting." if own else f"I can find no open {_NOUNS[letter]} that you could mean."
    )


def which_of(options: Sequence[str]) -> str:
    return f"Do you mean {listed(options, 'or', most=_MOST_LISTED)}?"


def yours_alone(command: str) -> Reply:
    return Reply(f"That has to come from you. Say {typed(command)}.")


def vote_on_the_card(proposal: Proposal, *others: Proposal) -> Reply:
    names = listed([f"P{each.number}" for each in (proposal, *others)], most=_MOST_LISTED)
    return Reply(f"Only you can cast your vote, so none is counted yet. Vote on {names} below.")


def only_words() -> str:
    return "_Nothing was changed by this answer. I change things only after you confirm a card._"
