"""Finding a checklist, who may see it, and the next piece of its source."""

from collections.abc import Mapping
from dataclasses import dataclass

from minutebook.bot.features.capture.rules.candidates import Candidate, Sort
from minutebook.bot.features.capture.rules.checklist import KINDS, Span, candidate_of, overlaps, passage_of
from minutebook.bot.features.capture.rules.pieces import piece_size, pieces
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.formats.text import slug
from minutebook.bot.origin import Origin
from minutebook.bot.reads.audience import sources_for
from minutebook.bot.reads.decisions import find_decisions
from minutebook.bot.reads.projects import reads_project, visible_projects
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.relevance import ranked
from minutebook.storage.records.captures import Capture, Excerpt, Listed, Phase
from minutebook.storage.records.pack import Kind
from minutebook.storage.records.places import Channel, Role, Visibility
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

# How many excerpts and earlier candidates are in memory at once.
_WINDOW, _LEAD_IN, _EARLIER = 400, 12, 500
_COMPARED_AT_ONCE, _NEAREST = 20, 8


def listed(tx: Tx, capture: Capture) -> list[Listed]:
    return sorted(tx.candidates.where(capture_id=capture.id), key=lambda row: row.number)


def is_asker(tx: Tx, capture: Capture, person: Person) -> bool:
    return capture.account_id is not None and tx.accounts.get(capture.account_id).person_id == person.id


def may_work_on(tx: Tx, capture: Capture, person: Person) -> bool:
    return person.role is not Role.GUEST or is_asker(tx, capture, person)


def may_show(tx: Tx, capture: Capture) -> bool:
    """Whether all who would see its post can still read its source, and the pack that it is compared with."""
    if capture.channel_id is None or capture.account_id is None:
        return False
    channel = tx.channels.get(capture.channel_id)
    if channel.direct != capture.direct or not (channel.present and reads_project(tx, channel, capture.project_id)):
        return False
    if capture.pinned:
        seats = tx.memberships.where(account_id=capture.account_id)
        by_right = channel.visibility is Visibility.PUBLIC and all(seat.role is not Role.GUEST for seat in seats)
        inside = capture.project_id in visible_projects(tx, tx.accounts.get(capture.account_id).person_id)
        return inside and (by_right or any(seat.channel_id == channel.id for seat in seats))
    others = sources_for(tx, channel, capture.project_id) if capture.source_id != channel.id else [channel]
    return any(each.id == capture.source_id for each in others)


def rests_on(tx: Tx, capture: Capture) -> list[Channel]:
    """If it reads another channel: the two whose lists of members say whether it may."""
    if not (capture.channel_id and capture.source_id) or capture.channel_id == capture.source_id:
        return []
    return [each for each in tx.channels.among([capture.channel_id, capture.source_id]) if each.present]


def is_in_doubt(tx: Tx, capture: Capture) -> bool:
    """After a gap nobody is known to read anything, until the lists have been read again."""
    return any(each.checked_at is None for each in rests_on(tx, capture))


def access_capture(tx: Tx, person: Person, origin: Origin, number: int | None) -> Capture:
    """Anyone in a channel may work on its checklist. With no number: this thread's, or else the person's latest."""
    here = origin.channel

    def within_reach(capture: Capture) -> bool:
        if capture.pinned:
            return is_asker(tx, capture, person) and (here.direct or here.id == capture.channel_id)
        return capture.channel_id == here.id and may_work_on(tx, capture, person)

    found = [each for each in (tx.captures.where(id=number) if number else tx.captures.where()) if within_reach(each)]
    if not number:
        in_thread = [each for each in found if origin.thread and each.thread == origin.thread]
        found = in_thread or [each for each in found if is_asker(tx, each, person)]
    if not (found and may_show(tx, found[-1])):
        raise Refused(replies.no_such_checklist())
    return found[-1]


def shown_at(tx: Tx, person: Person, origin: Origin, above: str | None) -> Capture | None:
    """The newest checklist in this thread or direct message, or the one that is `above`."""
    here = origin.channel
    posted = tx.posts.find(channel_id=here.id, external_id=above) if above else None
    for each in reversed(tx.captures.where(phase=Phase.READY)):
        if each.pinned:
            shown = here.direct and is_asker(tx, each, person)
        else:
            shown = each.channel_id == here.id and (here.direct or bool(each.thread and each.thread == origin.thread))
        if (shown or (posted and posted.key == each.key)) and tx.candidates.count(capture_id=each.id):
            return each
    return None


def access_source(tx: Tx, here: Channel, project: Project, name: str | None) -> Channel:
    """This channel, or by name one whose talk everyone here may read. That includes an imported one."""
    if name is None:
        return here
    wanted = name.casefold()
    for each in (here, *sources_for(tx, here, project.id)):
        own = each.name.removeprefix("#").casefold()
        if wanted in (own, own.partition(":")[0], slug(own)):
            return each
    raise Refused(replies.no_such_channel(name))


def twin_of(tx: Tx, capture: Capture) -> Capture | None:
    """An unfinished capture of the very same source, for the same people."""
    same = tx.captures.where(project_id=capture.project_id, channel_id=capture.channel_id, digest=capture.digest)
    others = (each for each in same if each.id != capture.id and each.phase is not Phase.GATHERING)
    return next((each for each in others if not each.pinned and each.with_model >= capture.with_model), None)


def was_settled(tx: Tx, capture: Capture, row: Listed) -> bool:
    """A pin asks for that very message, so it brings back what was only dropped."""
    known = [each for place, _, _ in row.spans for each in tx.settled.where(project_id=capture.project_id, place=place)]
    return overlaps(row.spans, [(s.place, s.start, s.stop) for s in known if s.submitted or not capture.pinned])


def offered_beside(tx: Tx, capture: Capture) -> list[Span]:
    """What the other checklists that these people can see have quoted."""
    others = tx.captures.where(project_id=capture.project_id, channel_id=capture.channel_id, phase=Phase.READY)
    seen = (each for each in others if each.id != capture.id and not (each.pinned or capture.pinned))
    return [span for each in seen for row in tx.candidates.where(capture_id=each.id) for span in row.spans]


@dataclass(frozen=True, slots=True)
class Piece:
    before: list[Excerpt]
    excerpts: list[Excerpt]
    # Where the next piece begins.
    stop: int
    # Both by the ids of their rows.
    earlier: Mapping[int, Candidate]
    marked: Mapping[int, Candidate]


def next_piece(tx: Tx, capture: Capture, prompt_tokens: int) -> Piece:
    start, stop = capture.done, min(capture.done + _WINDOW, capture.total)
    excerpts = tx.excerpts.between(capture.id, start, stop)
    # A piece keeps to one file.
    excerpts = excerpts[: next((at for at, each in enumerate(excerpts) if each.file != excerpts[0].file), None)]
    if excerpts and capture.with_model:
        excerpts = excerpts[next(pieces([passage_of(each) for each in excerpts], piece_size(prompt_tokens)))]
    stop = excerpts[-1].position + 1 if excerpts else stop
    passages = {each.position: passage_of(each) for each in excerpts}
    rows = tx.candidates.latest(capture.id, stop, _EARLIER + _WINDOW)
    earlier = {row.id: candidate_of(row) for row in rows if row.position < start}
    marked = {row.id: candidate_of(row, passages[row.position]) for row in rows if row.position in passages}
    before = tx.excerpts.between(capture.id, start - _LEAD_IN, start)
    return Piece(
        [each for each in before if excerpts and each.file == excerpts[0].file], excerpts, stop, earlier, marked
    )


def to_compare(tx: Tx, capture: Capture) -> list[tuple[Listed, dict[str, str]]]:
    """The next candidates, each with the texts of the pack's items that are nearest to it."""
    project = tx.projects.get(capture.project_id)
    rows = tx.candidates.where(capture_id=capture.id, compared=False)[:_COMPARED_AT_ONCE]
    return [(row, {} if row.sort == Sort.WORK else _nearest(tx, project, row)) for row in rows]


def _nearest(tx: Tx, project: Project, row: Listed) -> dict[str, str]:
    items = tx.revisions.pack(project).section(kind := KINDS[row.sort])
    if kind is Kind.DECISION:
        near = [each.item for each in find_decisions(tx, project, row.text, None, _NEAREST)]
    else:
        near = [items[match.position] for match in ranked(row.text, [each.text for each in items])]
    # Other words may say the same, so the newest fill what room is left.
    return dict(list({each.id: each.text for each in (*near, *reversed(items))}.items())[:_NEAREST])
