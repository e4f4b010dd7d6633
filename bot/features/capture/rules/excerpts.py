"""A source as the rows in which it waits to be read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, tzinfo

from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.features.capture.rules.checklist import fingerprint, letters, passage_of, row_of
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.documents.passages import Document, Passage
from minutebook.bot.formats.text import clean, one_line
from minutebook.storage.records.captures import Excerpt, Listed
from minutebook.storage.records.talk import Message

_LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class Stretch:
    """Excerpts in a row, and what they mark themselves."""

    excerpts: Sequence[Excerpt]
    marked: Sequence[Listed]


def name_of(file: str) -> str:
    return one_line(redact(clean(file)), _LONGEST_NAME)


def of_document(capture_id: int, start: int, document: Document) -> Stretch:
    passages = tuple(_screened(each, document.day) for each in document.passages)
    excerpts, before, name = [], "", name_of(document.name)
    for position, each in enumerate(passages, start):
        # Not the file's name or the line, so that it is known again in a renamed, resaved or longer copy.
        place = fingerprint(before, before := letters(each.text))
        details = (each.speaker, name, each.where, each.headings, each.day, None)
        excerpts.append(Excerpt(capture_id, position, place, each.text, *details))
    return _stretch(excerpts, replace(document, passages=passages))


def _screened(passage: Passage, day: date | None) -> Passage:
    text, speaker, *headings = (redact(clean(each)) for each in (passage.text, passage.speaker, *passage.headings))
    return replace(passage, text=text, speaker=speaker, headings=tuple(headings), day=passage.day or day)


def of_talk(capture_id: int, start: int, messages: Sequence[Message], zone: tzinfo) -> Stretch:
    excerpts = []
    for position, each in enumerate(messages, start):
        place, at = fingerprint("message", each.channel_id, each.external_id), each.at.astimezone(zone)
        details = (each.author, "", f"{at:%H:%M}", (), at.date(), each.id)
        excerpts.append(Excerpt(capture_id, position, place, each.text, *details))
    return _stretch(excerpts, Document("", tuple(map(passage_of, excerpts))))


def in_batches(stretch: Stretch, size: int) -> list[Stretch]:
    parts = (stretch.excerpts[at : at + size] for at in range(0, len(stretch.excerpts), size))
    return [
        Stretch(part, [row for row in stretch.marked if part[0].position <= row.position <= part[-1].position])
        for part in parts
    ]


def _stretch(excerpts: Sequence[Excerpt], document: Document) -> Stretch:
    places = {passage: at for at, passage in reversed(list(enumerate(document.passages)))}
    found = ((each, places[each.passage]) for each in marked(document))
    # A mark such as "so resolved" may take its words from the messages before it.
    return Stretch(excerpts, [row_of(each, excerpts, at, excerpts[max(at - 5, 0) : at + 5]) for each, at in found])
