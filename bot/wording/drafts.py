"""Text that waits for a person to send it on."""

from collections.abc import Sequence
from dataclasses import dataclass

from minutebook.bot.reply import Block, Button, Reply, Style
from minutebook.bot.wording.blocks import how, small
from minutebook.bot.wording.cards import LONGEST_REASON, exact_id
from minutebook.bot.wording.changes import featured, item_line
from minutebook.bot.wording.forms import editing
from minutebook.bot.wording.projects import Readership, everyone_in
from minutebook.bot.wording.text import bullets, gist, listed, paragraphs, plain, quoted, typed
from minutebook.storage.records.pack import Item
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Draft, Proposal

REPOSITORY = "anyone who can read its repository"


@dataclass(frozen=True, slots=True)
class Readers:
    """Who would read it, where that is more people than can read it now."""

    project: Project
    sides: Sequence[Readership]
    boundaries: Sequence[Item]


def shown(draft: Draft, readers: Readers | None, broken: Sequence[Item] = (), *, unchecked: bool = False) -> Reply:
    heading = "**Draft**, not proposed yet" if draft.by_model else "**Check before it is sent**"
    blocks: list[Block | str] = [small(heading), *featured(draft.changes)]
    if readers:
        blocks += who_reads(readers, REPOSITORY)
    if broken:
        blocks.append(f"⚠️ **This may break {listed([item.id for item in broken])}.** Read it again first.")
    if unchecked:
        blocks.append("⚠️ **My model failed to check this against the privacy boundaries.** Check it yourself.")
    blocks.append(how(f"Say {typed(f'submit {draft.id}')} to send it, or {typed(f'discard {draft.id}')}."))
    buttons = (
        Button("Submit", f"submit {draft.id}", Style.PRIMARY),
        *([Button("Edit", f"redraft {draft.id}", form=form)] if (form := editing(draft)) else []),
        Button("Discard", f"discard {draft.id}"),
    )
    return Reply.of(*blocks, buttons=buttons, card=True)


def reason_held(proposal: Proposal, reason: str, readers: Readers) -> Reply:
    return not_shared("reason", "share", proposal, reason, readers)


def not_shared(noun: str, command: str, proposal: Proposal, text: str, readers: Readers) -> Reply:
    name = f"P{proposal.number}"
    return Reply.of(
        f"**Your {noun} is not shared yet.** Sharing puts it on every card of {name}.",
        quoted(gist(text, LONGEST_REASON)),
        *who_reads(readers),
        how(f"To share it, say {typed(f'{command} {name}')}."),
        buttons=[Button("Share it", f"{command} {exact_id(readers.project, proposal)}")],
    )


def who_reads(readers: Readers, *others: str) -> list[str]:
    who = [*map(everyone_in, readers.sides), *others]
    blocks = [f"In the project **{plain(readers.project.title)}** it would reach {listed(who, most=len(who))}."]
    lines = bullets(item_line(item, 200) for item in readers.boundaries)
    return [*blocks, f"Privacy boundaries:\n{lines}" if lines else "The project has no privacy boundaries."]


def reach(readers: Readers | None, *others: str) -> str:
    return paragraphs(*who_reads(readers, *others)) if readers else ""


def not_sent(draft: Draft) -> Reply:
    return Reply(f"Your draft is not sent yet. To send it, say {typed(f'submit {draft.id}')}.")


def no_such_draft() -> Reply:
    return Reply(
        "You have no such draft here: it was sent or discarded, or is over a day old. "
        f"Start again with {typed('propose TEXT')}."
    )


def discarded() -> Reply:
    return Reply("Discarded. Nothing was proposed.")


def out_of_date() -> Reply:
    return Reply(f"The pack or its readers have changed since that draft. Send it again with {typed('propose TEXT')}.")


def needs_a_model() -> Reply:
    return Reply(f"I have no model to write a draft with. Say {typed('propose TEXT')} in your own words.")


def nothing_to_draft() -> Reply:
    return Reply(f"I found no decision here to write up. Say {typed('propose TEXT')} in your own words.")
