"""Trying a command out, to learn what it would say or do. All that it writes is undone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from typing import Self

from minutebook.bot.commands import grammar
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import CHANGES, READS
from minutebook.bot.commands.grammar import Parsed
from minutebook.bot.formats.credentials import REMOVED, has_credential
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.reply import Form, Refused, Rehearsed, Reply, Withheld
from minutebook.bot.wording import errands as wording
from minutebook.bot.wording.memory import credential_refused
from minutebook.bot.wording.projects import in_use
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.pack import Change
from minutebook.storage.tx import Tx


class NoSuchForm(Exception):
    """The text is no command, or not one that may be used in this way."""


@dataclass
class Muted(Call):
    """It keeps what a handler says, in the open and privately, and posts none of it."""

    said: list[Reply] = field(default_factory=list)
    whispered: list[Reply] = field(default_factory=list)
    afterwards: list[Callable[[], object]] = field(default_factory=list)

    @classmethod
    def like(cls, call: Call, text: str) -> Self:
        return replace(cls(**{each.name: getattr(call, each.name) for each in fields(Call)}), text=text, explicit=True)

    def even_if_shown(self, act: Callable[[], object]) -> None:
        self.afterwards.append(act)

    def say(self, reply: Reply) -> None:
        self.said.append(reply)

    def whisper(self, reply: Reply) -> None:
        self.whispered.append(reply)


class _Opening(Muted):
    form: Form | None = None

    def offer_form(self, form: Form | None) -> None:
        self.form = form
        raise Rehearsed("")


@dataclass(frozen=True, slots=True)
class Preview:
    commands: tuple[str, ...]
    # What they would do, in Markdown.
    shown: str
    # The changes to the pack that it tells of.
    changes: Sequence[Change] = field(default=(), compare=False)


def parsed(text: str) -> Parsed:
    try:
        found = grammar.parse(text, explicit=True)
    except Refused:
        found = None
    if found is None:
        raise NoSuchForm(text)
    return found


@contextmanager
def _undone(tx: Tx) -> Iterator[None]:
    tx.rehearsing = True
    try:
        with tx.savepoint(keep=False):
            yield
    finally:
        tx.rehearsing = False


def look(call: Call, text: str) -> Muted:
    """What a command that only reads would say."""
    found, muted = parsed(text), Muted.like(call, text)
    if found.form.effect is not READS:
        raise NoSuchForm(text)
    try:
        with _undone(call.tx):
            found.form.run(muted, **found.arguments)
    except Refused as refusal:
        (muted.whisper if isinstance(refusal, Withheld) else muted.say)(refusal.reply)
    except (OnlyTalk, Rehearsed):
        raise NoSuchForm(text) from None
    for act in muted.afterwards:
        act()
    return muted


def form_of(call: Call) -> Form | None:
    """The form that its command offers, if the command is not refused."""
    opening = _Opening.like(call, call.text)
    with suppress(NoSuchForm, OnlyTalk, Refused, Rehearsed), _undone(call.tx):
        found = parsed(call.text)
        found.form.run(opening, **found.arguments)
    return opening.form


def preview(call: Call, commands: Sequence[str], *, by_model: bool) -> Preview:
    """Raises `Refused` if one of them would be. A person's own mistyped words may be any command, even a vote."""
    steps = [_rehearse(call, text, by_model) for text in commands]
    readers = dict.fromkeys(step.readers for step in steps if step.readers)
    shown = paragraphs(wording.in_turn([step.shown for step in steps]), *readers)
    if call.origin.channel.direct and not readers and project_id_of(call.tx, call.origin.channel, call.actor):
        shown = paragraphs(shown, in_use(replace(call).project))
    exact = tuple(step.command or text for step, text in zip(steps, commands, strict=True))
    return Preview(exact, shown, [change for step in steps for change in step.changes])


def _rehearse(call: Call, text: str, by_model: bool) -> Rehearsed:
    found = parsed(text)
    if by_model and found.form.effect is not CHANGES:
        raise NoSuchForm(text)
    if REMOVED in text or has_credential(text):
        raise Refused(credential_refused())
    try:
        with _undone(call.tx):
            found.form.run(Muted.like(call, text), **found.arguments)
    except Rehearsed as rehearsed:
        if rehearsed.shown:
            return rehearsed
    except OnlyTalk:
        raise NoSuchForm(text) from None
    return Rehearsed(wording.any_command(found.form.summary, text))
