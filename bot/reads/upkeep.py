"""Finding what in a pack needs upkeep, and the item that a button means."""

from datetime import date

from minutebook.bot.reads.changes import access_item
from minutebook.bot.reply import Refused
from minutebook.bot.rules import upkeep as rules
from minutebook.bot.rules.digest import by_urgency
from minutebook.bot.rules.upkeep import MOST_SHOWN, Review, Upkeep
from minutebook.bot.wording import upkeep as wording
from minutebook.storage.records.pack import Item, Kind, Who
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def notebook(project: Project) -> str:
    """In place of an installation, among the marks."""
    return f"upkeep:{project.id}"


def noted(tx: Tx, project: Project) -> set[str]:
    return {mark.name for mark in tx.marks.where(installation=notebook(project))}


def all_upkeep(tx: Tx, project: Project, today: date) -> Upkeep:
    ended, reviews, left_behind = _needing_upkeep(tx, project, today, noted(tx, project))
    shown = tuple(Review(each, proposer_of(tx, project, each)) for each in reviews[:MOST_SHOWN])
    return Upkeep(tuple(ended), shown, len(reviews), tuple(left_behind))


def upkeep_to_tell(tx: Tx, project: Project, today: date, channel: Channel, *, weekly: bool) -> Upkeep:
    """What a scheduled digest has not told this channel. The weekly one repeats all but the reviews."""
    told = noted(tx, project)
    ended, reviews, left_behind = _needing_upkeep(tx, project, today, told)
    if not weekly:
        ended = [each for each in ended if rules.end_told(each, channel.id) not in told]
        left_behind = [each for each in left_behind if rules.leaving_told(each, channel.id) not in told]
    reviews = [each for each in reviews if rules.review_told(each, channel.id) not in told]
    shown = []
    for each in reviews[:MOST_SHOWN]:
        proposer = proposer_of(tx, project, each)
        shown.append(
            Review(each, proposer, "" if rules.proposer_asked(each) in told else _id_in(tx, channel, proposer))
        )
    return Upkeep(tuple(ended), tuple(shown), len(reviews), tuple(left_behind))


def _needing_upkeep(tx: Tx, project: Project, today: date, told: set[str]) -> list[list[Item]]:
    pack, in_hand = tx.revisions.pack(project), rules.in_hand(tx.proposals.waiting(project.id))
    questions = by_urgency(pack.section(Kind.QUESTION))
    gone = {owner for owner in {each.owner for each in questions} if owner and has_left(tx, project, owner)}
    found = (
        rules.ended(pack, today),
        rules.open_reviews(pack, today, told),
        [each for each in questions if each.owner in gone],
    )
    return [[each for each in items if each.id not in in_hand] for items in found]


def has_left(tx: Tx, project: Project, who: Who) -> bool:
    """Of a group, a name written by hand or someone never met, that cannot be known."""
    account = None if who.group else tx.accounts.by_handle(who.handle)
    if account is None:
        return False
    sides = {side.id for side in tx.sides.where(project_id=project.id)}
    return not any(seat.side_id in sides for seat in tx.memberships.of_person(account.person_id))


def proposer_of(tx: Tx, project: Project, decision: Item) -> Who:
    return tx.revisions.touching(project.id, decision.kind, decision.number)[0].proposer


def _id_in(tx: Tx, channel: Channel, who: Who) -> str:
    account = tx.accounts.by_handle(who.handle)
    seats = tx.memberships.of_person(account.person_id) if account else []
    return next((seat.external_id for seat in seats if seat.channel_id == channel.id), "")


def access_as_seen(tx: Tx, project: Project, item_id: str, seal: str | None) -> Item:
    """With a seal, only while the item is what its button was made for."""
    pack, kind, number = tx.revisions.pack(project), Kind(item_id[0].upper()), int(item_id[1:])
    if not pack.find(kind, number) and tx.revisions.touching(project.id, kind, number):
        raise Refused(wording.gone(f"{kind}{number}"))
    item = access_item(pack, item_id)
    if seal and seal.lower() != rules.seal(item):
        raise Refused(wording.changed(item))
    return item


def require_not_in_hand(tx: Tx, project: Project, item: Item) -> None:
    if proposal := rules.in_hand(tx.proposals.waiting(project.id)).get(item.id):
        raise Refused(wording.in_hand(item, proposal))
