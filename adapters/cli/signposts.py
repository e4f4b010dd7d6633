"""The one line that leads coding agents from their own files of rules to the team's."""

import codecs
from pathlib import Path

from minutebook.bot.formats import layout
from minutebook.bot.formats.decoding import NotText, decode

FILES = ("AGENTS.md", "CLAUDE.md", ".cursorrules")
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def checkout_root(folder: Path) -> Path | None:
    return next((each.resolve() for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def is_our_source(root: Path) -> bool:
    """A newcomer runs `init` in the clone of minutebook itself, where no team keeps its pack."""
    return (root / "adapters" / "cli" / "signposts.py").is_file()


def lacking(root: Path) -> list[str]:
    return [name for name in FILES if not _points(root / name)]


def _points(path: Path) -> bool:
    """In whatever words: people may have put the line their own way."""
    try:
        return layout.README in decode(path.read_bytes())
    except (OSError, NotText):
        return False


def add_pointer(root: Path, name: str) -> str:
    """Adds to the end, in the file's own encoding and line ends. Returns what went wrong, if anything."""
    path = (root / name).resolve()
    if not path.is_relative_to(root):
        return f"{name} is a link out of the checkout, so it is left alone. Add the line yourself."
    # One of them is often a link to another.
    if _points(path):
        return ""
    try:
        data = path.read_bytes() if path.exists() else b""
        text = decode(data)
        encoding = next((each for each in _WIDE if data.startswith(codecs.encode("\ufeff", each))), "ascii")
        end = "\r\n" if "\r\n".encode(encoding) in data else "\n"
        gap = 2 - min(len(text) - len(text.rstrip("\n")), 2) if text else 0
        with path.open("ab") as file:
            file.write(f"{end * gap}{layout.POINTER}{end}".encode(encoding))
    except (OSError, NotText) as error:
        return f"{name} is unchanged: {getattr(error, 'strerror', error)}. Add the line yourself."
    return ""
