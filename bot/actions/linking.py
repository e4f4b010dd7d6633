"""Joining two accounts into one person: a code from one, given by the other, then confirmed by both."""

import hashlib
import re
import secrets
from dataclasses import replace
from datetime import timedelta

from minutebook.bot.actions.cards import tell_of_people
from minutebook.bot.actions.digests import follow_owners_zone
from minutebook.bot.actions.lockout import watch_policy
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.publishing import settle_project, unconfirmed
from minutebook.bot.actions.queues import log
from minutebook.bot.actions.sessions import open_turns, restart_turns
from minutebook.bot.origin import Origin
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import link as wording
from minutebook.storage.records.links import Link
from minutebook.storage.tx import Tx

LIFETIME = timedelta(minutes=10)
# After this many wrong codes, an account must let the pause go by before it tries another.
MOST_MISSES, PAUSE = 5, timedelta(hours=1)
_SETTINGS = ("language", "length", "zone", "project_id", "paired")


def give_code(tx: Tx, person: Person, origin: Origin) -> Reply:
    code = "-".join(f"{secrets.randbelow(10_000):04}" for _ in range(3))
    tx.links.update(_begin(tx, person, origin), code_hash=_hash(code))
    log(tx, person, "LinkBegun")
    others = [each for each in tx.accounts.where(person_id=person.id) if each.id != person.account.id]
    return wording.code_given(code, LIFETIME, others)


def use_code(tx: Tx, person: Person, origin: Origin, code: str) -> Reply:
    """A bad code is answered and not refused, since a refusal would undo the count of misses."""
    own = _link_of(tx, person, origin)
    rested = own.missed_at is None or tx.now - own.missed_at >= PAUSE
    if own.missed_at and not rested and own.misses >= MOST_MISSES:
        raise Refused(wording.too_many_guesses(own.missed_at + PAUSE - tx.now))
    giver = tx.links.find(code_hash=_hash(code))
    if giver is None or giver.expires_at <= tx.now:
        tx.links.update(own, misses=1 if rested else own.misses + 1, missed_at=tx.now)
        giver = None
    if origin.message and not origin.channel.direct:
        if giver:
            _reset(tx, giver)
        return wording.code_exposed()
    if giver is None:
        return wording.wrong_code()
    partner = tx.accounts.get(giver.account_id)
    if partner.person_id == person.id:
        raise Refused(wording.own_code())
    own = tx.links.update(_begin(tx, person, origin), partner_id=partner.id)
    tx.links.update(giver, code_hash=None, partner_id=own.account_id, expires_at=own.expires_at)
    _tell(tx, giver, wording.confirm(person.account))
    return wording.confirm(partner)


def confirm(tx: Tx, person: Person) -> Reply:
    own = tx.links.find(account_id=person.account.id)
    other = own and _partner_of(tx, own)
    if not (own and other):
        raise Refused(wording.nothing_to_confirm())
    partner = tx.accounts.get(other.account_id)
    if not other.confirmed:
        tx.links.update(own, confirmed=True)
        return wording.waiting_for(partner)
    _reset(tx, own)
    _reset(tx, other)
    # Another pair of their accounts may have joined them in the meantime.
    if partner.person_id != person.id:
        _merge(tx, *sorted((person.id, partner.person_id)))
    log(tx, person, "AccountsLinked", account=partner.id)
    _tell(tx, other, wording.linked(person.account))
    return wording.linked(partner)


def cancel(tx: Tx, person: Person) -> None:
    if own := tx.links.find(account_id=person.account.id):
        if other := _partner_of(tx, own):
            _reset(tx, other)
            _tell(tx, other, wording.cancelled())
        _reset(tx, own)


def _merge(tx: Tx, kept_id: int, absorbed_id: int) -> None:
    """The absorbed person's row stays, empty, since queued work may still name it."""
    kept, absorbed = tx.people.get(kept_id), tx.people.get(absorbed_id)
    held = {each for project in tx.projects.where() for each in unconfirmed(tx, project)}
    tx.people.update(kept, **{name: getattr(kept, name) or getattr(absorbed, name) for name in _SETTINGS})
    tx.people.update(absorbed, name="", language="", length="", zone="", project_id=None)
    tx.links.merge_people(kept_id, absorbed_id)
    theirs = [(entry, turn) for entry, turn in open_turns(tx) if turn.person_id == absorbed_id]
    restart_turns(tx, [(entry, replace(turn, person_id=kept_id)) for entry, turn in theirs])
    follow_owners_zone(tx)
    sides = tx.sides.among({seat.side_id for seat in tx.memberships.of_person(kept_id) if seat.side_id})
    for project_id in sorted({side.project_id for side in sides}):
        watch_policy(tx, project_id)
        settle_project(tx, project_id, but=held)
        tell_of_people(tx, project_id)


def _link_of(tx: Tx, person: Person, origin: Origin) -> Link:
    account_id = person.account.id
    return tx.links.find(account_id=account_id) or tx.links.add(Link(account_id, origin.channel.id, None, tx.now))


def _begin(tx: Tx, person: Person, origin: Origin) -> Link:
    """It ends whatever the account had begun before."""
    cancel(tx, person)
    link = _link_of(tx, person, origin)
    return tx.links.update(link, channel_id=origin.channel.id, thread=origin.thread, expires_at=tx.now + LIFETIME)


def _partner_of(tx: Tx, link: Link) -> Link | None:
    if link.partner_id is None or link.expires_at <= tx.now:
        return None
    return tx.links.find(account_id=link.partner_id, partner_id=link.account_id)


def _reset(tx: Tx, link: Link) -> None:
    tx.links.update(link, code_hash=None, partner_id=None, confirmed=False)


def _tell(tx: Tx, link: Link, reply: Reply) -> None:
    whisper(tx, Origin(tx.channels.get(link.channel_id), tx.now, link.thread), tx.accounts.get(link.account_id), reply)


def _hash(code: str) -> str:
    return hashlib.sha256(re.sub(r"\D", "", code).encode()).hexdigest()
