"""Personal tokens. A secret exists only in memory, between its making and its sending."""

import secrets
from dataclasses import dataclass

from minutebook.bot import hooks
from minutebook.bot.actions.daemons import add_daemon, drop_daemon
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.queues import log, queue
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.formats.tokens import RANDOM_BYTES, digest_of, secrets_in, write_secret
from minutebook.bot.jobs import PlaceJob
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.tokens import access_bearer, has_expired
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Actor, Person, System
from minutebook.bot.wording import tokens as wording
from minutebook.storage.records.projects import Project
from minutebook.storage.records.queues import Logged
from minutebook.storage.records.tokens import Token, Use
from minutebook.storage.tx import Tx

MOST_TOKENS = 20


@dataclass(frozen=True)
class HandToken(PlaceJob):
    token_id: int
    account: str
    # The platform's own, for answering a slash command.
    reply_token: str | None


def issue_token(tx: Tx, person: Person, origin: Origin, project: Project, use: Use, label: str = "") -> None:
    channel = origin.channel
    for token in tx.tokens.of_person(person.id):
        if has_expired(tx, token):
            tx.tokens.delete(id=token.id)
    if len(tx.tokens.of_person(person.id)) >= MOST_TOKENS:
        raise Refused(wording.too_many(MOST_TOKENS))
    token = tx.tokens.add(Token(person.account.id, channel.id, project.id, use, label, tx.now))
    place = Place(channel.external_id, origin.thread)
    queue(tx, HandToken(channel.installation, place, token.id, person.account.external_id, origin.token))
    log(tx, person, "TokenIssued", project.id, token=token.id, use=use.value)


def make_secret(tx: Tx, token_id: int) -> tuple[Token, str] | None:
    """None if the token has been revoked."""
    token = tx.tokens.find(id=token_id)
    return _new_secret(tx, token) if token else None


def _new_secret(tx: Tx, token: Token) -> tuple[Token, str]:
    secret = write_secret(token.use, secrets.token_bytes(RANDOM_BYTES))
    return tx.tokens.update(token, digest=digest_of(secret), created_at=tx.now), secret


def pair(tx: Tx, code: str, name: str) -> str:
    """Swap a one-time code for a daemon's secret."""
    bearer = access_bearer(tx, code, Use.PAIRING)
    token, secret = _new_secret(tx, tx.tokens.update(bearer.token, use=Use.DAEMON, label=one_line(clean(name), 80)))
    add_daemon(tx, bearer.agent, token)
    post(tx, bearer.channel, None, wording.paired(token, tx.projects.get(token.project_id)))
    return secret


def revoke_token(tx: Tx, person: Person, number: int) -> None:
    token = next((each for each in tx.tokens.of_person(person.id) if each.id == number), None)
    if token is None:
        raise Refused(wording.no_such_token(number))
    revoke(tx, person, token)


@hooks.screens_text
def revoke_pasted(tx: Tx, text: str) -> None:
    """Wherever in chat a token is pasted, the platform now keeps it, and others may have read it."""
    for secret in set(secrets_in(text)):
        if token := tx.tokens.find(digest=digest_of(secret)):
            revoke(tx, System(), token)
            post(tx, tx.channels.get(token.channel_id), None, wording.pasted(token))


@hooks.person_erased
def forget_tokens(tx: Tx, person: Person) -> None:
    for token in tx.tokens.of_person(person.id):
        revoke(tx, person, token)
    for run in tx.runs.of_person(person.id):
        tx.runs.delete(id=run.id)


def revoke(tx: Tx, actor: Actor, token: Token) -> None:
    drop_daemon(tx, token)
    tx.tokens.delete(id=token.id)
    log(tx, actor, "TokenRevoked", token.project_id, token=token.id)


@hooks.repeats("TokenRevoked")
def revoke_again(tx: Tx, event: Logged) -> None:
    if token := tx.tokens.find(id=event.details["token"]):
        revoke(tx, System(), token)
