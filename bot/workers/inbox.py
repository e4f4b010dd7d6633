"""Handling an event: learn what the platform must tell first, then route it in one transaction."""

from contextlib import suppress
from datetime import datetime, timedelta

from minutebook.bot.actions import directory
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.put_off import follow_change
from minutebook.bot.actions.queues import queue, set_timer
from minutebook.bot.commands import grammar
from minutebook.bot.commands.assent import ASSENT
from minutebook.bot.events import AccountChanged, ChannelChanged, Command, Deleted, Edited, Event, Invited, Said
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Received, Whisper
from minutebook.bot.origin import Origin
from minutebook.bot.ports import Platform
from minutebook.bot.ports.platform import DatesPosts, Member, Place, PlatformError, Rejected, Unavailable
from minutebook.bot.reads.ballots import Undated
from minutebook.bot.reply import Refused
from minutebook.bot.routing import Router
from minutebook.bot.rules.audience import TRUSTED_FOR
from minutebook.bot.services import Services
from minutebook.bot.wording import projects, talk
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.places import Account, Channel, Membership, Role, Visibility
from minutebook.storage.records.review import Card
from minutebook.storage.tx import Tx

_TRIES = 2
_LONG = 2000
_ASIDE = timedelta(minutes=2)


def _sender(event: Event) -> str | None:
    if isinstance(event, Said) and event.from_bot:
        return None
    return event.inviter if isinstance(event, Invited) else getattr(event, "sender", None)


def _known(tx: Tx, installation: str, event: Event) -> tuple[Channel | None, Account | None, bool]:
    channel, sender = tx.channels.find(installation=installation, external_id=event.channel), _sender(event)
    account = tx.accounts.find(installation=installation, external_id=sender) if sender else None
    seated = channel and account and tx.memberships.find(channel_id=channel.id, account_id=account.id)
    return channel, account, bool(seated)


def _apologise(tx: Tx, job: Received) -> None:
    event = job.event
    channel, account, _ = _known(tx, job.installation, event)
    if channel and account and isinstance(event, Said | Command):
        if isinstance(event, Command):
            whisper(tx, Origin(channel, event.at, event.thread, token=event.token), account, talk.went_wrong())
        elif event.addressed or channel.direct:
            whisper(tx, Origin(channel, event.at, event.thread, event.id), account, talk.went_wrong())


def _router(
    tx: Tx, services: Services, platform: Platform, channel: Channel, cards_up: dict[int, datetime | None] | None = None
) -> Router:
    has_model, listens = services.model is not None, services.listening_model is not None
    return Router(tx, services.options, platform.capabilities, services.link, channel, cards_up, has_model, listens)


def route_talk(services: Services, platform: Platform, tx: Tx, event: Event) -> bool:
    """Most events are plain talk in a known channel. Routing it as it is stored saves a job and a commit.

    Commands may take long, and the platform is waiting to be acknowledged, so they are always left to a job.
    """
    if not isinstance(event, Said) or len(event.text) > _LONG:
        return False
    try:
        parsed = grammar.parse(event.own_words)
    except Refused:
        return False
    if parsed and parsed.form is not ASSENT:
        return False
    channel, account, seated = _known(tx, platform.installation, event)
    if not (channel and _fresh(channel, tx.now) and (seated or event.from_bot)):
        return False
    # A "yes" is a command if a card waits for it.
    if account and parsed and tx.errands.where(account_id=account.id, channel_id=channel.id):
        return False
    _router(tx, services, platform, channel).route(event, account)
    return True


@handles(Received, apologise=_apologise)
async def handle_event(work: Attempt, job: Received) -> None:
    services, event = work.services, job.event
    platform = services.platform(job.installation)
    if isinstance(event, AccountChanged):
        await (_refresh_seats if event.only else _refresh_account)(work, platform, event)
        return None
    sender = _sender(event)
    channel, account, seated = await services.store.glance(_known, job.installation, event)
    if isinstance(event, ChannelChanged) and channel and await _follow_one(work, platform, channel, event):
        return None
    # Only a public channel can have someone in it whom its list leaves out.
    stranger = bool(sender and not seated and channel and channel.visibility is not Visibility.PUBLIC)
    if stranger or isinstance(event, Invited | ChannelChanged) or not _fresh(channel, services.clock.now()):
        channel = await refresh_channel(work, platform, job.channel, event.at, channel)
        _, account, seated = await services.store.glance(_known, job.installation, event)
    if channel is None:
        if isinstance(event, Command):
            notice = Whisper(job.installation, Place(job.channel), event.sender, projects.not_in_channel(), event.token)
            await work.finish(queue, notice)
        return None
    if sender and not seated:
        try:
            account = await _meet(work, platform, channel, sender) or account
        except Unavailable:
            if work.entry.attempts < _TRIES or not platform.healthy:
                raise
            # One account that the platform cannot describe must not hold up its channel.
            await work.finish(set_timer, f"event:{work.entry.id}", services.clock.now() + _ASIDE, job)
            return None
    here = channel
    cards_up: dict[int, datetime | None] = {}

    def route(tx: Tx) -> None:
        if isinstance(event, Edited | Deleted):
            follow_change(tx, job.installation, event)
        _router(tx, services, platform, here, cards_up).route(event, account)

    while True:
        try:
            return await work.finish(route)
        except Undated as undated:
            cards_up[undated.card.id] = await _went_up(services, undated.card, undated.channel)


async def _went_up(services: Services, card: Card, channel: Channel) -> datetime | None:
    posted = await services.store.glance(lambda tx: tx.posts.find(key=card.key, part=0))
    if posted is None:
        return None
    message, place = posted.external_id, Place(channel.external_id, card.thread)
    # A vote is not kept waiting for a platform. The bot's own record of the card is the next best thing.
    with suppress(PlatformError):
        platform = services.platform(channel.installation)
        message = message or await platform.find(place, f"{card.key}.0", posted.tried_at)
        if message and isinstance(platform, DatesPosts) and (at := await platform.posted_at(place, message)):
            return at
    return posted.tried_at + timedelta(microseconds=1) if message else None


async def _follow_one(work: Attempt, platform: Platform, channel: Channel, event: ChannelChanged) -> bool:
    """One person has joined or left. False if the whole channel must be read, since that may change what it is."""
    if event.account is None or channel.direct or not channel.present:
        return False
    if event.left:
        await work.finish(directory.remove_account, channel, event.account)
        return True
    try:
        member = await platform.member(channel.external_id, event.account)
    except PlatformError:
        return False
    # Someone from outside can come only if the channel has been shared, which makes it private.
    if member is None or (member.role is Role.GUEST and channel.visibility is Visibility.PUBLIC):
        return False
    await work.finish(directory.save_member, channel, member)
    return True


async def _meet(work: Attempt, platform: Platform, channel: Channel, sender: str) -> Account | None:
    if not (member := await platform.member(channel.external_id, sender)):
        return None
    if channel.visibility is Visibility.PUBLIC:
        await work.write(directory.save_member, channel, member)
    return await work.write(directory.save_account, channel.installation, member)


def _fresh(channel: Channel | None, now: datetime) -> bool:
    return bool(channel and channel.present and channel.checked_at and now - channel.checked_at < TRUSTED_FOR)


async def refresh_channel(
    work: Attempt, platform: Platform, external_id: str, at: datetime, known: Channel | None
) -> Channel | None:
    try:
        info = await platform.channel(external_id)
    except PlatformError as error:
        if known is None or not known.present:
            raise
        doubted = await work.write(directory.doubt_channel, known)
        if not isinstance(error, Rejected) and work.entry.attempts < _TRIES:
            raise
        # Going on with the old list keeps the channel working. The doubt keeps memory from travelling.
        return doubted
    return await work.write(directory.save_channel, platform.installation, external_id, info, at)


async def _refresh_seats(work: Attempt, platform: Platform, event: AccountChanged) -> None:
    """No channel's list is read, and only a seat that differs is written."""
    for account in event.only:
        for channel, seat, known in await work.services.store.read(_seats, platform.installation, account):
            member = await platform.member(channel.external_id, account)
            stored = known.name, known.zone, seat.role, seat.groups
            if not member or (member.name, member.zone, member.role, member.groups) != stored:
                await work.write(_save_seat, channel, known, member)


def _seats(tx: Tx, installation: str, external_id: str) -> list[tuple[Channel, Membership, Account]]:
    if not (account := tx.accounts.find(installation=installation, external_id=external_id)):
        return []
    seats = {seat.channel_id: seat for seat in tx.memberships.where(account_id=account.id)}
    return [(channel, seats[channel.id], account) for channel in tx.channels.among(seats) if channel.present]


def _save_seat(tx: Tx, channel: Channel, account: Account, member: Member | None) -> None:
    if member is None:
        directory.remove_account(tx, channel, account.external_id)
    # The channel's own lane may have seen them leave meanwhile.
    elif tx.memberships.find(channel_id=channel.id, account_id=account.id):
        directory.save_member(tx, channel, member)


async def _refresh_account(work: Attempt, platform: Platform, event: AccountChanged) -> None:
    def affected(tx: Tx) -> list[Channel]:
        if event.account is None:
            return tx.channels.where(installation=platform.installation, present=True)
        account = tx.accounts.find(installation=platform.installation, external_id=event.account)
        seats = tx.memberships.where(account_id=account.id) if account else []
        return [channel for channel in tx.channels.among(seat.channel_id for seat in seats) if channel.present]

    for channel in await work.services.store.read(affected):
        member = event.account and await platform.member(channel.external_id, event.account)
        if member and channel.visibility is not Visibility.PRIVATE:
            await work.write(directory.save_member, channel, member)
        elif event.account and channel.visibility is not Visibility.PRIVATE:
            await work.write(directory.remove_account, channel, event.account)
        elif not channel.direct:
            await refresh_channel(work, platform, channel.external_id, event.at, channel)
