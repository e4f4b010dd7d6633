"""Work items, claims and hand-off cards."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, field_validator

from minutebook.adapters.mcp.arguments import AS_CARD, AS_ITEM, Arguments, is_structure
from minutebook.adapters.mcp.decisions import bounded, decision_view, governing
from minutebook.adapters.mcp.desk import Desk
from minutebook.adapters.mcp.tool import Answer, Tool, Under, binding_cards, card_for, card_named, refuse_credentials
from minutebook.adapters.mcp.views import card_view, claim_view, item_view, key_of
from minutebook.bot.features.work.formats import items as work_items
from minutebook.bot.features.work.formats.board import item_path, number_of
from minutebook.bot.features.work.formats.handoffs import ANSWERS
from minutebook.bot.features.work.formats.labelled import is_nothing
from minutebook.bot.features.work.formats.permissions import Permissions, read_patterns, write_permissions
from minutebook.bot.features.work.rules import claims, requests
from minutebook.bot.features.work.rules.deciding import access_item, words_in
from minutebook.bot.features.work.rules.hands import access_card, is_agent
from minutebook.bot.formats.pack_files import Unreadable
from minutebook.bot.formats.pack_text import write_who
from minutebook.bot.formats.text import clean, one_line

ItemId = Annotated[
    str, Field(pattern=r"^#?[Ww]?[1-9][0-9]{0,8}$", description="A work item's id, such as W1."), AS_ITEM
]
CardId = Annotated[str, Field(max_length=41, description="A card's id, such as H1."), AS_CARD]
_PATHS = "From the repository's root. A path covers all that is under it; *, ? and ** are wildcards."
_MINUTE = timedelta(minutes=1)
_LOG_ENTRIES = 10
_AGENT = re.compile(r" ?['’]s agent$", re.IGNORECASE)


def _number(item_id: str) -> int:
    return int(item_id.lstrip("#Ww"))


def _named(desk: Desk, text: str) -> str:
    """A person or their agent, as a file names them."""
    if is_nothing(text := one_line(clean(text))):
        return ""
    name = _AGENT.sub("", text).removeprefix("@")
    who = desk.person(name)
    return write_who(replace(who, name=f"{who.name}'s agent") if _AGENT.search(text) else who)


def _perform(desk: Desk, request: requests.Request, under: str) -> requests.Outcome:
    refuse_credentials(words_in(request))
    return desk.perform(request, under)


def _claims(desk: Desk) -> list[dict[str, str]]:
    return [claim_view(claim) for claim in claims.standing(desk.board.claims, desk.now)]


class ListWork(Tool):
    """List the open work items with their next steps, the cards under way, and who has claimed which paths."""

    writes: ClassVar[bool] = False

    def run(self, desk: Desk) -> Answer:
        today = desk.today()
        parts = {"due": today.due, "ready": today.ready, "waiting": today.waiting}
        cards = [card for card in desk.board.cards.values() if card.live]
        return {
            "you": desk.hand.who.name,
            "today": str(today.day),
            **{name: [item_view(it, today.stale.get(it.number)) for it in items] for name, items in parts.items()},
            "cards": [card_view(card) | {"for_you": desk.hand.answers_to(card.terms.receiver)} for card in cards],
            "claims": _claims(desk),
            "unusable_files": dict(today.problems),
        }


class ReadWork(Tool):
    """Read one work item, open or done, with its notes, its cards and the last ten entries of its log."""

    writes: ClassVar[bool] = False
    item: ItemId

    def run(self, desk: Desk) -> Answer:
        board = desk.board
        item = access_item(board, _number(self.item))
        cards = [c for c in board.cards.values() if item.number in (c.opened, number_of(board.card_paths[c.id]))]
        entries = [entry for entry in work_items.log_entries(board.log(item.number)) if entry != f"# Log of {item.id}"]
        problem = board.problems.get(item_path(item.number))
        return {
            **item_view(item, desk.today().stale.get(item.number)),
            **({"unusable_file": problem} if problem else {}),
            "notes": item.notes,
            "cards": [*map(card_view, cards)],
            "log": entries[-_LOG_ENTRIES:],
        }


class _Status(Tool):
    progress: str | None = Field(None, description="How far the work has got.")
    next_step: str | None = Field(None, description="What to do next, clear enough for someone new to it.")
    waiting_on: str | None = Field(None, description="Who or what it waits for.")
    deadline: str | None = Field(None, description="A date, such as 2027-03-31.")
    owner: str | None = Field(None, max_length=200, description='A name, such as "Kim" or "Kim\'s agent".')
    under: Under = ""

    def _values(self, desk: Desk) -> dict[work_items.Field, str]:
        given = self.model_dump(exclude_none=True)
        if self.owner:
            given["owner"] = _named(desk, self.owner)
        return {name: given[key_of(name)] for name in work_items.Field if key_of(name) in given}


class OpenWork(_Status):
    """Open a work item. It is yours, unless you name an owner. The whole team can read it."""

    title: str

    def run(self, desk: Desk) -> Answer:
        outcome = _perform(desk, requests.OpenItem(self._values(desk)), card_for(desk, self.under))
        return item_view(desk.board.items[outcome.number or 0])


class LogEntry(Arguments):
    done: str = Field(description="What was done.")
    why: str = Field("", description="Why it was done that way.")
    unresolved: str = Field("", description="What is still unresolved.")


class UpdateWork(_Status):
    """Change a work item, add to its log, or finish it. Before you stop, give a log entry and the next step.

    A field that is left out stays, and an empty one is cleared. With only the id, it confirms that the status stands.
    """

    item: ItemId
    title: str | None = None
    state: Literal["open", "done"] | None = None
    log: LogEntry | None = Field(None, description="An entry for the item's log: what was done since the last one.")

    @field_validator("log", mode="before")
    @classmethod
    def _plain_text_is_what_was_done(cls, log: Any) -> Any:
        return {"done": log} if isinstance(log, str) and not is_structure(log) else log

    def run(self, desk: Desk) -> Answer:
        stretch = work_items.Stretch(**self.log.model_dump()) if self.log else None
        request = requests.UpdateItem(_number(self.item), self._values(desk), stretch)
        _perform(desk, request, card_for(desk, self.under))
        return item_view(desk.board.items[request.number], desk.today().stale.get(request.number))


class ClaimPaths(Tool):
    """Claim paths before you work on them. If someone holds one, you are told who. Claim again to renew.

    You are told of the decisions that hold for those paths.
    """

    paths: list[str] = Field(min_length=1, description=_PATHS)
    minutes: int = Field(
        requests.CLAIM_LENGTH // _MINUTE, ge=1, le=claims.LONGEST // _MINUTE, description="Until it expires."
    )
    under: Under = ""

    def run(self, desk: Desk) -> Answer:
        request = requests.ClaimPaths(tuple(self.paths), self.minutes * _MINUTE)
        claimed = [*_perform(desk, request, card_for(desk, self.under)).paths]
        answer: dict[str, Any] = {"claimed": claimed, "claims": _claims(desk)}
        try:
            found = [*governing(desk, claimed).values()]
        except Unreadable as error:
            # The claim has been made.
            return answer | {"decisions": [], "warning": f"The decisions cannot be read: {error}"}
        views = [decision_view(each, desk.day) | {"files": met} for each, met in found]
        return answer | bounded(views)


class ReleasePaths(Tool):
    """End your claims."""

    paths: list[str] = Field([], description="The paths to release. Default: all that you have claimed.")

    def run(self, desk: Desk) -> Answer:
        outcome = _perform(desk, requests.ReleasePaths(tuple(self.paths)), "")
        return {"released": [*outcome.paths], "claims": _claims(desk)}


class ReadCard(Tool):
    """Read one hand-off card, in whatever state. list_work shows those under way."""

    writes: ClassVar[bool] = False
    card: CardId

    def run(self, desk: Desk) -> Answer:
        return card_view(access_card(desk.board, self.card))


class Grants(Arguments):
    read: list[str] = Field([], description=_PATHS)
    write: list[str] = Field([], description="Paths that the receiver may change, and so also read.")
    actions: list[Annotated[str, Field(pattern=r"^\w[\w .-]{0,39}$")]] = Field(
        [],
        description="What the receiver may do: any of work, handoff, propose, search and run, or its own tools' names.",
    )


class GiveCard(Tool):
    """Write a hand-off card, the only way to pass work on. Its id and your name are filled in for you."""

    to: str = Field(max_length=200, description='The receiver, such as "Kim" or "Kim\'s agent".')
    task: str = Field(description="What to do.")
    basis: str = Field(description="What it rests on: decisions, files, findings.")
    done_criteria: str = Field(description="How to tell that it is done.")
    deadline: str = Field(description="A date, such as 2027-03-31.")
    permissions: Grants = Field(description="What the receiver may do, and never more than you may. {} grants nothing.")
    item: ItemId | None = Field(None, description="The work item that it is about, such as W1.")
    under: Annotated[str, AS_CARD] = Field(
        "", max_length=41, description="The card whose work you pass on. Needed while you hold one."
    )

    def run(self, desk: Desk) -> Answer:
        asked = self.permissions
        granted = Permissions(read_patterns(asked.read), read_patterns(asked.write), tuple(asked.actions))
        fields = {
            "to": _named(desk, self.to),
            "task": self.task,
            "basis": self.basis,
            "done criteria": self.done_criteria,
            "deadline": self.deadline,
            "permissions": "\n".join(write_permissions(granted)),
        }
        request = requests.GiveCard(fields, _number(self.item) if self.item else None)
        outcome = _perform(desk, request, "" if is_nothing(self.under) else card_named(desk, self.under))
        return card_view(desk.board.cards[outcome.card])


class AnswerCard(Tool):
    """Accept, decline or finish a card that is for you, or withdraw one that you gave."""

    card: CardId
    answer: Literal["accept", "decline", "done", "withdraw"]
    reason: str = Field("", description="Why it is declined, or what came of it.")
    open_work: bool = Field(False, description="With accept: open a work item that has the card as its origin.")

    @field_validator("answer", mode="before")
    @classmethod
    def _a_state_names_its_answer(cls, answer: Any) -> Any:
        return next((word for word, state in ANSWERS.items() if state.value == answer), answer)

    def run(self, desk: Desk) -> Answer:
        request = requests.AnswerCard(self.card, ANSWERS[self.answer], self.reason, self.open_work)
        outcome = _perform(desk, request, self._under(desk))
        return card_view(desk.board.cards[outcome.card])

    def _under(self, desk: Desk) -> str:
        """An agent that holds a card answers its own cards and those that it gave under one, but not its person's."""
        terms, binding = access_card(desk.board, self.card).terms, [card.id for card in binding_cards(desk)]
        if not binding or (self.answer != "withdraw" and is_agent(terms.receiver)):
            return ""
        return terms.under if terms.under in binding else binding[0]
