"""What has changed in the pack, and how an item came to be."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, tzinfo

from minutebook.bot.reply import Block, Reply
from minutebook.bot.rules.status import Objection
from minutebook.bot.wording import record
from minutebook.bot.wording.blocks import field, lead, small
from minutebook.bot.wording.changes import in_full, item_line, outcome, record_lines
from minutebook.bot.wording.text import bullets, counted, day, formatted, gist, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Revision

MOST_REVISIONS = 10


def changes(
    since: int,
    latest: int,
    revisions: Sequence[Revision],
    *,
    start: date | None = None,
    ended: Sequence[Item] = (),
    zone: tzinfo = UTC,
    earlier: str = "",
    scope: str = "",
) -> Reply:
    """`start` is the day that was asked for, if one was. `earlier` is the command for the revisions before these."""
    lines = [f"**{item.id}** ended on {day(item.record.until)}" for item in ended if item.record.until]
    endings = f"{listed(lines, most=MOST_REVISIONS)}." if lines else None
    if not revisions:
        nothing = "Nothing else" if ended else "Nothing"
        point = day(start) if start else f"r{since}"
        return Reply(
            paragraphs(endings, f"{nothing} has changed since {point}. Say {typed(f'pack{scope}')} to read it.")
        )
    blocks = [f"**Since {day(start)}: from r{since} to r{latest}**" if start else f"**From r{since} to r{latest}**"]
    if hidden := revisions[0].number - since - 1:
        how = f"{typed(earlier)} goes further back" if earlier else f"{typed('pack')} shows where they led"
        blocks.append(f"{counted(hidden, 'earlier revision')} left out; {how}.")
    for revision in revisions:
        body = in_full(revision.changes) if len(revision.changes) <= 5 else bullets(outcome(revision.changes, 5))
        blocks.append(f"**r{revision.number}** · {day(revision.at.astimezone(zone))} · {_by(revision)}\n{body}")
    return Reply(paragraphs(*blocks, endings))


@dataclass(frozen=True, slots=True)
class Source:
    """Where a proposal was made."""

    # Empty for a direct message.
    channel: str
    link: str | None


def why(
    item_id: str,
    history: Sequence[tuple[Revision, Source | None]],
    standing: Sequence[Block | str] | str,
    *,
    objections: Mapping[int, Sequence[Objection]] | None = None,
    zone: tzinfo = UTC,
) -> Reply:
    """`objections` are by the number of the revision that their proposal became."""
    lines, changed = [], ""
    for revision, place in history:
        change = next(c for c in revision.changes if isinstance(c, ItemChange) and c.item.id == item_id)
        if change.before and change.after and change.before.text != change.after.text:
            changed = day(revision.at.astimezone(zone))
        line = f"{_verb(change, revision)} in **r{revision.number}** on {day(revision.at.astimezone(zone))}"
        line += f": {_by(revision)}"
        if place:
            name = plain(f"#{place.channel}") if place.channel else "this direct message"
            line += f", in [{name}](<{place.link}>)" if place.link else f", in {name}"
        notes = [*_before(change), *map(_objected, (objections or {}).get(revision.number, ()))]
        lines.append("\n".join([line + ".", *notes]))
    standing = standing or f"**{item_id}** is no longer in the pack."
    blocks = [standing] if isinstance(standing, str) else standing
    return Reply.of(*blocks, changed and field("Last changed", changed), small(bullets(lines)))


def with_its_record(
    item: Item, former: Former | None, related: Mapping[int, Item], gone: Container[int], today: date
) -> list[Block | str]:
    """`related` has the decisions that it replaced or that replaced it, by number."""
    # The end and what it replaced each have a fuller place of their own.
    unknown = tuple(each for each in item.record.replaces if each not in related)
    fields = record.fields(replace(item.record, until=None, replaces=unknown))
    lines = [
        f"Replaced by {item_line(related[number], 160, today)}" + " (no longer in the pack either)" * (number in gone)
        for number in (former.successors if former else ())
    ]
    lines += [f"It replaced {item_line(related[each], 160)}" for each in item.record.replaces if each in related]
    line = item_line(item, 0, today)
    return [
        f"**{item.id}** is no longer in the pack. It last read:\n{line}" if former else lead(line),
        *(field(name, value) for name, value in fields.items()),
        bullets(lines),
    ]


def _verb(change: ItemChange, revision: Revision) -> str:
    if change.after:
        return "Changed" if change.before else "Added"
    added = (each.after for each in revision.changes if isinstance(each, ItemChange) and each.after)
    replaced = change.item.kind is Kind.DECISION and any(change.item.number in new.record.replaces for new in added)
    return "Replaced" if replaced else "Removed"


def _before(change: ItemChange) -> list[str]:
    old, new = change.before, change.after
    if not (old and new):
        return []
    lines = [f"Before, it read: {formatted(old.text, 0)}"] if old.text != new.text else []
    was, now = record_lines(old), record_lines(new)
    lost = [f"Before: {line}" for line in was if line not in now]
    return lines + (lost or [f"New: {line}" for line in now if line not in was])


def _objected(objection: Objection) -> str:
    return f"{plain(objection.name)} had objected" + (f": {gist(objection.reason, 500)}" if objection.reason else ".")


def _by(revision: Revision) -> str:
    proposer = plain(revision.proposer.name)
    if not revision.proposal:
        return f"recorded by {proposer}"
    approvers = listed([plain(who.name) for who in revision.approvers], most=8)
    return f"proposed by {proposer} as P{revision.proposal}, approved by {approvers}"
