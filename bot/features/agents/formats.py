"""Shell commands in chat and what they print, and what a turn and a daemon say about notes kept at home."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from minutebook.bot.formats.text import clean

LONGEST_COMMAND = 2000
_FENCED = re.compile(r"```(?:(?:sh|bash|zsh|shell|console)?[ \t]*\n)?(?P<inside>.*)```", re.DOTALL)
_SUGGESTION = re.compile(r"^[ \t>*`-]{0,8}run:[ \t*]{0,4}(?P<command>[^\n]+)", re.IGNORECASE | re.MULTILINE)
_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")


def read_command(text: str) -> str:
    """Without the backticks that people put round it to keep the chat from restyling it."""
    text = text.strip()
    if fenced := _FENCED.fullmatch(text):
        return fenced["inside"].strip()
    return text[1:-1].strip() if text.count("`") == 2 and text[0] == text[-1] == "`" else text


def suggestion_in(answer: str) -> str | None:
    """The command on the first line of an answer that begins with `run:`."""
    found = _SUGGESTION.search(answer)
    if not found:
        return None
    command = clean(found["command"])
    # The line may be set as code whole, or only the command may.
    opened = found[0].lower().partition("run:")[0].count("`") % 2
    command = command.rpartition("`")[0].strip() if opened else read_command(command)
    return command if 0 < len(command) <= LONGEST_COMMAND and command != "COMMAND" else None


def read_output(text: str) -> str:
    # The mark keeps the first line's indent, which in `git status -s` has a meaning.
    return clean("|" + _COLOURS.sub("", text))[1:]


class Borrow(BaseModel):
    kind: Literal["borrow"] = "borrow"
    # Also the relay's topic for the answer.
    loan: str
    notes: list[str]
    # The messages whose answers drew on such notes, and so were left with the daemon too.
    answers: list[int]


class Lent(BaseModel):
    kind: Literal["lent"] = "lent"
    loan: str
    notes: dict[str, str]
    answers: dict[int, str]


class Hold(BaseModel):
    kind: Literal["hold"] = "hold"
    message: int
    answer: str


RELAYED: TypeAdapter[Borrow | Hold] = TypeAdapter(Annotated[Borrow | Hold, Field(discriminator="kind")])
