"""PACK.md. docs/pack-format.md describes it."""

import hashlib
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import groupby
from typing import Any

from minutebook.bot.formats import pack_records as records
from minutebook.bot.formats.durations import read_duration, write_duration
from minutebook.bot.formats.pack_text import (
    CONFLICT,
    read_line,
    read_text,
    read_who,
    write_line,
    write_text,
    write_who,
    write_who_unseen,
)
from minutebook.bot.rules.changes import in_order
from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.pack import (
    Change,
    Item,
    ItemChange,
    Kind,
    Pack,
    Pending,
    Policy,
    PolicyChange,
    PurposeChange,
    Who,
)

_TITLE = "Context Pack:"
_AGREED, _PROPOSED, _OPEN = "Agreed", "Proposed", "Open"
_BOUNDARIES, _RULE = "Privacy boundaries", "Change rule"
_KINDS = {_AGREED: Kind.DECISION, _OPEN: Kind.QUESTION, _BOUNDARIES: Kind.BOUNDARY}
_NOUNS = {Kind.DECISION: "decision", Kind.QUESTION: "question", Kind.BOUNDARY: "privacy boundary"}

_NOTHING = "_None._"
_SIGNPOST = "_Proposals wait in chat, where `pack` lists them. None is agreed until it appears above._"
_NOT_AGREED = "_These wait for approval. None of them is agreed._"
_REVIEWED = "_Only people change this pack, by approving a proposal. An edit to this file becomes one._"
_DEFAULT_APPROVERS = "_No approvers are named, so full members approve (in open communities, moderators)._"
_REASONS = "_Each decision's reasons and alternatives are in `decisions/`, under its id._"
_DIGEST = re.compile(r"^<!-- format 2, records (\w*) -->", re.M)
_TOPIC = "Topic:"
_SECTIONS = {name.lower(): name for name in (*_KINDS, _PROPOSED, _RULE)}
_WriteWho = Callable[[Who], str]
_NOTES = {_REASONS, _NOTHING, _SIGNPOST, _NOT_AGREED, _REVIEWED, _DEFAULT_APPROVERS}


def pack_hash(pack: Pack) -> str:
    """The SHA-256 of the pack's file."""
    return hashlib.sha256(write_pack(pack).encode()).hexdigest()


def write_pack(pack: Pack, pending: Sequence[Pending] | None = None, *, today: date | None = None) -> str:
    """The file, in which Proposed is a signpost; or, given what is pending, the pack with that listed.

    Given `today`, it is for a reader with no other file: records are whole, and what has ended says so.
    """
    who = write_who if pack.format < 2 else write_who_unseen
    header = _fields(
        ("Version", f"r{pack.revision}"),
        ("Date", pack.published),
        ("Purpose", write_text(pack.purpose)),
        ("Owner", write_line(pack.owner)),
        ("Review by", pack.review_by),
    )
    blocks = [f"# {_TITLE} {write_line(pack.title)}".rstrip(), header]
    for name in (_AGREED, _PROPOSED, _OPEN, _BOUNDARIES):
        if name == _PROPOSED:
            body = _SIGNPOST if pending is None else _write_pending(pending, who)
        elif name == _AGREED and pack.format > 1:
            body = _write_decisions(pack.section(Kind.DECISION), today)
        else:
            body = "\n".join(_write_item(f"**{item.id}**", item, who) for item in pack.section(_KINDS[name]))
        blocks += [f"## {name}", body or _NOTHING]
    blocks += [f"## {_RULE}", _REVIEWED, _write_policy(pack.policy, who)]
    if not pack.policy.approvers:
        blocks.append(_DEFAULT_APPROVERS)
    if pack.format > 1:
        blocks.append(f"<!-- format 2, records {pack.records_digest or records.records_digest(pack.items)} -->")
    return "\n\n".join(blocks) + "\n"


def _write_decisions(items: Sequence[Item], today: date | None) -> str:
    def entry(item: Item) -> str:
        if today is None:
            return _brief_entry(item, item.added)
        return _write_item(f"**{item.id}**", item, write_who_unseen, records.whole_fields(item, today))

    blocks = [_REASONS] if items and not today else []
    ordered = sorted(items, key=lambda item: (item.record.topic.lower(), item.record.topic))
    for topic, group in groupby(ordered, lambda item: item.record.topic):
        if heading := write_line(topic):
            mistakable = _section_named(heading) or heading.startswith(_TOPIC)
            blocks.append(f"### {_TOPIC} {heading}" if mistakable else f"### {heading}")
        blocks.append("\n".join(map(entry, group)))
    return "\n\n".join(blocks)


@lru_cache(maxsize=4096)
def _brief_entry(item: Item, _added: date | None) -> str:
    """Every commit writes them all. Items that differ only in their day are equal, so that is part of the key."""
    return _write_item(f"**{item.id}**", item, write_who_unseen, records.brief_fields(item))


def _section_named(heading: str) -> str | None:
    return _SECTIONS.get(heading.rstrip(" #:").lower())


def write_changes(changes: Sequence[Change], who: _WriteWho = write_who) -> str:
    """Changes as a list for people to read."""
    return "\n".join(entry for change in changes for entry in _write_change(change, who))


def _write_change(change: Change, who: _WriteWho) -> list[str]:
    def entry(label: str, item: Item) -> str:
        fields = records.whole_fields(replace(item, added=None))
        return _write_item(label, item, who, [("Topic", write_line(item.record.topic)), *fields])

    match change:
        case ItemChange(None, _):
            item = change.item
            return [entry(f"Add {item.id if item.number else 'a ' + _NOUNS[item.kind]}:", item)]
        case ItemChange(_, None):
            return [entry(f"Remove {change.item.id}:", change.item)]
        case ItemChange(before, after):
            assert before is not None
            return [entry(f"Change {before.id} from:", before), entry("to:", after or before)]
        case PurposeChange(_, after):
            return [f"- Set the purpose to: {write_text(after) or _NOTHING}"]
        case BranchChange():
            verb = "Record" if change.after else "Remove"
            return [f"- {verb} a {change.subject.type}: {write_text(change.subject.text)}"]
        case PolicyChange(_, after):
            mended = [f"- This mends a lock-out. {write_line(change.lockout)}"] if change.lockout else []
            return ["- Set the change rule to:", _indented(_write_policy(after, who)), *mended]


def _write_pending(pending: Sequence[Pending], who: _WriteWho) -> str:
    entries = [
        f"- **P{each.number}** Proposed by {write_line(each.proposer)}, awaiting {write_line(each.awaiting)}"
        f"\n{_indented(write_changes(each.changes, who))}"
        for each in pending
    ]
    return "\n".join([_NOT_AGREED, "", *entries]) if entries else ""


def _write_item(label: str, item: Item, who: _WriteWho, record: Iterable[tuple[str, object]] = ()) -> str:
    details = _fields(
        ("Owner", item.owner and who(item.owner)),
        ("Due", item.due),
        ("Criteria", write_text(item.criteria)),
        *record,
    )
    return f"- {label} {write_text(item.text)}\n{_indented(details)}".rstrip()


def _write_policy(policy: Policy, who: _WriteWho) -> str:
    wait = timedelta(seconds=policy.wait_seconds)
    return _fields(
        ("Approvals needed", str(policy.quorum)),
        ("Each side must approve", "yes" if policy.parties_each else "no"),
        ("Wait for objections", write_duration(wait) if wait else "no"),
        ("Review every", f"{policy.review_days} days"),
        *(("Approver", who(each)) for each in policy.approvers),
        *(("Owner", who(each)) for each in policy.owners),
    )


def _fields(*fields: tuple[str, object]) -> str:
    return "\n".join(f"- {label}: {value}" for label, value in fields if value)


def _indented(block: str) -> str:
    return "\n".join(line and f"  {line}" for line in block.split("\n"))


class PackError(ValueError):
    """The text is not a pack. The message gives the line, the cause and the remedy, and quotes nothing."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"Line {line}: {problem}")


@dataclass(slots=True)
class _Entry:
    """A list item or a paragraph, with its marker and indent taken off."""

    line: int
    lines: list[str] = field(default_factory=list)
    # The heading that it stands under, within Agreed.
    topic: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def labelled(self) -> tuple[str, str]:
        found = _FIELD.fullmatch(self.text)
        return (found[1].strip().lower(), found[2].strip()) if found else ("", "")


_ELSEWHERE = "under a heading that a pack does not have"
_LISTED = re.compile(r"\*\*P\d+\*\* Proposed by ")
_HEADING = re.compile(r"#{1,6}[ \t]++(.*)")
_BULLET = re.compile(r"(?:[-+*]|\d{1,9}[.)])(?:[ \t]++|\Z)")
_ID = re.compile(r"(?:\*\*([DQBP])(\d{1,9})[.:]?\*\*[.:]?|([DQBP])(\d{1,9})[.:])(?:[ \t]++|$)", re.I | re.M)
_FIELD = re.compile(r"\**+([A-Za-z ]++)\**+:(?:\*\*(?=\s))?[ \t]*+(.*)", re.S)
_DETAIL = re.compile(r"[-+*] (?:owner|due|criteria):", re.I)
_DECISION_DETAIL = re.compile(rf"[-+*] (?:owner|due|criteria|{'|'.join(records.READERS)}):", re.I)


def read_pack(text: str, *, for_review: bool = False, assumed_format: int = 1) -> Pack:
    """The inverse of `write_pack`, which also reads a person's edit of its output.

    An entry without an id has the number 0. One that stands where no item belongs is refused, unless
    the result is `for_review` by people: then it is read as a decision, so that it is not lost.
    A file that has lost the comment which names its format is taken to be of `assumed_format`.
    """
    digest = _DIGEST.search(text)
    found_format = 2 if digest else assumed_format
    title, sections = _sections(text, has_topics=found_format > 1)
    header, rule = sections.pop(""), sections.pop(_RULE)
    items = [_read_item(entry, kind) for name, kind in _KINDS.items() for entry in sections.pop(name)]
    strays = [entry for entries in sections.values() for entry in entries if not _LISTED.match(entry.text)]
    if for_review:
        strays += _take_strays(header, _HEADER) + _take_strays(rule, _POLICY)
    elif strays:
        raise PackError(strays[0].line, f"move this entry to one of the sections {', '.join(_KINDS)}.")
    items += [replace(_read_item(entry, Kind.DECISION), number=0) for entry in strays]
    if digest and not for_review:
        # The file does not say whether a date is the record's own, and most are the day of publication.
        items = [replace(item, added=item.decided, record=replace(item.record, decided=None)) for item in items]
    fields = dict(_read_fields(header, _HEADER))
    if "version" not in fields:
        raise PackError(1, "the header has no version. Put back its line, such as `- Version: r1`.")
    return Pack(
        title=title,
        revision=fields["version"],
        published=fields.get("date"),
        purpose=fields.get("purpose", ""),
        owner=fields.get("owner", ""),
        items=in_order(_ids_once(items)),
        policy=_read_policy(rule),
        format=found_format,
        records_digest=digest[1] if digest else "",
    )


def _sections(text: str, has_topics: bool) -> tuple[str, dict[str, list[_Entry]]]:
    topics: dict[int, str] = {}
    lines: dict[str, list[tuple[int, str]]] = {"": []}
    title, section = None, ""
    for number, raw in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        line = raw.rstrip()
        if CONFLICT.match(line):
            raise PackError(number, "a merge conflict was left here. Resolve it.")
        if not (heading := _HEADING.fullmatch(line)):
            lines[section].append((number, "" if line in _NOTES or _DIGEST.fullmatch(line) else line))
        elif name := _section_named(heading[1]):
            section = name
            lines.setdefault(section, [])
            topics[number] = ""
        elif has_topics and section == _AGREED and line.startswith("###"):
            lines[section].append((number, ""))
            topics[number] = read_line(heading[1].removeprefix(_TOPIC).strip())
        elif title is None and not section:
            title = read_line(heading[1].removeprefix(_TITLE).strip())
        else:
            section = _ELSEWHERE
            lines.setdefault(section, []).append((number, ""))
    # Without this, a file that was cut short would read as the removal of everything after the cut.
    if missing := [name for name in _SECTIONS.values() if name not in lines]:
        raise PackError(number, f"the section {missing[0]} is missing. Put back `## {missing[0]}`.")
    sections, starts = {name: _entries(found) for name, found in lines.items()}, list(topics)
    for entry in sections[_AGREED]:
        entry.topic = topics[starts[bisect(starts, entry.line) - 1]]
    return title or "", sections


def _entries(lines: Iterable[tuple[int, str]]) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in lines:
        if bullet := _BULLET.match(line):
            entries.append(_Entry(number, [line[bullet.end() :]]))
        elif entries and (not line or line[0] in " \t" or entries[-1].lines[-1]):
            entries[-1].lines.append(re.sub(r"\A(?: {1,2}|\t)", "", line))
        elif line:
            entries.append(_Entry(number, [line]))
    return [entry for entry in entries if entry.text]


def _read_item(entry: _Entry, kind: Kind) -> Item:
    later = enumerate(entry.lines[1:], 1)
    # A decision that is moved to another section brings its fields along, and they mean nothing there.
    is_decision = kind is Kind.DECISION
    has_record = is_decision or ((found := _ID.match(entry.text)) and (found[1] or found[3]).upper() == Kind.DECISION)
    detail, readers = (_DECISION_DETAIL, _DETAILS | records.READERS) if has_record else (_DETAIL, _DETAILS)
    end = next((index for index, line in later if detail.match(line.lstrip())), len(entry.lines))
    text, number = "\n".join(entry.lines[:end]).strip(), 0
    if found := _ID.match(text):
        text = text[found.end() :].strip()
        # An entry that was moved to another section is a new item there.
        if (found[1] or found[3]).upper() == kind:
            number = int(found[2] or found[4])
    if not text:
        raise PackError(entry.line, "this entry has no text. Write it, or remove the entry.")
    rest = entry.lines[end:]
    indent = rest[0].removesuffix(rest[0].lstrip()) if rest else ""
    nested = _entries(enumerate((line.removeprefix(indent) for line in rest), entry.line + end))
    fields = list(_read_fields(nested, readers))
    record = records.record_of(fields, entry.topic) if is_decision else records.EMPTY
    return Item(
        kind, number, read_text(text), record=record, **{key: value for key, value in fields if key in _DETAILS}
    )


def _ids_once(items: Iterable[Item]) -> Iterator[Item]:
    """People add an entry by copying the one above it, id, date and all."""
    seen = set()
    for item in items:
        yield (
            replace(item, number=0, record=replace(item.record, decided=None))
            if item.number and item.id in seen
            else item
        )
        seen.add(item.id)


def _read_policy(entries: Sequence[_Entry]) -> Policy:
    fields = list(_read_fields(entries, _POLICY))
    single, default = dict(fields), Policy()
    return Policy(
        quorum=single.get("approvals needed", default.quorum),
        approvers=tuple(who for label, who in fields if label == "approver"),
        parties_each=single.get("each side must approve", default.parties_each),
        wait_seconds=single.get("wait for objections", default.wait_seconds),
        owners=tuple(who for label, who in fields if label == "owner"),
        review_days=single.get("review every", default.review_days),
    )


# For each label, its reader and an example of a value.
_Readers = dict[str, tuple[Callable[[str], Any], str]]


def _read_fields(entries: Sequence[_Entry], readers: _Readers) -> Iterator[tuple[str, Any]]:
    for entry in entries:
        label, value = entry.labelled
        if label not in readers:
            labels = ", ".join(label.capitalize() for label in readers)
            raise PackError(entry.line, f"only these fields belong here: {labels}. Move or remove the line.")
        read, example = readers[label]
        try:
            yield label, read(value)
        except (ValueError, KeyError, OverflowError):
            raise PackError(entry.line, f"write this like `{label.capitalize()}: {example}`.") from None


def _take_strays(entries: list[_Entry], readers: _Readers) -> list[_Entry]:
    strays = [entry for entry in entries if entry.labelled[0] not in readers]
    entries[:] = [entry for entry in entries if entry.labelled[0] in readers]
    return strays


def _count(pattern: str) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (found := re.fullmatch(pattern, text, re.I)):
            raise ValueError(text)
        return int(found[1])

    return read


def _read_wait(text: str) -> int:
    return 0 if text.lower() == "no" else int(read_duration(text).total_seconds())


_WHO = (read_who, "Kim")
_HEADER: _Readers = {
    "version": (_count(r"r?(\d{1,9})"), "r1"),
    "date": records.DATE,
    "purpose": (read_text, "Why we meet"),
    "owner": (read_line, "Kim"),
    "review by": records.DATE,
}
_DETAILS: _Readers = {"owner": _WHO, "due": records.DATE, "criteria": (read_text, "Under budget")}
_POLICY: _Readers = {
    "approvals needed": (_count(r"(\d{1,9})"), "2"),
    "each side must approve": (lambda text: {"yes": True, "no": False}[text.lower()], "yes"),
    "wait for objections": (_read_wait, "24h"),
    "review every": (_count(r"(\d{1,6}) ?(?:d|days?)"), "90 days"),
    "approver": _WHO,
    "owner": _WHO,
}
