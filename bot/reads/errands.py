"""Finding the prepared commands that wait for a person, and the items that they meant."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta

from minutebook.bot.formats.text import terms
from minutebook.bot.origin import Origin
from minutebook.bot.reply import Refused, Unclear
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.topics import ids_in, text_of
from minutebook.bot.wording import errands as wording
from minutebook.storage.records.pack import ItemChange, Kind
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.talk import Errand, Message
from minutebook.storage.tx import Tx

LIFETIME = timedelta(days=1)
# What the model writes for "that question" or "my proposal": Q? or P?, where a command has its id.
_UNNAMED = re.compile(r"\A(?P<before>(?:[a-z]+ ){1,2}|(?s:.*)\breplaces: )(?P<letter>[DPQ])\?", re.IGNORECASE)
# Only their proposer can give these.
_OWN = ("amend", "withdraw")


def access_errand(tx: Tx, person: Person, number: int) -> Errand:
    errand = tx.errands.find(id=number)
    if errand is None or has_lapsed(tx, errand):
        raise Refused(wording.gone())
    if errand.account_id != person.account.id:
        raise Refused(wording.not_yours())
    if not tx.memberships.find(channel_id=errand.channel_id, account_id=errand.account_id):
        raise Refused(wording.gone())
    return errand


def has_lapsed(tx: Tx, errand: Errand) -> bool:
    return tx.now - errand.created_at >= LIFETIME


def origin_of(tx: Tx, errand: Errand) -> Origin:
    return Origin(tx.channels.get(errand.channel_id), errand.created_at, errand.thread, errand.message)


def errands_in(tx: Tx, person: Person, origin: Origin) -> list[Errand]:
    """Theirs in this thread, oldest first."""
    own = tx.errands.where(account_id=person.account.id, channel_id=origin.channel.id)
    return [each for each in own if origin_of(tx, each).thread_key == origin.thread_key and not has_lapsed(tx, each)]


def errand_at(tx: Tx, channel: Channel, message: str) -> Errand | None:
    posted = tx.posts.find(channel_id=channel.id, external_id=message)
    return tx.errands.find(key=posted.key) if posted else None


def with_ids(tx: Tx, project: Project, person: Person, origin: Origin, earlier: Sequence[Message], command: str) -> str:
    """The command with its `Q?`, `P?` or `D?` filled in. Raises `Unclear` if two items fit."""
    if not (found := _UNNAMED.match(command)):
        return command
    letter = found["letter"].upper()
    texts, own = _candidates(tx, project, person, letter)
    if command.lower().startswith(_OWN):
        texts = {name: text for name, text in texts.items() if name in own}
    spoken = (ids_in(f"{each.text} {each.answer} {each.shown}") for each in reversed(earlier))
    said = terms(earlier[-1].text) if earlier else frozenset()
    described = {name for name, text in texts.items() if not said.isdisjoint(terms(text))}
    made = made_in(tx, project, origin.channel, origin.reply_thread)
    # The likeliest first: what was last spoken of, what this thread made, what they describe or own, and anything.
    for names in (*spoken, made, described & own or described | own, texts):
        fitting = {name: text for name, text in texts.items() if name in names}
        if len(fitting) == 1:
            return f"{found['before']}{next(iter(fitting))}{command[found.end() :]}"
        if fitting:
            question = wording.which(letter, fitting)
            raise Unclear(question, question.text)
    raise Refused(wording.none_fits(letter, own=command.lower().startswith(_OWN)))


def _candidates(tx: Tx, project: Project, person: Person, letter: str) -> tuple[dict[str, str], set[str]]:
    """The text of each by its id, and the ids of the person's own."""
    accounts = tx.accounts.where(person_id=person.id)
    if letter == "P":
        waiting, ids = tx.proposals.waiting(project.id), {account.id for account in accounts}
        texts = {f"P{each.number}": text_of(each.changes) for each in waiting}
        return texts, {f"P{each.number}" for each in waiting if each.proposer_id in ids}
    items, handles = tx.revisions.pack(project).section(Kind(letter)), {account.handle for account in accounts}
    return {each.id: each.text for each in items}, {
        each.id for each in items if each.owner and each.owner.handle in handles
    }


def made_in(tx: Tx, project: Project, channel: Channel, thread: str | None) -> set[str]:
    """The ids of the items that this thread made or changed, and of its proposals that are not published."""

    def ids(number: int) -> Iterable[str]:
        revisions = tx.revisions.where(project_id=project.id, number=number)
        return (change.item.id for each in revisions for change in each.changes if isinstance(change, ItemChange))

    made = tx.proposals.where(project_id=project.id, channel_id=channel.id, thread=thread)
    return {name for each in made for name in (ids(each.revision) if each.revision else [f"P{each.number}"])}
