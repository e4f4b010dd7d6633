"""What a reader of a team's existing documents returns: all that it took, and all that it did not."""

from dataclasses import dataclass

from minutebook.storage.records.pack import Item

# Starts the last line of an item that version 0.1.0 made from a decision record.
LINK_LABEL = "\nRecord: "


@dataclass(frozen=True, slots=True, order=True)
class Origin:
    file: str
    # 0 for the file as a whole.
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True, slots=True)
class Superseded:
    link: str
    # The whole record, as an option that its successor did not take.
    text: str


@dataclass(frozen=True, slots=True)
class Taken:
    origin: Origin
    item: Item
    # The text that version 0.1.0 gave this record, by which a pack may still know it.
    old_text: str = ""
    supersedes: tuple[Superseded, ...] = ()


@dataclass(frozen=True, slots=True, order=True)
class Left:
    """Something that was not understood, or that does not belong in a pack."""

    origin: Origin
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Found:
    taken: tuple[Taken, ...] = ()
    left: tuple[Left, ...] = ()
    purpose: str = ""
    # The links of records that are no longer in force, which an earlier import may have taken.
    retired: tuple[str, ...] = ()


def link_of(item: Item) -> str:
    """The record that an item was imported from. A source that someone typed may be shared by many."""
    return (item.record.source if item.record.title else "") or split_link(item.text)[1]


def split_link(text: str) -> tuple[str, str]:
    """An item's own words, and the link to its record if it has one."""
    words, label, link = text.rpartition(LINK_LABEL)
    return (words, link) if label and "\n" not in link else (text, "")
