"""One pass over a project's repository, as the hooks are given it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import structlog

from minutebook.bot.options import Options
from minutebook.bot.wording import repository as wording
from minutebook.storage.git.clone import GitClone
from minutebook.storage.git.process import GitError
from minutebook.storage.records.git import Committer, NewCommit
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store, StoreUnavailable

log = structlog.get_logger()
# The parts that can be left out of a pass, as people are told of them.
EDITS, WORK, FACTS, NEWS = "edits to the pack", "work items", "facts and skills", "news of commits"


class NeedsOperator(Exception):
    """Trying again will not help. The message has the remedy. With `stop`, nothing may be published meanwhile."""

    def __init__(self, problem: str, *, stop: bool = False) -> None:
        super().__init__(problem)
        self.stop = stop


def committer_of(options: Options) -> Committer:
    key = os.path.expanduser(options.git_signing_key)
    return Committer(options.git_name, options.git_email, key, options.git_message_suffix)


@dataclass(frozen=True, slots=True)
class Repository:
    project: Project
    store: Store
    options: Options
    # `await clone.branch(name, *paths)` reads any branch.
    clone: GitClone
    # The parts that have failed in this pass, each with its cause.
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def committer(self) -> Committer:
        return committer_of(self.options)

    async def commit(self, parent: str, drafts: Sequence[NewCommit], *, local: bool = False) -> str:
        """`Clone.commit`, with the name, key and suffix that are set."""
        return await self.clone.commit(parent, drafts, local=local, by=self.committer)

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """A fault in it is recorded, and the pass goes on. Trouble with Git or the database is the whole pass's."""
        try:
            yield
        except (GitError, OSError, StoreUnavailable):
            raise
        except Exception as error:
            log.exception("a part of the repository is skipped", project=self.project.slug, part=name)
            self.skipped[name] = wording.fault(error)
