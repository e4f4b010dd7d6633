"""The pack, its history and its open questions, as chat shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from minutebook.bot.reply import Reply
from minutebook.bot.rules.digest import by_urgency
from minutebook.bot.rules.status import Section
from minutebook.bot.wording.changes import in_brief, in_full, item_line, outcome, rules
from minutebook.bot.wording.text import bullets, counted, day, formatted, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import ItemChange, Kind, Pack, Pending, Revision

MOST_REVISIONS = 10


def whole(pack: Pack, pending: Sequence[Pending] | None) -> Reply:
    """`pending` is None for an earlier revision, which had no say in what waits now."""
    heading = f"**{plain(pack.title)} · r{pack.revision}**"
    if pack.published and pack.review_by:
        heading += f" · {day(pack.published)} · review by {day(pack.review_by)}"
    if pack.owner:
        heading += f" · owner {plain(pack.owner)}"
    shown = [section for section in Section if pending is not None or section is not Section.PROPOSED]
    rule = ". ".join(f"{name}: {value}" for name, value in list(rules(pack.policy).items())[:4] if value != "no")
    return Reply(
        paragraphs(
            heading,
            pack.purpose and f"Purpose: {formatted(pack.purpose)}",
            *(_section(section, pack, pending or ()) for section in shown),
            f"**Change rule**\n{rule}.",
            None if pack.revision or pending else f"It is empty so far. Begin with {typed('propose TEXT')}.",
        )
    )


def sections(asked: Iterable[Section], pack: Pack, pending: Sequence[Pending]) -> str:
    asked = list(asked)
    blocks = [_section(section, pack, pending) for section in asked]
    if pending and Section.PROPOSED not in asked:
        blocks.append(f"Only proposed, not agreed: {listed([f'P{each.number}' for each in pending], most=6)}.")
    return paragraphs(*blocks, source(pack))


def source(pack: Pack) -> str:
    return f"_From the pack, r{pack.revision}._"


def _section(section: Section, pack: Pack, pending: Sequence[Pending]) -> str:
    match section:
        case Section.AGREED:
            title, lines = "Agreed", [item_line(item) for item in pack.section(Kind.DECISION)]
        case Section.PROPOSED:
            title, lines = "Proposed, not agreed", [_pending_line(each) for each in pending]
        case Section.OPEN:
            title, lines = "Open", [item_line(item) for item in by_urgency(pack.section(Kind.QUESTION))]
        case Section.PRIVATE:
            title, lines = "Privacy boundaries", [item_line(item) for item in pack.section(Kind.BOUNDARY)]
    return f"**{title}**\n{bullets(lines)}" if lines else f"**{title}**: none"


def _pending_line(pending: Pending) -> str:
    who = f"by {plain(pending.proposer)}, awaiting {plain(pending.awaiting)}"
    return f"**P{pending.number}** {in_brief(pending.changes, 300)} ({who})"


def questions(pack: Pack, today: date) -> Reply:
    found = by_urgency(pack.section(Kind.QUESTION))
    if not found:
        return Reply(f"No question is open. Add one with {typed('question: TEXT owner @kim by friday')}.")
    lines = (item_line(each) + (" **overdue**" if each.due and each.due < today else "") for each in found)
    how = f"Close one with {typed(f'propose answer {found[0].id}: TEXT')}."
    return Reply(paragraphs(f"**Open questions · r{pack.revision}**\n{bullets(lines)}", how))


def changes(since: int, latest: int, revisions: Sequence[Revision]) -> Reply:
    if not revisions:
        return Reply(f"Nothing has changed since r{since}. Say {typed('pack')} to read it.")
    blocks = [f"**From r{since} to r{latest}**"]
    if hidden := latest - since - len(revisions):
        blocks.append(f"{counted(hidden, 'earlier revision')} left out; {typed('pack')} shows where they led.")
    for revision in revisions:
        body = in_full(revision.changes) if len(revision.changes) <= 5 else bullets(outcome(revision.changes, 5))
        blocks.append(f"**r{revision.number}** · {day(revision.at)} · {_by(revision)}\n{body}")
    return Reply(paragraphs(*blocks))


@dataclass(frozen=True, slots=True)
class Source:
    """Where a proposal was made."""

    # Empty for a direct message.
    channel: str
    link: str | None


def why(item_id: str, history: Sequence[tuple[Revision, Source | None]], standing: str) -> Reply:
    lines = []
    for revision, place in history:
        change = next(c for c in revision.changes if isinstance(c, ItemChange) and c.item.id == item_id)
        verb = "added" if change.before is None else "changed" if change.after else "removed"
        line = f"{verb.title()} in **r{revision.number}** on {day(revision.at)}: {_by(revision)}"
        if place:
            name = plain(f"#{place.channel}") if place.channel else "this direct message"
            line += f", in [{name}](<{place.link}>)" if place.link else f", in {name}"
        lines.append(line + ".")
    return Reply(paragraphs(standing or f"**{item_id}** is no longer in the pack.", bullets(lines)))


def _by(revision: Revision) -> str:
    proposer = plain(revision.proposer.name)
    if not revision.proposal:
        return f"recorded by {proposer}"
    approvers = listed([plain(who.name) for who in revision.approvers], most=8)
    return f"proposed by {proposer} as P{revision.proposal}, approved by {approvers}"
