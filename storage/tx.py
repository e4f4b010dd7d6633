"""One transaction, and the tables that it reaches."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection

from minutebook.storage.queries import places, queues, review, talk
from minutebook.storage.queries.blackboard import Citations, Findings, History, Offers
from minutebook.storage.queries.captures import Candidates, Captures, Excerpts, Settlements
from minutebook.storage.queries.choices import ChoiceCards, ChoiceOptions, Choices, Ticks
from minutebook.storage.queries.clones import Clones, Forks
from minutebook.storage.queries.facts import Receipts, Shelves
from minutebook.storage.queries.links import Links
from minutebook.storage.queries.notices import Notices
from minutebook.storage.queries.projects import Bookmarks, Digests, Projects, Revisions, Sides
from minutebook.storage.queries.pulls import Pulls
from minutebook.storage.queries.remainders import Remainders
from minutebook.storage.queries.remarks import Cues, Remarks
from minutebook.storage.queries.reminders import Reminders
from minutebook.storage.queries.rows import Rows
from minutebook.storage.queries.search import Archives, Derivations, Readers, Relays
from minutebook.storage.queries.tokens import Daemons, Runs, Tokens
from minutebook.storage.queries.usage import Usage
from minutebook.storage.queries.work import Ties, WorkDrafts, WorkEvents, WorkFiles
from minutebook.storage.search.index import Index
from minutebook.storage.search.vectors import DecisionVectors, Vectors

Q = TypeVar("Q", bound=Rows[Any])


class _Bound(Generic[Q]):
    """Binds a table's queries to the transaction on first use."""

    def __init__(self, queries: type[Q]) -> None:
        self._queries = queries

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, tx: "Tx", owner: type) -> Q:
        queries = tx.__dict__[self._name] = self._queries(tx.connection)
        return queries


class Tx:
    def __init__(self, connection: Connection, now: datetime) -> None:
        self.connection = connection
        # One instant for the whole transaction.
        self.now = now
        # Set to have deleted text leave the database's files too, once the transaction commits.
        self.scrub = False
        # Set with it to have the whole file written anew. It is slow, and the only way to get every last copy.
        self.rewrite = False
        # Set while a command is tried out. All that it writes will be undone.
        self.rehearsing = False

    @contextmanager
    def savepoint(self, *, keep: bool = True) -> Iterator[None]:
        """What is done inside is undone if it raises, and always without `keep`."""
        before = self.scrub, self.rewrite, [*self.inbox.cancelled], [*self.outbox.cancelled]
        kept = False
        try:
            with self.connection.begin_nested() as nested:
                yield
                if not keep:
                    nested.rollback()
            kept = keep
        finally:
            if not kept:
                # Or the commit would interrupt a running job whose cancellation has been undone.
                self.scrub, self.rewrite, self.inbox.cancelled, self.outbox.cancelled = before

    people = _Bound(places.People)
    accounts = _Bound(places.Accounts)
    links = _Bound(Links)
    channels = _Bound(places.Channels)
    memberships = _Bound(places.Memberships)
    group_members = _Bound(places.GroupMembers)
    threads = _Bound(places.Threads)

    projects = _Bound(Projects)
    sides = _Bound(Sides)
    revisions = _Bound(Revisions)
    digests = _Bound(Digests)
    bookmarks = _Bound(Bookmarks)

    drafts = _Bound(review.Drafts)
    proposals = _Bound(review.Proposals)
    cards = _Bound(review.Cards)
    votes = _Bound(review.Votes)
    hints = _Bound(review.Hints)
    remarks = _Bound(Remarks)
    cues = _Bound(Cues)
    notices = _Bound(Notices)

    choices = _Bound(Choices)
    choice_options = _Bound(ChoiceOptions)
    choice_cards = _Bound(ChoiceCards)
    ticks = _Bound(Ticks)

    captures = _Bound(Captures)
    excerpts = _Bound(Excerpts)
    candidates = _Bound(Candidates)
    settled = _Bound(Settlements)

    receipts = _Bound(Receipts)
    shelves = _Bound(Shelves)

    sessions = _Bound(talk.Sessions)
    messages = _Bound(talk.Messages)
    errands = _Bound(talk.Errands)
    notes = _Bound(talk.Notes)
    remainders = _Bound(Remainders)
    reminders = _Bound(Reminders)

    work_files = _Bound(WorkFiles)
    work_drafts = _Bound(WorkDrafts)
    work_events = _Bound(WorkEvents)
    ties = _Bound(Ties)

    history = _Bound(History)
    findings = _Bound(Findings)
    citations = _Bound(Citations)
    offers = _Bound(Offers)

    index = _Bound(Index)
    vectors = _Bound(Vectors)
    decision_vectors = _Bound(DecisionVectors)
    derivations = _Bound(Derivations)
    readers = _Bound(Readers)
    archives = _Bound(Archives)
    relays = _Bound(Relays)

    tokens = _Bound(Tokens)
    daemons = _Bound(Daemons)
    runs = _Bound(Runs)

    forks = _Bound(Forks)
    clones = _Bound(Clones)

    pulls = _Bound(Pulls)

    usage = _Bound(Usage)

    inbox = _Bound(queues.Inbox)
    outbox = _Bound(queues.Outbox)
    timers = _Bound(queues.Timers)
    posts = _Bound(queues.Posts)
    marks = _Bound(queues.Marks)
    events = _Bound(queues.Events)
