"""Reading a pack file, or decision records, for `minutebook import`."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import quote

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.signposts import checkout_root
from minutebook.bot.features.importing.formats.decision_records import (
    SUFFIXES,
    Record,
    as_decision,
    looks_like_record,
    read_record,
    with_supersessions,
)
from minutebook.bot.features.importing.formats.found import Found, Left, Origin
from minutebook.bot.features.importing.formats.handwritten import read_handwritten
from minutebook.bot.features.importing.formats.outline import TooManyLines
from minutebook.bot.features.importing.formats.statuses import Standing
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.options import Options

_PACK = "PACK.md"
_UNDECIDED = (Standing.UNSTATED, Standing.UNCLEAR)


@dataclass(frozen=True, slots=True)
class Reading:
    options: Options
    today: date
    # The address at which the folder of records can be read, if the operator gave one.
    link_base: str
    # Of the records whose status does not settle it, those to take.
    choose: Callable[[Sequence[Record]], Sequence[Record]]


def read_path(path: Path, reading: Reading) -> Found:
    try:
        if not path.exists():
            raise Problem(f"There is no {path}. Give a pack file or a folder of decision records.")
        read = _read_pack if _is_pack(path, reading) else _read_records
        return read(path, reading)
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.") from None
    except (_Unreadable, TooManyLines) as error:
        raise Problem(f"{path} cannot be read: {error}.") from None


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
    found = read_handwritten(_name(file.name), _text(file, reading), reading.today)
    others = [entry for entry in sorted(path.iterdir()) if entry != file] if path.is_dir() else []
    left = (Left(Origin(_name(entry.name)), "", f"beside {_PACK}, which alone was read") for entry in others)
    return Found(found.taken, (*found.left, *left), found.purpose)


def _read_records(path: Path, reading: Reading) -> Found:
    folder = path if path.is_dir() else path.parent
    read = list(_in_folder(path, reading)) if path.is_dir() else [_read_one(path, path.name, reading)]
    left = [each for each in read if isinstance(each, Left)]
    records = with_supersessions([each for each in read if isinstance(each, Record)])
    undecided = [record for record in records if record.standing in _UNDECIDED]
    chosen = set(reading.choose(undecided) if undecided else ())
    taken, retired, place = [], [], _place(folder)
    for record in records:
        file = record.origin.file
        link = f"{reading.link_base.rstrip('/')}/{quote(file)}" if reading.link_base else place + file
        if record.standing is Standing.ACCEPTED or record in chosen:
            decision, rest = as_decision(record, link, reading.options.item_characters)
            taken.append(decision)
            left += filter(None, [rest])
        else:
            left.append(_not_taken(record))
            retired += [link] if record.standing in (Standing.REJECTED, Standing.SUPERSEDED) else []
    return Found(tuple(taken), tuple(sorted(left)), retired=tuple(retired))


def _not_taken(record: Record) -> Left:
    if record.standing is Standing.UNSTATED:
        return Left(record.origin, record.title, "states no status; `--unstated take` takes these")
    unclear = record.standing is Standing.UNCLEAR
    reason = "its status is unclear; run this in a terminal to be asked" if unclear else record.standing
    return Left(record.origin, f"{record.title} ({record.status})", reason)


def _in_folder(folder: Path, reading: Reading, inside: str = "") -> Iterator[Record | Left]:
    for entry in sorted(folder.iterdir()):
        name = inside + entry.name
        try:
            if entry.name.startswith(".") or entry.name == "node_modules":
                yield Left(Origin(_name(name)), "", "hidden, or not the team's own")
            elif entry.is_dir() and not entry.is_symlink():
                yield from _in_folder(entry, reading, f"{name}/")
            elif entry.suffix.lower() in SUFFIXES:
                yield _read_one(entry, name, reading)
            else:
                yield Left(Origin(_name(name)), "", "not a text document")
        except OSError as error:
            yield Left(Origin(_name(name)), "", f"cannot be read: {error.strerror}")
        except (_Unreadable, TooManyLines) as error:
            yield Left(Origin(_name(name)), "", f"cannot be read: {error}")


def _read_one(file: Path, name: str, reading: Reading) -> Record | Left:
    return read_record(_name(name), _text(file, reading))


def _name(name: str) -> str:
    """A file's name need not be valid text, nor be in the locale's encoding."""
    return os.fsencode(name).decode(errors="replace")


def _place(folder: Path) -> str:
    """The folder's path in its repository, so that a link is the same from any clone and names no machine."""
    folder = folder.resolve()
    root = checkout_root(folder) or folder.parent
    return _name("".join(f"{part}/" for part in folder.relative_to(root).parts))
