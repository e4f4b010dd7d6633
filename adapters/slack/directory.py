"""Who is in the workspace and its channels, remembered until an event or a gap says otherwise."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import structlog

from minutebook.adapters.slack.web import Declined, Json, Web
from minutebook.bot.ports.platform import ChannelInfo, Member, PlatformError, Rejected
from minutebook.storage.records.places import Role, Visibility

log = structlog.get_logger()

# With more strangers than this, listing the workspace takes fewer calls than asking for each.
_MANY = 10
# For so long a listing is gone on with, or taken as complete. Outsiders are in none, and must not start another.
_LISTING_SECONDS = 600
_GROUPS_RETRY_SECONDS = 60
_CLOSED = ("channel_not_found", "not_in_channel", "access_denied")


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


def name_of(user: Json) -> str:
    profile = user.get("profile") or {}
    names = (profile.get("display_name"), profile.get("real_name"), user.get("real_name"), user.get("name"))
    return str(next(filter(None, names), user["id"]))


def role_of(user: Json, team: str) -> Role:
    if user.get("is_bot") or user.get("is_app_user") or user["id"] == "USLACKBOT":
        return Role.BOT
    teams = [user.get("team_id") or team, *((user.get("enterprise_user") or {}).get("teams") or ())]
    # An outsider's own rank, in their own workspace, counts for nothing here.
    if team not in teams or any(map(user.get, ("is_stranger", "is_restricted", "is_ultra_restricted"))):
        return Role.GUEST
    return Role.ADMIN if user.get("is_admin") or user.get("is_owner") else Role.TRUSTED


@dataclass(slots=True)
class _Listing:
    """One pass through the workspace's people. Every channel shares it, and takes it only as far as it needs."""

    began: float
    cursor: str | None = None
    done: bool = False
    # Those of whom news came meanwhile, which a page on its way may not show yet.
    changed: set[str] = field(default_factory=set)


class Directory:
    def __init__(self, web: Web, now: Callable[[], float]) -> None:
        self._web = web
        self._now = now
        self.team = self.url = self.bot = self.bot_id = self.bot_name = ""
        # None for a deactivated account.
        self._people: dict[str, Member | None] = {}
        self._listing: _Listing | None = None
        self._listing_lock = asyncio.Lock()
        # How many strangers the channels have held since the last gap.
        self._asked = 0
        self._groups: list[Json] = []
        self._stale_groups: set[str] = set()
        self._groups_due = 0.0
        self._groups_lock = asyncio.Lock()
        self._directs: dict[str, str] = {}
        # Whom each direct message is with, which never changes.
        self._partners: dict[str, str] = {}
        self._channel_names: dict[str, str] = {}

    async def sign_in(self) -> None:
        me = await self._web.sign_in()
        self.team, self.url = me.get("team_id") or "", me.get("url") or ""
        self.bot, self.bot_id = me["user_id"], me.get("bot_id") or ""
        self.bot_name = await self.name(self.bot) or me.get("user") or "minutebook"

    def forget(self) -> None:
        # Replaced, so that an answer from before the gap lands in the old one.
        self._people, self._listing, self._asked = {}, None, 0
        self._channel_names.clear()
        self.forget_groups()

    def forget_groups(self) -> None:
        self._groups_due = 0.0

    def changed(self, user: Json) -> bool:
        """Whether news of an account may matter. Most is only a new status line."""
        if user["id"] in self._people and self._people[user["id"]] == self._read(user):
            return False
        self._people.pop(user["id"], None)
        if self._listing:
            self._listing.changed.add(user["id"])
        return True

    def group_changed(self, event: Json) -> set[str] | None:
        """Whose groups may differ after news of a user group. None if there is no telling."""
        news = event.get("subteam") or {}
        group = event.get("subteam_id") or news.get("id")
        known = next((each for each in self._groups if each["id"] == group), None)
        if known is None or news.get("date_delete"):
            self.forget_groups()
        else:
            known["handle"] = news.get("handle") or known.get("handle")
            self._stale_groups.add(known["id"])
        if "added_users" in event or "removed_users" in event:
            return {*(event.get("added_users") or ()), *(event.get("removed_users") or ())}
        listed = news.get("users")
        # Slack cuts this list at 500. Who joins or leaves a known group is told in an event of its own.
        whole = listed is not None and len(listed) >= int(news.get("user_count") or 0) and not news.get("date_delete")
        return {*(listed or ()), *((known or {}).get("users") or ())} if news and (known or whole) else None

    async def member(self, account: str) -> Member | None:
        try:
            person = await self._person(account)
        except Declined as error:
            if error.code == "user_not_found":
                return None
            raise
        return person and (await self._with_groups([person]))[0]

    async def name(self, account: str) -> str | None:
        try:
            person = await self._person(account)
        except PlatformError:
            return None
        return person.name if person else None

    async def role(self, account: str) -> Role | None:
        person = await self._person(account)
        return person.role if person else None

    async def group_name(self, group: str) -> str | None:
        return next((found.get("handle") for found in await self._all_groups() if found["id"] == group), None)

    async def channel_name(self, channel: str) -> str | None:
        """A public channel's name. A private one's is not for every reader."""
        if channel not in self._channel_names:
            try:
                await self._info(channel)
            except PlatformError:
                self._channel_names[channel] = ""
        return self._channel_names[channel] or None

    async def direct(self, account: str) -> str:
        if account not in self._directs:
            opened = await self._web.read("conversations.open", users=account)
            self._directs[account] = opened["channel"]["id"]
            self._partners[self._directs[account]] = account
        return self._directs[account]

    async def channels(self) -> list[str]:
        kinds = "public_channel,private_channel,mpim,im"
        pages = self._web.pages("users.conversations", "channels", types=kinds, exclude_archived=True, limit=999)
        found = [channel async for page in pages for channel in page]
        self._partners |= {each["id"]: each["user"] for each in found if each.get("is_im") and each.get("user")}
        return [channel["id"] for channel in found]

    async def channel(self, channel: str) -> ChannelInfo | None:
        try:
            partner = self._partners.get(channel)
            info: Json = {"is_im": True, "user": partner} if partner else await self._info(channel)
            visibility = _visibility(channel, info)
            direct = visibility is Visibility.DIRECT
            if info.get("is_archived") or not (direct or info.get("is_member", True)):
                return None
            accounts = [info["user"]] if direct and info.get("user") else await self._accounts(channel)
        except Declined as error:
            if error.code in _CLOSED:
                return None
            raise
        members = await self._readers([account for account in accounts if account != self.bot])
        name = info.get("name") or (members[0].name if direct and members else channel)
        members = await self._with_groups(members)
        return ChannelInfo(self.team, name, visibility, tuple(members), _posters(info, members))

    async def _info(self, channel: str) -> Json:
        info: Json = (await self._web.read("conversations.info", channel=channel)).get("channel") or {}
        self._channel_names[channel] = "" if info.get("is_private") else info.get("name") or ""
        return info

    async def _accounts(self, channel: str) -> list[str]:
        pages = self._web.pages("conversations.members", "members", channel=channel, limit=1000)
        return list(dict.fromkeys([account async for page in pages for account in page]))

    async def _readers(self, accounts: Sequence[str]) -> list[Member]:
        if len(unknown := set(accounts) - self._people.keys()) > 1:
            self._asked += len(unknown)
            if self._asked > _MANY:
                await self._list_people(unknown)
        readers = []
        for account in accounts:
            try:
                person = await self._person(account)
            except Declined as error:
                if error.code == "missing_scope":
                    raise
                # Someone whom Slack will not describe can still read the channel.
                person = Member(account, account, Role.GUEST)
            if person:
                readers.append(person)
        return readers

    async def _list_people(self, unknown: set[str]) -> None:
        while unknown - self._people.keys():
            async with self._listing_lock:
                if self._listing is None or abs(self._now() - self._listing.began) > _LISTING_SECONDS:
                    self._listing = _Listing(self._now())
                if self._listing.done or unknown <= self._people.keys():
                    return
                await self._list_page(self._listing, self._people)

    async def _list_page(self, listing: _Listing, people: dict[str, Member | None]) -> None:
        try:
            page = await self._web.read("users.list", cursor=listing.cursor, limit=999)
        except Rejected as error:
            log.warning("slack_people_not_listed", remedy=str(error))
            page = {}
        users = page.get("members") or ()
        people.update((user["id"], self._read(user)) for user in users if user["id"] not in listing.changed)
        listing.cursor = (page.get("response_metadata") or {}).get("next_cursor")
        listing.done = not listing.cursor

    async def _person(self, account: str) -> Member | None:
        people = self._people
        if account not in people:
            user = (await self._web.read("users.info", user=account)).get("user") or {}
            people[account] = self._read({"id": account} | user)
        return people[account]

    def _read(self, user: Json) -> Member | None:
        if user.get("deleted"):
            return None
        return Member(user["id"], name_of(user), role_of(user, self.team), zone=user.get("tz") or "")

    async def _with_groups(self, members: Sequence[Member]) -> list[Member]:
        groups: dict[str, list[str]] = {member.id: [] for member in members}
        for group in await self._all_groups():
            for account in groups.keys() & (group.get("users") or ()):
                groups[account].append(group["id"])
        return [replace(each, groups=tuple(groups[each.id])) if groups[each.id] else each for each in members]

    async def _all_groups(self) -> list[Json]:
        async with self._groups_lock:
            # For several, one call for them all is the cheaper.
            if len(self._stale_groups) == 1 and self._now() < self._groups_due:
                await self._read_group(self._stale_groups.pop())
            elif self._stale_groups:
                self._stale_groups.clear()
                self.forget_groups()
            if self._now() >= self._groups_due:
                # Set first, so that news which comes during the call is not overwritten.
                self._groups_due = float("inf")
                try:
                    found = await self._web.read("usergroups.list", include_users=True)
                    self._groups = found.get("usergroups") or []
                except PlatformError as error:
                    # Free workspaces have no groups.
                    log.info("slack_groups_not_read", cause=str(error))
                    self._groups = []
                    if not isinstance(error, Rejected):
                        self._groups_due = self._now() + _GROUPS_RETRY_SECONDS
                except asyncio.CancelledError:
                    self.forget_groups()
                    raise
            return self._groups

    async def _read_group(self, group: str) -> None:
        try:
            users = (await self._web.read("usergroups.users.list", usergroup=group)).get("users") or []
        except PlatformError:
            self.forget_groups()
        except asyncio.CancelledError:
            self.forget_groups()
            raise
        else:
            self._groups = [each | {"users": users} if each["id"] == group else each for each in self._groups]


def _posters(info: Json, members: Sequence[Member]) -> frozenset[str] | None:
    limit = (info.get("properties") or {}).get("posting_restricted_to") or {}
    kinds, users, groups = (set(limit.get(name) or ()) for name in ("type", "user", "subteam"))
    # "ra" is everyone, guests too.
    if not info.get("is_read_only") and ("ra" in kinds or not (kinds or users or groups)):
        return None
    roles = {Role.ADMIN, Role.TRUSTED} if "regular" in kinds else {Role.ADMIN}
    return frozenset(m.id for m in members if m.role in roles or m.id in users or groups.intersection(m.groups))


def _visibility(channel: str, info: Json) -> Visibility:
    if info.get("is_im", is_direct(channel)):
        return Visibility.DIRECT
    closed = ("is_private", "is_group", "is_mpim", "is_shared", "is_ext_shared", "is_pending_ext_shared")
    return Visibility.PRIVATE if any(map(info.get, closed)) else Visibility.PUBLIC
