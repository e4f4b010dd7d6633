"""A project's work as the database has it, and who may change it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from minutebook.bot.features.work.formats.board import Board, Kind, kind_of, number_of
from minutebook.bot.features.work.formats.items import Field
from minutebook.bot.features.work.rules import today as rules
from minutebook.bot.features.work.rules.hands import Hand, person_name
from minutebook.bot.features.work.rules.today import Later, Today
from minutebook.bot.features.work.wording import items as wording
from minutebook.bot.reads.projects import own_roster
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Agent, Person
from minutebook.bot.rules.rights import trusted
from minutebook.bot.rules.topics import ids_in
from minutebook.storage.records.pack import ItemChange, Who
from minutebook.storage.records.places import Channel, Role, Seat
from minutebook.storage.records.projects import Project
from minutebook.storage.records.work import WorkFile
from minutebook.storage.tx import Tx

_TELLING = ("WorkCommitted", "CardAccepted", "CardDeclined", "CardDone", "CardWithdrawn")
# A direct message is one thread for ever, and its talk moves on.
_DIRECT_TIE = timedelta(hours=8)


def board_from(files: Sequence[WorkFile]) -> Board:
    problems = {file.path: min(file.problems.values()) for file in files if file.problems}
    return Board({file.path: file.text for file in files}, problems)


def board_of(tx: Tx, project_id: int) -> Board:
    return board_from(tx.work_files.current(project_id))


def may_write(tx: Tx, project: Project, person_id: int) -> bool:
    """Guests, and strangers who have walked in, may not, unless the policy names them."""
    sides = {side.id for side in tx.sides.where(project_id=project.id)}
    if any(trusted(seat) and seat.side_id in sides for seat in tx.memberships.of_person(person_id)):
        return True
    voters = own_roster(tx, project, tx.revisions.pack(project).policy, person_id)
    return voters.approves(person_id) or voters.owns(person_id)


def access_hand(tx: Tx, project: Project, actor: Person | Agent, under: str = "", name: str = "") -> Hand:
    """An agent has its person's rights at most. One with a `name` takes only the cards given to that name."""
    person = actor.person if isinstance(actor, Agent) else actor
    if not may_write(tx, project, person.id):
        raise Refused(wording.may_not_write())
    handles = frozenset(() if name else (each.handle for each in tx.accounts.where(person_id=person.id)))
    instance = f"token {actor.token_id}" if isinstance(actor, Agent) and actor.token_id else ""
    return Hand(Who(name or actor.name, person.account.handle), isinstance(actor, Agent), handles, under, instance)


def seats_of(tx: Tx, project_id: int, who: Who) -> list[Seat]:
    """Where the person sits whom a file names. A name alone must fit one person."""
    seats = [seat for seat in tx.memberships.in_project(project_id) if seat.role is not Role.BOT]
    name = person_name(who)
    people = {s.person_id for s in seats if (s.handle == who.handle if who.handle else s.name.casefold() == name)}
    return [seat for seat in seats if seat.person_id in people] if len(people) == 1 else []


def stale_items(tx: Tx, project_id: int, files: Sequence[WorkFile], board: Board) -> dict[int, Later]:
    """The open items whose status is older than the last thing known to have happened to them."""
    edited = {number_of(f.path) or 0: f.edited_at for f in files if f.edited_at and kind_of(f.path) is Kind.ITEM}
    times = [time for item in board.open_items if (time := item.updated or edited.get(item.number))]
    if not times:
        return {}
    happened = defaultdict(list)
    for event in tx.work_events.since(project_id, _TELLING, min(times)):
        number, made = event.details.get("item"), event.details.get("made")
        if isinstance(number, int):
            at = min(datetime.fromtimestamp(made, UTC), event.at) if isinstance(made, int) else event.at
            subject = event.details.get("card") or event.details.get("commit")
            happened[number].append(Later(at, event.name, str(subject)))
    awaited = {item.number: names for item in board.open_items if (names := ids_in(item[Field.WAITING]))}
    for revision in tx.revisions.since(project_id, min(times)) if awaited else ():
        gone = [each.item.id for each in revision.changes if isinstance(each, ItemChange) and not each.after]
        for number, names in awaited.items():
            settled = names & {f"P{revision.proposal}", *gone}
            happened[number] += [Later(revision.at, "WorkAnswered", name) for name in sorted(settled)]
    return rules.stale_items(board, happened, edited)


def today(tx: Tx, project_id: int, day: date) -> Today:
    files = tx.work_files.current(project_id)
    board = board_from(files)
    return rules.today(board, day, stale_items(tx, project_id, files, board))


def tied_number(tx: Tx, project_id: int, channel: Channel, thread: str | None) -> int | None:
    tie = tx.ties.find(channel_id=channel.id, thread=thread, project_id=project_id) if thread is not None else None
    return tie.number if tie and not (channel.direct and tx.now - tie.at > _DIRECT_TIE) else None
