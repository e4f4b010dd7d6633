"""The text layer of a PDF."""

import re
from collections import Counter
from io import BytesIO

from minutebook.bot.formats.documents import causes
from minutebook.bot.formats.documents.lines import Line, read_lines, width_of
from minutebook.bot.formats.documents.passages import Passage, Unreadable

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x7f": "•"})
# A scanner's stamp or a page number is no text layer.
_STAMP_CHARACTERS = 40
# How many lines at the top and at the foot of a page may be its header and footer.
_EDGE = 2


def read_pdf(data: bytes, characters: int) -> tuple[list[Passage], str]:
    """The passages, and a warning if some pages are scans."""
    from pypdf import PdfReader
    from pypdf.errors import LimitReachedError

    reader = PdfReader(BytesIO(data))
    # One that only forbids printing or editing opens with an empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable(causes.LOCKED)
    pages: list[list[str]] = []
    length = scans = 0
    for page in reader.pages:
        try:
            text = page.extract_text().translate(_LIGATURES)
        except LimitReachedError:
            raise Unreadable(causes.TOO_HARD) from None
        if (length := length + len(text)) > characters:
            raise Unreadable(causes.too_long(characters))
        scanned = len(text.strip()) < _STAMP_CHARACTERS and len(page.images) > 0
        scans += scanned
        pages.append([] if scanned else [line.rstrip() for line in text.strip().split("\n")])
    if scans and not any(map(any, pages)):
        raise Unreadable(causes.SCANNED)
    running = _running_lines(pages)
    lines = [
        Line(line, f"page {number}", width_of(line))
        for number, page_lines in enumerate(pages, 1)
        for index, line in enumerate(page_lines)
        if _EDGE <= index < len(page_lines) - _EDGE or (number, index) == (1, 0) or _unnumbered(line) not in running
    ]
    return read_lines(lines), causes.partly_scanned(scans) if scans else ""


def _running_lines(pages: list[list[str]]) -> set[str]:
    """Headers and footers, which would land in the middle of a sentence that runs over the page."""
    counts = Counter(line for page in pages for line in set(map(_unnumbered, page[:_EDGE] + page[-_EDGE:])))
    return {line for line, count in counts.items() if count > max(1, len(pages) * 0.6)}


def _unnumbered(line: str) -> str:
    # Long lines that differ in a number are more likely resolutions than footers.
    return re.sub(r"\d+", "0", line.strip()) if len(line) < 20 else re.sub(r"(?i)page \d+|\d+$", "0", line.strip())
