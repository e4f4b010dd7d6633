"""Who may do what in a server, worked out from its roles and a channel's overwrites."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from discord import Permissions

from minutebook.adapters.discord.rest import Json
from minutebook.storage.records.places import Role

VIEW = Permissions(view_channel=True).value
SEND = Permissions(send_messages=True).value
SEND_IN_THREADS = Permissions(send_messages_in_threads=True).value
READ_HISTORY = Permissions(read_message_history=True).value
MANAGE_THREADS = Permissions(manage_threads=True).value
# Only `report` needs it.
ATTACH = Permissions(attach_files=True).value
# What the bot cannot do without, under the names that Discord's settings show.
NEEDED = {
    "View Channels": VIEW,
    "Send Messages": SEND,
    "Send Messages in Threads": SEND_IN_THREADS,
    "Create Public Threads": Permissions(create_public_threads=True).value,
    "Read Message History": READ_HISTORY,
}
_ADMINISTRATOR = Permissions(administrator=True).value
_ADMIN = _ADMINISTRATOR | Permissions(manage_guild=True).value
_MODERATOR = Permissions(manage_messages=True, moderate_members=True, kick_members=True, ban_members=True).value
_ALL = Permissions.all().value


@dataclass(frozen=True, slots=True)
class User:
    id: str
    name: str
    bot: bool = False
    roles: tuple[str, ...] = ()

    @classmethod
    def read(cls, user: Json, member: Json | None = None) -> "User":
        member = member or {}
        name = member.get("nick") or user.get("global_name") or user["username"]
        return cls(user["id"], name, bool(user.get("bot")), tuple(member.get("roles", ())))


class Guild:
    def __init__(self, payload: Json) -> None:
        self.id: str = payload["id"]
        self.name: str = payload["name"]
        self.owner: str = payload["owner_id"]
        self.role_names: dict[str, str] = {role["id"]: role["name"] for role in payload["roles"]}
        self._grants = {role["id"]: int(role["permissions"]) for role in payload["roles"]}
        # Each bot's managed role, and whose it is.
        self.bot_roles: dict[str, str] = {
            role["id"]: bot for role in payload["roles"] if (bot := (role.get("tags") or {}).get("bot_id"))
        }

    def standing(self, user: User) -> Role:
        """Only roles count: what @everyone has, or one channel grants, a stranger may have too."""
        if user.bot:
            return Role.BOT
        granted = self._granted(user.roles)
        if user.id == self.owner or granted & _ADMIN:
            return Role.ADMIN
        return Role.TRUSTED if granted & _MODERATOR else Role.MEMBER

    def permissions(self, user: User, overwrites: Sequence[Json] = ()) -> int:
        held = self._granted((self.id, *user.roles))
        if user.id == self.owner or held & _ADMINISTRATOR:
            return _ALL
        # Later layers win, and within one an allowance beats a denial.
        for layer in ((self.id,), user.roles, (user.id,)):
            applied = [overwrite for overwrite in overwrites if overwrite["id"] in layer]
            held &= ~union(int(overwrite["deny"]) for overwrite in applied)
            held |= union(int(overwrite["allow"]) for overwrite in applied)
        return held

    def open_to_all(self, overwrites: Sequence[Json]) -> bool:
        """@everyone can view the channel, and no role or person is shut out of it. Bots are no audience."""
        bots = {*self.bot_roles, *self.bot_roles.values()}
        shut_out = any(int(item["deny"]) & VIEW and item["id"] not in bots for item in overwrites)
        return not shut_out and bool(self.permissions(User("", ""), overwrites) & VIEW)

    def _granted(self, roles: Iterable[str]) -> int:
        return union(self._grants.get(role, 0) for role in roles)


def union(permissions: Iterable[int]) -> int:
    return reduce(or_, permissions, 0)


def missing(held: int) -> list[str]:
    return [name for name, permission in NEEDED.items() if not held & permission]
