"""From a reaction to what should happen: a press, a vote, or a private question about what was meant."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from minutebook.bot import hooks
from minutebook.bot.actions import cues, votes
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.queues import queue
from minutebook.bot.events import APPROVE, NODS, REJECT, Reacted
from minutebook.bot.jobs import RereadCard
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.assent import could_approve, is_a_voter, pointed_to
from minutebook.bot.reads.ballots import is_lost_post
from minutebook.bot.reads.cues import IN_WORDS, cue_at, was_asked
from minutebook.bot.reads.errands import errand_at
from minutebook.bot.reads.presses import was_up
from minutebook.bot.reads.projects import reads_project
from minutebook.bot.reads.proposals import card_at, roster_for, tally, thread_under
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import cues as cue_wording
from minutebook.bot.wording import presses
from minutebook.bot.wording import votes as vote_wording
from minutebook.storage.records.places import Channel
from minutebook.storage.records.remarks import Cue, CueKind
from minutebook.storage.records.review import Card, Proposal
from minutebook.storage.tx import Tx


@dataclass(frozen=True, slots=True)
class Reaction:
    tx: Tx
    channel: Channel
    person: Person
    event: Reacted
    buttons: bool
    cards_up: Mapping[int, datetime | None] | None
    # Runs a command as though its button had been pressed.
    press: Callable[[Origin, str], object]

    def route(self) -> None:
        tx, channel, event = self.tx, self.channel, self.event
        if any(hook(tx, self.person, channel, event) for hook in hooks.reacted):
            return
        answers = event.emoji in (*NODS, APPROVE, REJECT) and not event.removed
        if answers and (proposal := pointed_to(tx, channel, event.message)):
            self._on_a_pointer(proposal)
        elif event.emoji in NODS and not event.removed:
            self._nod()
        elif event.emoji in (APPROVE, REJECT):
            if card := card_at(tx, channel, event.message):
                self._vote(card)
            elif cue := cue_at(tx, self.person, channel, event.message):
                self._on_a_cue(cue)
            elif event.removed or not (self._on_an_errand() or self._on_a_suggestion()):
                self._on_no_card()

    def _origin(self, thread: str | None = None) -> Origin:
        return Origin(self.channel, self.event.at, thread, cards_up=self.cards_up)

    def _beside(self, card: Card) -> Origin:
        """A private notice in a thread that has no replies may never be seen. A post goes under the card."""
        return self._origin(card.thread if self.buttons else thread_under(self.tx, card, self.channel))

    def _nod(self) -> None:
        tx, person = self.tx, self.person
        if card := card_at(tx, self.channel, self.event.message):
            proposal = tx.proposals.get(card.proposal_id)
            if (
                reads_project(tx, self.channel, proposal.project_id)
                and not was_asked(tx, person, proposal, CueKind.APPROVAL)
                and could_approve(tx, person, proposal)
            ):
                cues.offer_approval(tx, person, proposal, self._beside(card), buttons=self.buttons)

    def _on_a_pointer(self, proposal: Proposal) -> None:
        """It may not show the whole text, so even a ✅ is confirmed first."""
        tx, person, emoji = self.tx, self.person, self.event.emoji
        if emoji == REJECT:
            if is_a_voter(tx, person, proposal):
                whisper(tx, self._origin(), person.account, cue_wording.no_objection_yet(proposal))
        elif could_approve(tx, person, proposal) and (
            emoji == APPROVE or not was_asked(tx, person, proposal, CueKind.APPROVAL)
        ):
            cues.offer_approval(tx, person, proposal, self._origin(), buttons=self.buttons)

    def _vote(self, card: Card) -> None:
        tx, person, event = self.tx, self.person, self.event
        origin = Origin(self.channel, event.at, card.thread)
        try:
            with tx.savepoint():
                votes.react(tx, person, card, origin, event)
        except Refused as refusal:
            proposal = tx.proposals.get(card.proposal_id)
            objects = (
                event.emoji == REJECT and not event.reread and reads_project(tx, self.channel, proposal.project_id)
            )
            there = self._beside(card)
            if objects and isinstance(refusal, votes.NoVote):
                cues.offer_concern(tx, person, proposal, there, refusal.reply, buttons=self.buttons)
            elif not (objects and cues.offer_revert(tx, person, proposal, there, buttons=self.buttons)):
                votes.refuse_reaction(tx, person, card, origin, event, refusal.reply)
                return
            votes.note_told(tx, person, card, origin, event)

    def _on_a_cue(self, cue: Cue) -> None:
        if cue.kind in IN_WORDS or self.event.emoji != APPROVE:
            return
        if not self.event.removed:
            self.press(self._origin(), cue.command)
        elif cue.kind is CueKind.APPROVAL and self._approves(cue):
            self.press(self._origin(), cue.command.replace("approve", "abstain", 1))

    def _approves(self, cue: Cue) -> bool:
        tx, proposal = self.tx, self.tx.proposals.get(cue.proposal_id)
        voters = roster_for(tx, tx.projects.get(proposal.project_id), [proposal])
        return proposal.version == cue.version and tally(tx, proposal, voters).approves(self.person.id)

    def _on_an_errand(self) -> bool:
        errand = errand_at(self.tx, self.channel, self.event.message)
        if errand is None:
            return False
        origin, confirms = self._origin(errand.thread), self.event.emoji == APPROVE
        if not confirms or was_up(self.tx, errand, origin):
            self.press(origin, f"{'do' if confirms else 'cancel'} {errand.id}")
        else:
            whisper(self.tx, origin, self.person.account, presses.too_early())
        return True

    def _on_a_suggestion(self) -> bool:
        posted = self.tx.posts.find(channel_id=self.channel.id, external_id=self.event.message)
        remark = self.tx.remarks.find(key=posted.key) if posted else None
        if remark is None or remark.card_id is None:
            return False
        thread = thread_under(self.tx, self.tx.cards.get(remark.card_id), self.channel)
        self.press(self._origin(thread), f"suggest {'take' if self.event.emoji == APPROVE else 'decline'} {remark.id}")
        return True

    def _on_no_card(self) -> None:
        tx, channel, event = self.tx, self.channel, self.event
        if not event.removed and is_lost_post(tx, channel, event.message, own=event.on_own):
            whisper(tx, Origin(channel, event.at), self.person.account, vote_wording.card_is_lost())
        # It may be on a card whose post has arrived, but is not on record yet.
        for unsure in tx.posts.where(channel_id=channel.id, external_id=None):
            if card := tx.cards.find(key=unsure.key):
                queue(tx, RereadCard(channel.installation, Place(channel.external_id, card.thread), card.id))
