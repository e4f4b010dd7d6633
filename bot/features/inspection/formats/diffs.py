"""Unified diffs, as Git, its hosts and `diff -u` write them.

unidiff would not do: it leaves Git's quoted paths undecoded, and refuses a whole diff if a host cut its last hunk.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from minutebook.bot.formats import layout

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Of the files' lines, in all. Names are read however long the diff is.
MOST_CHARACTERS = 1_000_000
# Known by name alone. A mark inside the file would let a change hide itself.
_GENERATED = """
*.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json *.lock.hcl npm-shrinkwrap.json go.sum go.work.sum
Package.resolved pylock.toml *.min.js *.min.css *.js.map *.css.map *.snap *.ambr *_pb2.py *_pb2.pyi *_pb2_grpc.py
*.pb.go *.pb.cc *.pb.h *.g.dart *.designer.cs *.generated.* node_modules/ __generated__/
"""
_HUNK = re.compile(r"@@(?!@)(?: -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@)?")
_MOVED = re.compile(r"(rename|copy) (from|to) (.+)")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_QUOTED_PAIR = re.compile(rf'({_QUOTED}|[^"]+(?= ")) ({_QUOTED}|[^"]+)')
_BINARY = re.compile(r"Binary files (?=.+ differ$)(.+) and (.+) differ")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_GIT, _NOWHERE = "diff --git ", "/dev/null"


class DiffError(ValueError):
    """The text is for whoever gave the diff."""


@dataclass(frozen=True, slots=True)
class Line:
    sign: Literal["+", "-", " "]
    # In the new file, or in the old one if the line was removed.
    number: int
    text: str


@dataclass(frozen=True, slots=True)
class File:
    # Empty for a file that is added, or deleted. A plan has neither.
    old: str
    new: str
    lines: tuple[Line, ...] = ()
    binary: bool = False
    # A lock file or a tool's output. Its lines are not kept.
    generated: bool = False
    # Some of its lines are missing: past the limit, or cut from the diff.
    cut: bool = False
    # The line of the diff that names it.
    header: str = ""

    @property
    def path(self) -> str:
        return self.new or self.old

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.new, self.old))))

    @property
    def changed(self) -> list[Line]:
        return [line for line in self.lines if line.sign != " "]


@dataclass(frozen=True, slots=True)
class Diff:
    files: tuple[File, ...] = ()

    @property
    def unread(self) -> tuple[str, ...]:
        """The files that were not read to their end. Whoever reports on the diff must say so."""
        return tuple(file.path for file in self.files if file.cut)


def read_diff(text: str) -> Diff:
    """Without the pack's own files. Raises `DiffError` for a text that is neither empty nor a diff."""
    text = text.removeprefix("\ufeff")
    if text.startswith("\x1b["):
        text = _COLOUR.sub("", text)
    # Not `splitlines`: a form feed or a lone carriage return is part of its line.
    rows = [row.removesuffix("\r") for row in text.removesuffix("\n").split("\n")]
    files = [section.file() for section in _sections(rows)]
    if text.strip() and not files:
        raise DiffError("This is not a unified diff. Make one with `git diff` or `diff -u`.")
    return Diff(_within_limit([file for file in files if not _is_the_packs(file)]))


def is_generated(path: str) -> bool:
    return _generated().match_file(path)


def without_generated_hunks(text: str) -> str:
    """Of a diff with Git's headers. It is quick, since it reads no line."""
    first, *parts = f"\n{text}".split(f"\n{_GIT}")
    kept = (part.partition("\n@@")[0] if is_generated(_pair(part.partition("\n")[0])[1]) else part for part in parts)
    return f"\n{_GIT}".join((first, *kept))[1:]


def as_diff(plan: str = "", paths: Iterable[str] = ()) -> Diff:
    """A change that is not made yet: its plan, as the lines of a file with no name, and the files it will touch."""
    names = dict.fromkeys(path.replace("\\", "/").removeprefix("./") for path in paths if path)
    lines = tuple(Line("+", number, text) for number, text in enumerate(plan.splitlines(), 1) if text.strip())
    return Diff(_within_limit([*([File("", "", lines)] if lines else []), *(File(name, name) for name in names)]))


@dataclass(slots=True)
class _Section:
    """One file's part of the diff, as far as it has been read."""

    header: str
    # As the headers give them, with any a/ and b/.
    old: str = ""
    new: str = ""
    # From the lines of a rename or a copy, which have no prefix.
    moved: dict[str, str] = field(default_factory=dict)
    added: bool = False
    deleted: bool = False
    binary: bool = False
    cut: bool = False
    named_twice: bool = False
    lines: list[Line] = field(default_factory=list)

    def file(self) -> File:
        old, new = _without_prefixes(self.old, self.new)
        old = "" if self.added or old == _NOWHERE else self.moved.get("from", old)
        new = "" if self.deleted or new == _NOWHERE else self.moved.get("to", new)
        generated = is_generated(new or old)
        lines = () if generated else tuple(self.lines)
        return File(old, new, lines, self.binary, generated, self.cut and not generated, self.header)


def _sections(rows: list[str]) -> Iterator[_Section]:
    section, at = None, 0
    while at < len(rows):
        row, at = rows[at], at + 1
        last = section
        if row.startswith(_GIT):
            section = _Section(row, *_pair(row.removeprefix(_GIT)))
        elif row.startswith(("diff --cc ", "diff --combined ")):
            # A merge's hunks have another form.
            name = _name(row.split(" ", 2)[2])
            section = _Section(row, name, name, cut=True)
        elif _names_file(rows, at - 1):
            old, new = _name(row[4:]), _name(rows[at][4:])
            if not section or section.named_twice or section.binary:
                section = _Section(rows[at], old, new)
            section.added |= old == _NOWHERE
            section.deleted |= new == _NOWHERE
            section.named_twice, at = True, at + 1
        elif found := _BINARY.fullmatch(row):
            if not section or section.named_twice or section.binary:
                section = _Section(row, _name(found[1]), _name(found[2]))
            section.binary = True
        elif section and (found := _HUNK.match(row)):
            at = _read_hunk(section, found, rows, at)
        elif section and not section.named_twice:
            section.added |= row.startswith(("new file mode ", "copy from "))
            section.deleted |= row.startswith("deleted file mode ")
            section.binary |= row == "GIT binary patch"
            if found := _MOVED.fullmatch(row):
                section.moved[found[2]] = _name(found[3])
        if last and last is not section:
            yield last
    if section:
        yield section


def _read_hunk(section: _Section, head: re.Match[str], rows: list[str], at: int) -> int:
    """By its counts, so that no line of a file can pass for a header. Returns where the hunk ends."""
    old, new = int(head[1] or 1), int(head[3] or 1)
    old_end, new_end = (old + int(head[2] or 1), new + int(head[4] or 1)) if head[1] else (old, new)
    while at < len(rows) and (old < old_end or new < new_end or _runs_on(rows, at)):
        # Editors and mail strip the space from an empty line.
        sign, text = rows[at][:1] or " ", rows[at][1:]
        if sign == "-":
            section.lines.append(Line("-", old, text))
        elif sign in "+ ":
            section.lines.append(Line("+" if sign == "+" else " ", new, text))
        elif sign != "\\":
            break
        old, new, at = old + (sign in "- "), new + (sign in "+ "), at + 1
    section.cut |= old < old_end or new < new_end
    return at


def _runs_on(rows: list[str], at: int) -> bool:
    """A diff that was written by hand, or by a model, often counts too few. A mailed one ends with "-- "."""
    return rows[at].startswith(("+", "-", " ")) and rows[at] not in ("-- ", "--") and not _names_file(rows, at)


def _names_file(rows: list[str], at: int) -> bool:
    return rows[at].startswith("--- ") and at + 1 < len(rows) and rows[at + 1].startswith("+++ ")


def _pair(names: str) -> tuple[str, str]:
    """Spaces are not quoted. The two names are equally long unless the file moved, and then other lines give them."""
    if '"' in names and (found := _QUOTED_PAIR.fullmatch(names)):
        return _name(found[1]), _name(found[2])
    middle = len(names) // 2
    if names[middle : middle + 1] == " ":
        return names[:middle], names[middle + 1 :]
    old, parted, new = names.partition(" b/")
    return (old, f"b/{new}") if parted else (names.partition(" ")[0], names.partition(" ")[2])


def _name(written: str) -> str:
    """Less the time that may follow a tab. Git quotes an unusual name as C does, byte by byte."""
    name = written.partition("\t")[0]
    if not re.fullmatch(_QUOTED, name):
        return name
    raw = codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape", "replace")
    return raw.encode("latin-1", "replace").decode(errors="replace")


def _without_prefixes(old: str, new: str) -> tuple[str, str]:
    """Git's are a/ and b/, other letters, or none. `diff -r` has the two folders."""
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if _NOWHERE in (old, new):
        return old.removeprefix("a/"), new.removeprefix("b/")
    if old_top != new_top and old_rest and new_rest and (old_rest == new_rest or len(old_top + new_top) == 2):
        return old_rest, new_rest
    return old.removeprefix("./"), new.removeprefix("./")


def _is_the_packs(file: File) -> bool:
    """Those repeat every decision. A file that is moved in or out, or is no Markdown, is read as any other."""
    return bool(file.paths) and all(layout.is_inside(layout.ROOT, path) and path.endswith(".md") for path in file.paths)


@cache
def _generated() -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(_GENERATED.split())


def _within_limit(files: list[File]) -> tuple[File, ...]:
    """The smallest are read first, so that one huge file cannot crowd the others out."""
    sizes = [sum(len(line.text) + 1 for line in file.lines) for file in files]
    room, kept = MOST_CHARACTERS, list(files)
    for done, at in enumerate(sorted(range(len(files)), key=sizes.__getitem__)):
        share = room // (len(files) - done)
        room -= min(sizes[at], share)
        if sizes[at] > share:
            kept[at] = replace(files[at], lines=tuple(_first(files[at].lines, share)), cut=True)
    return tuple(kept)


def _first(lines: Iterable[Line], characters: int) -> Iterator[Line]:
    for line in lines:
        characters -= len(line.text) + 1
        if characters < 0:
            return
        yield line
