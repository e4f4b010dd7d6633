"""Reading a pack file, or decision records, for `minutebook import`."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.signposts import checkout_root
from minutebook.bot.features.importing.formats.decision_records import (
    SUFFIXES,
    Record,
    looks_like_record,
    read_record,
    with_supersessions,
)
from minutebook.bot.features.importing.formats.found import Found, Left, Origin, link_of
from minutebook.bot.features.importing.formats.handwritten import passed_over, read_handwritten
from minutebook.bot.features.importing.formats.minutes import looks_like_minutes
from minutebook.bot.features.importing.formats.outline import TooManyLines
from minutebook.bot.features.importing.formats.own_decisions import read_own_decision
from minutebook.bot.features.importing.formats.record_items import as_superseded, predecessors, take_record
from minutebook.bot.features.importing.formats.statuses import Standing
from minutebook.bot.features.importing.formats.supersession import key_of, number_of
from minutebook.bot.formats.decision_file import is_decision_file
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.documents.reading import PACKED, TRANSCRIPTS
from minutebook.bot.options import Options
from minutebook.storage.records.pack import Kind

_PACK = "PACK.md"
_DECISIONS = "decisions"
_FEW_LINES = 30
_UNDECIDED = (Standing.UNSTATED, Standing.UNCLEAR)


@dataclass(frozen=True, slots=True)
class Reading:
    options: Options
    today: date
    # The address at which the folder of records can be read, if the operator gave one.
    link_base: str
    # Of the records whose status does not settle it, those to take.
    choose: Callable[[Sequence[Record]], Sequence[Record]]
    # Numbers, names or patterns of the records to leave out, and of those to take whatever their status.
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()


def read_path(path: Path, reading: Reading) -> Found:
    try:
        if not path.exists():
            raise Problem(f"There is no {path}. Give a pack, notes, a transcript, or a folder of them or of records.")
        if path.is_file() and not path.stat().st_size:
            raise Problem(f"Found nothing to import: {path} is empty. Check that it is the right file.")
        read = _read_pack if _is_pack(path, reading) else _read_records
        return read(path, reading)
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.") from None
    except (_Unreadable, TooManyLines) as error:
        raise Problem(f"{path} cannot be read: {error}.") from None


def is_talk(path: Path, reading: Reading) -> bool:
    """Whether it is notes, minutes or transcripts, and so neither a pack nor decision records."""
    try:
        if path.is_dir():
            return not ((path / _PACK).is_file() or any(isinstance(each, Record) for each in _in_folder(path, reading)))
        if path.suffix.lower() in (*PACKED, *TRANSCRIPTS):
            return True
        if not (text := _text(path, reading)).strip():
            return False
        minutes = looks_like_minutes(path.name, text)
        if looks_like_record(text):
            return minutes
        found = read_handwritten(path.name, text, reading.today)
    except (OSError, _Unreadable, TooManyLines):
        # `read_path` names the cause.
        return False
    if found.purpose or any(each.item.kind is Kind.BOUNDARY for each in found.taken):
        minutes = False
    # Notes may well have a heading such as "Decisions", among others that no pack has.
    allowed = 0 if minutes else max(_FEW_LINES, 3 * len(found.taken))
    return not (found.taken or found.purpose) or passed_over(found) > allowed


class _Unreadable(Exception):
    pass


def _text(file: Path, reading: Reading) -> str:
    # The largest pack that the limits allow, in characters of up to four bytes.
    most = 4 * reading.options.pack_items * reading.options.item_characters
    if not file.is_file():
        raise _Unreadable("it is not an ordinary file")
    if file.stat().st_size > most:
        raise _Unreadable(f"it is larger than any pack can be ({most:,} bytes)")
    try:
        return decode(file.read_bytes())
    except NotText as error:
        raise _Unreadable(str(error)) from None


def _is_pack(path: Path, reading: Reading) -> bool:
    return (path / _PACK).is_file() if path.is_dir() else not looks_like_record(_text(path, reading))


def _read_pack(path: Path, reading: Reading) -> Found:
    file = path / _PACK if path.is_dir() else path
    found = read_handwritten(file_name(file.name), _text(file, reading), reading.today)
    folder = path / _DECISIONS
    own = _own_decisions(folder, reading) if folder.is_dir() else None
    if not own and (reading.exclude or reading.include):
        raise Problem("--exclude and --include choose among decision records, and this is a pack file. Edit a copy.")
    others = [each for each in sorted(path.iterdir()) if each != file] if path.is_dir() else []
    names = [file_name(each.name) for each in others if not (own and each == folder)]
    left = (Left(Origin(name), "", f"beside {_PACK}, which alone was read") for name in names)
    found = Found(found.taken, (*found.left, *left), found.purpose)
    return _with_records(found, own, reading) if own else found


def _own_decisions(folder: Path, reading: Reading) -> list[Record]:
    return [each for each in _in_folder(folder, reading, f"{_DECISIONS}/") if isinstance(each, Record) and each.item]


def _with_records(pack: Found, records: Sequence[Record], reading: Reading) -> Found:
    """PACK.md has only part of each decision, so one that has a file is read from there."""
    texts = {record.item.text for record in records if record.item and record.standing is Standing.ACCEPTED}
    rest = (each for each in pack.taken if each.item.kind is not Kind.DECISION or each.item.text not in texts)
    found = _chosen(records, "", reading)
    return Found((*found.taken, *rest), (*pack.left, *found.left), pack.purpose, found.retired)


def _read_records(path: Path, reading: Reading) -> Found:
    read = list(_in_folder(path, reading)) if path.is_dir() else [_read_one(path, path.name, reading)]
    records = with_supersessions([each for each in read if isinstance(each, Record)])
    found = _chosen(records, _place(path if path.is_dir() else path.parent), reading)
    return replace(found, left=tuple(sorted([*found.left, *(each for each in read if isinstance(each, Left))])))


def _chosen(records: Sequence[Record], place: str, reading: Reading) -> Found:
    def link(record: Record) -> str:
        file = record.origin.file
        if record.item:
            return link_of(record.item)
        return f"{reading.link_base.rstrip('/')}/{quote(file)}" if reading.link_base else place + file

    excluded, chosen = _named(records, reading.exclude, "--exclude"), _named(records, reading.include, "--include")
    kept = {record.origin.file: record for record in records if record.origin.file not in excluded}
    if undecided := [each for file, each in kept.items() if each.standing in _UNDECIDED and file not in chosen]:
        chosen |= {record.origin.file for record in reading.choose(undecided)}
    chosen |= {file for file, record in kept.items() if record.standing is Standing.ACCEPTED}
    left = [Left(each.origin, each.title, "left out by --exclude") for each in records if each.origin.file in excluded]
    others = {file: record for file, record in kept.items() if file not in chosen}
    taken = []
    for file, record in kept.items():
        if file in chosen:
            older = [as_superseded(each, link(each)) for each in predecessors(record, others)]
            decision, rest = take_record(record, link(record), reading.options.item_characters, older)
            taken.append(decision)
            left += filter(None, [rest])
    left += map(_not_taken, others.values())
    retired = (link(each) for each in others.values() if each.standing in (Standing.REJECTED, Standing.SUPERSEDED))
    return Found(tuple(taken), tuple(left), retired=tuple(filter(None, retired)))


def _named(records: Sequence[Record], patterns: Sequence[str], flag: str) -> set[str]:
    """A name that fits nothing is refused: a slip would otherwise take in what was to stay out."""
    files: set[str] = set()
    for pattern in patterns:
        if not (found := [each.origin.file for each in records if _is_named(each.origin.file, pattern)]):
            raise Problem(f"Nothing was imported. No record fits `{flag} {pattern}`. `--dry-run` alone lists them.")
        files.update(found)
    return files


def _is_named(file: str, pattern: str) -> bool:
    path = PurePosixPath(file)
    names = [file, path.stem, *path.parts, *map(str, path.parents[:-1])]
    if pattern.isdecimal():
        return number_of(PurePosixPath(key_of(file)).name.removeprefix("d")) == int(pattern)
    return pattern.endswith(f"/{file}") or any(fnmatchcase(name, pattern.rstrip("/")) for name in names)


def _not_taken(record: Record) -> Left:
    if record.standing is Standing.UNSTATED:
        return Left(record.origin, record.title, "states no status; `--unstated take` takes these")
    unclear = record.standing is Standing.UNCLEAR
    reason = "its status is unclear; run this in a terminal to be asked" if unclear else record.standing
    return Left(record.origin, f"{record.title} ({record.status})", reason)


def _in_folder(folder: Path, reading: Reading, inside: str = "") -> Iterator[Record | Left]:
    for entry in sorted(folder.iterdir(), key=in_order):
        name = inside + entry.name
        try:
            if entry.name.startswith(".") or entry.name == "node_modules":
                yield Left(Origin(file_name(name)), "", "hidden, or not the team's own")
            elif entry.is_dir() and not entry.is_symlink():
                yield from _in_folder(entry, reading, f"{name}/")
            elif entry.suffix.lower() in SUFFIXES:
                yield _read_one(entry, name, reading)
            else:
                yield Left(Origin(file_name(name)), "", "not a text document")
        except OSError as error:
            yield Left(Origin(file_name(name)), "", f"cannot be read: {error.strerror}")
        except (_Unreadable, TooManyLines) as error:
            yield Left(Origin(file_name(name)), "", f"cannot be read: {error}")


def _read_one(file: Path, name: str, reading: Reading) -> Record | Left:
    text = _text(file, reading)
    return (read_own_decision if is_decision_file(text) else read_record)(file_name(name), text)


def in_order(path: Path) -> str:
    """D2 comes before D10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name)


def file_name(name: str) -> str:
    """A file's name need not be valid text, nor be in the locale's encoding."""
    return os.fsencode(name).decode(errors="replace")


def _place(folder: Path) -> str:
    """The folder's path in its repository, so that a link is the same from any clone and names no machine."""
    folder = folder.resolve()
    root = checkout_root(folder) or folder.parent
    return file_name("".join(f"{part}/" for part in folder.relative_to(root).parts))
