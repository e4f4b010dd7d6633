"""What a command's handler is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from minutebook.bot.actions import sessions
from minutebook.bot.actions.posting import say, whisper
from minutebook.bot.events import Attachment, Mention, Said
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.changes import Reader, check_changes
from minutebook.bot.reads.drafts import rehearsed
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reply import Form, Rehearsed, Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording.projects import naming
from minutebook.storage.records.pack import Change, Pack
from minutebook.storage.records.projects import Project
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

# From an installation, a place and a message to its link, if there is one.
Linker = Callable[[str, Place, str], str | None]


class OnlyTalk(Exception):
    """Raised by a handler that finds that it was given an ordinary sentence. The persona answers instead."""


@dataclass
class Call:
    tx: Tx
    options: Options
    actor: Person
    origin: Origin
    # The whole command, as typed.
    text: str
    mentions: tuple[Mention, ...]
    # It came with a slash or from a button, so it cannot have been an ordinary sentence.
    explicit: bool
    link: Linker
    # What the message showed besides the command, such as a forward.
    quotation: str = ""
    has_model: bool = False
    # The message of the card whose press runs it, if others can see that card.
    card: str | None = None
    # What `hand_in` was given. It is sent for review once the handler has returned, from `origin` as that left it.
    handed_in: list[Change] = field(default_factory=list)
    # It is a question, which an approver's own act approves.
    asking: bool = False
    # The platform has buttons.
    buttons: bool = True
    # The message that it replies to.
    reply_to: Said | None = None
    # The files of the message that gave it.
    attachments: tuple[Attachment, ...] = ()
    # It stands for an edit of the message that made a proposal, so what the text leaves out has been taken out.
    restated: bool = field(default=False, kw_only=True)

    @cached_property
    def project(self) -> Project:
        return access_project(self.tx, self.origin.channel, self.actor)

    @property
    def pack(self) -> Pack:
        return self.tx.revisions.pack(self.project)

    @property
    def today(self) -> date:
        """In the writer's zone, on the day that they wrote."""
        return self.actor.local(self.origin.at).date()

    @property
    def reader(self) -> Reader:
        return Reader(
            self.tx,
            self.project,
            self.pack,
            self.actor,
            self.origin.channel,
            self.mentions,
            self.today,
            self.options.item_characters,
        )

    @property
    def can_ask_the_model(self) -> bool:
        """It may be an ordinary sentence, and `OnlyTalk` would hand it to a model that can prepare a command."""
        return not self.explicit and self.has_model and self.options.tool_steps > 0

    @property
    def offers_privately(self) -> bool:
        """A card for their own words is nobody else's business, but with no buttons it must be there to react to."""
        return not self.origin.channel.direct and (self.buttons or self.origin.message is None)

    @property
    def prepared(self) -> bool:
        """It comes by a card, which takes the place of any draft or preview of its own."""
        return self.tx.rehearsing or self.origin.previewed

    @property
    def above(self) -> str | None:
        """The message that it replies to, or else the one at the head of its thread."""
        return self.reply_to.id if self.reply_to else self.origin.thread

    def even_if_shown(self, act: Callable[[], object]) -> None:
        """Do it now. Where the persona runs this command, and all else that it writes is undone, do it after that."""
        act()

    def preview(self, shown: str, *, readers: str = "", command: str = "", changes: Sequence[Change] = ()) -> None:
        """If the command is only being prepared, stop here, and have its card say this. Call it after the checks."""
        if self.tx.rehearsing:
            raise Rehearsed(shown, readers=readers, command=command, changes=changes)

    def offer_form(self, form: Form | None) -> None:
        """If a platform is only asking what its button should open, stop here. Call it after the checks."""

    def hand_in(self, change: Change, *, asking: bool = False) -> None:
        """For a feature's command, which cannot itself propose. `asking` gives it the rules of `question`."""
        if self.tx.rehearsing:
            check_changes(self.tx, self.project, [change], self.options)
            raise rehearsed(self.tx, self.actor, self.project, [change], self.origin, asking=asking)
        self.handed_in.append(change)
        self.asking = asking

    def say(self, reply: Reply) -> None:
        say(self.tx, self.origin, reply)

    def whisper(self, reply: Reply) -> None:
        whisper(self.tx, self.origin, self.actor.account, reply)

    def answer(self, reply: Reply) -> None:
        """In the open if others saw the request, and privately if they did not."""
        (self.say if self.origin.message else self.whisper)(reply)

    def answer_for_project(self, reply: Reply) -> None:
        """In a direct message, it also says which project is meant."""
        self.answer(naming(self.project, self.origin.channel, reply))

    def begin_turn(self, origin: Origin, text: str, *, drafting: bool = False) -> None:
        """Hand the text to the persona, as though the actor had said it there."""
        if self.card:
            # The request has had its turn, so this one stands under the card.
            origin = sessions.under_post(self.tx, origin, self.card)
        assert origin.message is not None
        actor, thread = self.actor, sessions.open_thread(self.tx, origin)
        message = Message(origin.channel.id, thread.id, origin.message, actor.account.id, actor.name, text, origin.at)
        quoting = bool(self.quotation)
        sessions.begin_turn(self.tx, actor, origin, thread, message, self.options, drafting=drafting, quoting=quoting)
