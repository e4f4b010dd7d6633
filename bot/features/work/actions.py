"""Changing work's files: at a person's or an agent's request, and after edits in Git."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache

from pydantic import TypeAdapter

from minutebook.bot import hooks
from minutebook.bot.actions.posting import post, say, whisper
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.features.work.formats.board import Board, Kind, card_path, item_path, kind_of, number_of
from minutebook.bot.features.work.formats.handoffs import Handoff, State, read_handoff, write_handoff
from minutebook.bot.features.work.formats.items import STATUS, Field, read_item, write_item
from minutebook.bot.features.work.reads import access_hand, board_of, may_write, seats_of
from minutebook.bot.features.work.rules import merging as merge
from minutebook.bot.features.work.rules.deciding import decide, require_no_card, words_in
from minutebook.bot.features.work.rules.hands import Hand, chain
from minutebook.bot.features.work.rules.requests import GiveCard, OpenItem, Outcome, Request
from minutebook.bot.features.work.wording import claims as claim_wording
from minutebook.bot.features.work.wording import handoffs as card_wording
from minutebook.bot.features.work.wording import handoffs as handoff_wording
from minutebook.bot.features.work.wording import items as wording
from minutebook.bot.features.work.wording import previews
from minutebook.bot.formats import layout
from minutebook.bot.formats.layout import Line
from minutebook.bot.jobs import Job, SyncRepository
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import access_project, homes
from minutebook.bot.reply import Refused, Rehearsed, Reply
from minutebook.bot.rules.actors import Agent, Person, System
from minutebook.bot.wording.drafts import REPOSITORY, Readers, reach
from minutebook.storage.records.git import Commit
from minutebook.storage.records.projects import Project
from minutebook.storage.records.work import Tie, WorkDraft, WorkFile
from minutebook.storage.tx import Tx

# How many of its own texts the bot knows again when they come back from Git.
_TRAIL = 20
# A repository full of old files must not flood a channel. `today` lists the rest.
_MOST_NOTICES = 5
_DRAFT_LIFETIME = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Seen:
    """A file on one line, where it is not what was last seen there. With no text and no problem, it is absent."""

    text: str = ""
    problem: str = ""
    # A commit removed it. Otherwise an absent file is only yet to be written.
    deleted: bool = False
    # Its text where this line parted from the others, for a line on which it has not been seen before.
    common: str = ""


def save_files(tx: Tx, project_id: int, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        file = tx.work_files.find(project_id=project_id, path=path) or tx.work_files.add(
            WorkFile(project_id, path, "", tx.now, {Line.CLONE: ("",), Line.TEAM: ("",)})
        )
        _save(tx, file, text)


def _save(tx: Tx, file: WorkFile, text: str) -> WorkFile:
    if text == file.text:
        return file
    # Logs are long, and merge by their entries alone.
    trails = file.trails
    if kind_of(file.path) is not Kind.LOG:
        trails = {line: (base, *[*passed, text][-_TRAIL:]) for line, (base, *passed) in trails.items()}
    return tx.work_files.update(file, text=text, trails=trails, changed_at=tx.now)


def take_in(tx: Tx, project_id: int, line: Line, seen: Mapping[str, Seen]) -> None:
    intake = _Intake(tx, tx.projects.get(project_id), line, seen)
    for path, found in seen.items():
        if found.text:
            intake.make_room(path, found)
    # What has gone goes first, since a card may have been moved.
    for path in sorted(seen, key=lambda path: (bool(seen[path].text), path)):
        intake.take(path, seen[path])


@dataclass(slots=True)
class _Intake:
    tx: Tx
    project: Project
    line: Line
    seen: Mapping[str, Seen]
    notices: int = 0

    def _file(self, path: str) -> WorkFile | None:
        return self.tx.work_files.find(project_id=self.project.id, path=path)

    def _trail(self, file: WorkFile, found: Seen) -> tuple[str, ...]:
        others = [text for trail in file.trails.values() for text in trail]
        return file.trails.get(self.line) or (found.common if others else "", *others)

    def _may_tell(self) -> bool:
        self.notices += 1
        return self.notices <= _MOST_NOTICES

    def _tell(self, reply: Reply) -> None:
        for home in homes(self.tx, self.project.id) if self._may_tell() else ():
            post(self.tx, home, None, reply)

    def _with_incoming(self) -> Board:
        incoming = {path: found.text for path, found in self.seen.items()}
        board = board_of(self.tx, self.project.id)
        return board.changed({path: text for path, text in incoming.items() if not board.files.get(path)})

    def make_room(self, path: str, found: Seen) -> None:
        """If Git and the bot each gave one id to a new thing, Git's keeps it: its id may be in use elsewhere."""
        if kind_of(path) is Kind.ITEM and (file := self._file(path)) and file.text:
            number = number_of(path) or 0
            mine, other = read_item(number, file.text), read_item(number, found.text)
            if not self._trail(file, found)[0] and mine.origin != other.origin:
                self._move_item(number, self._with_incoming().next_number)
        elif kind_of(path) is Kind.CARD and (board := board_of(self.tx, self.project.id)).cards:
            terms = read_handoff(found.text).terms
            file = self._file(board.card_paths.get(terms.id, ""))
            if file and file.trails.get(self.line, ("seen",))[0] == "" and board.cards[terms.id].terms != terms:
                self._move_card(board, terms.id, self._with_incoming().next_card_id)

    def _move_item(self, old: int, new: int) -> None:
        board = board_of(self.tx, self.project.id)
        item = replace(board.items[old], number=new)
        files = dict(board.files)
        for card in board.cards.values():
            if card.opened == old:
                files[board.card_paths[card.id]] = write_handoff(replace(card, opened=new))
        for path, text in list(files.items()):
            if text and number_of(path) == old:
                text = write_item(item) if kind_of(path) is Kind.ITEM else text
                moved = text.replace(f"# Log of W{old}\n", f"# Log of W{new}\n", 1)
                files |= {path: "", path.replace(f"/W{old}/", f"/W{new}/", 1): moved}
        save_files(self.tx, self.project.id, {p: text for p, text in files.items() if text != board.files.get(p)})
        self.tx.ties.update_where({"project_id": self.project.id, "number": old}, number=new)
        log(self.tx, System(), "WorkRenumbered", self.project.id, item=new, old=old)
        self._tell(wording.renumbered(f"W{old}", item.id, item.title))

    def _move_card(self, board: Board, old: str, new: str) -> None:
        card, path = board.cards[old], board.card_paths[old]
        moved = write_handoff(replace(card, terms=replace(card.terms, id=new)))
        files = {path: "", card_path(new, number_of(path)): moved}
        for below in board.cards.values():
            if below.terms.under == old:
                files[board.card_paths[below.id]] = write_handoff(replace(below, terms=replace(below.terms, under=new)))
        save_files(self.tx, self.project.id, files)
        log(self.tx, System(), "CardRenumbered", self.project.id, card=new, old=old)
        self._tell(wording.renumbered(old, new, card.terms.task))

    def take(self, path: str, found: Seen) -> None:
        tx = self.tx
        file = self._file(path) or tx.work_files.add(WorkFile(self.project.id, path, "", tx.now))
        base, *passed = self._trail(file, found)
        news = found.text not in ("", base, file.text, *passed)
        if problem := found.problem or (news and not file.text and self._refusal(path, found.text)):
            if problem not in file.problems.values():
                self._tell(wording.unusable_file(path, problem))
            tx.work_files.update(file, problems=file.problems | {self.line: problem})
            return
        if news:
            # An edit outweighs a deletion, whichever side made which.
            text = self._merged(file, base, found.text, passed) if file.text else found.text
            self._announce(file, text)
            log(tx, System(), "WorkFileRead", self.project.id, item=number_of(path))
        else:
            text = "" if found.deleted and file.text == base else file.text
        file = _save(tx, file, text)
        after = passed[passed.index(found.text) + 1 :] if found.text in passed else passed
        later = () if text == found.text or kind_of(path) is Kind.LOG else dict.fromkeys([*after, text][-_TRAIL:])
        problems = {line: why for line, why in file.problems.items() if line != self.line}
        tx.work_files.update(file, trails=file.trails | {self.line: (found.text, *later)}, problems=problems)

    def _refusal(self, path: str, text: str) -> str:
        """Why a card that is new in Git cannot be taken, if it cannot."""
        if kind_of(path) is not Kind.CARD:
            return ""
        card, board = read_handoff(text), self._with_incoming()
        try:
            if card.id in board_of(self.tx, self.project.id).cards:
                raise Refused(card_wording.id_taken(card.id, board.next_card_id))
            chain(board, card.terms, in_force=False)
            people = {seat.name.casefold() for seat in self.tx.memberships.in_project(self.project.id)}
            # One that `decide` wrote was checked then, against the cards that its giver held then.
            if not (card.terms.under or text == write_handoff(card) or card.terms.giver.name.casefold() in people):
                require_no_card(board, Hand(card.terms.giver))
        except Refused as refusal:
            return wording.as_text(refusal.reply)
        return ""

    def _merged(self, file: WorkFile, base: str, theirs: str, passed: list[str]) -> str:
        match kind_of(file.path):
            case Kind.ITEM:
                return merge.merge_item(number_of(file.path) or 0, base, file.text, theirs, passed)
            case Kind.LOG:
                return merge.merge_log(base, file.text, theirs)
            case Kind.CARD:
                text = merge.merge_card(base, file.text, theirs)
                if read_handoff(theirs).terms != (card := read_handoff(text)).terms:
                    self._tell(card_wording.terms_are_fixed(card))
                return text
        text, refused = merge.merge_claims(base, file.text, theirs, self.tx.now)
        for claim, other in refused:
            self._tell(claim_wording.dropped(claim, other, self.tx.now))
        return text

    def _announce(self, file: WorkFile, text: str) -> None:
        number = number_of(file.path)
        if kind_of(file.path) is Kind.ITEM and number and file.text:
            old, new = read_item(number, file.text), read_item(number, text)
            if new.updated == old.updated and any(new[name] != old[name] for name in STATUS):
                self.tx.work_files.update(file, edited_at=self.tx.now)
            if names := [name for name, value in new.disputes.items() if old.disputes.get(name) != value]:
                self._tell(wording.disputed(new, names))
        elif kind_of(file.path) is Kind.CARD:
            card, before = read_handoff(text), read_handoff(file.text).state if file.text else None
            if card.state is not before and (before or card.state is State.OFFERED):
                event = f"Card{card.state.capitalize()}" if before else "CardGiven"
                log(self.tx, System(), event, self.project.id, item=number, card=card.id)
                if self._may_tell():
                    tell_other_party(self.tx, self.project, card, None, from_git=True)


def log_work_commits(tx: Tx, project: Project, named: Sequence[tuple[Commit, set[int]]]) -> None:
    """Each commit comes with the numbers of the work items that it names."""
    items, folder = board_of(tx, project.id).items, layout.folder(project.slug)
    for commit, numbers in named:
        if all(layout.is_inside(layout.ROOT, path) for path in commit.paths):
            continue
        for number in items.keys() & numbers:
            if f"{folder}/{item_path(number)}" not in commit.paths:
                made = int(commit.at.timestamp())
                log(tx, System(), "WorkCommitted", project.id, item=number, commit=commit.id[:7], made=made)


@dataclass(frozen=True)
class DropWorkDraft(Job):
    draft_id: int


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    # As it is afterwards.
    board: Board
    # For whoever asked.
    reply: Reply


def perform(
    tx: Tx, agent: Agent, project: Project, request: Request, options: Options, *, under: str = "", name: str = ""
) -> Result:
    """For an agent's own words. Those that come from chat go by `send`, which asks their author first.

    With `under`, the agent is held to that card. Raises `Refused`.
    """
    result = _try(tx, access_hand(tx, project, agent, under, name), project, request, options)
    _write(tx, agent, project, result, None)
    return result


def send(tx: Tx, person: Person, project: Project, request: Request, origin: Origin, options: Options) -> None:
    result = _try(tx, access_hand(tx, project, person), project, request, options)
    readers = wider_readers(tx, project, origin.channel) if any(words_in(request)) else None
    if tx.rehearsing:
        who = reach(readers, REPOSITORY)
        raise Rehearsed(previews.of(request, result.outcome, result.board), readers=who)
    if readers is None or origin.previewed:
        _write(tx, person, project, result, origin)
        return
    where = (origin.channel.id, origin.thread, origin.message)
    held = _requests().dump_json(request).decode()
    draft = tx.work_drafts.add(WorkDraft(project.id, person.id, held, _fingerprint(readers), *where))
    set_timer(tx, f"work-draft:{draft.id}", tx.now + _DRAFT_LIFETIME, DropWorkDraft(draft.id))
    words = wording.in_full(request, result.outcome, result.board)
    whisper(tx, origin, person.account, wording.held(draft.id, words, readers))


def open_items(tx: Tx, person: Person, project: Project, titles: Sequence[str], options: Options) -> list[int]:
    """For titles that the person has been shown with their readers. The caller says that they are open."""
    hand, numbers = access_hand(tx, project, person), []
    for title in titles:
        result = _try(tx, hand, project, OpenItem({Field.TITLE: title}), options)
        _write(tx, person, project, result, None)
        assert result.outcome.number is not None
        numbers.append(result.outcome.number)
    return numbers


def access_draft(tx: Tx, person: Person, origin: Origin, number: int | None) -> WorkDraft:
    """With no number, one's latest here. A private notice may have come by direct message, and be answered there."""
    for draft in reversed(tx.work_drafts.where(person_id=person.id)):
        here = draft.channel_id == origin.channel.id
        if (draft.id == number and (here or origin.channel.direct)) or (number is None and here):
            return draft
    raise Refused(wording.no_such_draft())


def submit(tx: Tx, person: Person, draft: WorkDraft, origin: Origin, options: Options) -> None:
    made_in = Origin(tx.channels.get(draft.channel_id), origin.at, draft.thread, draft.message)
    project = access_project(tx, made_in.channel, person, tx.projects.get(draft.project_id).slug)
    if _fingerprint(wider_readers(tx, project, made_in.channel)) != draft.readers:
        raise Refused(wording.readers_changed())
    request = _requests().validate_json(draft.request)
    _write(tx, person, project, _try(tx, access_hand(tx, project, person), project, request, options), made_in)
    drop_draft(tx, draft.id)


def drop_draft(tx: Tx, draft_id: int) -> None:
    tx.work_drafts.delete(id=draft_id)
    tx.timers.delete(key=f"work-draft:{draft_id}")


def tie(tx: Tx, project: Project, origin: Origin, number: int) -> None:
    """A thread is about the item that was last worked on in it."""
    if (thread := origin.thread_key) is not None:
        tx.ties.delete(channel_id=origin.channel.id, thread=thread)
        tx.ties.add(Tie(origin.channel.id, thread, project.id, number, tx.now))


def _try(tx: Tx, hand: Hand, project: Project, request: Request, options: Options) -> Result:
    board = board_of(tx, project.id)
    outcome = decide(board, hand, request, tx.now, options.item_characters)
    board = board.changed(outcome.files)
    if isinstance(request, GiveCard):
        receiver = board.cards[outcome.card].terms.receiver
        seats = seats_of(tx, project.id, receiver)
        if (receiver.handle or seats) and not (seats and may_write(tx, project, seats[0].person_id)):
            raise Refused(card_wording.cannot_receive(receiver.name))
    return Result(outcome, board, wording.done(request, outcome, board, hand.who.name))


def _write(tx: Tx, actor: Person | Agent, project: Project, result: Result, origin: Origin | None) -> None:
    outcome = result.outcome
    save_files(tx, project.id, outcome.files)
    log(tx, actor, outcome.event, project.id, item=outcome.number, card=outcome.card or None)
    if outcome.files:
        queue(tx, SyncRepository(project.id))
    told_here = bool(outcome.card) and tell_other_party(tx, project, result.board.cards[outcome.card], origin)
    if origin and not told_here:
        say(tx, origin, result.reply)
    if origin and outcome.number:
        tie(tx, project, origin, outcome.number)


def _fingerprint(readers: Readers | None) -> str:
    return hashlib.sha256(repr(readers and (readers.sides, readers.boundaries)).encode()).hexdigest()


@cache
def _requests() -> TypeAdapter[Request]:
    return TypeAdapter(Request)


@hooks.command_erased
def erase_drafts(tx: Tx, origin: Origin) -> None:
    tx.scrub |= bool(tx.work_drafts.delete(channel_id=origin.channel.id, message=origin.message))


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.work_drafts.skip_ids()


def tell_other_party(tx: Tx, project: Project, card: Handoff, origin: Origin | None, *, from_git: bool = False) -> bool:
    """Where it was said, if they are there; else in their side's home. True if it was where it was said."""
    to_receiver = card.state in (State.OFFERED, State.WITHDRAWN)
    seats = seats_of(tx, project.id, card.terms.receiver if to_receiver else card.terms.giver)
    ids = {seat.channel_id: seat.external_id for seat in seats}
    here = [origin.channel] if origin and not origin.channel.direct else []
    places = [*here, *homes(tx, project.id), *tx.channels.among(ids)]
    channel = next((each for each in places if each.id in ids or not ids), None)
    if channel is None:
        return False
    if card.state is State.OFFERED:
        reply = handoff_wording.shown(card, project.slug, ids.get(channel.id), from_git=from_git)
    else:
        reply = handoff_wording.answered(card, ids.get(channel.id))
    post(tx, channel, origin.reply_thread if origin and channel in here else None, reply)
    return channel in here
