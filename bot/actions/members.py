"""Keeping accounts and membership as the platform has them. Nothing here moves a channel or changes a pack."""

from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from minutebook.bot.actions.cards import seats_changed
from minutebook.bot.actions.digests import follow_owners_zone
from minutebook.bot.actions.posting import new_key
from minutebook.bot.actions.queues import queue, rank_at
from minutebook.bot.events import ChannelChanged
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.jobs import Received
from minutebook.bot.ports.platform import ChannelInfo, Member
from minutebook.storage.records.places import Account, Channel, GroupMember, Membership, Profile, Role, Visibility
from minutebook.storage.tx import Tx


def save_members(tx: Tx, channel: Channel, info: ChannelInfo) -> None:
    seats = {seat.external_id: seat for seat in tx.memberships.in_channel(channel.id)}
    changed, only_arrivals = False, True
    for member in info.members:
        seat = seats.pop(member.id, None)
        if not seat or (seat.name, seat.role, seat.groups) != (
            shown_name(member.name),
            member.role,
            member.groups,
        ):
            only_arrivals &= _seat(tx, channel, member)
            changed = True
    for seat in seats.values():
        # A public channel's list may leave out its passers-by.
        if not (channel.visibility is Visibility.PUBLIC and seat.role is Role.MEMBER and not seat.groups):
            tx.memberships.delete(channel_id=channel.id, account_id=seat.account_id)
            changed, only_arrivals = True, False
    if changed:
        seats_changed(tx, channel, only_arrivals=only_arrivals)


def save_member(tx: Tx, channel: Channel, member: Member) -> None:
    seats_changed(tx, channel, only_arrivals=_seat(tx, channel, member))


def _seat(tx: Tx, channel: Channel, member: Member) -> bool:
    """True if the seat is new."""
    account = save_account(tx, channel.installation, member)
    which = {"channel_id": channel.id, "account_id": account.id}
    if new := not tx.memberships.update_where(which, role=member.role, groups=member.groups):
        tx.memberships.add(Membership(channel.id, account.id, member.role, member.groups))
    for handle in (f"{channel.installation}/{group}" for group in member.groups):
        if not tx.group_members.find(handle=handle, account_id=account.id):
            tx.group_members.add(GroupMember(handle, account.id))
    return new


def save_account(tx: Tx, installation: str, member: Member) -> Account:
    name, zone = shown_name(member.name) or member.id, _known_zone(member.zone)
    account = tx.accounts.find(installation=installation, external_id=member.id)
    if account is None:
        return tx.accounts.add(Account(tx.people.add(Profile(name)).id, installation, member.id, name, zone))
    if account.name != name or account.zone != zone:
        moved = account.zone != zone
        account = tx.accounts.update(account, name=name, zone=zone)
        if moved:
            follow_owners_zone(tx)
    return account


def doubt_channel(tx: Tx, channel: Channel) -> Channel:
    """Until it is read again, nothing travels to or from it."""
    return tx.channels.update(channel, checked_at=None)


def shown_name(text: str) -> str:
    return one_line(clean(text), 80)


@lru_cache(maxsize=1024)
def _known_zone(zone: str) -> str:
    try:
        return ZoneInfo(zone).key if zone else ""
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return ""


def save_unless_newer(tx: Tx, channel: Channel, info: ChannelInfo | None) -> None:
    # This is not the channel's own lane, which may have stored a later list meanwhile.
    stored = tx.channels.get(channel.id)
    if stored.checked_at != channel.checked_at:
        return
    if info and stored.present and info.visibility is stored.visibility:
        save_members(tx, tx.channels.update(stored, name=shown_name(info.name), checked_at=tx.now), info)
    else:
        # That may take the channel out of its project, which a turn must not do. The channel's own lane sees to it.
        doubt_channel(tx, stored)
        changed = ChannelChanged(key=new_key(), channel=channel.external_id, at=tx.now)
        queue(tx, Received.of(channel.installation, changed), rank=rank_at(tx.now))
