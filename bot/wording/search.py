"""What a search found, and the talk that an answer drew on."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from urllib.parse import quote

from minutebook.bot.reply import Reply
from minutebook.bot.rules.hits import Hit
from minutebook.bot.wording.cards import dropped
from minutebook.bot.wording.changes import STATUSES, in_brief, item_line
from minutebook.bot.wording.text import bullets, day, gist, listed, paragraphs, plain, span
from minutebook.storage.records.pack import Former, Item, Pack
from minutebook.storage.records.places import Channel
from minutebook.storage.records.review import Proposal
from minutebook.storage.records.talk import Note

Link = Callable[[Hit], str | None]


def place_name(channel: Channel) -> str:
    return "a direct message" if channel.direct else f"#{channel.name.removeprefix('#')}"


def from_talk(hits: Sequence[Hit], link: Link, now: datetime) -> str:
    return f"_From talk, not a decision:_ {'; '.join(_source(hit, link, now) for hit in hits)}" if hits else ""


def in_pack(pack: Pack, items: Sequence[Item], proposals: Sequence[Proposal], today: date | None = None) -> str:
    lines = [
        f"{'Ended' if today and item.has_ended(today) else STATUSES[item.kind]}: {item_line(item, 300)}{_why(item)}"
        for item in items
    ]
    lines += [f"Proposed, not agreed: **P{each.number}** {in_brief(each.changes, 160)}" for each in proposals]
    return _part(f"In the pack of {plain(pack.title)}, r{pack.revision}", lines)


def in_the_past(former: Sequence[Former], declined: Sequence[tuple[Item, Proposal]]) -> str:
    lines = [f"{_fate(each)}: {item_line(each.item, 300)}{_why(each.item)}" for each in former]
    lines += [
        f"{dropped(each).capitalize()}: **P{each.number}** {gist(item.text, 300)}{_why(item)}"
        for item, each in declined
    ]
    return _part("Not in force", lines)


def _fate(former: Former) -> str:
    successors = listed([f"D{number}" for number in former.successors])
    return f"Replaced by {successors}" if former.successors else f"Removed in r{former.revision}"


def _why(item: Item) -> str:
    return f" Why: {gist(item.record.why, 160)}" if item.record.why else ""


def in_notes(notes: Sequence[Note]) -> str:
    return _part("In your notes", [f"Note {note.number}: {gist(note.text, 300)}" for note in notes])


def in_talk(hits: Sequence[Hit], words: Sequence[str], link: Link, now: datetime) -> str:
    lines = [f"{_source(hit, link, now)}: {plain(hit.quoted(words, 200))}" for hit in hits]
    return _part("In talk, which is not a decision", lines)


def found(*parts: str) -> Reply:
    return Reply(paragraphs(*parts) or "I found nothing. I search the pack, and the talk that everyone here can read.")


def _part(heading: str, lines: Sequence[str]) -> str:
    return f"**{heading}**\n{bullets(lines)}" if lines else ""


def _source(hit: Hit, link: Link, now: datetime) -> str:
    age = now - hit.message.at
    when = f"{span(age)} ago" if age < timedelta(days=7) else day(hit.message.at.date())
    label = f"{plain(hit.message.author)} in {plain(place_name(hit.channel))}, {when}"
    return f"[{label}](<{quote(url, safe=':/?#@!$&+,;=%')}>)" if (url := link(hit)) else label
