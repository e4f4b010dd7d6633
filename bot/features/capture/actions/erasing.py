"""Candidates go with their source, and so does what was posted of them."""

from collections import defaultdict
from collections.abc import Sequence

from minutebook.bot import hooks
from minutebook.bot.actions.memory import source_of
from minutebook.bot.actions.queues import queue
from minutebook.bot.features.capture.actions.cards import drop_unsent, end, show
from minutebook.bot.features.capture.jobs import CheckAudience
from minutebook.bot.features.capture.reads import is_in_doubt, may_show
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.origin import Origin
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.captures import Capture, Listed, Phase
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx


def erase(tx: Tx, capture: Capture) -> None:
    end(tx, capture, None)


def expire(tx: Tx, capture_id: int) -> None:
    if capture := tx.captures.find(id=capture_id):
        end(tx, capture, replies.expired(capture) if may_show(tx, capture) and not capture.pinned else None)


def _erase_rows(tx: Tx, capture: Capture, rows: Sequence[Listed]) -> None:
    if not rows:
        return
    for row in rows:
        tx.candidates.delete(id=row.id)
    capture = tx.captures.update(capture, digest="", edition=capture.edition + 1)
    tx.scrub = True
    if capture.phase is Phase.READY and not tx.candidates.count(capture_id=capture.id):
        erase(tx, capture)
    elif capture.phase is Phase.READY:
        drop_unsent(tx, capture)
        # A platform may keep a post's earlier versions.
        show(tx, capture, anew=True)


@hooks.messages_erased
def follow_messages(tx: Tx) -> None:
    gone: dict[int, set[int | None]] = defaultdict(set)
    for excerpt in tx.excerpts.outdated():
        gone[excerpt.capture_id].add(excerpt.message_id)
        tx.excerpts.delete(id=excerpt.id)
        tx.scrub = True
    for capture in tx.captures.among(gone):
        rows = tx.candidates.where(capture_id=capture.id)
        _erase_rows(tx, capture, [row for row in rows if gone[capture.id].intersection(row.cites)])


@hooks.command_erased
def follow_command(tx: Tx, origin: Origin) -> None:
    """The message may have asked for a capture, carried its file, or reworded a candidate."""
    for capture in tx.captures.where(channel_id=origin.channel.id):
        if origin.message in (capture.message, capture.pinned, *(message for message, _ in capture.carriers)):
            erase(tx, capture)
    for row in tx.candidates.where(edited_in=source_of(origin)) if origin.message else ():
        _erase_rows(tx, tx.captures.get(row.capture_id), [row])


@hooks.person_erased
def forget(tx: Tx, person: Person) -> None:
    for account in tx.accounts.where(person_id=person.id):
        for capture in tx.captures.where():
            installation = capture.channel_id and tx.channels.get(capture.channel_id).installation
            senders = {f"{installation}/{sender}" for _, sender in capture.carriers}
            if capture.account_id == account.id or account.handle in senders:
                erase(tx, capture)
            else:
                _erase_rows(tx, capture, tx.candidates.where(capture_id=capture.id, editor_id=account.id))


@hooks.stopped_listening
def stop(tx: Tx, channel: Channel) -> None:
    for capture in tx.captures.where(source_id=channel.id):
        erase(tx, capture)


@hooks.people_changed
def follow_audience(tx: Tx, project_id: int) -> None:
    for capture in tx.captures.where(project_id=project_id):
        check_audience(tx, capture.id)


def check_audience(tx: Tx, capture_id: int) -> None:
    capture = tx.captures.find(id=capture_id)
    if not (capture and capture.channel_id) or may_show(tx, capture):
        return
    if is_in_doubt(tx, capture):
        # A list that is read again and found the same tells nobody.
        queue(tx, CheckAudience(capture.id))
    else:
        erase(tx, capture)


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.captures.skip_ids()
