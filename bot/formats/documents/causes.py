"""Why a file cannot be read, and what to do about it."""

OTHER_KIND = "I read Markdown, text, DOCX, PDF, WebVTT and SRT, and this is another kind. Export it as one of those."
ARCHIVE = "It is an archive. Unpack it, and send the documents in it."
OLD_OFFICE = "It is in an old Office format. Save it as DOCX or PDF."
EMPTY = "It holds no text. Check that it is the right file."
SCANNED = "It is a scan, with no text layer. Run it through text recognition (OCR), or send the original."
LOCKED = "It is locked with a password. Save a copy without one."
DAMAGED = "It is damaged, or is not what its name says. Export it again."
TOO_HARD = "It takes too much time or memory to read. Split it, or save it as text."
NO_EXTRA = (
    "PDF and DOCX need the `documents` extra. In minutebook's clone, run "
    '`pipx install --force ".[documents]"` with any other extras that you use, or save the file as text.'
)


def too_large(limit: int) -> str:
    return f"It is over {limit:,} bytes (`MINUTEBOOK_DOCUMENT_BYTES`). Split it, or save it as text."


def too_long(limit: int) -> str:
    return f"It unpacks to over {limit:,} characters (`MINUTEBOOK_DOCUMENT_CHARACTERS`). Split it."


def too_many_lines(limit: int) -> str:
    return f"It has over {limit:,} lines of text. Split it."


def too_many_cells(limit: int) -> str:
    return f"Its tables have over {limit:,} cells. Split it."


def partly_scanned(pages: int) -> str:
    which = "1 page is a picture" if pages == 1 else f"{pages:,} pages are pictures"
    return f"{which} with no text layer, which I left out. Text recognition (OCR) would add one."
