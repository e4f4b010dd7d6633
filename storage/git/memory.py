"""What this process has worked out about a clone, so that a pass costs what has changed and not what is there.

Each fact is tied to a commit or to content, so other processes cannot make it untrue. All of it may be forgotten.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from minutebook.storage.records.git import Blob
from minutebook.storage.records.pack import Former, Item


@dataclass(frozen=True, slots=True)
class DecisionFolder:
    """What the decisions' files should be at one revision."""

    decisions: dict[int, Item | Former] = field(default_factory=dict)
    # There are no files until the first revision of format 2.
    kept: bool = False
    # Each file's blob id, by path.
    ids: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Step:
    """A commit that this process made, so Git need not be asked what it changed."""

    id: str
    parent: str
    written: frozenset[str]
    removed: frozenset[str]

    def touches(self, path: str) -> bool:
        """Whether the file or folder may differ from the parent's."""
        changed = (f"{each}/" for each in self.written | self.removed)
        return any(each.startswith(f"{path}/") or f"{path}/".startswith(each) for each in changed)


@dataclass(slots=True)
class Memory:
    # The commits that were made last, in order.
    made: tuple[Step, ...] = ()
    # By the paths asked for: the last commits asked about, and the stamp of each.
    stamps: dict[tuple[str, ...], dict[str, str]] = field(default_factory=dict)
    # By the paths asked for: the last commit listed, and its files.
    listings: dict[tuple[str, ...], tuple[str, dict[str, Blob]]] = field(default_factory=dict)
    # By folder: the last commit asked about, and for each file the commit that added it.
    origins: dict[str, tuple[str, dict[str, str]]] = field(default_factory=dict)
    # The path and blob id that each of the database's revisions should have, in order.
    revisions: tuple[tuple[str, str], ...] = ()
    # By a revision's number and blob id.
    decisions: dict[tuple[int, str], DecisionFolder] = field(default_factory=dict)

    def steps(self, old: str, new: str) -> tuple[Step, ...]:
        """All the commits from the one to the other, if they are those that were made last. Otherwise none."""
        return self.made if self.made and (self.made[0].parent, self.made[-1].id) == (old, new) else ()

    def forget(self) -> None:
        self.made, self.stamps = (), {}
        self.listings, self.origins, self.revisions, self.decisions = {}, {}, (), {}


@lru_cache(maxsize=512)
def memory_of(clone: Path) -> Memory:
    return Memory()
