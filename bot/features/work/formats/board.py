"""All of a project's work, read from its files, and the `STATUS.md` that is made of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from functools import cached_property

from minutebook.bot.features.work.formats.claims import Claim, read_claims
from minutebook.bot.features.work.formats.handoffs import Handoff, State, read_handoff
from minutebook.bot.features.work.formats.items import STATUS, WorkItem, read_item
from minutebook.bot.features.work.formats.labelled import Unreadable
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.pack_text import write_line, write_text
from minutebook.bot.formats.text import one_line

# Paths are from the project's folder.
FOLDER = "work"
CLAIMS = f"{FOLDER}/CLAIMS.md"
STATUS_FILE = "STATUS.md"
FILE_BYTES = 2_000_000
_NUMBERED = re.compile(rf"{FOLDER}/W([1-9][0-9]{{0,8}})/")


class Kind(Enum):
    ITEM = auto()
    LOG = auto()
    CARD = auto()
    CLAIMS = auto()


_PATHS = {
    Kind.ITEM: re.compile(rf"{_NUMBERED.pattern}item\.md"),
    Kind.LOG: re.compile(rf"{_NUMBERED.pattern}log\.md"),
    Kind.CARD: re.compile(
        rf"(?:{_NUMBERED.pattern}|{FOLDER}/)inbox/(?!(?i:readme\.))\w[\w .()-]{{0,99}}\.(?i:md|markdown|txt|ya?ml)"
    ),
    Kind.CLAIMS: re.compile(re.escape(CLAIMS)),
}


def kind_of(path: str) -> Kind | None:
    """None for any other file, which is left alone."""
    return next((kind for kind, pattern in _PATHS.items() if pattern.fullmatch(path)), None)


def number_of(path: str) -> int | None:
    """The item in whose folder the file is."""
    return int(found[1]) if (found := _NUMBERED.match(path)) else None


def item_path(number: int) -> str:
    return f"{FOLDER}/W{number}/item.md"


def log_path(number: int) -> str:
    return f"{FOLDER}/W{number}/log.md"


def card_path(card_id: str, number: int | None) -> str:
    return f"{FOLDER}/{f'W{number}/' if number else ''}inbox/{card_id}.md"


def read_file(path: str, data: bytes | None) -> str:
    """The text of a work file that can be used. None stands for a link, or a file over `FILE_BYTES`."""
    if data is None:
        raise Unreadable(f"It is a link, or is over {FILE_BYTES:,} bytes. Make it a smaller, ordinary file.")
    try:
        text = decode(data)
    except NotText:
        raise Unreadable("It is not text. Save it as plain text in UTF-8.") from None
    match kind_of(path):
        case Kind.ITEM:
            read_item(number_of(path) or 0, text)
        case Kind.CARD:
            read_handoff(text)
        case Kind.CLAIMS:
            read_claims(text)
    return text


@dataclass(frozen=True)
class Board:
    # Texts that `read_file` takes. An empty one is gone or unusable, and only keeps its id from being reused.
    files: Mapping[str, str]
    # Why each unusable file is so, as plain text.
    problems: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, contents: Mapping[str, bytes | None]) -> "Board":
        files, problems = {}, {}
        for path in sorted(filter(kind_of, contents)):
            try:
                files[path] = read_file(path, contents[path])
            except Unreadable as error:
                files[path], problems[path] = "", str(error)
        return cls(files, problems)

    def changed(self, files: Mapping[str, str]) -> "Board":
        return Board({**self.files, **files}, self.problems)

    def _texts(self, kind: Kind) -> dict[str, str]:
        return {path: text for path, text in self.files.items() if text and _PATHS[kind].fullmatch(path)}

    @cached_property
    def items(self) -> dict[int, WorkItem]:
        numbered = sorted((number_of(path) or 0, text) for path, text in self._texts(Kind.ITEM).items())
        return {number: read_item(number, text) for number, text in numbered}

    @property
    def open_items(self) -> list[WorkItem]:
        """The nearest deadline first."""
        return sorted((each for each in self.items.values() if not each.done), key=lambda it: it.deadline or date.max)

    @cached_property
    def card_paths(self) -> dict[str, str]:
        """By id. Of two files with one id, the first counts."""
        paths: dict[str, str] = {}
        for path, text in self._texts(Kind.CARD).items():
            paths.setdefault(read_handoff(text).id, path)
        return paths

    @cached_property
    def cards(self) -> dict[str, Handoff]:
        return {card_id: read_handoff(self.files[path]) for card_id, path in self.card_paths.items()}

    @cached_property
    def claims(self) -> list[Claim]:
        """Those that have expired too."""
        return read_claims(self.files.get(CLAIMS, ""))

    def log(self, number: int) -> str:
        return self.files.get(log_path(number), "")

    @property
    def next_number(self) -> int:
        return max((number_of(path) or 0 for path in self.files), default=0) + 1

    @property
    def next_card_id(self) -> str:
        names = [*self.cards, *(path.rpartition("/")[2].partition(".")[0] for path in self.files)]
        numbers = [int(name[1:]) for name in names if re.fullmatch(r"[Hh][0-9]{1,9}", name)]
        return f"H{max(numbers, default=0) + 1}"


def write_status(board: Board) -> str:
    """It depends on the files alone, so any two writers make the same text."""
    blocks = ["# Status", "Generated from `work/`. To change it, edit an `item.md`: an edit here is overwritten."]
    for item in board.open_items:
        lines = [f"- Owner: {write_line(item.owner.name)}"] if item.owner else []
        lines += [f"- {name.capitalize()}: {write_text(item[name])}" for name in STATUS if item[name]]
        lines += [f"- In dispute: {name}" for name in item.disputes]
        blocks += [
            f"## {item.id}: {write_line(item.title)}",
            "\n".join([*lines, f"- File: `{item_path(item.number)}`"]),
        ]
    if not board.open_items:
        blocks.append("No work is open.")
    offered = [
        f"- {write_line(f'{card.id} for {card.terms.receiver.name}')}, due {card.terms.deadline}: "
        + write_line(one_line(card.terms.task, 200))
        for _, card in sorted(board.cards.items())
        if card.state is State.OFFERED
    ]
    unusable = [f"- `{path}`: {write_line(problem)}" for path, problem in sorted(board.problems.items())]
    for title, entries in (("Hand-offs that wait for an answer", offered), ("Files that cannot be used", unusable)):
        blocks += [f"## {title}", "\n".join(entries)] if entries else []
    return "\n\n".join(blocks) + "\n"
