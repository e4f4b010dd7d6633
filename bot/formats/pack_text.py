"""People's text inside a Markdown file: it can add no structure, and it reads back exactly.

Only CommonMark's own escapes are used, so a Git host shows what was typed. A line that needs none,
as nearly all do, is left as it is.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import quote, unquote

from minutebook.storage.records.pack import Who

# A line that an unresolved merge leaves.
CONFLICT = re.compile(r"(?:<{7}|>{7})(?: |\Z)")

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
# What breaks a line for some reader, turns the text round, or has no place in a text file.
_UNSEEN = r"\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff"
# Editors drop white space at the end of a line, and so does the reader.
_BY_CODE = rf"[{_UNSEEN}]|\s\Z"
_IN_LATER_LINE = re.compile(_BY_CODE)
_IN_FIRST_LINE = re.compile(rf"{_BY_CODE}|\A\s")
_IN_NAME = re.compile(rf"{_BY_CODE}|\A\s|(?<!\S)·")

# HTML, an image, an entity, an id in bold, and a backslash that would be taken for an escape.
_ACTIVE = re.compile(rf"<[A-Za-z/!?]|!\[|&#?\w+;|[*_]{{2}}[DQBP]\d|\\(?:{_PUNCTUATION}|\Z)")
# Backticks are among them because an escape inside a code span would show.
_MARKUP = re.compile(r"[\\`*_<&\[]")
_BLOCK_START = re.compile(r"\A(\s*+(?:\d++(?=[.)](?:\s|\Z)))?+)(?=[-+*_#>=|:\[~.)$]|```)")
_ESCAPE = re.compile(rf"\\({_PUNCTUATION})|&#x([0-9A-F]{{1,4}});")
# A code block stays one if it is closed and none of its lines could be taken for a heading or an item.
_CODE_BLOCK = re.compile(rf"(\n```[\w+-]*+\n(?:(?![^\S\n]*+(?:[-+*#]|```))[^{_UNSEEN}]*+(?<![^\S\n])\n)*+```(?=\n|\Z))")
# A list entry, a table row or bold words, where these cannot hide a heading or a fence.
_HARMLESS = re.compile(r"\s*+(?:(?:[-+*]|\d++[.)]) ++(?:\*\*|`)?[^\W\d_]|\*\*[^\W_]|\|)")
_HIDDEN_ID = re.compile(r"(.*?) ?(?<!\\)<!-- id (\S++) -->")
_PATH = re.compile(r"`([^`]++)`|([^,\s][^,]*+)")
_NOT_IN_CODE = re.compile(rf"[`{_UNSEEN}]")


def write_line(text: str) -> str:
    """Text that follows a label, on that one line."""
    return _escaped(text, _IN_FIRST_LINE)


def read_line(written: str) -> str:
    return _read(written, write_line)


def write_text(text: str, indent: str = "  ") -> str:
    """Text that follows a label in a list item. Its later lines are indented to stay inside the item."""
    first, *later = _by_line(text, write_line, _write_later_line).split("\n")
    return "\n".join([first, *(line and indent + line for line in later)])


def read_text(written: str) -> str:
    """The inverse of `write_text`, once the indent is off."""
    return _by_line(written, read_line, partial(_read, write=_write_later_line))


def write_block(text: str) -> str:
    """Text that stands under a heading. It keeps its lists and tables, and can begin no section."""
    return _by_line(f"\n{text}", str, _write_block_line)[1:]


def read_block(written: str) -> str:
    return _by_line(f"\n{written}", str, partial(_read, write=_write_block_line))[1:]


def write_paths(paths: Sequence[str]) -> str:
    """As code, since a pattern's stars would otherwise be emphasis."""
    return ", ".join(
        re.sub(r"[^\w\U00010000-\U0010ffff]", _by_code, path) if _NOT_IN_CODE.search(path) else f"`{path}`"
        for path in paths
    )


def read_paths(written: str) -> tuple[str, ...]:
    found = _PATH.findall(written)
    return tuple(code or (_unescaped(bare) if "&#x" in bare else bare.strip()) for code, bare in found)


def write_who_unseen(who: Who) -> str:
    """With the account in a comment, which a Git host does not show."""
    handle = quote(who.handle, safe=":/@!=+").replace("--", "-%2D")
    return write_who(replace(who, handle="")) + (handle and f" <!-- id {handle} -->")


def write_who(who: Who) -> str:
    details = [
        who.handle and f"id {who.handle}",
        "group" if who.group else "",
        who.side and f"for {who.side}",
    ]
    return " · ".join(_write_name(part) for part in [who.name, *filter(None, details)])


def read_who(written: str) -> Who:
    if hidden := _HIDDEN_ID.fullmatch(written):
        return replace(_read_who(hidden[1]), handle=unquote(hidden[2]))
    return _read_who(written)


def _read_who(written: str) -> Who:
    name, *details = (_read(part, _write_name) for part in re.split(r"(?:\A| )· ", written))
    found = {word: rest for word, _, rest in (detail.partition(" ") for detail in details)}
    if not found.keys() <= {"id", "group", "for"}:
        return Who(written)
    return Who(name, found.get("id", ""), "group" in found, found.get("for", ""))


def _by_line(text: str, first: Callable[[str], str], later: Callable[[str], str]) -> str:
    parts = _CODE_BLOCK.split(text)
    for index in range(0, len(parts), 2):
        head, *rest = parts[index].split("\n")
        parts[index] = "\n".join([first(head), *map(later, rest)])
    return "".join(parts)


def _write_name(text: str) -> str:
    return _escaped(text, _IN_NAME)


def _write_later_line(line: str) -> str:
    return _BLOCK_START.sub(r"\1\\", _escaped(line, _IN_LATER_LINE))


def _write_block_line(line: str) -> str:
    return _escaped(line, _IN_LATER_LINE) if _HARMLESS.match(line) else _write_later_line(line)


def _escaped(line: str, by_code: re.Pattern[str]) -> str:
    if _ACTIVE.search(line) or by_code.search(line):
        line = _MARKUP.sub(r"\\\g<0>", line)
    return by_code.sub(_by_code, line)


def _by_code(match: re.Match[str]) -> str:
    return f"&#x{ord(match[0]):X};"


def _unescaped(written: str) -> str:
    return _ESCAPE.sub(lambda match: match[1] or chr(int(match[2], 16)), written)


def _read(written: str, write: Callable[[str], str]) -> str:
    text = _unescaped(written)
    # What the writer would not have written was typed by hand, and its backslashes are meant.
    return text if write(text) == written else written
