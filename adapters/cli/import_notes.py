"""Reading notes, minutes and transcripts from the disk."""

import asyncio
import os
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path

from minutebook.adapters.cli.import_files import file_name, in_order
from minutebook.adapters.cli.problem import Problem
from minutebook.bot.formats.documents.passages import Document, Unreadable
from minutebook.bot.formats.documents.reading import SUFFIXES
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.options import Options
from minutebook.bot.wording.text import counted
from minutebook.bot.workers.documents import read_document

_MOST_NAMED = 5


def read_notes(path: Path, options: Options) -> list[Document]:
    """Oldest first, by the day that each gives and then by name. Those that give none come first."""
    if not path.exists():
        raise Problem(f"There is no {path}. Give a file of notes, minutes or a transcript, or a folder of them.")
    closed: list[OSError] = []
    files = list(_files_in(path, closed.append)) if path.is_dir() else [path]
    wanted = [file for file in files if file.suffix.lower() in SUFFIXES or file == path]
    documents, notes = asyncio.run(_read(wanted, path if path.is_dir() else path.parent, options))
    notes[:0] = [f"{_shown(Path(each.filename), path)}: It cannot be read: {each.strerror}." for each in closed]
    if len(notes) > _MOST_NAMED:
        notes[_MOST_NAMED:] = [f"And {len(notes) - _MOST_NAMED:,} more. Import one alone to see what is wrong with it."]
    if not documents:
        raise Problem("\n".join(notes) or f"Found nothing to import: {path} has no {', '.join(SUFFIXES)} file.")
    if others := len(files) - len(wanted):
        notes.append(f"Left out {counted(others, 'file')} of other kinds.")
    for note in notes:
        print(note)
    return sorted(documents, key=lambda each: each.day or date.min)


def _shown(file: Path, folder: Path) -> str:
    return one_line(clean(file_name(file.relative_to(folder).as_posix())))


def _files_in(folder: Path, unreadable: Callable[[OSError], None]) -> Iterator[Path]:
    for above, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted((n for n in folders if _is_own(n)), key=lambda name: in_order(Path(name)))
        yield from sorted((Path(above, name) for name in names if _is_own(name)), key=in_order)


def _is_own(name: str) -> bool:
    """Word keeps a file named ~$… beside each that is open."""
    return not name.startswith((".", "~$")) and name != "node_modules"


async def _read(files: Sequence[Path], folder: Path, options: Options) -> tuple[list[Document], list[str]]:
    documents, notes = [], []
    for file in files:
        name = _shown(file, folder)
        try:
            document = await read_document(name, _bytes_of(file, options.document_bytes + 1), options)
        except Unreadable as error:
            notes.append(f"{name}: {error}")
        else:
            documents.append(document)
            notes += [f"{name}: {document.warning}"] if document.warning else []
    return documents, notes


def _bytes_of(file: Path, most: int) -> bytes:
    try:
        if not file.is_file():
            raise Unreadable("It is not an ordinary file.")
        with file.open("rb") as stream:
            return stream.read(most)
    except OSError as error:
        raise Unreadable(f"It cannot be read: {error.strerror}.") from None
