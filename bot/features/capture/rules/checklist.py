"""Between the pipeline's candidates and a checklist's rows, and from those to changes."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from minutebook.bot.features.capture.rules.candidates import Candidate, Sort
from minutebook.bot.formats.credentials import REMOVED, has_credential
from minutebook.bot.formats.documents.passages import Passage
from minutebook.bot.formats.record_lines import LONGEST_SOURCE
from minutebook.bot.formats.text import one_line, terms
from minutebook.storage.records.captures import Excerpt, Listed
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Pack, Record

PAGE = 10
LIFETIME = timedelta(days=7)
# From this many tokens on, the person is asked first.
LONG_RUN = 20_000
KINDS: dict[str, Kind] = {Sort.DECISION: Kind.DECISION, Sort.QUESTION: Kind.QUESTION}
# How many passages one quotation may run through.
_MOST_QUOTED = 12
Span = tuple[str, int, int]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:32]


def letters(text: str) -> str:
    """What stays the same however a text is saved."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def passage_of(excerpt: Excerpt) -> Passage:
    return Passage(excerpt.text, excerpt.speaker, excerpt.locator, excerpt.headings, excerpt.day, excerpt.message_id)


def candidate_of(row: Listed, passage: Passage | None = None) -> Candidate:
    passage = passage or Passage(row.quotation, row.speaker, row.locator, (), row.day, row.message_id)
    return Candidate(Sort(row.sort), row.text, row.quotation, passage, row.why, row.confidence)


def row_of(candidate: Candidate, excerpts: Sequence[Excerpt], at: int, shown: Iterable[Excerpt] = ()) -> Listed:
    """`at` is where it is quoted from, and `shown` all that a model saw when it wrote it."""
    source = excerpts[at]
    quoted = list(_quoted(candidate.quotation, excerpts[at : at + _MOST_QUOTED]))
    # Whatever its words hold beyond the quotation came from some other message, which may be any that has them.
    added = terms(f"{candidate.text} {candidate.why}") - terms(candidate.quotation)
    drawn_on = [each for each in shown if each.message_id and added & terms(each.text)]
    cites = {each.message_id for each in (source, *drawn_on, *(each for each, _ in quoted)) if each.message_id}
    return Listed(
        source.capture_id,
        candidate.sort.value,
        candidate.text,
        candidate.why,
        candidate.quotation,
        candidate.confidence,
        source.position,
        source.speaker,
        source.file,
        source.locator,
        source.day,
        source.message_id,
        tuple(span for _, span in quoted),
        tuple(sorted(cites)),
    )


def index_of(passage: Passage, excerpts: Sequence[Excerpt]) -> int:
    """The pipeline may have cut a long passage into parts."""
    whole = [passage_of(each) for each in excerpts]
    if passage in whole:
        return whole.index(passage)
    alike = [at for at, each in enumerate(whole) if replace(each, text=passage.text) == passage]
    return next((at for at in alike if letters(passage.text) in letters(whole[at].text)), alike[0])


def _quoted(quotation: str, excerpts: Sequence[Excerpt]) -> Iterator[tuple[Excerpt, Span]]:
    texts, wanted = [letters(each.text) for each in excerpts], letters(quotation)
    start = "".join(texts).find(wanted)
    if not (wanted and 0 <= start < len(texts[0])):
        yield excerpts[0], (excerpts[0].place, 0, len(texts[0]) + 1)
        return
    stop = start + len(wanted)
    for excerpt, text in zip(excerpts, texts, strict=True):
        if stop > 0 and text:
            yield excerpt, (excerpt.place, max(start, 0), min(stop, len(text)))
        start, stop = start - len(text), stop - len(text)


def overlaps(spans: Iterable[Span], others: Sequence[Span]) -> bool:
    """Whether two candidates quote the same words in the same place, however each is worded."""
    return any(
        place == at and start < end and begin < stop for place, start, stop in spans for at, begin, end in others
    )


def best_first(rows: Iterable[Listed]) -> list[Listed]:
    sorts = list(Sort)
    return sorted(rows, key=lambda r: (r.repeats is not None, sorts.index(Sort(r.sort)), -r.confidence, r.position))


def page_of(number: int) -> int:
    return (number - 1) // PAGE


def pages_of(rows: Iterable[Listed]) -> list[int]:
    return sorted({page_of(row.number) for row in rows})


def on_page(rows: Sequence[Listed], page: int) -> list[Listed]:
    """If it has been emptied, the next page that has any."""
    pages = pages_of(rows)
    page = next((each for each in pages if each >= page), pages[0])
    return [row for row in rows if page_of(row.number) == page]


def held_a_credential(row: Listed, *, quoting: bool) -> bool:
    """In what submitting it would send."""
    words = f"{row.text} {row.why} {row.quotation * quoting}"
    return REMOVED in words or has_credential(words)


def replaced_by(row: Listed, pack: Pack) -> list[Item]:
    """Those that are still in the pack."""
    return [old for number in row.replaces if (old := pack.find(Kind.DECISION, number))]


def changes_of(rows: Iterable[Listed], pack: Pack, today: date, *, quoting: bool) -> list[Change]:
    changes: list[Change] = []
    removed: set[int] = set()
    for row in rows:
        if row.sort == Sort.QUESTION:
            changes.append(ItemChange(None, Item(Kind.QUESTION, 0, row.text)))
        elif row.sort == Sort.DECISION:
            olds = [old for old in replaced_by(row, pack) if old.number not in removed]
            record = Record(
                why=row.why,
                replaces=tuple(old.number for old in olds),
                decided=row.day if row.day and row.day < today else None,
                # A place in chat is not for every reader of the pack.
                source=one_line(", ".join(filter(None, (row.file, row.locator))), LONGEST_SOURCE) if row.file else "",
                context=f"“{row.quotation}”" if quoting else "",
            )
            changes.append(ItemChange(None, Item(Kind.DECISION, 0, row.text, record=record)))
            changes += [ItemChange(old, None) for old in olds]
            removed.update(record.replaces)
    return changes
