"""Reading the pack, and its open questions."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from minutebook.bot.actions.memory import catch_up, last_read, mark_read
from minutebook.bot.actions.queues import queue
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, CHANGES, NO_STATEMENT, NUMBER, READS, TEXT, command
from minutebook.bot.formats.dates import Ambiguous, NoSuchDay, NotADate, read_past_date
from minutebook.bot.hooks import COMMANDS
from minutebook.bot.pack_jobs import ReadOtherPack
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.audience import may_use, other_packs
from minutebook.bot.reads.changes import access_item
from minutebook.bot.reads.decisions import find_decisions
from minutebook.bot.reads.history import past_objections
from minutebook.bot.reads.objections import objections_to
from minutebook.bot.reads.projects import named_project, project_id_of, visible_projects
from minutebook.bot.reads.proposals import access_proposal, card_message, pending
from minutebook.bot.reads.upkeep import noted
from minutebook.bot.reply import Block, Refused, Reply, Withheld
from minutebook.bot.rules.subjects import topic_named
from minutebook.bot.wording import history, projects, proposals, talk
from minutebook.bot.wording import pack as wording
from minutebook.bot.wording.blocks import around, lead
from minutebook.bot.wording.changes import item_line
from minutebook.storage.records.pack import ItemChange, Kind, Revision
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import State

TOPIC = "The pack"
_REVISION = rf"(?:(?:since )?#?r?{NUMBER})?"
_ITEM = rf"#?(?P<letter>[DQBP])?{NUMBER}"
_WORD = r"(?:^|\s++)"
_IN = rf"(?:{_WORD}in\s+(?P<place>\S[^\n]{{0,79}}?(?<!\s)))?"
_PAGE = rf"(?:{_WORD}page\s*(?P<page>\d{{1,6}}))?"
_WHEN = r"(?P<when>\S[^\n]{0,79}?(?<!\s))"
_AT = rf"(?:{_WORD}(?:#?r{NUMBER}|as (?:of|at|on)\s+{_WHEN}))?"
_PART = rf"(?P<name>\S[^\n]{{0,99}}?(?<!\s)){_AT}{_IN}{_PAGE}{ASKED}"
# Whether other words are a topic is for the pack to say. These never begin one.
_NO_TOPIC = r"(?!(?:your|my|our|his|her|their|it)\b)"
_MOST_FOUND = 5
_VIEWS = {"all": wording.everything, "open": wording.unsettled, "topics": wording.topics}


class _Unconfirmed(Exception):
    """The command is run again, once the platform has said who reads the other project's channels."""


def _unless_talk(call: Call, reply: Reply) -> Exception:
    return Refused(reply) if call.explicit else OnlyTalk()


def _project(call: Call, place: str | None) -> Project:
    """The channel's own, unless another is named."""
    if place is None:
        return call.project
    tx, channel = call.tx, call.origin.channel
    project = named_project(tx, place.removeprefix("#"))
    if project and project.id == project_id_of(tx, channel, call.actor):
        return project
    if not (project and project.id in visible_projects(tx, call.actor.id)):
        raise Withheld(projects.no_such_project(place)) if call.explicit else OnlyTalk()
    if channel.direct:
        return project
    other = next((each for each in other_packs(tx, channel) if each.project.id == project.id), None)
    if other is None:
        raise Withheld(wording.not_for_everyone(project))
    if other.unconfirmed:
        origin = call.origin
        where = (origin.at, origin.thread, origin.message, origin.token)
        job = ReadOtherPack(channel.id, call.actor.account.id, project.id, call.text, call.explicit, *where)
        call.even_if_shown(lambda: queue(tx, job))
        raise _Unconfirmed
    return project


def _is_other(call: Call, project: Project) -> bool:
    return not call.origin.channel.direct and project.id != call.project.id


def _scope(project: Project, place: str | None) -> str:
    return f" in {project.slug}" if place else ""


def _answer(call: Call, project: Project, reply: Reply, note: str = "") -> None:
    whose = wording.from_other(project) if _is_other(call, project) else None
    reply = around(reply, above=[whose], below=[note]) if whose or note else reply
    call.answer(projects.naming(project, call.origin.channel, reply))


def _revision(project: Project, number: str) -> int:
    if int(number) > project.revision:
        raise Refused(proposals.no_such_revision(int(number), project.revision))
    return int(number)


def _day(call: Call, text: str, before: str, after: str, *, since: bool) -> date:
    """`before` and `after` are the rest of the command, to offer it with each reading of the date."""
    try:
        day = read_past_date(text, call.today, since=since)
    except NotADate as error:
        # A model can make sense of "changes since the launch".
        wrong, talk = wording.not_a_past_date(text), since and call.has_model and not isinstance(error, NoSuchDay)
        raise (_unless_talk(call, wrong) if talk else Refused(wrong)) from None
    except Ambiguous as error:
        raise Refused(wording.which_date(text, {each: f"{before} {each}{after}" for each in error.readings})) from None
    if day > call.today:
        raise Refused(wording.not_yet(day))
    return day


def _before(call: Call, project: Project, day: date) -> int:
    """The revision that stood as the day began, in the asker's zone."""
    start = datetime.combine(day, time(), ZoneInfo(call.actor.zone)).astimezone(UTC)
    later = call.tx.revisions.since(project.id, start - timedelta(microseconds=1))
    return later[0].number - 1 if later else project.revision


@command(
    "pack r3",
    "Show what is agreed, proposed and open: now, or at a revision",
    _REVISION + ASKED,
    slash=True,
    effect=READS,
    everyday=True,
)
def pack(call: Call, number: str | None) -> None:
    _show(call, None, number, None, None, None)


@command(
    "pack as of 1 March",
    "Show the pack as it stood at the end of a day",
    rf"as (?:of|at|on)\s+{_WHEN}{_IN}{ASKED}",
    effect=READS,
    everyday=True,
)
def pack_as_of(call: Call, when: str, place: str | None) -> None:
    with suppress(_Unconfirmed):
        _show(call, None, None, when, place, None)


@command(
    "pack in PROJECT",
    "Read another project's pack, if everyone here may. Works with `why` and `changes` too",
    rf"(?:#?r{NUMBER})?{_IN}{ASKED}",
    effect=READS,
)
def pack_in(call: Call, number: str | None, place: str | None) -> None:
    with suppress(_Unconfirmed):
        _show(call, None, number, None, place, None)


@command(
    "pack TOPIC",
    "Show one topic, in pages. Also `pack open`, `pack topics` and `pack all`",
    _NO_TOPIC + _PART,
    loose=_PART,
    effect=READS,
    everyday=True,
)
def pack_part(call: Call, name: str, number: str | None, when: str | None, place: str | None, page: str | None) -> None:
    if project_id_of(call.tx, call.origin.channel, call.actor) is None:
        raise _unless_talk(call, projects.no_project())
    if place and topic_named(call.pack, f"{name} in {place}"):
        name, place = f"{name} in {place}", None
    with suppress(_Unconfirmed):
        _show(call, name, number, when, place, page)


def _show(
    call: Call, name: str | None, number: str | None, when: str | None, place: str | None, page: str | None
) -> None:
    tx, project = call.tx, _project(call, place)
    scope, note = _scope(project, place), ""
    if when:
        day = _day(call, when, f"pack {name} as of" if name else "pack as of", scope, since=False)
        stood = tx.revisions.pack(project, _before(call, project, day + timedelta(1)))
        view, note = wording.View(stood, None, day, f" as of {day}{scope}"), wording.as_of(day, stood.revision)
    elif number:
        stood = tx.revisions.pack(project, _revision(project, number))
        view = wording.View(stood, None, call.today, f" r{stood.revision}{scope}")
    else:
        waiting = None if _is_other(call, project) else pending(tx, project)
        kept, offers_topics = frozenset(noted(tx, project)), "topics" in COMMANDS and not scope
        view = wording.View(tx.revisions.pack(project), waiting, call.today, scope, kept, offers_topics)
    if name is None:
        reply = Reply("") if when and not view.pack.revision else wording.whole_or_summary(view)
        if not (when or number):
            mark_read(tx, call.actor, project)
        if not view.scope:
            note = wording.also_readable([each.project for each in other_packs(tx, call.origin.channel)])
    elif part := _part(view, name, page):
        reply = part
    elif not (place or page) and named_project(tx, name.removeprefix("#")):
        _show(call, None, number, when, name, None)
        return
    else:
        raise _unless_talk(call, wording.no_such_topic(name, view))
    if _is_other(call, project):
        _answer(call, project, reply, note)
    else:
        call.answer(around(reply, below=[note]) if note else reply)


def _part(view: wording.View, name: str, page: str | None) -> Reply | None:
    """None if the name is neither a topic nor a view. "Topic open" is the topic, where there is one so named."""
    if name.lower() in _VIEWS:
        groups, asked = _VIEWS[name.lower()](view), name.lower()
    elif topic := topic_named(view.pack, name) or topic_named(view.pack, re.sub(r"(?i)^topic[\s:：]+", "", name)):
        groups, asked = wording.on_topic(view, topic), ("topic " * (topic.lower() in _VIEWS) + topic).replace("`", "")
    elif not page and (numbered := re.fullmatch(r"(.*\S)\s+(\d{1,6})", name)):
        return _part(view, numbered[1], numbered[2])
    else:
        return None
    if reply := wording.page(view, groups, asked, int(page or 1)):
        return reply
    raise Refused(wording.no_such_page(int(page or 1), f"pack {asked}{view.scope}"))


@command(
    "changes r3",
    "Show what changed since you last looked, or since a revision",
    _REVISION + _IN + _PAGE + ASKED,
    effect=READS,
)
def changes(call: Call, number: str | None, place: str | None = None, page: str | None = None) -> None:
    with suppress(_Unconfirmed):
        project = _project(call, place)
        since = _revision(project, number) if number else last_read(call.tx, call.actor, project, call.origin)
        _show_changes(call, project, since, None, _scope(project, place), int(page or 1))


@command(
    "changes since monday",
    "Show what changed since the start of a day",
    rf"{NO_STATEMENT}since\s+{_WHEN}{_IN}{_PAGE}{ASKED}",
    effect=READS,
    everyday=True,
)
def changes_since(call: Call, when: str, place: str | None, page: str | None) -> None:
    with suppress(_Unconfirmed):
        project = _project(call, place)
        scope = _scope(project, place)
        day = _day(call, when, "changes since", scope, since=True)
        _show_changes(call, project, _before(call, project, day), day, scope, int(page or 1))


def _show_changes(call: Call, project: Project, since: int, start: date | None, scope: str, page: int) -> None:
    """The first page has the latest revisions."""
    first = f"changes since {start or f'r{since}'}{scope}"
    last = project.revision - (page - 1) * history.MOST_REVISIONS
    if page < 1 or (page > 1 and last <= since):
        raise Refused(wording.no_such_page(page, first))
    later = call.tx.revisions.after(project.id, max(since, last - history.MOST_REVISIONS))
    revisions = [each for each in later if each.number <= last]
    touched = {change.item.id for each in revisions for change in each.changes if isinstance(change, ItemChange)}
    ended = [
        item
        for item in call.tx.revisions.pack(project).section(Kind.DECISION)
        if item.has_ended(call.today)
        and (item.id in touched or (start and page == 1 and not item.has_ended(start - timedelta(1))))
    ]
    reply = history.changes(
        since,
        project.revision,
        revisions,
        start=start,
        ended=ended,
        zone=ZoneInfo(call.actor.zone),
        earlier=f"{first} page {page + 1}",
        scope=scope,
    )
    _answer(call, project, reply)
    call.even_if_shown(lambda: catch_up(call.tx, call.actor, project, call.origin))


@command(
    "why D3 in PROJECT",
    "The same, in another project's pack",
    rf"(?:(?P<slug>[\w-]+)/)?{_ITEM}{_IN}{ASKED}",
    effect=READS,
)
@command(
    "why D3",
    "Show an item's reasons and history: who proposed, objected and approved, and what replaced it",
    _ITEM + ASKED,
    effect=READS,
    everyday=True,
)
def why(call: Call, letter: str | None, number: str, place: str | None = None, slug: str | None = None) -> None:
    with suppress(_Unconfirmed):
        _why(call, (letter or "D").upper(), int(number), place or slug)


@command(
    'why "postgres"',
    "The same, for the decision that those words find",
    # With neither a slash nor quotation marks, it is a question for the model.
    rf'["“]{TEXT}["”]{ASKED}',
    loose=rf"(?!(?:[\w-]+/)?#?[A-Z]?\d+\b){TEXT}",
    effect=READS,
)
def why_by_words(call: Call, text: str) -> None:
    found = find_decisions(call.tx, call.project, text, limit=_MOST_FOUND, past=True)
    if len(found) != 1:
        return call.answer_for_project(proposals.which_decision(text, {each.id: each.item for each in found}))
    return _why(call, found[0].id[0], int(found[0].id[1:]), None)


def _why(call: Call, letter: str, number: int, place: str | None) -> None:
    tx, project, channel = call.tx, _project(call, place), call.origin.channel
    other = _is_other(call, project)
    if letter == "P":
        if other:
            raise Refused(wording.only_the_pack(project))
        proposal = access_proposal(tx, project, number)
        objections = objections_to(tx, project, [proposal], channel)
        return _answer(call, project, Reply(talk.proposal_status(proposal, objections.get(proposal.number, ()))))
    kind, item_id = Kind(letter), f"{letter}{number}"
    revisions = tx.revisions.touching(project.id, kind, number)
    if not revisions:
        holding = [each for each in other_packs(tx, channel) if tx.revisions.touching(each.project.id, kind, number)]
        if len(holding) == 1 and not place:
            return _why(call, letter, number, holding[0].project.slug)
        raise Refused(proposals.no_such_item(item_id))
    reply = history.why(
        item_id,
        [(revision, None if other else _source(call, revision)) for revision in revisions],
        _standing(call, project, kind, number),
        objections=None if other else past_objections(tx, revisions, channel),
        zone=ZoneInfo(call.actor.zone),
    )
    return _answer(call, project, reply)


def _standing(call: Call, project: Project, kind: Kind, number: int) -> list[Block | str]:
    stands = call.tx.revisions.pack(project)
    if kind is not Kind.DECISION:
        return [lead(item_line(item))] if (item := stands.find(kind, number)) else []
    former = call.tx.revisions.former(project)
    decisions = {each.number: each for each in (*stands.section(kind), *(gone.item for gone in former.values()))}
    return history.with_its_record(decisions[number], former.get(number), decisions, former, call.today)


def _source(call: Call, revision: Revision) -> history.Source | None:
    tx = call.tx
    proposal = tx.proposals.find(project_id=revision.project_id, state=State.PUBLISHED, revision=revision.number)
    if not (proposal and proposal.channel_id and may_use(tx, proposal.channel_id, call.origin.channel, call.actor)):
        return None
    channel = tx.channels.get(proposal.channel_id)
    card = tx.cards.find(proposal_id=proposal.id, version=proposal.version, channel_id=channel.id)
    message = proposal.message or (card and card_message(tx, card))
    link = call.link(channel.installation, Place(channel.external_id, proposal.thread), message) if message else None
    return history.Source("" if channel.direct else channel.name, link)


@command(
    "question: TEXT owner @kim by friday criteria TEXT",
    "Add an open question. Owner, date and criteria are optional",
    rf"[:：]\s*{TEXT}?",
    loose=rf"(?!#?Q?\d+(?:\s+(?:owner|by|due|criteria)\b|$)|#?Q\d)(?:[:：]\s*)?{TEXT}?",
    aliases=("问题", "問題"),
    effect=CHANGES,
    means="details optional",
    everyday=True,
)
def question(call: Call, text: str | None) -> None:
    change = call.reader.question(text or "")
    send_changes(call.tx, call.actor, call.project, [change], call.origin, call.options, asking=True)


@command(
    "question Q2 owner @lee by friday",
    "Reassign or postpone a question",
    rf"#?Q?{NUMBER}[\s:：]+(?P<text>(?:(?:owner|by|due|deadline|criteria)\b|负责人|截止).+)",
    effect=CHANGES,
    means="or either",
    everyday=True,
)
def reassign(call: Call, number: str, text: str) -> None:
    before = access_item(call.pack, f"Q{number}")
    change = call.reader.question(text, before)
    if change.item.text != before.text:
        raise Refused(proposals.bad_details(before.id))
    send_changes(call.tx, call.actor, call.project, [change], call.origin, call.options, asking=True)


@command("questions", "List the open questions, the most urgent first", ASKED, effect=READS, everyday=True)
def questions(call: Call) -> None:
    call.answer_for_project(wording.questions(call.pack, call.today))
