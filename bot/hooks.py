"""Every point at which a feature joins the core. To join one, decorate a function with it.

Declare such functions in a feature's `commands`, `actions` or `workers`, which are loaded before any hook runs.
A hook that is given a `Tx` runs inside the core's own transaction.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from importlib import import_module, metadata
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from minutebook.bot.features import FEATURES, BadFeature

if TYPE_CHECKING:
    from minutebook.bot.commands.call import Call
    from minutebook.bot.commands.declare import Declared
    from minutebook.bot.events import Reacted, Said
    from minutebook.bot.formats.layout import Line
    from minutebook.bot.jobs import Answer, Job
    from minutebook.bot.origin import Origin
    from minutebook.bot.persona.context import Context, Prepared
    from minutebook.bot.persona.layers import Section
    from minutebook.bot.reads.digest import Edition
    from minutebook.bot.reads.watching import Watched
    from minutebook.bot.reply import Reply
    from minutebook.bot.rules.actors import Actor, Person
    from minutebook.bot.workers.attempts import Attempt
    from minutebook.bot.workers.repository_parts import Repository
    from minutebook.storage.git.clone import Tree
    from minutebook.storage.git.remote import Remote
    from minutebook.storage.records.git import Blob, Commit, NewCommit
    from minutebook.storage.records.pack import Change, Revision
    from minutebook.storage.records.places import Account, Channel
    from minutebook.storage.records.projects import Project
    from minutebook.storage.records.queues import Logged
    from minutebook.storage.records.review import Card, Proposal
    from minutebook.storage.records.talk import Session
    from minutebook.storage.tx import Tx

F = TypeVar("F", bound=Callable[..., object])
J = TypeVar("J", bound="Job")

ENTRY_POINTS = "minutebook.features"
_CORE, _BUILT_IN = "minutebook.bot", "minutebook.bot.features"
_ROLES = ("commands", "actions", "workers")


class Hook(Generic[F]):
    """Iterating gives its functions: the core's, then the built-in features' in their order, then any others."""

    def __init__(self) -> None:
        self._functions: list[F] = []

    def __call__(self, function: F) -> F:
        self._functions = sorted([*self._functions, function], key=_place)
        return function

    append = __call__

    def __iter__(self) -> Iterator[F]:
        load()
        return iter(self._functions)


def _place(function: Callable[..., object]) -> int:
    module = f"{function.__module__}."
    places = (place for place, name in enumerate(FEATURES) if module.startswith(f"{_BUILT_IN}.{name}."))
    return next(places, -1 if module.startswith(f"{_CORE}.") else len(FEATURES))


@cache
def load() -> None:
    _import_roles(_CORE, ("commands", "workers"))
    for name, needs in FEATURES.items():
        if missing := [each for each in needs if each not in FEATURES]:
            raise BadFeature(f"The feature {name} needs {missing[0]}. List both in bot/features, or neither.")
        _import_roles(f"{_BUILT_IN}.{name}", _ROLES)
    for entry in sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            _import_roles(entry.module, _ROLES)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise BadFeature(f"The feature {entry.name} cannot be loaded ({cause}). Mend or uninstall it.") from error


def _import_roles(package: str, roles: Collection[str]) -> None:
    for role in pkgutil.iter_modules(getattr(import_module(package), "__path__", [])):
        if role.name in roles:
            module = import_module(f"{package}.{role.name}")
            for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
                import_module(f"{module.__name__}.{inner.name}")


# Commands and jobs

# By name. `command` fills the first, and each subclass of `Job` puts itself in the second.
COMMANDS: dict[str, Declared] = {}
JOBS: dict[str, type[Job]] = {}
# By kind of job: its handler, the action that apologises for it, and whether it persists.
HANDLERS: dict[type[Job], tuple[Handler[Any], Callable[[Tx, Any], None] | None, bool]] = {}

Handler = Callable[["Attempt", J], Awaitable[None]]


def handles(
    kind: type[J], *, apologise: Callable[[Tx, J], None] | None = None, persists: bool = False
) -> Callable[[Handler[J]], Handler[J]]:
    """A handler may be stopped anywhere and run again. If it returns, its job is finished.

    `apologise` is the action to run when the job has to be given up. Without one, a job that raises comes round
    again if a timer set it off, or if it `persists`.
    """

    def declare(handler: Handler[J]) -> Handler[J]:
        HANDLERS[kind] = handler, apologise, persists
        return handler

    return declare


# An action that runs at each start, before any job does.
at_start: Hook[Callable[[Tx], None]] = Hook()

# The same, for each repository whose pull requests are watched. Given its project's slug and its URL.
watching: Hook[Callable[[Tx, str, str], None]] = Hook()

# A person has added or removed a reaction. True if it was this function's to deal with, and so is no vote.
reacted: Hook[Callable[[Tx, Person, Channel, Reacted], bool]] = Hook()

# A person has said this in a thread or as a reply, and not as part of a talk with the bot. The command that it stands
# for there, or None. It is asked very often, so it must be quick.
said_under: Hook[Callable[[Call, Said], str | None]] = Hook()

# A command has named no id. If it stands under a card that waits for an answer, a sentence on how to give that.
card_above: Hook[Callable[[Call], str | None]] = Hook()

# The posts in a channel whose reactions a catch-up must read again. What has changed comes to `reacted`.
watches: Hook[Callable[[Tx, Channel], Sequence[Watched]]] = Hook()

# A person has typed `propose` and this text, which reads as these changes. True if the function has offered them
# something else, and so nothing is proposed yet.
proposing: Hook[Callable[[Call, str, Sequence[Change]], bool]] = Hook()

# True if the feature posts a card for all of this revision, in each home and in the channel where it was made. One that
# was recorded with no review is then not announced beside that card.
has_own_card: Hook[Callable[[Tx, Revision], bool]] = Hook()

# A proposal has become a revision of the pack.
published: Hook[Callable[[Tx, Proposal, Revision], None]] = Hook()

# The channels or the people of the project with this id have changed, or two accounts have become one person.
people_changed: Hook[Callable[[Tx, int], None]] = Hook()

# A few lines of Markdown for every digest, or "" for nothing. One section alone is reason to post.
digest_section: Hook[Callable[[Tx, Edition], str]] = Hook()

# A line for `help`, as what to type and what it does, if the project with this id uses the feature; or None.
in_use: Hook[Callable[[Tx, int], tuple[str, str] | None]] = Hook()

# A few lines and their buttons for `mine` and App Home, which only the person sees; or None. It is asked for each
# project that they may read, and once with None for what belongs to no project. A button must name its project.
waits_for: Hook[Callable[[Tx, Person, Project | None], Reply | None]] = Hook()


# Review

# A text's cards have been queued. The last argument is the proposal as it was, if this text replaces another.
review_begun: Hook[Callable[[Tx, Proposal, Proposal | None], None]] = Hook()

# What shows the proposal may be out of date: its votes, voters or state have changed, or its text is erased.
cards_refreshed: Hook[Callable[[Tx, Proposal], None]] = Hook()

# It has been published or dropped. Given who withdrew it, if anyone did, and the channel where that was announced.
review_ended: Hook[Callable[[Tx, Proposal, Actor | None, Channel | None], None]] = Hook()

# A moment before which the proposal must not expire, or None.
holds_expiry: Hook[Callable[[Tx, Proposal], datetime | None]] = Hook()

# Markdown for above and for below a waiting proposal's card, or "" for nothing.
above_card: Hook[Callable[[Tx, Proposal, Card], str]] = Hook()
below_card: Hook[Callable[[Tx, Proposal, Channel], str]] = Hook()

# A line and its buttons for the end of a waiting proposal's card, or None.
offers_on_card: Hook[Callable[[Tx, Proposal, Channel], Reply | None]] = Hook()

# The proposals that a vote typed in a direct message may answer, whichever project that direct message is set to.
asked_about: Hook[Callable[[Tx, Person], Sequence[Proposal]]] = Hook()

# The proposal that a post stands for, though it is no card. People answer such a post as they would the card.
points_to: Hook[Callable[[Tx, Channel, str], Proposal | None]] = Hook()

# True if the account's person has asked not to be written to, for now or for good.
leaves_alone: Hook[Callable[[Tx, Account], bool]] = Hook()

# The post with this key, from `write_to`, has been queued for this direct channel.
reached: Hook[Callable[[Tx, str, Channel], None]] = Hook()


# A turn

# Sees each message, command and edit as it arrived, before credentials are taken out of it.
screens_text: Hook[Callable[[Tx, str], None]] = Hook()

# Given a person, their channel, its project and the thread's session: the Git branch that their message is on, and the
# account that it follows. The first answer counts. With none, it is the channel's branch.
chooses_branch: Hook[Callable[[Tx, Person, Channel, int | None, Session | None], tuple[str, int | None] | None]] = (
    Hook()
)

# A message has begun a session. The last argument is the one that it would otherwise have joined or drawn on.
session_started: Hook[Callable[[Tx, Origin, Session, Session | None], None]] = Hook()

# Answers a message before the model is asked, by finishing the job. Otherwise the turn goes on. It sees every message
# that gets a turn, so it must decide from the text before it reads anything.
shortcut: Hook[Callable[[Attempt, Answer, Context], Awaitable[None]]] = Hook()

# Adds to the prompt of every turn that has a project. It must be quick, and whatever it takes from another channel
# must pass `reads.audience`.
contributes: Hook[Callable[[Tx, Context], Section | list[Section] | None]] = Hook()

# Someone has asked for a draft of the conversation. The first answer with any change in it becomes the draft. With
# none, the model is asked for one sentence. It may raise `ModelFailed`.
drafts_thread: Hook[Callable[[Attempt, Context], Awaitable[Sequence[Change]]]] = Hook()

# May fetch and change what the model is about to be shown.
prepares: Hook[Callable[[Attempt, Prepared], Awaitable[Prepared]]] = Hook()

# The answer has been saved and queued.
answered: Hook[Callable[[Tx, Answer, Prepared], None]] = Hook()


# Erasure. Set `tx.scrub` after deleting someone's words, so that they leave the database's files too.

# Stored messages have gone: by an edit, a deletion, `forget me` or retention.
messages_erased: Hook[Callable[[Tx], None]] = Hook()

# The message that the origin names was edited or deleted, so whatever a command in it stored must go.
command_erased: Hook[Callable[[Tx, Origin], None]] = Hook()

# One of the notes of the person with this id has been saved or erased.
notes_changed: Hook[Callable[[Tx, int], None]] = Hook()

# `forget me`, before the person's own rows are deleted.
person_erased: Hook[Callable[[Tx, Person], None]] = Hook()

# Someone has said `listen off` in this channel.
stopped_listening: Hook[Callable[[Tx, Channel], None]] = Hook()

# By the name of an event in the log: how a restore repeats that erasure, if it was made after the backup.
REPEATS: dict[str, Callable[[Tx, Logged], None]] = {}


def repeats(event: str) -> Callable[[Callable[[Tx, Logged], None]], Callable[[Tx, Logged], None]]:
    return lambda repeat: REPEATS.setdefault(event, repeat)


# The database has gone back to a backup, and the bot had run on since. Numbers that people have seen may come again.
restored: Hook[Callable[[Tx], None]] = Hook()


# The repository. A fault in one of these is reported, and leaves the rest of the pass alone.

# Takes people's edits into the database, before any commit is built on the files of this line. The last argument is
# a commit of the line that this one parted from, or "".
takes_in: Hook[Callable[[Repository, Line, Tree, str], Awaitable[None]]] = Hook()

# The bot has moved a line to a commit of its own. The last argument is as for `takes_in`.
wrote: Hook[Callable[[Repository, Line, str, str], Awaitable[None]]] = Hook()

# Gets every branch's tip by its name, the name of the team's branch, and the remote if there is one.
sees_branches: Hook[Callable[[Repository, Mapping[str, str], str, Remote | None], Awaitable[None]]] = Hook()

# Given a commit's files in the project's folder, it returns the commits that they lack. It is asked again whenever
# those must be rebuilt on another commit, so it goes by the database and the tree alone, and writes nothing. Queue
# `SyncRepository` when there is something new.
contributor: Hook[Callable[[Repository, Tree], Awaitable[Sequence[NewCommit]]]] = Hook()

# Given a project's slug and the commits about to be made: a section for `.minutebook/README.md`, or "".
signposts: Hook[Callable[[str, Sequence[NewCommit]], str]] = Hook()

# For a merge into the bot's own branch. Given a project's slug, the paths that the team has changed, the bot's paths
# and the team's files: the files to take from the team's side, beyond those. None removes one.
merges: Hook[Callable[[str, Collection[str], Collection[str], Mapping[str, Blob]], Mapping[str, Blob | None]]] = Hook()

# Gets a branch's name and other people's new commits, oldest first. After a crash it may get them again.
hears_commits: Hook[Callable[[Repository, str, Sequence[Commit]], Awaitable[None]]] = Hook()
