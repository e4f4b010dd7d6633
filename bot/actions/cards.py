"""Putting a proposal's cards up, and keeping them true."""

from collections.abc import Sequence
from dataclasses import dataclass

from minutebook.bot import hooks
from minutebook.bot.actions.lockout import watch_policy
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import queue, set_timer
from minutebook.bot.jobs import ProjectJob
from minutebook.bot.reads.ballots import was_restored
from minutebook.bot.reads.comparing import bearing_on, compared_in
from minutebook.bot.reads.decisions import embedded_mark
from minutebook.bot.reads.objections import within_earshot
from minutebook.bot.reads.projects import homes, readership, reads_project
from minutebook.bot.reads.proposals import live_cards, roster_for, tally, thread_under
from minutebook.bot.reads.remarks import remarks_on
from minutebook.bot.reads.repository import refusal_line
from minutebook.bot.reply import Reply
from minutebook.bot.search_jobs import Compare
from minutebook.bot.wording import cards as wording
from minutebook.bot.wording.blocks import around, small
from minutebook.bot.wording.projects import naming
from minutebook.storage.records.pack import ItemChange
from minutebook.storage.records.places import Channel
from minutebook.storage.records.review import Card, Hint, Proposal, Relation, State
from minutebook.storage.tx import Tx


@dataclass(frozen=True)
class RenewCards(ProjectJob):
    pass


def post_cards(tx: Tx, proposal: Proposal) -> None:
    """One where it was made, and one in the home channel of each side that has none."""
    places: list[tuple[Channel, str | None]] = []
    covered = [channel for _, channel in live_cards(tx, proposal)]
    if proposal.channel_id and not covered:
        made_in = tx.channels.get(proposal.channel_id)
        if made_in.present and reads_project(tx, made_in, proposal.project_id):
            places, covered = [(made_in, proposal.thread)], [made_in]
    sides = {channel.side_id for channel in covered}
    places += [(home, None) for home in homes(tx, proposal.project_id) if home.side_id not in sides]
    for channel, thread in places:
        post_card(tx, proposal, channel, thread)


def post_card(tx: Tx, proposal: Proposal, channel: Channel, thread: str | None) -> None:
    card = tx.cards.add(Card(proposal.id, proposal.version, channel.id, thread, new_key()))
    post(tx, channel, thread, card_text(tx, proposal, card, channel), key=card.key)


def refresh_cards(tx: Tx, proposal: Proposal) -> None:
    for card in tx.cards.standing(proposal):
        channel = tx.channels.get(card.channel_id)
        # A side that has left learns nothing more.
        inside = reads_project(tx, channel, proposal.project_id)
        _edit(tx, card, channel, card_text(tx, proposal, card, channel) if inside else wording.left_behind(proposal))
    for follow in hooks.cards_refreshed:
        follow(tx, proposal)


def compare_soon(tx: Tx, proposal: Proposal) -> None:
    """For a new text, before its cards go up."""
    tx.hints.delete(proposal_id=proposal.id)
    if compared_in(proposal) and not proposal.by_act:
        queue(tx, Compare(proposal.id, proposal.version))


def save_hints(tx: Tx, compared: Proposal, hints: Sequence[Hint]) -> None:
    proposal = tx.proposals.get(compared.id)
    if proposal.state is not State.WAITING or proposal.version != compared.version:
        return
    project = tx.projects.get(proposal.project_id)
    before = bearing_on(tx, project, proposal)
    for hint in hints:
        tx.hints.add(hint)
    if bearing_on(tx, project, proposal) != before:
        refresh_cards(tx, proposal)


def follow_dropped(tx: Tx, proposal: Proposal) -> None:
    """After a proposal has closed without being published, or been erased: search and other cards may show it."""
    tx.hints.delete(proposal_id=proposal.id)
    tx.decision_vectors.delete(project_id=proposal.project_id, proposal_id=proposal.id)
    if any(not vote.approve for vote in tx.votes.on(proposal)):
        tx.marks.set(*embedded_mark(proposal.project_id), None)
        if not proposal.changes:
            for waiting in tx.proposals.waiting(proposal.project_id):
                refresh_cards(tx, waiting)


def refresh_revision_cards(tx: Tx, project_id: int, revision: int) -> None:
    """For when the revision's commit or push has moved on."""
    for proposal in tx.proposals.where(project_id=project_id, state=State.PUBLISHED, revision=revision):
        for card, channel in live_cards(tx, proposal):
            _edit(tx, card, channel, card_text(tx, proposal, card, channel))
        _lapse_hints(tx, proposal)


def _lapse_hints(tx: Tx, published: Proposal) -> None:
    """Those about a decision that it changed or removed."""
    changed = {each.before.id for each in published.changes if isinstance(each, ItemChange) and each.before}
    for waiting in tx.proposals.waiting(published.project_id) if changed else ():
        hints = tx.hints.where(proposal_id=waiting.id)
        if any(hint.about in changed and hint.relation is not Relation.COMPATIBLE for hint in hints):
            refresh_cards(tx, waiting)


def retire_cards(tx: Tx, proposal: Proposal) -> None:
    for card, channel in live_cards(tx, proposal):
        _edit(tx, card, channel, wording.retired(proposal))


def renew_cards(tx: Tx, project_id: int) -> None:
    """After the project's channels or people have changed. It counts again, and publishes nothing."""
    for proposal in tx.proposals.waiting(project_id):
        refresh_cards(tx, proposal)
        post_cards(tx, proposal)
    tell_of_people(tx, project_id)


def tell_of_people(tx: Tx, project_id: int) -> None:
    for follow in hooks.people_changed:
        follow(tx, project_id)


def seats_changed(tx: Tx, channel: Channel, *, only_arrivals: bool = False) -> None:
    """By a timer, so that a hundred changes at once renew the cards once."""
    if channel.side_id:
        project_id = tx.sides.get(channel.side_id).project_id
        watch_policy(tx, project_id, only_arrivals=only_arrivals)
        if tx.proposals.count(project_id=project_id, state=State.WAITING):
            set_timer(tx, f"cards:{project_id}", tx.now, RenewCards(project_id))
        tell_of_people(tx, project_id)


def under_card(tx: Tx, proposal: Proposal, reply: Reply, *, but: Channel | None = None) -> Channel | None:
    """Say something under the first card, which is usually the proposer's. Returns where."""
    for card, channel in live_cards(tx, proposal)[:1]:
        if not (but and but.id == channel.id):
            post(tx, channel, thread_under(tx, card, channel), reply)
        return channel
    return None


def _edit(tx: Tx, card: Card, channel: Channel, reply: Reply) -> None:
    post(tx, channel, card.thread, reply, key=card.key, update=True)


def card_text(tx: Tx, proposal: Proposal, card: Card, channel: Channel) -> Reply:
    reply = _card(tx, proposal, channel)
    if proposal.state is not State.WAITING:
        return naming(tx.projects.get(proposal.project_id), channel, reply)
    above = [text(tx, proposal, card) for text in hooks.above_card]
    below = [text(tx, proposal, channel) for text in hooks.below_card]
    offers = [found for offer in hooks.offers_on_card if (found := offer(tx, proposal, channel))]
    reply = around(reply, above=above, below=map(small, below))
    for each in offers:
        reply = around(reply, below=each.drawn(buttons=False), buttons=each.foot)
    return naming(tx.projects.get(proposal.project_id), channel, reply)


def _card(tx: Tx, proposal: Proposal, channel: Channel) -> Reply:
    project = tx.projects.get(proposal.project_id)
    if proposal.state is State.PUBLISHED:
        if proposal.revision is None:
            (receipt,) = tx.receipts.where(project_id=project.id, proposal_id=proposal.id)
            return wording.recorded(receipt.approved)
        (revision,) = tx.revisions.where(project_id=project.id, number=proposal.revision)
        return wording.published(project, proposal, revision, "" if revision.pushed else refusal_line(tx, project.id))
    if proposal.state is not State.WAITING:
        return wording.closed(proposal)
    pack = tx.revisions.pack(project)
    bearing = bearing_on(tx, project, proposal)
    standing = wording.Standing(
        project,
        pack,
        proposal,
        tally(tx, proposal, roster_for(tx, project, [proposal])),
        [found.item for found, relation in bearing if not (relation or found.declined)],
        readership(tx, tx.sides.get(proposal.joining_id)) if proposal.joining_id else None,
        was_restored(tx, proposal),
        [(found.item, relation) for found, relation in bearing if relation and not found.declined],
        [(found.item, found.declined) for found, _ in bearing if found.declined],
        remarks_on(tx, proposal, channel),
    )
    near = within_earshot(tx, channel) if standing.tally.objections else set()
    return wording.waiting(standing, near)
