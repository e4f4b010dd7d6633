"""From an event to what should happen. It all runs in the transaction that finishes the event."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from minutebook.bot import hooks
from minutebook.bot.actions import errands, sessions, votes
from minutebook.bot.actions.credentials import screen_command, warn_of_credential, warn_of_edit
from minutebook.bot.actions.digests import read_reply_soon
from minutebook.bot.actions.directory import welcome
from minutebook.bot.actions.memory import source_of, work_in
from minutebook.bot.actions.posting import post, whisper
from minutebook.bot.actions.queues import log, queue
from minutebook.bot.actions.retracting import retract_command, retract_message
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands import assent, digest_replies, grammar, own_words, rehearsal
from minutebook.bot.commands.call import Call, Linker, OnlyTalk
from minutebook.bot.commands.votes import reason_in
from minutebook.bot.earlier import as_context
from minutebook.bot.events import (
    Attachment,
    Command,
    Deleted,
    Edited,
    Event,
    HomeOpened,
    Invited,
    Mention,
    Reacted,
    Said,
)
from minutebook.bot.formats.quotations import apart, within
from minutebook.bot.jobs import ShowHome
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Capabilities, Place
from minutebook.bot.reactions import Reaction
from minutebook.bot.reads.ballots import is_lost_post
from minutebook.bot.reads.digest import is_under_digest
from minutebook.bot.reads.errands import with_ids
from minutebook.bot.reads.home import home_of
from minutebook.bot.reads.presses import answered_by_yes
from minutebook.bot.reads.projects import person_in, project_id_of
from minutebook.bot.reads.proposals import card_at, lineage
from minutebook.bot.reply import Refused, Reply, Unclear
from minutebook.bot.rules.actors import Person, System
from minutebook.bot.rules.sessions import LONGEST_STREAK, asks_for_a_draft, is_for_the_bot, may_be_a_loop
from minutebook.bot.wording import talk
from minutebook.bot.wording import votes as vote_wording
from minutebook.bot.wording.cards import exact_id
from minutebook.bot.wording.projects import naming
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.places import Account, Channel, Role, Thread
from minutebook.storage.records.remarks import RemarkKind
from minutebook.storage.records.review import State
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

# After an outage this long, an answer would be noise to someone who has moved on.
_TOO_LATE = timedelta(hours=12)
# What another app cannot do in a person's name. Sending a draft can be an approver's own approval.
_VOTING = ("do", "approve", "reject", "object", "abstain", "submit")
_MADE_BY = {RemarkKind.CONCERN: "concern", RemarkKind.REASON: "reason", RemarkKind.SUGGESTION: "suggest"}


@dataclass(frozen=True, slots=True)
class Router:
    tx: Tx
    options: Options
    capabilities: Capabilities
    link: Linker
    channel: Channel
    # By card: when it went up. With None, the bot's own records stand in for the platform's word.
    cards_up: Mapping[int, datetime | None] | None = None
    has_model: bool = False
    has_listener: bool = False

    def route(self, event: Event, account: Account | None) -> None:
        person = person_in(self.tx, self.channel, account) if account else None
        if person and person.role is Role.BOT:
            person = None
        match event:
            case Said():
                self._said(event, None if event.from_bot else person)
            case Command() if person:
                # The answer to a button goes under its card.
                thread = event.thread or (None if self.channel.direct else event.message)
                origin = Origin(self.channel, event.at, thread, token=event.token, cards_up=self.cards_up)
                if event.message and is_lost_post(self.tx, self.channel, event.message, own=True):
                    whisper(self.tx, origin, person.account, vote_wording.card_is_lost())
                else:
                    self._command(person, origin, event.text, event.mentions, explicit=True)
            case Reacted() if person:
                press = partial(self._command, person, mentions=(), explicit=True)
                Reaction(self.tx, self.channel, person, event, self.capabilities.buttons, self.cards_up, press).route()
            case Edited():
                self._edited(event)
            case Deleted():
                origin = Origin(self.channel, event.at, message=event.message)
                self._follow_votes(origin)
                retract_message(self.tx, origin, None)
                retract_command(self.tx, origin)
            case Invited():
                plain_words = self.has_model and self.options.tool_steps > 0
                inviter, name = account if person else None, self.options.name
                welcome(self.tx, self.channel, inviter, name, plain_words=plain_words, offers=self.has_listener)
            case HomeOpened() if person:
                self._show_home(person)
        if self.tx.scrub:
            errands.follow_erasure(self.tx)
        if isinstance(event, Edited | Deleted) and self.tx.scrub:
            log(self.tx, System(), "MessageErased", channel=self.channel.id, message=event.message)

    def _said(self, said: Said, person: Person | None) -> None:
        tx, channel = self.tx, self.channel
        origin = Origin(channel, said.at, said.thread, said.id, cards_up=self.cards_up, through_app=said.through_app)
        thread = sessions.open_thread(tx, origin)
        limit, quoting = self.options.message_characters, said.caption is not None
        if quoting:
            said = replace(said, text=within(said.text, said.own_words, limit))
        quotation = apart(said.text)[1] if quoting else ""
        if person and len(said.text) <= limit and self._under_digest(person, origin, thread, said):
            return
        if person and self._under_a_post(person, origin, thread, said):
            return
        if person is None or not is_for_the_bot(said, person.id, thread, direct=channel.direct):
            if len(said.text) <= limit:
                sessions.overhear(tx, channel, thread, said, person.account if person else None)
            if person:
                assent.overhear(tx, person, origin, said, buttons=self.capabilities.buttons)
            if person and (said.thread or said.reply_to) and len(said.text) <= self.options.item_characters:
                own_words.offer_as_an_objection(self._call(person, origin, said.text, ()), said)
            if person and (channel.listening or thread.session_id):
                warn_of_credential(tx, origin, person.account, said.text)
            return
        if channel.side_id and (project_id := project_id_of(tx, channel)):
            work_in(tx, person, project_id)
        if len(said.text) > limit:
            whisper(tx, origin, person.account, talk.message_too_long(len(said.text), limit))
        elif self._command(
            person,
            origin,
            said.own_words,
            said.mentions,
            reply_to=said.reply_to,
            quotation=quotation,
            attachments=said.attachments,
        ) or (
            channel.direct and own_words.offer_as_an_answer(self._call(person, origin, said.text, said.mentions), said)
        ):
            return
        elif self._looping(person, thread, said):
            # Said once, or the notice would keep the exchange going.
            once = f"paused:{thread.id}:{thread.last_at.isoformat()}"
            post(tx, channel, origin.reply_thread, talk.paused(LONGEST_STREAK), once=once)
        elif tx.now - said.at > _TOO_LATE:
            sessions.overhear(tx, channel, thread, said, person.account)
            post(tx, channel, origin.reply_thread, talk.too_late(), once=f"late:{channel.id}:{tx.now.date()}")
        else:
            warn_of_credential(tx, origin, person.account, said.text)
            message = sessions.new_message(thread, said, person.account)
            drafting = asks_for_a_draft(said.own_words)
            sessions.begin_turn(
                tx,
                person,
                origin,
                thread,
                message,
                self.options,
                attachments=said.attachments,
                drafting=drafting,
                replied=self._replied(said),
                quoting=quoting,
            )

    def _under_digest(self, person: Person, origin: Origin, thread: Thread, said: Said) -> bool:
        """True if the message has been dealt with, as a reply to a digest."""
        tx, channel, text = self.tx, self.channel, said.own_words
        called = is_for_the_bot(said, person.id, thread, direct=channel.direct)
        call = Call(tx, self.options, person, origin, text, said.mentions, True, self.link)
        if called:
            if not digest_replies.offer_card(call, said):
                return False
        elif thread.quiet or not is_under_digest(tx, channel, said):
            return False
        elif press := digest_replies.press_meant(call, said, thread):
            return self._command(person, origin, press, (), explicit=True)
        offered = called or digest_replies.offer_card(call, said)
        sessions.overhear(tx, channel, thread, said, person.account)
        if not offered and self.has_model:
            read_reply_soon(tx, person, channel, said, private=self.capabilities.buttons)
        return offered

    def _under_a_post(self, person: Person, origin: Origin, thread: Thread, said: Said) -> bool:
        """True if a feature has read the message as a command, for the post that it stands under."""
        talking = thread.answering_id == person.id and not said.reply_to
        if talking or not (said.thread or said.reply_to) or said.attachments or said.caption is not None:
            return False
        call = self._call(person, origin, said.text, said.mentions)
        command = next(filter(None, (read(call, said) for read in hooks.said_under)), None)
        return bool(command and self._command(person, origin, command, (), explicit=True))

    def _replied(self, said: Said) -> Message | None:
        """What a reply outside any thread is about. A thread or a direct message has that in its own talk."""
        tx, channel, parent = self.tx, self.channel, said.reply_to
        if parent is None or said.thread or channel.direct:
            return None
        if stored := tx.messages.find(channel_id=channel.id, external_id=parent.id):
            return stored
        thread = sessions.open_thread(tx, Origin(channel, parent.at, parent.thread or parent.id))
        message = as_context(tx, channel, thread, parent, self.options)
        return message and sessions.keep(tx, message)

    def _named_by(self, message: Said) -> str | None:
        """The proposal that a card shows, named as its buttons name it."""
        card = card_at(self.tx, self.channel, message.id)
        if card is None:
            return None
        proposal = self.tx.proposals.get(card.proposal_id)
        return exact_id(self.tx.projects.get(proposal.project_id), replace(proposal, version=card.version))

    def _looping(self, person: Person, thread: Thread, said: Said) -> bool:
        marks_bots = self.capabilities.marks_bots
        if marks_bots or self.channel.direct or not thread.session_id or said.at - thread.last_at > self.options.idle:
            return False
        return may_be_a_loop(person.id, thread, self.tx.sessions.get(thread.session_id))

    def _call(self, person: Person, origin: Origin, text: str, mentions: tuple[Mention, ...]) -> Call:
        call = Call(self.tx, self.options, person, origin, text, mentions, False, self.link)
        call.has_model, call.buttons = self.has_model, self.capabilities.buttons
        return call

    def _command(
        self,
        person: Person,
        origin: Origin,
        text: str,
        mentions: tuple[Mention, ...],
        *,
        explicit: bool = False,
        reply_to: Said | None = None,
        quotation: str = "",
        attachments: tuple[Attachment, ...] = (),
        restated: bool = False,
    ) -> bool:
        """False if the text is no command."""
        call = self._call(person, origin, text, mentions)
        call = replace(call, explicit=explicit, quotation=quotation, reply_to=reply_to, attachments=attachments)
        call.restated = restated
        try:
            if len(text) > self.options.message_characters:
                raise Refused(talk.message_too_long(len(text), self.options.message_characters))
            parsed = grammar.parse(text, explicit=explicit)
            if parsed is None:
                return False
            is_yes = parsed.name == "assent"
            errand = answered_by_yes(self.tx, person, origin, self.options.follow_up, reply_to) if is_yes else None
            # "Looks good" is too loose to cast a vote, whatever card is open.
            if errand and rehearsal.parsed(errand.commands[0]).name not in _VOTING:
                parsed = rehearsal.parsed(f"do {errand.id}")
            if origin.through_app and parsed.name in _VOTING:
                raise Refused(talk.needs_own_hand())
            screen_command(self.tx, origin, person.account, parsed.name, text)
            arguments = dict(parsed.arguments)
            if reply_to and "ref" in arguments:
                # "Approve" in reply to a card must not land on some other proposal.
                if is_lost_post(self.tx, self.channel, reply_to.id, own=reply_to.own):
                    raise Refused(vote_wording.card_is_lost())
                arguments["ref"] = arguments["ref"] or self._named_by(reply_to)
            with self.tx.savepoint():
                if explicit and self.channel.side_id and (project_id := project_id_of(self.tx, self.channel)):
                    work_in(self.tx, person, project_id)
                call.explicit = parsed.explicit
                parsed.form.run(call, **arguments)
                if call.handed_in:
                    send_changes(
                        self.tx, person, call.project, call.handed_in, call.origin, self.options, asking=call.asking
                    )
        except OnlyTalk:
            return False
        except Refused as refusal:
            if isinstance(refusal, grammar.NearMiss) and self._offer(call, refusal):
                return True
            # In a direct message, "There is no D4" must say where it was looked for.
            project = vars(call).get("project") if not refusal.reply.buttons else None
            reply = naming(project, self.channel, refusal.reply) if project else refusal.reply
            whisper(self.tx, origin, person.account, reply)
            if isinstance(refusal, votes.Unseen):
                votes.show_what_was_unseen(self.tx, refusal, origin)
        return True

    def _offer(self, call: Call, slip: grammar.NearMiss) -> bool:
        """A card for a mistyped command. False if that command would not work either."""
        if not (command := slip.command):
            return False
        try:
            if "P?" in command:
                command = with_ids(self.tx, call.project, call.actor, call.origin, (), command)
            preview = rehearsal.preview(call, [command], by_model=False)
        except Unclear as unclear:
            whisper(self.tx, call.origin, call.actor.account, Reply(paragraphs(unclear.question, slip.reply.text)))
            return True
        except (Refused, rehearsal.NoSuchForm):
            return False
        errands.offer(
            self.tx, call.actor, call.origin, preview, call.mentions, private=call.offers_privately, slip=command
        )
        return True

    def _follow_votes(self, origin: Origin, text: str = "", author: str | None = None) -> None:
        """`text` is what the message reads as now."""
        tx = self.tx
        name, arguments = grammar.intended(text)
        named = {int(each) for each in re.findall(r"(?<![\w.-])P?(\d+)", (arguments.get("ref") or "").upper())}
        cast = tx.votes.where(channel_id=self.channel.id, message=origin.message, reaction="", removed=False)
        for vote in cast:
            about = lineage(tx, tx.proposals.get(vote.proposal_id))
            objects = name in ("reject", "object") and (not named or bool(named & about))
            person = person_in(tx, self.channel, tx.accounts.get(vote.account_id))
            reason = reason_in(arguments.get("text"), self.options) if objects else None
            votes.follow_message(tx, person, vote, origin, reason)
        meant_as_a_vote = author and named and name in ("approve", "reject", "object") and not cast
        if meant_as_a_vote and (
            account := tx.accounts.find(installation=self.channel.installation, external_id=author)
        ):
            whisper(tx, origin, account, vote_wording.edit_is_no_vote())

    def _edited(self, event: Edited) -> None:
        """An edit rewords the note, remark or proposal that its message made. It never runs a new command."""
        tx = self.tx
        origin = Origin(self.channel, event.at, message=event.message)
        warn_of_edit(tx, origin, event.text)
        retract_message(tx, origin, event.text[: self.options.message_characters])
        note = tx.notes.find(message=source_of(origin))
        proposal = tx.proposals.find(channel_id=self.channel.id, message=event.message, state=State.WAITING)
        parsed = None
        with suppress(Refused):
            parsed = grammar.parse(event.own_words)
        if proposal and proposal.proposer_id and parsed and (text := _proposed(parsed)):
            person = person_in(tx, self.channel, tx.accounts.get(proposal.proposer_id))
            origin = Origin(self.channel, event.at, proposal.thread, event.message)
            restated = parsed.name != "amend"
            self._command(person, origin, f"amend P{proposal.number}: {text}", (), explicit=True, restated=restated)
            # The old words leave the files too, and a restore does not bring them back.
            tx.scrub |= tx.proposals.get(proposal.id).changes != proposal.changes
            return
        remark = tx.remarks.find(channel_id=self.channel.id, message=event.message)
        retract_command(tx, origin)
        self._follow_votes(origin, event.own_words, event.author)
        if remark and parsed and parsed.name == _MADE_BY.get(remark.kind) and parsed.arguments.get("text"):
            self._command(person_in(tx, self.channel, tx.accounts.get(remark.account_id)), origin, event.own_words, ())
        if note and parsed and parsed.name == "remember":
            (account, *_) = tx.accounts.where(person_id=note.person_id, installation=self.channel.installation)
            self._command(person_in(tx, self.channel, account), origin, event.own_words, ())

    def _show_home(self, person: Person) -> None:
        place, account = Place(self.channel.external_id), person.account.external_id
        queue(self.tx, ShowHome(self.channel.installation, place, account, home_of(self.tx, person)))


def _proposed(parsed: grammar.Parsed) -> str | None:
    """What a command puts up for review, as `amend` takes it."""
    text = parsed.arguments.get("text")
    if text and parsed.name == "question" and "number" not in parsed.arguments:
        # To `amend`, a second line would be a change of its own.
        return f"question: {' '.join(text.split())}"
    return text if parsed.name in ("propose", "amend") else None
