"""What a project's folder says has been approved, with no database to ask."""

from collections.abc import Callable, Iterable
from functools import cached_property

from minutebook.bot.formats import layout
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.pack import PackError, read_pack, write_changes
from minutebook.bot.formats.record_edits import with_records
from minutebook.bot.formats.revision import RevisionError, read_revision, rebuild
from minutebook.bot.rules.changes import between
from minutebook.storage.records.pack import Pack, Revision

LARGEST_BYTES = 50_000_000


class Unreadable(Exception):
    """The message names the file, and has the remedy."""


def text_of(path: str, data: bytes | None) -> str:
    """None stands for a file that was too large to read."""
    try:
        if data is not None:
            return decode(data) if data else ""
    except NotText:
        pass
    raise Unreadable(f"{path} is too large, or is not text. Restore it from Git.")


class PackFiles:
    def __init__(self, slug: str, text: Callable[[str], str], paths: Iterable[str]) -> None:
        """`text` gives a file by its name in the project's folder, or "". `paths` are from the repository's root."""
        self._slug, self._text, self._paths = slug, text, paths

    @cached_property
    def revisions(self) -> list[Revision]:
        last = max([*layout.revision_numbers(self._slug, self._paths), self._written.revision if self._written else 0])
        revisions = []
        for number in range(1, last + 1):
            try:
                revisions.append(read_revision(self._text(f"revisions/r{number}.md"), 0))
            except RevisionError as error:
                raise Unreadable(f"revisions/r{number}.md is missing, or {error}. Restore it from Git.") from None
        return revisions

    @cached_property
    def _written(self) -> Pack | None:
        """What `PACK.md` says, approved or not. None if it cannot be read."""
        try:
            return read_pack(self._text("PACK.md"), for_review=True)
        except (PackError, Unreadable):
            return None

    def approved(self) -> tuple[Pack, str]:
        """The pack, and any warning. The revisions say what was approved. Anyone may have typed in `PACK.md`."""
        try:
            pack = self.pack_at(len(self.revisions))
        except Unreadable as error:
            if self._written is None:
                raise
            return self._written, f"Warning: this PACK.md may hold unapproved edits. {error}"
        if self._written is None:
            warning = f"Warning: {layout.pack_path(self._slug)} is not as the bot writes it, so read that file too."
            return pack, f"{warning} Only what follows, from the revisions, has been approved."
        if edits := between(pack, with_records(pack, self._written)):
            warning = "Warning: PACK.md has these edits, which nobody has approved. They are left out below."
            return pack, f"{warning}\n\n{write_changes(edits)}"
        return pack, ""

    def pack_at(self, revision: int) -> Pack:
        empty = Pack(self._written.title if self._written else self._slug)
        return rebuild(empty, self.revisions[:revision])
