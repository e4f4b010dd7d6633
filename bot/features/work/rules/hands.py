"""Whose hands the work is in, and what the cards that they act for allow."""

from dataclasses import dataclass, replace

from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.formats.handoffs import Handoff, State, Terms
from minutebook.bot.features.work.formats.permissions import Permissions
from minutebook.bot.features.work.rules.permissions import Act, excess
from minutebook.bot.features.work.wording import handoffs as wording
from minutebook.bot.reply import Refused
from minutebook.storage.records.pack import Who

LONGEST_CHAIN = 20
_AGENT = "'s agent"


@dataclass(frozen=True, slots=True)
class Hand:
    """A person or an agent at work. On files alone, a name is all that is known of them."""

    who: Who
    agent: bool = False
    # The accounts that it answers for. With none, it answers only to its name.
    handles: frozenset[str] = frozenset()
    # The card that it acts for, and is held to.
    under: str = ""
    # Tells one of a person's agents from another. They share cards, but not claims.
    instance: str = ""

    @property
    def holder(self) -> Who:
        return replace(self.who, name=f"{self.who.name} ({self.instance})") if self.instance else self.who

    def answers_to(self, who: Who) -> bool:
        if who.handle and self.handles:
            return who.handle in self.handles
        another = who.handle and self.who.handle and who.handle != self.who.handle
        return not another and person_name(who) == person_name(self.who)


def person_name(who: Who) -> str:
    """A person and their agent go by one name."""
    return who.name.casefold().replace("’", "'").removesuffix(_AGENT)


def is_agent(who: Who) -> bool:
    return who.name.casefold().replace("’", "'").endswith(_AGENT)


def held_by(board: Board, hand: Hand) -> list[Handoff]:
    return [c for c in board.cards.values() if c.state is State.ACCEPTED and hand.answers_to(c.terms.receiver)]


def access_card(board: Board, card_id: str) -> Handoff:
    name = card_id.lstrip("#").upper()
    card = board.cards.get(name) or board.cards.get(f"H{name}")
    if card is None:
        raise Refused(wording.no_such_card(card_id))
    return card


def chain(board: Board, terms: Terms, *, in_force: bool = True) -> list[Terms]:
    """The terms, then those of each card above. Refused unless every link holds, and is `in_force` if asked."""
    links = [terms]
    while True:
        last = links[-1]
        above = access_card(board, last.under) if last.under else None
        if (extra := excess(last.permissions, above.terms.permissions if above else None)) != Permissions():
            raise Refused(wording.wider(extra, last.under))
        if above is None:
            return links
        if len(links) == LONGEST_CHAIN:
            raise Refused(wording.chain_too_long(LONGEST_CHAIN))
        if in_force and above.state is not State.ACCEPTED:
            raise Refused(wording.not_in_force(above))
        if not Hand(last.giver, handles=frozenset(filter(None, [last.giver.handle]))).answers_to(above.terms.receiver):
            raise Refused(wording.not_the_receiver(above))
        if Act.HANDOFF not in above.terms.permissions.actions:
            raise Refused(wording.action_not_granted(above.id, Act.HANDOFF))
        links.append(above.terms)


def bounds(board: Board, hand: Hand) -> list[Permissions]:
    """The permissions that must all allow what the hand does. None at all if it acts for no card."""
    if not hand.under:
        return []
    card = access_card(board, hand.under)
    if not hand.answers_to(card.terms.receiver):
        raise Refused(wording.not_the_receiver(card))
    if card.state is not State.ACCEPTED:
        raise Refused(wording.not_in_force(card))
    return [terms.permissions for terms in chain(board, card.terms)]


def require_action(board: Board, hand: Hand, action: str) -> None:
    if not all(action in each.actions for each in bounds(board, hand)):
        raise Refused(wording.action_not_granted(hand.under, action))
