"""A simulated month of a team of twelve: do its 60 proposals close, and how many messages does that take?

python -m benchmarks.month [--seeds 5] [--team usual]

People know only what the platform in memory shows them, so the script also runs on an older version:

    mkdir /tmp/old && git archive 16bfae7 | tar -x -C /tmp/old && cp benchmarks/month.py /tmp/old/benchmarks
    cd /tmp/old && PYTHONPATH=src python -m benchmarks.month

What they do:
- They work from 9 to 17 on weekdays, in three time zones. Each proposal is made by anyone who is at work.
- A notification is a direct message or a mention. They miss half, and read the rest within two hours of work.
- An approver votes on each proposal that a message they read names: by its button, or else on the channel's card.
  Any approver would reject one proposal in ten. A proposer who reads of theirs and finds an objection withdraws it.
- The owner presses the main button of a notification that names no proposal.
- One approver is on leave for the second and third weeks, tells nobody, and never reads what came meanwhile.
  Another leaves for good after two weeks. Nobody types `nudge`, `away` or `mine`.
"""

import argparse
import asyncio
import heapq
import logging
import random
import re
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import partial
from itertools import count, cycle
from pathlib import Path
from zoneinfo import ZoneInfo

import structlog

from minutebook.storage.records.places import Role
from tests.kit.chat import Chat, Someone
from tests.kit.platform import Sent

NAMES = ("Alice", "Bob", "Carol", "Dev", "Emi", "Femi", "Gita", "Hugo", "Ines", "Jun", "Kai", "Lena")
ZONES = dict(zip(map(str.lower, NAMES), cycle(["Europe/Berlin", "America/Los_Angeles", "Asia/Singapore"])))
OWNER, ON_LEAVE, LEAVER = "alice", "carol", "dev"
PROPOSALS, MISSED, REJECTED = 60, 0.5, 0.1
DAY, STEP = timedelta(days=1), timedelta(minutes=10)
MONTH, LEAVE, LEAVING, END = 30 * DAY, (7 * DAY, 21 * DAY), 14 * DAY, 90 * DAY


@dataclass(frozen=True)
class Team:
    approvers: tuple[str, ...]
    quorum: int
    # The share of the bot's posts in the channel that each person reads without being notified.
    browsing: float = 0


TEAMS = {
    "usual": Team(("bob", "carol", "dev", "emi"), 2),
    "browsing": Team(("bob", "carol", "dev", "emi"), 2, browsing=0.25),
    # The leaver locks this one out.
    "unanimous": Team(("bob", "carol", "dev"), 3),
}


@dataclass
class Made:
    proposer: str
    at: datetime
    rejected: bool
    state: str = "waiting"
    took: timedelta | None = None
    # The approvers who have read a message that names it.
    seen_by: set[str] = field(default_factory=set)

    @property
    def objected_to(self) -> bool:
        return self.rejected and bool(self.seen_by - {self.proposer})


def named_in(sent: Sent) -> list[int]:
    return [int(number) for number in dict.fromkeys(re.findall(r"\bP(\d+)\b", sent.text))]


def labels(sent: Sent) -> list[str]:
    return [button.label for button in sent.reply.buttons]


def at_work(person: str, at: datetime) -> bool:
    local = at.astimezone(ZoneInfo(ZONES[person]))
    return local.weekday() < 5 and 9 <= local.hour < 17


class Month:
    def __init__(self, home: Path, team: Team, seed: int) -> None:
        self.chat, self.team, self.seed = Chat(home, f"sqlite:///{home}/minutebook.db"), team, seed
        self.chat.model = None
        self.chat.platform.rooms["general"].members.clear()
        self.people: dict[str, Someone] = {}
        for name in NAMES:
            role = Role.ADMIN if name.lower() == OWNER else Role.TRUSTED
            self.people[name.lower()] = self.chat.person(name, role, zone=ZONES[name.lower()])
        self.start = self.chat.clock.now()
        self.dice = {person: random.Random(f"{seed}/{person}") for person in self.people}
        self.agenda: list[tuple[datetime, int, str, Callable[[], Awaitable[None]]]] = []
        self.order, self.looked_at, self.channel_posts = count(), 0, 0
        self.made: dict[int, Made] = {}
        self.cards: dict[int, Sent] = {}
        self.voted: defaultdict[str, set[int]] = defaultdict(set)
        self.notified_of: defaultdict[str, set[int]] = defaultdict(set)
        # By person and their own calendar day.
        self.notifications: Counter[tuple[str, date]] = Counter()
        self.reminders: Counter[tuple[str, date]] = Counter()
        self.in_the_month = 0

    def is_here(self, person: str, at: datetime) -> bool:
        since = at - self.start
        return not ((person == LEAVER and since >= LEAVING) or (person == ON_LEAVE and LEAVE[0] <= since < LEAVE[1]))

    def plan(self, at: datetime, person: str, act: Callable[[], Awaitable[None]]) -> None:
        heapq.heappush(self.agenda, (at, next(self.order), person, act))

    async def play(self) -> None:
        chat, dice = self.chat, random.Random(self.seed)
        await chat.start()
        names = " ".join(f"@{each.title()}" for each in self.team.approvers)
        await self.people[OWNER].types(f"/propose policy approvers {names}\npolicy quorum {self.team.quorum}")
        await self.people["bob"].clicks(next(s for s in chat.platform.sent if "Approve" in labels(s)), "Approve")
        assert chat.pack.policy.quorum == self.team.quorum
        self.looked_at = len(chat.platform.sent)
        while len(self.agenda) < PROPOSALS:
            person, at = dice.choice(list(self.people)), self.start + MONTH * dice.random()
            if at_work(person, at) and self.is_here(person, at):
                self.plan(at, person, partial(self.propose, person, dice.random() < REJECTED))
        self.plan(self.start + LEAVING, LEAVER, partial(self.people[LEAVER].leaves, "general"))

        while (now := chat.clock.now()) < self.start + END:
            if self.agenda and self.agenda[0][0] <= now:
                _, _, person, act = heapq.heappop(self.agenda)
                await act()
                await chat.tick()
                self.look(person)
            elif self.agenda or any(each.state == "waiting" for each in self.made.values()):
                timers = chat.read(lambda tx: [timer.due_at for timer in tx.timers.where() if timer.key != "tidy"])
                due = [self.start + END, *(at for at in timers if at > now), *(each[0] for each in self.agenda[:1])]
                await chat.wait(min(due) - now)
                self.look(None)
            else:
                break
        await chat.stop()

    def look(self, actor: str | None) -> None:
        """At what has been sent since someone acted or, with no actor, since the clock moved."""
        now, sent_so_far = self.chat.clock.now(), self.chat.platform.sent
        waiting = [number for number, made in self.made.items() if made.state == "waiting"]
        for proposal in self.chat.read(lambda tx: [tx.proposals.find(number=number) for number in waiting]):
            if (made := self.made[proposal.number]).state != proposal.state:
                made.state, made.took = str(proposal.state), now - made.at
        new, self.looked_at = [each for each in sent_so_far[self.looked_at :] if not each.to], len(sent_so_far)
        for sent in new:
            if in_channel := sent.place.channel == "general":
                self.channel_posts += now < self.start + MONTH
                if "Approve" in labels(sent):
                    self.cards[named_in(sent)[0]] = sent
            for person, dice in self.dice.items():
                direct = sent.place.channel == f"dm-{person}"
                if person == actor and direct and person not in sent.reply.mentions:
                    # Only the answer to their own press.
                    continue
                if direct or person in sent.reply.mentions:
                    self.note(person, sent, by_clock=actor is None)
                    reads = dice.random() >= MISSED
                else:
                    reads = in_channel and self.team.browsing > 0 and dice.random() < self.team.browsing
                if reads:
                    self.read_soon(person, sent)

    def note(self, person: str, sent: Sent, *, by_clock: bool) -> None:
        """A reminder comes by the clock, and names a waiting proposal of which the person has been notified before."""
        now = self.chat.clock.now()
        day = person, now.astimezone(ZoneInfo(ZONES[person])).date()
        self.notifications[day] += 1
        self.in_the_month += now < self.start + MONTH
        again = self.notified_of[person].intersection(named_in(sent))
        if by_clock and any(number in self.cards and "Approve" in labels(self.cards[number]) for number in again):
            self.reminders[day] += 1
        self.notified_of[person].update(named_in(sent))

    def read_soon(self, person: str, sent: Sent) -> None:
        now = at = self.chat.clock.now()
        steps = self.dice[person].randint(1, 12)
        while steps:
            at += STEP
            steps -= at_work(person, at)
        if self.is_here(person, now) and self.is_here(person, at):
            self.plan(at, person, partial(self.read, person, sent))

    async def propose(self, person: str, rejected: bool) -> None:
        text, at = f"We adopt rule {len(self.made) + 1}.", self.chat.clock.now()
        await self.people[person].types(f"/propose {text}")
        new = self.chat.platform.sent[self.looked_at :]
        card = next(each for each in new if each.place.channel == "general" and text in each)
        self.made[named_in(card)[0]] = Made(person, at, rejected)

    async def read(self, person: str, sent: Sent) -> None:
        if sent.deleted:
            return
        someone, numbers = self.people[person], named_in(sent)
        main = [button.label for button in sent.reply.buttons if button.style == "primary"]
        if person == OWNER and main and not numbers:
            await someone.clicks(sent, main[0])
        for number in numbers:
            card, made = self.cards.get(number), self.made.get(number)
            if card is None or "Approve" not in labels(card):
                continue
            if made and made.proposer == person and "objects" in card:
                await someone.types(f"/minutebook withdraw P{number}")
            elif person in self.team.approvers and number not in self.voted[person]:
                await self.vote(person, sent, number, card)

    async def vote(self, person: str, sent: Sent, number: int, card: Sent) -> None:
        made = self.made.get(number)
        # Nobody rejects their own, and the bot says when one may approve it.
        verb = "Reject" if made and made.rejected and made.proposer != person else "Approve"
        if f"{verb} P{number}" in labels(sent):
            await self.people[person].clicks(sent, f"{verb} P{number}")
        else:
            its_own = verb in labels(sent) and named_in(sent)[0] == number
            await self.people[person].clicks(sent if its_own else card, verb)
        if not (made and made.proposer == person):
            self.voted[person].add(number)
        if made:
            made.seen_by.add(person)

    def unseen(self) -> list[Made]:
        """Those that expired when too few approvers had read of them to pass them, and none had objected."""
        expired = (each for each in self.made.values() if each.state == "expired")
        return [each for each in expired if len(each.seen_by) < self.team.quorum and not each.objected_to]


def report(name: str, months: list[Month]) -> str:
    made = [each for month in months for each in month.made.values()]
    closed = [each.took / DAY for each in made if each.took and each.state in ("published", "withdrawn")]
    states, unseen = Counter(each.state for each in made), [each for month in months for each in month.unseen()]
    days, median = len(months) * MONTH.days, f"{statistics.median(closed):.1f} days" if closed else "none"
    worst = max((n for month in months for n in month.notifications.values()), default=0)
    reminders = max((n for month in months for n in month.reminders.values()), default=0)
    return (
        f"{name}: {len(closed) / len(made):.0%} closed, median {median}; "
        f"{dict(states)}; expired unseen {len(unseen)} ({sum(not each.seen_by for each in unseen)} by any approver); "
        f"notifications a person a day: mean {sum(month.in_the_month for month in months) / days / len(NAMES):.2f}, "
        f"worst {worst}; most reminders in a day {reminders}; "
        f"channel posts a day {sum(month.channel_posts for month in months) / days:.1f}"
    )


async def main(teams: list[str], seeds: int) -> None:
    for name in teams:
        months = []
        for seed in range(1, seeds + 1):
            with tempfile.TemporaryDirectory() as home:
                months.append(month := Month(Path(home), TEAMS[name], seed))
                await month.play()
            print(report(f"  seed {seed}", [month]), flush=True)
        print(report(name, months), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=5, help="how many months, seeded 1, 2 and so on")
    parser.add_argument("--team", choices=TEAMS, action="append", help="every team, unless one is named")
    arguments = parser.parse_args()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    asyncio.run(main(arguments.team or list(TEAMS), arguments.seeds))
