"""The decision that a record becomes, and what it keeps of the records that it superseded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from minutebook.bot.features.importing.formats.decision_records import Record, as_decision
from minutebook.bot.features.importing.formats.found import Left, Origin, Superseded, Taken
from minutebook.bot.features.importing.formats.outline import BULLET, words
from minutebook.bot.features.importing.formats.record_details import paragraphs
from minutebook.bot.features.importing.formats.statuses import Standing
from minutebook.storage.records import pack

_CUT = "\n\n[…]"


def take_record(record: Record, link: str, longest: int, older: Sequence[Superseded] = ()) -> tuple[Taken, Left | None]:
    if record.item:
        return Taken(record.origin, record.item), None
    details, origin = record.details, Origin(record.origin.file)
    whole = _titled(record.title, details.decision)
    text, rest = _split(whole, longest)
    note = "" if details.decision else "no section says what was decided, so the title stands for it"
    if rest:
        note = f"the end of its decision is kept with its context, since an item holds {longest:,} characters"
    # A bare "accepted" is all that the pack says of it anyway.
    says_more = record.status and (record.standing is not Standing.ACCEPTED or " " in record.status)
    context = paragraphs(
        details.context,
        rest and f"The decision, continued:\n\n{rest}",
        f"Status in the record: {record.status}" if says_more else "",
    )
    fields = pack.Record(
        details.why, details.instead_of, decided=details.decided, source=link, title=record.title, context=context
    )
    item = pack.Item(pack.Kind.DECISION, 0, text, record=fields)
    taken = Taken(origin, item, as_decision(record, link, longest)[0].item.text, tuple(older))
    return taken, Left(origin, record.title, note) if note else None


def predecessors(record: Record, records: Mapping[str, Record]) -> Iterator[Record]:
    """Those that it superseded, then those that they did."""
    seen, queue = {record.origin.file}, list(record.predecessors)
    for file in queue:
        if file not in seen and file in records:
            seen.add(file)
            queue += records[file].predecessors
            yield records[file]


def as_superseded(record: Record, link: str) -> Superseded:
    details = replace(record.details, decision=record.details.decision or record.title)
    dated = f", decided {details.decided}" if details.decided else ""
    others = paragraphs(*details.instead_of)
    text = paragraphs(
        f"{record.title} (superseded{dated}: {link})",
        details.decision,
        details.why,
        others and f"It was chosen over:\n\n{others}",
        details.context,
    )
    return Superseded(link, text)


def _titled(title: str, decision: str) -> str:
    """The title leads, since "We will." says nothing alone, and every list of decisions shows only the text."""
    if words(decision) == words(title) or not decision:
        return decision or title
    lead = title if title.endswith(tuple(".:?!。：？！")) else f"{title}:"
    is_block = BULLET.match(decision) or re.match(r"```|~~~|[|>]|.*:\n", decision)
    return lead + ("\n\n" if is_block else " ") + decision


def _split(text: str, longest: int) -> tuple[str, str]:
    """As much as fits, up to the end of a paragraph outside code if there is one, and the rest."""
    if len(text) <= longest:
        return text, ""
    room = text[: max(1, longest - len(_CUT))]
    breaks = [found.start() for found in re.finditer("(?<!:)\n\n", room)]
    breaks = [at for at in breaks if not room.count("```", 0, at) % 2]
    end = breaks[-1] if breaks else len(room.rsplit(" ", 1)[0] if " " in room[len(room) // 2 :] else room)
    return text[:end] + _CUT, text[end:].strip()
