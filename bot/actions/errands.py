"""Cards of commands that are ready to run. Nothing here runs one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from minutebook.bot.actions.posting import new_key, post, whisper
from minutebook.bot.actions.queues import log
from minutebook.bot.events import Mention
from minutebook.bot.origin import Origin
from minutebook.bot.reads.errands import errands_in, has_lapsed, origin_of
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import errands as wording
from minutebook.bot.wording.changes import in_full
from minutebook.bot.wording.errands import End
from minutebook.storage.records.pack import Change
from minutebook.storage.records.talk import Errand, Message
from minutebook.storage.tx import Tx


class Previewed(Protocol):
    @property
    def commands(self) -> tuple[str, ...]: ...

    @property
    def shown(self) -> str: ...

    @property
    def changes(self) -> Sequence[Change]: ...


def offer(
    tx: Tx,
    person: Person,
    origin: Origin,
    preview: Previewed,
    mentions: Sequence[Mention] = (),
    *,
    by_model: bool = False,
    private: bool = False,
    slip: str = "",
    key: str | None = None,
    again: Errand | None = None,
    worded: Callable[[Errand, Sequence[Change]], Reply] | None = None,
    replaces: bool = True,
) -> None:
    """It `replaces` their earlier card here for the same command. `again` is one that no longer holds."""
    for old in errands_in(tx, person, origin) if replaces else ():
        if _names(old.commands) & _names(preview.commands):
            close(tx, old, End.REPLACED)
    key = None if private else key or new_key()
    picked = tuple((each.text, each.id, each.group) for each in mentions)
    where = (person.account.id, origin.channel.id, origin.thread, origin.message)
    by_model = again.by_model if again else by_model
    errand = tx.errands.add(Errand(*where, preview.commands, picked, preview.shown, key, tx.now, by_model))
    worded = worded or partial(wording.card, name=person.name, changed=again is not None, slip=slip)
    card = worded(errand, preview.changes)
    if key:
        post(tx, origin.channel, origin.reply_thread, card, key=key)
    else:
        whisper(tx, origin, person.account, card)


def _names(commands: Sequence[str]) -> set[str]:
    return {each.split()[0].rstrip(":").lower() for each in commands}


def close(tx: Tx, errand: Errand, end: End, token: str | None = None, changes: Sequence[Change] = ()) -> None:
    origin = origin_of(tx, errand)
    person = person_in(tx, origin.channel, tx.accounts.get(errand.account_id))
    tx.errands.delete(id=errand.id)
    card = wording.closed(errand, changes, person.name, end)
    if errand.key:
        post(tx, origin.channel, origin.reply_thread, card, key=errand.key, update=True)
    elif end in (End.DONE, End.CANCELLED):
        whisper(tx, Origin(origin.channel, tx.now, origin.thread, token=token), person.account, card)
    if end is End.DONE:
        log(tx, person, "ErrandDone", errand=errand.id)
    # Later turns must know what became of it.
    _remember(tx, errand, wording.remembered(errand.commands, end))


def cut_short(tx: Tx, errand: Errand, done: Previewed) -> None:
    """Only its first commands were run."""
    parts = (done.commands, errand.commands[len(done.commands) :])
    _remember(tx, errand, " ".join(wording.remembered(each, None) for each in parts))
    close(tx, replace(errand, commands=done.commands, shown=done.shown), End.DONE, changes=done.changes)


def _remember(tx: Tx, errand: Errand, text: str) -> None:
    message = _request(tx, errand)
    if message and (waiting := wording.remembered(errand.commands, None)) in message.answer:
        tx.messages.update(message, answer=message.answer.replace(waiting, text))


def _request(tx: Tx, errand: Errand) -> Message | None:
    return tx.messages.find(channel_id=errand.channel_id, external_id=errand.message) if errand.message else None


def erase_errands(tx: Tx, **which: object) -> None:
    """Their cards go too, since those repeat the person's words."""
    for errand in tx.errands.where(**which):
        origin = origin_of(tx, errand)
        tx.errands.delete(id=errand.id)
        tx.scrub = True
        if errand.key:
            post(tx, origin.channel, origin.reply_thread, None, key=errand.key)


def follow_erasure(tx: Tx) -> None:
    """The model's card may repeat any note or talk that it was shown, and so goes when its stored answer does."""
    for errand in tx.errands.where(by_model=True):
        if not ((message := _request(tx, errand)) and message.answer):
            erase_errands(tx, id=errand.id)


def erase_errands_showing(tx: Tx, changes: Sequence[Change]) -> None:
    for errand in tx.errands.where() if changes else ():
        if in_full(changes) in errand.shown:
            erase_errands(tx, id=errand.id)


def drop_lapsed_errands(tx: Tx) -> None:
    for errand in tx.errands.where():
        if has_lapsed(tx, errand):
            close(tx, errand, End.LAPSED)
