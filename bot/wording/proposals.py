"""What the bot says about making proposals, and about what cannot be proposed."""

from collections.abc import Mapping, Sequence
from datetime import date

from minutebook.bot.formats.wishes import Verb
from minutebook.bot.reply import Block, Button, Reply
from minutebook.bot.rules.facts import branch_change
from minutebook.bot.rules.review import LIFETIME
from minutebook.bot.wording.blocks import how, row, small
from minutebook.bot.wording.cards import exact_id
from minutebook.bot.wording.changes import in_brief, outcome
from minutebook.bot.wording.facts import already_approved
from minutebook.bot.wording.text import bullets, day, gist, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import Item, ItemChange, Revision
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State

_MOST_LISTED = 5


def announcement(revision: Revision) -> Reply:
    return Reply.of(_published(revision), bullets(outcome(revision.changes)))


def card_is_in_the_channel(revision: Revision) -> Reply:
    names = listed([f"**{change.item.id}**" for change in revision.changes if isinstance(change, ItemChange)])
    return Reply.of(_published(revision), f"The card for {names} is in the channel, outside this thread.")


def _published(revision: Revision) -> Block:
    if revision.proposal:
        approvers = listed([plain(who.name) for who in revision.approvers])
        return small(f"P{revision.proposal} is approved by {approvers}. The pack is now **r{revision.number}**.")
    return small(f"Recorded by {plain(revision.proposer.name)}. The pack is now **r{revision.number}**.")


def affected_by_another(proposal: Proposal) -> Reply:
    return Reply(f"Another of those proposals would change P{proposal.number}. Take them one at a time.")


def none_done(cause: Reply, numbers: Sequence[int]) -> Reply:
    names = listed([f"P{number}" for number in numbers], "or", most=len(numbers))
    return Reply(f"{cause.text}\nI have done nothing with {names}.")


def unworkable(proposal: Proposal) -> Reply:
    return Reply(
        f"I have withdrawn P{proposal.number}: the people or sides have changed since it was made, "
        f"and its rules would no longer work. See {typed('policy')}, and ask again."
    )


def withdrawn(proposal: Proposal) -> Reply:
    return Reply(f"P{proposal.number} is withdrawn.")


def expiring(proposal: Proposal, on: date) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"{name} expires on {day(on)}: {in_brief(proposal.changes)}\n"
        f"Say {typed(f'approve {name}')} to agree it, or {typed(f'withdraw {name}')} to drop it."
    )


def crowded(items: int) -> Reply:
    return Reply(
        f"The pack has {items:,} items, which is a lot (`MINUTEBOOK_PACK_WARNING_ITEMS`). A short pack gets read: "
        f"drop what no longer holds with {typed('propose remove D3')}."
    )


def no_such_proposal(number: int, waiting: Sequence[Proposal]) -> Reply:
    names = listed([f"P{proposal.number}" for proposal in waiting], most=_MOST_LISTED)
    remedy = f"Waiting now: {names}." if names else f"None is waiting; make one with {typed('propose TEXT')}."
    return Reply(f"There is no P{number}. {remedy}")


def choose(verb: str, project: Project, waiting: Sequence[Proposal]) -> Reply:
    if not waiting:
        return Reply(f"No proposal is waiting. Make one with {typed('propose TEXT')}.")
    shown = waiting[:_MOST_LISTED]
    more = f"{typed('pack')} lists all {len(waiting)}." if len(waiting) > len(shown) else None
    several = f", or several: {typed(f'{verb} P{shown[0].number} P{shown[1].number}')}" if shown[1:] else ""
    rows = (
        row(
            f"**P{each.number}** {in_brief(each.changes)}",
            Button(f"{verb.title()} P{each.number}", f"{verb} {exact_id(project, each)}"),
        )
        for each in shown
    )
    return Reply.of("Which one?", *rows, more, how(f"Say {typed(f'{verb} P{shown[0].number}')}{several}."))


def not_this_card(verb: str, project: Project, only: Proposal, other: str) -> Reply:
    """`other` says how to answer the card that the command stands under."""
    name = f"P{only.number}"
    return Reply.of(
        f"Do you mean {name}? Its card is not here, so nothing has changed.",
        row(
            f"**{name}** {in_brief(only.changes)}",
            Button(f"{verb.title()} {name}", f"{verb} {exact_id(project, only)}"),
        ),
        how(f"If so, say {typed(f'{verb} {name}')}."),
        other,
    )


def for_the_card_here(purpose: str, command: str) -> str:
    return f"{purpose}, say {typed(command)}."


def closed(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    if proposal.state is State.PUBLISHED:
        if change := branch_change(proposal.changes):
            return already_approved(proposal.number, change)
        revision = f"r{proposal.revision}"
        return Reply(f"{name} is already agreed, in {revision}. To undo it, say {typed(f'revert {revision}')}.")
    endings = {State.EXPIRED: f"expired after {LIFETIME.days} days", State.OVERTAKEN: "was overtaken by another change"}
    what = endings.get(proposal.state, f"was {proposal.state}")
    return Reply(f"{name} {what}. To bring it back, say {typed('propose TEXT')}.")


def text_has_changed(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    if proposal.set_apart:
        return Reply(
            f"Nothing is counted: {name} has changed since then, as part of it was set apart. Read its new card, then "
            f"say {typed(f'approve {name}')}, or {typed(f'object in {name}')} to object to another change."
        )
    return Reply(f"{name} has changed since then. Read its new card, then say {typed(f'approve {name}')}.")


def not_the_proposer(proposal: Proposal, *, amending: bool = False) -> Reply:
    name = f"P{proposal.number}"
    purpose, command = (
        ("offer other words", f"suggest {name}: TEXT") if amending else ("object", f"reject {name} REASON")
    )
    return Reply(
        f"{name} is {plain(proposal.proposer_name)}'s proposal, not yours. To {purpose}, say {typed(command)}."
    )


def cannot_amend_joining(proposal: Proposal) -> Reply:
    return Reply(f"P{proposal.number} is a request to join, which has no text to amend. Withdraw it instead.")


def not_a_sentence(proposal: Proposal) -> Reply:
    return Reply(f"P{proposal.number} is not a question. To drop it, say {typed(f'withdraw P{proposal.number}')}.")


def empty(verb: Verb, target: str) -> Reply:
    forms = {
        Verb.DECIDE: "propose We deploy on Tuesdays.",
        Verb.QUESTION: "question: Who signs off?",
        Verb.REMOVE: "propose remove D3",
        Verb.CHANGE: f"propose change {target or 'D3'}: TEXT",
        Verb.ANSWER: f"propose answer {target or 'Q2'}: TEXT",
    }
    missing = "id" if verb is Verb.REMOVE else "text"
    return Reply(f"The {missing} is missing. Say {typed(forms.get(verb, f'propose {verb}: TEXT'))}")


def changes_nothing() -> Reply:
    return Reply(f"That would change nothing: the pack says so already. See {typed('pack')}.")


def same_text(proposal: Proposal) -> Reply:
    return Reply(f"P{proposal.number} says that already, so it and its votes stay as they are.")


def edit_not_taken(proposal: Proposal, cause: Reply) -> Reply:
    name = f"P{proposal.number}"
    stands = f"I could not take your edit, so {name} still waits with its earlier text."
    return Reply(paragraphs(f"{stands} Edit your message again, or say {typed(f'withdraw {name}')}.", cause.text))


def not_an_item(name: str) -> Reply:
    return Reply(
        f"{name} is a proposal, not an item of the pack. "
        f"Its proposer can say {typed(f'amend {name}: TEXT')} or {typed(f'withdraw {name}')}."
    )


def only_an_id(name: str) -> Reply:
    forms = {
        "P": (f"approve {name}", f"amend {name}: TEXT"),
        "Q": (f"propose answer {name}: TEXT", f"propose change {name}: TEXT"),
    }.get(name[0], (f"propose change {name}: TEXT", f"propose remove {name}"))
    return Reply(f"What should happen to {name}? Say {listed([typed(form) for form in forms], 'or')}.")


def bad_details(name: str) -> Reply:
    return Reply(f"I can't read that owner or date. Say {typed(f'question {name} owner @kim by friday')}.")


def changed_twice() -> Reply:
    return Reply("That changes the same thing twice. Keep one line for it.")


def no_such_item(item_id: str) -> Reply:
    return Reply(f"The pack has no {item_id.upper()}. Say {typed('pack')} to see what it has.")


def not_a_question(item_id: str) -> Reply:
    return Reply(f"{item_id} is not an open question. To reword it, say {typed(f'propose change {item_id}: TEXT')}.")


def item_too_long(length: int, limit: int) -> Reply:
    return Reply(
        f"That has {length:,} characters, and an item holds {limit:,} (`MINUTEBOOK_ITEM_CHARACTERS`). "
        "State the decision, and link to the rest."
    )


def pack_full(limit: int) -> Reply:
    return Reply(
        f"A pack holds {limit:,} items (`MINUTEBOOK_PACK_ITEMS`), and is full, counting what is proposed. "
        f"Make room with {typed('propose remove D3')}."
    )


def ambiguous_date(readings: Sequence[date]) -> Reply:
    days, forms = [day(each) for each in readings], [f"`by {each}`" for each in readings]
    return Reply(f"Do you mean {listed(days, 'or')}? Send it again with {listed(forms, 'or')}.")


def not_a_date() -> Reply:
    return Reply(
        "I can't read that date, or it has passed. Send it again with one like `by friday` or `by 2027-03-03`."
    )


def no_such_person(name: str) -> Reply:
    return Reply(f"I can't tell who {gist(name, 40)} is. Send it again, and pick them from the @ list.")


def one_owner() -> Reply:
    return Reply("A question has one owner. Send it again with one name, such as `owner @kim`.")


def no_such_revision(number: int, latest: int) -> Reply:
    return Reply(f"There is no r{number} to use; the pack is at r{latest}. See {typed('changes')}.")


def cannot_revert(number: int) -> Reply:
    return Reply(
        f"What r{number} did has been undone or removed since. "
        f"See {typed(f'changes r{number}')}, and propose the text that you want."
    )


def cannot_revert_sides(number: int) -> Reply:
    return Reply(
        f"In r{number} a side joined or left, which a revert cannot undo. "
        f"That side can say {typed('project leave')} or {typed('project join NAME')}."
    )


def which_decision(words: str, found: Mapping[str, Item]) -> Reply:
    if not found:
        return Reply(f"No decision mentions “{gist(words, 60)}”. {typed('search TEXT')} looks through the talk too.")
    rows = (row(f"**{name}** {gist(item.text)}", Button(f"Why {name}", f"why {name}")) for name, item in found.items())
    return Reply.of("Which decision do you mean?", *rows, how(f"Say {typed(f'why {next(iter(found))}')}."))
