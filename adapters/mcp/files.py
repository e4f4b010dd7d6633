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
from minutebook.bot.formats.decision_folder import decisions_after
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.facts import read_facts
from minutebook.bot.formats.pack_files import LARGEST_BYTES, PackFiles, Unreadable, text_of
from minutebook.bot.formats.wishes import Verb, read_wishes
from minutebook.bot.reads.decisions import Found, find_in_pack
from minutebook.storage.git.checkout import read_files, write_files
from minutebook.storage.records.facts import Fact
from minutebook.storage.records.pack import Former, Pack, Revision, Who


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
        except Unreadable as error:
            raise ToolError(str(error)) from None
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
        self.day = now.astimezone().date()

    def real(self, name: str) -> Path:
        path = self._clone.root / self._folder / name
        if Path(os.path.realpath(path)) != path:
            raise ToolError(f"{self._folder}/{name} is a link, or is under one. Make it an ordinary file or folder.")
        return path

    def _text(self, name: str) -> str:
        """Empty if there is no such file."""
        try:
            path = self.real(name)
        except ToolError as error:
            raise Unreadable(str(error)) from None
        if not path.is_file():
            return ""
        return text_of(f"{self._folder}/{name}", path.read_bytes() if path.stat().st_size <= LARGEST_BYTES else None)

    def _write(self, files: Mapping[str, str]) -> None:
        write_files(self._clone.root, {f"{self._folder}/{path}": text for path, text in files.items()})

    @cached_property
    def board(self) -> Board:
        return Board.of(read_files(self.real(FOLDER).parent, FOLDER, FILE_BYTES))

    @cached_property
    def _files(self) -> PackFiles:
        slug = self._clone.slug
        found = (self._clone.root / layout.revisions_folder(slug)).glob("r*.md")
        return PackFiles(slug, self._text, [f"{layout.revisions_folder(slug)}/{path.name}" for path in found])

    def published(self) -> Published:
        return self._published

    @cached_property
    def _published(self) -> Published:
        pack, warning = self._files.approved()
        return Published(pack, warning=warning)

    def pack_at(self, revision: int) -> Pack:
        return self._files.pack_at(revision)

    def revisions_after(self, revision: int) -> Sequence[Revision]:
        return self._files.revisions[revision:]

    @cached_property
    def _former(self) -> dict[int, Former]:
        try:
            return {n: each for n, each in decisions_after(self._files.revisions).items() if isinstance(each, Former)}
        except Unreadable:
            # `published` warns of the missing revisions.
            return {}

    def find(self, text: str, limit: int, *, by_meaning: bool = True) -> list[Found]:
        return find_in_pack(self._published.pack, self._former, text, limit)

    def is_close(self, found: Found) -> bool:
        return False

    def facts(self) -> Sequence[Fact]:
        return read_facts(self._text("facts.md"))

    def today(self) -> today.Today:
        return today.today(self.board, self.day, today.stale_items(self.board))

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

    def drafted_questions(self) -> Sequence[str]:
        files = read_files(self.real("drafts").parent, "drafts", FILE_BYTES)
        asked = []
        for name in sorted(files):
            with suppress(NotText):
                lines = decode(files[name] or b"").splitlines()
                text = "\n".join(line[4:] for line in lines if line.startswith("    ")).removeprefix("/propose ")
                asked += [wish.text for wish in read_wishes(text) if wish.verb is Verb.QUESTION]
        return asked

    def draft_question(self, text: str) -> str:
        return self.draft(f"question: {text}")
