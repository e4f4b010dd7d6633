"""The tools in a plain clone. Every call reads the files afresh, since people and Git change them meanwhile."""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from minutebook.adapters.mcp.desk import Published, ToolError
from minutebook.adapters.mcp.tool import Answer, Tool
from minutebook.bot.features.work.formats.board import FILE_BYTES, FOLDER, STATUS_FILE, Board, write_status
from minutebook.bot.features.work.rules import today
from minutebook.bot.features.work.rules.claims import require_path
from minutebook.bot.features.work.rules.deciding import LONGEST_TEXT, decide
from minutebook.bot.features.work.rules.hands import Hand
from minutebook.bot.features.work.rules.requests import ClaimPaths, Outcome, Request
from minutebook.bot.formats import layout
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.facts import read_facts
from minutebook.bot.formats.pack import PackError, read_pack, write_changes
from minutebook.bot.formats.record_edits import with_records
from minutebook.bot.formats.revision import RevisionError, read_revision, rebuild
from minutebook.bot.formats.wishes import read_wishes
from minutebook.bot.rules.changes import between
from minutebook.storage.git.checkout import read_files, write_files
from minutebook.storage.records.facts import Fact
from minutebook.storage.records.pack import Pack, Revision, Who

_PACK_BYTES = 50_000_000


@dataclass(frozen=True, slots=True)
class CheckoutDesk:
    # Resolved, so that a link under it shows.
    root: Path
    slug: str
    # The person whose agent this is.
    person: str

    async def run(self, tool: Tool) -> Answer:
        desk = FileDesk(self, datetime.now(UTC))
        try:
            with _turn(desk.real("")):
                return tool.run(desk)
        except OSError as error:
            raise ToolError(f"The files in {layout.folder(self.slug)} cannot be used: {error}") from None


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    """Agents that share a checkout take turns. The folder itself is locked, so no file is left for Git to see."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


class FileDesk:
    def __init__(self, clone: CheckoutDesk, now: datetime) -> None:
        self._clone, self._folder = clone, layout.folder(clone.slug)
        self.now, self.hand = now, Hand(Who(f"{clone.person}'s agent"), agent=True)

    def real(self, name: str) -> Path:
        path = self._clone.root / self._folder / name
        if Path(os.path.realpath(path)) != path:
            raise ToolError(f"{self._folder}/{name} is a link, or is under one. Make it an ordinary file or folder.")
        return path

    def _text(self, name: str) -> str:
        """Empty if there is no such file."""
        path = self.real(name)
        if not path.is_file():
            return ""
        with suppress(NotText):
            if path.stat().st_size <= _PACK_BYTES:
                return decode(path.read_bytes())
        raise ToolError(f"{self._folder}/{name} is too large, or is not text. Restore it from Git.")

    def _write(self, files: Mapping[str, str]) -> None:
        write_files(self._clone.root, {f"{self._folder}/{path}": text for path, text in files.items()})

    @cached_property
    def board(self) -> Board:
        return Board.of(read_files(self.real(FOLDER).parent, FOLDER, FILE_BYTES))

    @cached_property
    def _revisions(self) -> list[Revision]:
        names = (f"{layout.revisions_folder(self._clone.slug)}/{p.name}" for p in self.real("revisions").glob("r*.md"))
        last = max([*layout.revision_numbers(self._clone.slug, names), self._written.revision if self._written else 0])
        revisions = []
        for number in range(1, last + 1):
            try:
                revisions.append(read_revision(self._text(f"revisions/r{number}.md"), 0))
            except RevisionError as error:
                raise ToolError(f"revisions/r{number}.md is missing, or {error}. Restore it from Git.") from None
        return revisions

    @cached_property
    def _written(self) -> Pack | None:
        """What `PACK.md` says, approved or not. None if it cannot be read."""
        try:
            return read_pack(self._text("PACK.md"), for_review=True)
        except (PackError, ToolError):
            return None

    def published(self) -> Published:
        """The revisions say what was approved. Anyone may have typed in `PACK.md`."""
        try:
            pack = self.pack_at(len(self._revisions))
        except ToolError as error:
            if self._written is None:
                raise
            return Published(self._written, warning=f"Warning: this PACK.md may hold unapproved edits. {error}")
        if self._written is None:
            warning = f"Warning: {self._folder}/PACK.md is not as the bot writes it, so read that file too."
            return Published(pack, warning=f"{warning} Only what follows, from the revisions, has been approved.")
        if edits := between(pack, with_records(pack, self._written)):
            warning = "Warning: PACK.md has these edits, which nobody has approved. They are left out below."
            return Published(pack, warning=f"{warning}\n\n{write_changes(edits)}")
        return Published(pack)

    def pack_at(self, revision: int) -> Pack:
        empty = Pack(self._written.title if self._written else self._clone.slug)
        return rebuild(empty, self._revisions[:revision])

    def revisions_after(self, revision: int) -> Sequence[Revision]:
        return self._revisions[revision:]

    def facts(self) -> Sequence[Fact]:
        return read_facts(self._text("facts.md"))

    def today(self) -> today.Today:
        return today.today(self.board, self.now.astimezone().date(), today.stale_items(self.board))

    def person(self, name: str) -> Who:
        return Who(self._clone.person if name.casefold() == "me" else name)

    def perform(self, request: Request, under: str) -> Outcome:
        hand, root = replace(self.hand, under=under), self._clone.root
        outcome = decide(self.board, hand, request, self.now)
        for path in outcome.paths if isinstance(request, ClaimPaths) else ():
            # A link under a granted folder may lead out of it.
            require_path(self.board, hand, Path(os.path.relpath(os.path.realpath(root / path), root)).as_posix())
        self.board = self.board.changed(outcome.files)
        self._write({**outcome.files, STATUS_FILE: write_status(self.board)})
        return outcome

    def draft(self, text: str) -> str:
        """In a file of its own: in `PACK.md`, the next reader would take it for agreed."""
        if (length := max(len(wish.text) for wish in read_wishes(text))) > LONGEST_TEXT:
            raise ToolError(f"One change has {length:,} characters, and the limit is {LONGEST_TEXT:,}. Shorten it.")
        # Named for its text, so that neither a repeat nor a merge makes a clash.
        name = f"drafts/{hashlib.sha256(text.encode()).hexdigest()[:8]}.md"
        command = "\n".join(f"    {line}" for line in f"/propose {text}".split("\n"))
        step = "To propose it, a person says this in the team's chat, and deletes this file:"
        self._write({name: f"# Draft by {self.hand.who.name}: not proposed, not agreed\n\n{step}\n\n{command}\n"})
        return (
            f"The draft is saved as {self._folder}/{name}. The pack is unchanged, and nobody has been told. "
            f"To propose it, your person says this in the team's chat:\n\n{command}"
        )
