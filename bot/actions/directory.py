"""Keeping channels as the platform has them, each in the project that its readers allow."""

from datetime import datetime

from minutebook.bot.actions import projects, sides
from minutebook.bot.actions.cards import seats_changed
from minutebook.bot.actions.digests import follow_owners_zone
from minutebook.bot.actions.members import doubt_channel as doubt_channel
from minutebook.bot.actions.members import save_account as save_account
from minutebook.bot.actions.members import save_member as save_member
from minutebook.bot.actions.members import save_members, shown_name
from minutebook.bot.actions.posting import post
from minutebook.bot.ports.platform import ChannelInfo
from minutebook.bot.wording import talk
from minutebook.storage.records.places import Account, Channel
from minutebook.storage.tx import Tx


def save_channel(tx: Tx, installation: str, external_id: str, info: ChannelInfo | None, at: datetime) -> Channel | None:
    """`at` is when the bot joined, should the channel be new. None if the bot is not in it."""
    old = tx.channels.find(installation=installation, external_id=external_id)
    if info is None:
        if old and old.present:
            tx.channels.update(old, present=False)
            if old.side_id:
                sides.keep_a_home(tx, tx.sides.get(old.side_id))
                seats_changed(tx, old)
        return None
    name = shown_name(info.name)
    channel = old or tx.channels.add(Channel(installation, external_id, info.workspace, name, info.visibility, at))
    channel = tx.channels.update(
        channel,
        name=name,
        visibility=info.visibility,
        present=True,
        checked_at=tx.now,
        joined_at=channel.joined_at if channel.present else at,
    )
    save_members(tx, channel, info)
    if channel.direct:
        return channel
    if old and not old.present:
        seats_changed(tx, channel, only_arrivals=True)
    if old and old.direct:
        # Someone has joined a direct room. What was said there for two is not theirs to be told.
        tx.messages.delete(channel_id=channel.id)
        tx.drafts.delete(channel_id=channel.id)
        tx.errands.delete(channel_id=channel.id)
    if old is None or old.side_id is None:
        return sides.place_channel(tx, channel)
    if old.visibility is not channel.visibility:
        return projects.follow_visibility(tx, channel)
    sides.keep_a_home(tx, tx.sides.get(old.side_id))
    return channel


def remove_account(tx: Tx, channel: Channel, external_id: str) -> None:
    """A public channel's list leaves out its passers-by, so reading it again would not show that one has gone."""
    account = tx.accounts.find(installation=channel.installation, external_id=external_id)
    if account and tx.memberships.delete(channel_id=channel.id, account_id=account.id):
        seats_changed(tx, channel)


def welcome(
    tx: Tx, channel: Channel, inviter: Account | None, name: str, *, plain_words: bool = False, offers: bool = False
) -> None:
    if channel.direct or channel.side_id is None:
        return
    side = tx.sides.get(channel.side_id)
    if side.inviter_id is None:
        # A home that was only found in a list gives way to the first channel that asks for the bot.
        if not tx.channels.find(side_id=side.id, introduced=True):
            sides.set_home(tx, side, channel)
        if inviter:
            tx.sides.update(side, inviter_id=inviter.id)
            follow_owners_zone(tx)
    if not channel.introduced:
        tx.channels.update(channel, introduced=True)
        post(tx, channel, None, talk.introduction(name, plain_words=plain_words, offers=offers))
