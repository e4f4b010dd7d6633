"""Counting ticks, and what the count leads to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from minutebook.bot.features.choices.formats import as_decision, options_in
from minutebook.bot.rules.rights import Roster
from minutebook.storage.records.choices import Tick
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Record, Who


@dataclass(frozen=True, slots=True)
class Tally:
    # By place. An option that has been taken out is empty.
    options: Sequence[str]
    # By the place of each option that stands: who could accept it, by person.
    accepted: Mapping[int, Mapping[int, Who]]
    # Empty where the project has one side.
    sides: Sequence[str] = ()

    @property
    def people(self) -> int:
        return len({person for people in self.accepted.values() for person in people})

    @property
    def leaders(self) -> list[int]:
        """With no ticks, every option."""
        most = max(map(len, self.accepted.values()), default=0)
        return [place for place, people in self.accepted.items() if len(people) == most]

    @property
    def winner(self) -> int | None:
        return self.leaders[0] if len(self.leaders) == 1 and self.people else None


def count(options: Sequence[str], ticks: Iterable[Tick], roster: Roster, people: Mapping[int, int]) -> Tally:
    """`people` leads from account to person. A person counts once, for one side, while they are in the project."""
    accepted: dict[int, dict[int, Who]] = {place: {} for place, text in enumerate(options) if text}
    for tick in ticks:
        if tick.counts and tick.place in accepted and (voter := roster.voters.get(people[tick.account_id])):
            accepted[tick.place][voter.person_id] = voter.who
    return Tally(options, accepted, roster.sides if len(roster.sides) > 1 else ())


def closing_time(due: date | None, zone: str, now: datetime) -> datetime | None:
    """The end of the day. None if that has passed, as it may during review: nobody could have ticked."""
    if due is None or due.year >= date.max.year:
        return None
    end = datetime.combine(due + timedelta(days=1), time(), ZoneInfo(zone)).astimezone(UTC)
    return end if end > now else None


def answer(question: Item, options: Sequence[str], winner: int) -> tuple[Change, ...]:
    decided = as_decision(question.text, options_in(question.criteria), options[winner])
    others = tuple(text for place, text in enumerate(options) if text and place != winner)
    decision = Item(Kind.DECISION, 0, decided, record=Record(instead_of=others))
    return ItemChange(None, decision), ItemChange(question, None)
