"""What a room's state says of who can read it, and how far each of them is trusted."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property

from minutebook.adapters.matrix.homeserver import Json
from minutebook.bot.ports.platform import ChannelInfo, Member
from minutebook.storage.records.places import Role, Visibility

# The state that a `Room` is made of.
STATE_TYPES = frozenset(
    f"m.room.{name}"
    for name in (
        "canonical_alias",
        "encryption",
        "history_visibility",
        "join_rules",
        "member",
        "name",
        "power_levels",
    )
)
# In the creation event of a direct room that the bot opens, so that it is never seen as any other kind.
DIRECT_FIELD = "minutebook.direct_with"
_ADMIN_LEVEL, _MODERATOR_LEVEL = 100, 50


class Room:
    def __init__(self, room_id: str, bot: str, state: Iterable[Json], direct_with: str | None = None) -> None:
        self.id = room_id
        self.bot = bot
        self._state: dict[str, Json] = {}
        self._accounts: dict[str, Json] = {}
        self._invitations: dict[str, int | None] = {}
        for event in state:
            if event["type"] == "m.room.member":
                self._accounts[event["state_key"]] = event["content"]
                if event["content"].get("membership") == "invite":
                    self._invitations[event["state_key"]] = event.get("origin_server_ts")
            elif event["state_key"] == "":
                self._state[event["type"]] = event
        self._creator = self._state.get("m.room.create", {}).get("sender")
        self._direct_with = self._content("create").get(DIRECT_FIELD) if self._creator == bot else direct_with

    def _content(self, name: str) -> Json:
        return self._state.get(f"m.room.{name}", {}).get("content") or {}

    def membership(self, account: str) -> str | None:
        return self._accounts.get(account, {}).get("membership")

    @property
    def encrypted(self) -> bool:
        return "m.room.encryption" in self._state

    @property
    def open(self) -> bool:
        """People who are not members can read it, or join without being let in."""
        return (
            self._content("join_rules").get("join_rule", "invite") not in ("invite", "knock", "private")
            or self._content("history_visibility").get("history_visibility") == "world_readable"
        )

    @property
    def partner(self) -> str | None:
        """The other person, if this is a direct room. Former members count, so a third ends that for good."""
        alone = self._accounts.keys() <= {self.bot, self._direct_with}
        return self._direct_with if alone and not self.open else None

    @property
    def abandoned(self) -> bool:
        """It is a direct room that its person has declined or left."""
        return self.membership(self.partner or "") in ("leave", "ban")

    def invited_at(self, account: str) -> datetime | None:
        """When an invitation that is still unanswered was sent."""
        sent = self._invitations.get(account)
        return datetime.fromtimestamp(sent / 1000, UTC) if sent else None

    @cached_property
    def readers(self) -> tuple[str, ...]:
        """The members and those invited, who may accept and read at any moment. Not the bot."""
        return tuple(
            account
            for account in self._accounts
            if account != self.bot and self.membership(account) in ("join", "invite")
        )

    @property
    def key_holders(self) -> set[str]:
        """Who is given the keys to what the bot posts now."""
        early = self._content("history_visibility").get("history_visibility") != "joined"
        return {account for account in self.readers if early or self.membership(account) == "join"}

    @cached_property
    def names(self) -> Mapping[str, str]:
        """Display names. Anyone can take another's, so one that two people have is shown with the id."""
        chosen = {account: self.chosen_name(account) for account in self._accounts}
        uses = Counter(chosen[account] for account in (self.bot, *self.readers) if account in chosen)
        return {account: name if uses[name] < 2 else f"{name} ({account[1:]})" for account, name in chosen.items()}

    def chosen_name(self, account: str) -> str:
        name = self._accounts.get(account, {}).get("displayname")
        return (" ".join(name.split()) if isinstance(name, str) else "") or account[1:].partition(":")[0]

    def name_of(self, account: str) -> str:
        return self.names.get(account, account[1:])

    def member(self, account: str) -> Member:
        return Member(account, self.name_of(account), self._role(account))

    def _role(self, account: str) -> Role:
        if self.membership(account) != "join":
            return Role.GUEST
        # Whoever opens a direct room is its administrator, which must earn them nothing.
        if self.partner:
            return Role.MEMBER
        level = self._level(account)
        if level >= _ADMIN_LEVEL:
            return Role.ADMIN
        return Role.TRUSTED if level >= _MODERATOR_LEVEL else Role.MEMBER

    def _level(self, account: str) -> int:
        create, levels = self._content("create"), self._content("power_levels")
        creators = [self._creator]
        # From room version 12, creators outrank everyone and are not listed. Before it they can be demoted.
        version = str(create.get("room_version", "1"))
        unlisted = version.isdecimal() and int(version) >= 12
        if unlisted:
            creators += create.get("additional_creators", [])
        if account in creators and (unlisted or not levels):
            return _ADMIN_LEVEL
        try:
            # Old room versions allow a number in a string.
            return int(levels.get("users", {}).get(account, levels.get("users_default", 0)))
        except (TypeError, ValueError):
            return 0

    def _may_post(self, account: str) -> bool:
        levels = self._content("power_levels")
        kinds = ("m.room.message", "m.room.encrypted") if self.encrypted else ("m.room.message",)
        try:
            needed = max(int(levels.get("events", {}).get(kind, levels.get("events_default", 0))) for kind in kinds)
        except (AttributeError, TypeError, ValueError):
            return False
        return self.membership(account) == "join" and self._level(account) >= needed

    def info(self) -> ChannelInfo:
        members = [self.member(account) for account in self.readers]
        if self.open:
            # Strangers read here too. Standing for them, this member is in no other room, so nothing
            # learned elsewhere is ever judged safe to repeat here.
            members.append(Member(f"anyone:{self.id}", "anyone", Role.GUEST))
        titles = (self._content("name").get("name"), self._content("canonical_alias").get("alias"))
        name = next((title for title in titles if title and isinstance(title, str)), None)
        return ChannelInfo(
            workspace="",
            name=name or ", ".join(map(self.name_of, self.readers[:3])) or "room",
            visibility=Visibility.DIRECT if self.partner else Visibility.PRIVATE,
            members=tuple(members),
            posters=frozenset(filter(self._may_post, self.readers)),
        )
