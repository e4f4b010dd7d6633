"""What this process has worked out about a clone, so that a pass costs what has changed and not what is there.

Each fact is tied to a commit or to content, so other processes cannot make it untrue. All of it may be forgotten.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from minutebook.storage.records.git import Blob


@dataclass(slots=True)
class Memory:
    # By the paths asked for: the last commit listed, and its files.
    listings: dict[tuple[str, ...], tuple[str, dict[str, Blob]]] = field(default_factory=dict)
    # By folder: the last commit asked about, and for each file the commit that added it.
    origins: dict[str, tuple[str, dict[str, str]]] = field(default_factory=dict)
    # The path and blob id that each of the database's revisions should have, in order.
    revisions: tuple[tuple[str, str], ...] = ()

    def forget(self) -> None:
        self.listings, self.origins, self.revisions = {}, {}, ()


@lru_cache(maxsize=512)
def memory_of(clone: Path) -> Memory:
    return Memory()
