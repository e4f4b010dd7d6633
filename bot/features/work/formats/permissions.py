"""Permissions and path patterns, as people and tools write them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from minutebook.bot.features.work.formats.labelled import Unreadable, is_nothing
from minutebook.bot.formats.text import one_line

MOST_PATHS = 50
_LONGEST_PATH = 200
_MOST_PARTS = 30
_KINDS = {"read": "read", "write": "write", "action": "actions", "do": "actions"}
_KEY = re.compile(
    r"(?:[-*+•] )?[*_\"]{0,2}(?:(?:paths to|may|can) )?(?P<kind>read|write|action|do)(?:s|[ _-](?:paths?|only))?"
    r"[*_\"]{0,2}(?: ?[:：=][*_]{2}(?= |$)| ?[:：=]| (?=\S)|$)",
    re.IGNORECASE,
)
# Up to a separator that is not inside quotes.
_PIECE = re.compile(r"(?:`[^`\n]*+`|\"[^\"\n]*+\"|[^,;，；、\n])++")
_QUOTES = "`\"'“”‘’"
_EXAMPLE = "Write them as: read docs, src; write src/api; actions work, handoff. Or write none."


@dataclass(frozen=True, slots=True)
class Permissions:
    """A pattern stands for the paths that fit it and all that is under them. What may be written may be read."""

    read: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()


def read_pattern(text: str) -> str:
    """From the repository's root, with `/` between parts. `*` and `?` stay within a part, and `**` is any parts."""
    path = unicodedata.normalize("NFC", text.strip()).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    shown = f"The path “{one_line(text, 60)}”"
    if not path or len(path) > _LONGEST_PATH or len(parts) > _MOST_PARTS:
        raise Unreadable(f"{shown} is empty or too long. Name a folder that holds it.")
    if path.startswith(("/", "~")) or re.match("[A-Za-z]:", path) or ".." in parts:
        raise Unreadable(f"{shown} may lead out of the repository. Give it from the root, with no “..”.")
    if path.startswith("!") or re.search(r"[`{}]", path) or not path.isprintable():
        raise Unreadable(f"{shown} has a sign that I don't read. List each path, with only *, ? and ** as wildcards.")
    while parts[-1:] == ["**"]:
        parts.pop()
    return "/".join(parts) or "**"


def read_patterns(pieces: Iterable[str]) -> tuple[str, ...]:
    patterns = tuple(dict.fromkeys(map(read_pattern, pieces)))
    if len(patterns) > MOST_PATHS:
        raise Unreadable(f"That is more than {MOST_PATHS} paths. Name the folders that hold them.")
    return patterns


def split_paths(text: str) -> tuple[str, ...]:
    """A list with commas."""
    return read_patterns(path for piece in _PIECE.findall(text) for path in _paths(piece.strip()))


def write_paths(patterns: Iterable[str]) -> str:
    return ", ".join(f"`{pattern}`" for pattern in patterns)


def read_permissions(text: str) -> Permissions:
    found: dict[str, list[str]] = {kind: [] for kind in _KINDS.values()}
    kind = ""
    text = text[1:-1] if text.startswith("{") and text.endswith("}") else text
    for match in () if is_nothing(text) else _PIECE.finditer(text):
        if not (piece := match[0].strip()):
            continue
        # In a list of actions, "write tests" is one more.
        listed = kind == "actions" and (text[match.start() - 1] in ",，、" or piece[0] in "-*+•")
        if (key := _KEY.match(piece)) and not (listed and not re.search("[:：=/`]", piece)):
            kind, piece = _KINDS[key["kind"].lower()], piece[key.end() :].strip()
        elif not kind:
            raise Unreadable(f"I can't read the permissions at “{one_line(piece, 40)}”. {_EXAMPLE}")
        found[kind].append(re.sub(r"^[-*+•]\s+", "", piece))
    actions = [_action(piece) for piece in found["actions"] if not is_nothing(piece.strip("[]"))]
    if len(actions) > MOST_PATHS:
        raise Unreadable(f"That is more than {MOST_PATHS} actions. Name only those that the task needs.")
    read, write = (read_patterns(p for piece in found[each] for p in _paths(piece)) for each in ("read", "write"))
    return Permissions(read, write, tuple(dict.fromkeys(actions)))


def _paths(piece: str) -> list[str]:
    # The brackets of a list in front matter. Within a path, as in app/[id]/page.tsx, they are letters.
    if piece.startswith("[") and piece.endswith("]") and piece.count("[") == 1:
        piece = piece[1:-1]
    elif piece.count("[") != piece.count("]"):
        piece = piece.removeprefix("[") if piece.count("[") > piece.count("]") else piece.removesuffix("]")
    piece = piece.strip()
    if len(piece) > 1 and piece[0] in _QUOTES and piece[-1] in _QUOTES and not re.search('[`"]', piece[1:-1]):
        return [piece[1:-1]]
    if not piece or (is_nothing(piece) and piece.strip("*.") and piece != "~"):
        return []
    if re.search(r"\s", piece):
        raise Unreadable(
            f"“{one_line(piece, 60)}” is not one path. Put commas between paths, and quotes round one with a space."
        )
    # Markdown editors escape these, and a sentence may end after a path.
    return [re.sub(r"(?<=[\w/*])\.$", "", re.sub(r"\\(?=[*_])", "", piece) if "/" in piece else piece)]


def _action(piece: str) -> str:
    action = one_line(piece.strip(f"[]. {_QUOTES}")).casefold()
    if not re.fullmatch(r"\w[\w .-]{0,39}", action):
        raise Unreadable(f"“{one_line(piece, 40)}” is not the name of an action. {_EXAMPLE}")
    return action.replace("hand-off", "handoff")


def write_permissions(permissions: Permissions) -> list[str]:
    """One line for each kind."""
    return [
        f"read: {write_paths(permissions.read) or 'none'}",
        f"write: {write_paths(permissions.write) or 'none'}",
        f"actions: {', '.join(permissions.actions) or 'none'}",
    ]
