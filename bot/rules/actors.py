"""Who can act. Only a `Person` can vote."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from minutebook.storage.records.pack import Who
from minutebook.storage.records.places import Account, Profile, Role


@dataclass(frozen=True, slots=True)
class Person:
    """Someone acting through one of their accounts."""

    profile: Profile
    account: Account
    # In the channel where they act.
    role: Role
    # That of the first of their accounts that has one, so that it is the same wherever they act.
    first_zone: str = ""

    @property
    def id(self) -> int:
        return self.profile.id

    @property
    def name(self) -> str:
        return self.account.name

    @property
    def who(self) -> Who:
        return Who(self.name, self.account.handle)

    @property
    def known_zone(self) -> str:
        """Empty if neither they nor a platform has said."""
        return self.profile.zone or self.first_zone or self.account.zone

    @property
    def zone(self) -> str:
        return self.known_zone or "UTC"

    def local(self, at: datetime) -> datetime:
        return at.astimezone(ZoneInfo(self.zone))

    def __str__(self) -> str:
        return f"account:{self.account.id}"


@dataclass(frozen=True, slots=True)
class Agent:
    """A program acting for a person."""

    person: Person
    # The token that it came with, if any.
    token_id: int | None = None

    @property
    def name(self) -> str:
        return f"{self.person.name}'s agent"

    def __str__(self) -> str:
        return f"agent:{self.person.account.id}"


@dataclass(frozen=True, slots=True)
class System:
    """The bot's own clock, the operator, or a file in Git. A card shows the name as the proposer's."""

    name: str = "minutebook"

    def __str__(self) -> str:
        return "system"


Actor = Person | Agent | System
