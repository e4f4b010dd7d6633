"""A tool is declared once: its docstring and fields are what a client is shown, and `run` is what it does."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar

from pydantic import Field, ValidationError

from minutebook.adapters.mcp.arguments import AS_CARD, Arguments
from minutebook.adapters.mcp.desk import Desk, ToolError
from minutebook.bot.features.work.formats.handoffs import Handoff
from minutebook.bot.features.work.rules.hands import access_card, held_by, is_agent, require_action
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.text import one_line

# Markdown, or an object for JSON.
Answer = str | dict[str, Any]
Under = Annotated[
    str,
    Field(
        max_length=41,
        description="The card that you do this for, such as H1; you are then held to its permissions. "
        "Needed while you or your person hold a card. While only your person does, 'none' marks other work.",
    ),
    AS_CARD,
]
_MOST_ERRORS = 10


class Tool(Arguments):
    writes: ClassVar[bool] = True

    @classmethod
    def name(cls) -> str:
        return re.sub("(?<=[a-z])(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Tool":
        try:
            return cls.model_validate(dict(arguments))
        except ValidationError as error:
            causes = (
                f"{one_line('.'.join(map(str, e['loc'])), 60)}: {e['msg']}" for e in error.errors()[:_MOST_ERRORS]
            )
            raise ToolError(
                f"{'; '.join(causes)}. {cls.name()} takes: {', '.join(cls.model_fields) or 'nothing'}."
            ) from None

    def subject(self) -> str:
        """What it will search for. The bot embeds that before the call's transaction begins."""
        return ""

    @abstractmethod
    def run(self, desk: Desk) -> Answer: ...


def binding_cards(desk: Desk) -> list[Handoff]:
    """Those given to the agent itself. It is free of one only by ending it, which its giver sees."""
    return [card for card in held_by(desk.board, desk.hand) if is_agent(card.terms.receiver)]


def card_named(desk: Desk, under: str) -> str:
    """In full, so that "1" is recorded as H1."""
    return access_card(desk.board, under).id


def card_for(desk: Desk, under: str) -> str:
    """The card that binds a call. Forgetting to name it must not lift its limits."""
    if under and under.casefold() != "none":
        return card_named(desk, under)
    if binding := binding_cards(desk):
        raise ToolError(
            f"You hold {', '.join(card.id for card in binding)}. Set `under` to the card that this is for. "
            "For other work, first finish or decline it with answer_card."
        )
    if not under and (held := held_by(desk.board, desk.hand)):
        raise ToolError(
            f"Your person holds {', '.join(card.id for card in held)}. Set `under` to the card that this is for, "
            "or to 'none' if it is other work that your person asked for."
        )
    return ""


def require(desk: Desk, under: str, action: str) -> None:
    if card := card_for(desk, under):
        require_action(desk.board, replace(desk.hand, under=card), action)


def refuse_credentials(texts: Iterable[str]) -> None:
    if any(map(has_credential, texts)):
        raise ToolError("That holds what looks like a password or a key, and would go into Git. Leave it out.")
