"""Who is waited for, what they have been told, and whether they may be written to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from minutebook.bot.features.chasing import rules
from minutebook.bot.features.chasing.rules import Absence
from minutebook.bot.reads.ballots import is_up_or_coming, restored_at
from minutebook.bot.reads.projects import own_roster, person_of, visible_projects
from minutebook.bot.reads.proposals import card_message, live_cards, proposer_person_id, tallied
from minutebook.bot.rules.audience import TRUSTED_FOR
from minutebook.bot.rules.review import LIFETIME, Tally, changes_policy, may_vote, standing
from minutebook.bot.rules.working_hours import DAY, in_working_hours, morning_after
from minutebook.storage.records.notices import Notice, Occasion
from minutebook.storage.records.places import Account, Channel, Visibility
from minutebook.storage.records.review import Card, Proposal, State, Vote
from minutebook.storage.tx import Tx

# Marks. Under the first two, the name is an account's id, so that they follow it when accounts are linked.
MUTED, AWAY, CHASING = "notify off", "away", "chasing"
BEGAN = "began"


@dataclass(frozen=True, slots=True)
class Recipient:
    """A person, and the one account at which they are written to."""

    account: Account
    account_ids: frozenset[int]
    zone: str
    muted: bool
    absence: Absence | None

    @property
    def id(self) -> int:
        return self.account.person_id

    def is_away(self, now: datetime) -> bool:
        return self.absence is not None and now < self.absence.back_at


def recipient(tx: Tx, account: Account) -> Recipient:
    accounts = tx.accounts.where(person_id=account.person_id)
    zone = person_of(tx, account).zone
    stored = [value.split() for each in accounts if (value := tx.marks.value(AWAY, str(each.id)))]
    absences = (Absence(date.fromisoformat(day), datetime.fromisoformat(back)) for day, back in stored)
    muted = any(tx.marks.value(MUTED, str(each.id)) for each in accounts)
    absence = max(absences, key=lambda each: each.back_at, default=None)
    return Recipient(account, frozenset(each.id for each in accounts), zone, muted, absence)


def recipients(tx: Tx, accounts: Iterable[Account | None]) -> list[Recipient]:
    """One for each person, at the first of their accounts."""
    first: dict[int, Account] = {}
    for account in filter(None, accounts):
        first.setdefault(account.person_id, account)
    return [recipient(tx, account) for account in first.values()]


def began_at(tx: Tx) -> datetime | None:
    """The first start of a version that asks people."""
    value = tx.marks.value(CHASING, BEGAN)
    return datetime.fromisoformat(value) if value else None


def tally_of(tx: Tx, proposal: Proposal) -> Tally:
    return tallied(tx, tx.projects.get(proposal.project_id), [proposal])[0][1]


def named_for(tx: Tx, proposal: Proposal) -> list[Account]:
    rows = tx.notices.where(proposal_id=proposal.id, occasion=Occasion.NAMED)
    return tx.accounts.among(each.account_id for each in rows if each.account_id)


def singles_out(tx: Tx, proposal: Proposal) -> bool:
    """False where nobody can be waited for by name. It is quick, and spares most teams the rest."""
    policy = tx.revisions.pack(tx.projects.get(proposal.project_id)).policy
    return bool(policy.approvers or changes_policy(proposal) or named_for(tx, proposal))


def waited_for(tx: Tx, proposal: Proposal) -> list[Recipient]:
    """Those whose vote would bring it nearer to a close. While it is blocked, nobody's would."""
    if proposal.state is not State.WAITING or not singles_out(tx, proposal):
        return []
    tally = tally_of(tx, proposal)
    if tally.passed or tally.objections or (tally.lockout and not tally.mending):
        return []
    policy = tx.revisions.pack(tx.projects.get(proposal.project_id)).policy
    needed = [tx.accounts.by_handle(voter.who.handle) for voter in rules.needed(policy, tally)]
    named = [each for each in named_for(tx, proposal) if can_vote(tx, proposal, each.person_id)]
    return [each for each in recipients(tx, [*needed, *named]) if not tally.approves(each.id)]


def can_vote(tx: Tx, proposal: Proposal, person_id: int) -> bool:
    project = tx.projects.get(proposal.project_id)
    return may_vote(
        proposal, own_roster(tx, project, tx.revisions.pack(project).policy, person_id).voters.get(person_id)
    )


def last_vote(tx: Tx, proposal: Proposal, person: Recipient) -> Vote | None:
    """On the latest of its texts that they voted on."""
    own = [each for each in tx.votes.where(proposal_id=proposal.id) if each.account_id in person.account_ids]
    latest = max((each.version for each in own), default=0)
    return standing([each for each in own if each.version == latest])


def has_voted(tx: Tx, proposal: Proposal, person: Recipient) -> bool:
    vote = last_vote(tx, proposal, person)
    return vote is not None and vote.version == proposal.version


def calls_to(tx: Tx, proposal: Proposal, person: Recipient) -> list[Notice]:
    """Each time that they were asked about this text, or are about to be. Oldest first."""
    rows = tx.notices.where(proposal_id=proposal.id, version=proposal.version)
    theirs = (each for each in rows if each.account_id in person.account_ids and each.occasion in rules.ASKING)
    return sorted(theirs, key=lambda each: each.at)


def next_reminder_from(tx: Tx, person: Recipient) -> datetime:
    """A day after their last one."""
    today = tx.notices.sent_since(person.account_ids, tx.now - DAY)
    return max([tx.now, *(each.at + DAY for each in today if each.occasion in rules.REMINDING)])


@dataclass(frozen=True, slots=True)
class Round:
    """One person's next reminder."""

    person: Recipient
    at: datetime
    due: list[Proposal]
    # What else waits for them.
    others: list[Proposal]


def rounds(tx: Tx) -> list[Round]:
    waits: dict[int, list[tuple[Recipient, Proposal, datetime | None]]] = defaultdict(list)
    for proposal in tx.proposals.where(state=State.WAITING):
        for person in waited_for(tx, proposal):
            calls = calls_to(tx, proposal, person)
            if not person.muted and all(each.key for each in calls):
                waits[person.id].append((person, proposal, _due(tx, proposal, person, calls)))
    found, restored = [], restored_at(tx)
    for theirs in waits.values():
        person = theirs[0][0]
        if earliest := min((due for _, _, due in theirs if due), default=None):
            # The backup does not hold the reminders that were sent after it.
            bounds = (restored and restored + DAY, person.absence.back_at if person.absence else None)
            at = in_working_hours(max(earliest, next_reminder_from(tx, person), *filter(None, bounds)), person.zone)
            due = [proposal for _, proposal, due_at in theirs if due_at and due_at <= at + rules.SAME_DAY]
            found.append(Round(person, at, due, [proposal for _, proposal, _ in theirs if proposal not in due]))
    return found


def _due(tx: Tx, proposal: Proposal, person: Recipient, calls: list[Notice]) -> datetime | None:
    began = began_at(tx) or tx.now
    if proposer_person_id(tx, proposal) == person.id:
        # Proposing it stands for being asked.
        calls = [Notice(proposal.id, proposal.version, Occasion.REQUEST, None, proposal.amended_at), *calls]
    # What waited before the bot could ask is not asked about at the upgrade, but on the next morning.
    next_morning = morning_after(began.astimezone(ZoneInfo(person.zone)).date(), person.zone)
    unasked_at = next_morning if proposal.amended_at < began else proposal.amended_at
    due, restored = rules.reminder_due(proposal, calls, person.zone, person.absence, unasked_at), restored_at(tx)
    # What fell due after the backup was taken has been sent. Only a last reminder is worth the risk of repeating.
    return max(due, rules.last_call_from(proposal)) if due and restored and due < restored else due


def held_until(tx: Tx, proposal: Proposal) -> datetime | None:
    """It must not expire before each person who is waited for has had a last reminder, and time to act on it."""
    limit, ends = proposal.amended_at + rules.LONGEST_LIFE, []
    for person in waited_for(tx, proposal):
        back_at = person.absence.back_at if person.absence else proposal.amended_at
        if person.muted or back_at + rules.LAST_CALL > limit:
            continue
        ends.append(back_at + rules.LAST_CALL)
        calls = calls_to(tx, proposal, person)
        if last := next((each for each in calls if each.key and each.at >= rules.last_call_from(proposal)), None):
            ends.append(min(limit, last.at + rules.TIME_TO_ACT))
        elif tx.now >= proposal.amended_at + LIFETIME:
            ends.append(min(limit, tx.now + rules.LAST_CALL))
    return max(ends, default=None)


def is_unconfirmed(tx: Tx, channel: Channel) -> bool:
    """Its list of members is too old to say who may read it."""
    stale = channel.checked_at is None or tx.now - channel.checked_at > TRUSTED_FOR
    return stale and channel.visibility is not Visibility.PUBLIC


def may_read(tx: Tx, person: Recipient, project_id: int) -> bool | None:
    """None if it rests on a list that could not be read again."""
    if project_id not in visible_projects(tx, person.id):
        return False
    seated = {seat.channel_id for seat in tx.memberships.of_person(person.id)}
    theirs = [each for each in tx.channels.of_project(project_id) if each.id in seated]
    return None if theirs and all(is_unconfirmed(tx, each) for each in theirs) else True


def to_confirm(tx: Tx) -> list[Channel]:
    """The channels to read again before what is unsent may go."""
    proposals = tx.proposals.among(each.proposal_id for each in tx.notices.unsent() if each.account_id)
    channels = (each for project in {p.project_id for p in proposals} for each in tx.channels.of_project(project))
    return [each for each in channels if is_unconfirmed(tx, each)]


def channel_cards(tx: Tx, proposal: Proposal) -> list[tuple[Card, Channel]]:
    return [(card, channel) for card, channel in live_cards(tx, proposal) if not channel.direct]


def card_for(tx: Tx, proposal: Proposal, account: Account) -> tuple[Card, Channel] | None:
    """One in a channel that the account is in."""
    cards = channel_cards(tx, proposal)
    return next((each for each in cards if tx.memberships.find(channel_id=each[1].id, account_id=account.id)), None)


def is_coming(tx: Tx, card: Card) -> bool:
    return not card_message(tx, card) and is_up_or_coming(tx, card)


def is_buried(tx: Tx, proposal: Proposal, card: Card) -> bool:
    """Whether it stands in a thread, other than straight under the request for it, which the channel shows."""
    if card.thread in (None, proposal.message):
        return False
    head = None if proposal.message else tx.messages.find(channel_id=card.channel_id, external_id=card.thread)
    requested = head and head.session_id and head.account_id == proposal.proposer_id
    return not (head and requested and tx.messages.count(thread_id=head.thread_id) == 1)
