"""What a project's files in Git say, set against the revisions that the database has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from minutebook.bot.formats.decision_file import DecisionError, NoDecision, read_decision, write_decision
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.pack import PackError, pack_hash, read_pack
from minutebook.bot.formats.record_edits import CannotPropose, addition_of, change_to, together, with_records
from minutebook.bot.formats.revision import NewerFormat, RevisionError, read_revision, rebuild
from minutebook.bot.formats.text import clean
from minutebook.bot.rules.changes import between, stale
from minutebook.storage.records.pack import Change, Former, Item, ItemChange, Pack, Revision

_NUL = "It holds a NUL character. Remove that."


class Unusable(Exception):
    """The files go further than the database, and cannot be followed. The message completes "rN ..."."""

    def __init__(self, number: int, problem: str) -> None:
        super().__init__(problem)
        self.number = number


class Diverged(Unusable):
    def __init__(self, number: int) -> None:
        super().__init__(number, "is not the revision that this database published")


@dataclass(frozen=True, slots=True)
class Edit:
    """How a file differs from what the revisions make it."""

    changes: tuple[Change, ...] = ()
    # Why some or all of it cannot be proposed.
    problem: str = ""
    # Of a decision's file. Empty for PACK.md.
    path: str = ""


def follow(
    project_id: int, known: Sequence[Revision], files: Mapping[int, bytes | None]
) -> tuple[list[Revision], list[int]]:
    """The revisions that only the files have, and the numbers of known ones whose file is lost or altered.

    `files` has each revision file by number; None stands for one that is known to be as it was written.
    """
    fresh: list[Revision] = []
    damaged = []
    pack = None
    for number in range(1, max(files, default=0) + 1):
        ours = known[number - 1] if number <= len(known) else None
        if ours and files.get(number, b"") is None:
            continue
        try:
            theirs = _read(project_id, number, files.get(number))
            if ours and theirs == replace(ours, id=0, commit="", pushed=False):
                continue
            pack = _after(pack or rebuild(Pack(""), known[: number - 1]), theirs)
        except RevisionError as error:
            if not ours or isinstance(error, NewerFormat):
                raise Unusable(number, str(error)) from None
            damaged.append(number)
            continue
        if not ours:
            fresh.append(theirs)
        elif theirs.hash != ours.hash:
            raise Diverged(number)
        else:
            damaged.append(number)
            pack = None
    return fresh, damaged


def _read(project_id: int, number: int, data: bytes | None) -> Revision:
    if data is None:
        raise RevisionError("is missing")
    try:
        revision = read_revision(decode(data), project_id)
    except NotText:
        raise RevisionError("is not text") from None
    if revision.number != number:
        raise RevisionError("holds another revision")
    return revision


def _after(pack: Pack, revision: Revision) -> Pack:
    after = rebuild(pack, [revision])
    items = [change for change in revision.changes if isinstance(change, ItemChange)]
    if stale(pack, items) or pack_hash(after) != revision.hash:
        raise RevisionError("does not match its hash")
    return after


def edit_of(pack: Pack, data: bytes) -> Edit | None:
    """None if the file says what the pack does, however it was saved."""
    try:
        edited = with_records(pack, read_pack(clean(decode(data)), for_review=True, assumed_format=pack.format))
    except (PackError, NotText) as error:
        return Edit(problem=str(error))
    # A character reference can bring back what `clean` took out.
    if "\x00" in edited.purpose or any(map(_has_nul, edited.items)):
        return Edit(problem=_NUL)
    if changes := between(pack, edited):
        return Edit(together(pack, map(unnumbered, changes)))
    return None if edited == pack else Edit(problem="Only the header was edited, and the bot writes that.")


def edit_of_decision(pack: Pack, decision: Item | Former | None, data: bytes | None, *, named: bool) -> Edit | None:
    """For a file that is not as the bot wrote it, or is new. None if it is to be left as it is.

    A new file that is not `named` for a decision may be anything, and is left unless it states one.
    """
    try:
        if data is None:
            return Edit(problem="It is too large, or is not an ordinary file.") if named else None
        file = read_decision(clean(decode(data)))
        if _has_nul(file.item):
            return Edit(problem=_NUL)
        if decision and file == read_decision(write_decision(decision)):
            return None
        if isinstance(decision, Former):
            return Edit(problem=f"{decision.item.id} has left the pack. To bring it back, write it in a new file.")
        change = change_to(decision, file) if decision else addition_of(pack, file)
    except (NoDecision, NotText) as error:
        return Edit(problem=str(error)) if named else None
    except (DecisionError, CannotPropose) as error:
        return Edit(problem=str(error))
    return Edit((change,) if change else ())


def _has_nul(item: Item) -> bool:
    record = item.record
    texts = (item.text, item.criteria, record.why, record.topic, record.source, record.title, record.context)
    return "\x00" in "".join([*texts, *record.instead_of, *record.paths])


def version_of(data: bytes) -> int:
    """The revision that a PACK.md says that it is; 0 if it cannot be read."""
    try:
        return read_pack(clean(decode(data)), for_review=True).revision
    except (PackError, NotText):
        return 0


def unnumbered(change: Change) -> Change:
    """Ids are given out at publication, whatever was typed."""
    if isinstance(change, ItemChange) and change.before is None:
        return ItemChange(None, replace(change.item, number=0))
    return change
