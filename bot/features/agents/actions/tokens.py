"""Personal tokens, and the drafts that an agent makes with one."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from minutebook.bot import hooks
from minutebook.bot.actions.drafts import add_draft, ask_first
from minutebook.bot.actions.posting import post, say
from minutebook.bot.actions.queues import log, queue
from minutebook.bot.features.agents import wording
from minutebook.bot.features.agents.actions.daemons import add_daemon, drop_daemon
from minutebook.bot.features.agents.reads import Bearer, access_bearer, has_expired
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.formats.tokens import RANDOM_BYTES, digest_of, secrets_in, write_secret
from minutebook.bot.jobs import PlaceJob
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Actor, Person, System
from minutebook.storage.records.pack import Change
from minutebook.storage.records.projects import Project
from minutebook.storage.records.queues import Logged
from minutebook.storage.records.review import Draft
from minutebook.storage.records.tokens import Token, Use
from minutebook.storage.tx import Tx

MOST_TOKENS = 20
MOST_DRAFTS = 10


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


def offer_draft(
    tx: Tx, bearer: Bearer, project: Project, changes: Sequence[Change], options: Options, *, asking: bool = False
) -> Draft:
    """An agent may repeat a call, or be stuck in a loop. Neither floods its person."""
    check_changes(tx, project, changes, options)
    person, origin = bearer.agent.person, Origin(bearer.channel, tx.now)
    readers = wider_readers(tx, project, bearer.channel)
    # Others can be invited into a direct room, and the draft is for its person's eyes alone.
    if not (readers and bearer.channel.direct and bearer.channel.present):
        raise Refused(wording.no_direct_message(person.name))
    waiting = tx.drafts.where(person_id=person.id, channel_id=bearer.channel.id, by_model=True)
    if same := [each for each in waiting if (each.project_id, each.changes) == (project.id, tuple(changes))]:
        return same[0]
    if len(waiting) >= MOST_DRAFTS:
        raise Refused(wording.too_many_drafts(person.name, MOST_DRAFTS))
    draft = add_draft(tx, person.id, project, changes, origin, by_model=True, asking=asking)
    log(tx, bearer.agent, "DraftOffered", project.id, draft=draft.id, token=bearer.token.id)
    say(tx, origin, wording.agent_drafted(bearer.token))
    ask_first(tx, person, draft, origin, readers)
    return draft
