"""What keyboards, formatting and good manners add to a command."""

import re
from collections.abc import Iterator

from minutebook.bot.formats.text import narrow

_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
# People paste the bot's own hints, formatting and all.
_WRAPPED = re.compile(r"(?P<mark>```|`|\*\*|\*|__|_)(?P<inside>(?:(?!(?P=mark)).)+)(?P=mark)[.!]?", re.DOTALL)
_WRAPPED_WORD = re.compile(r"(?P<mark>\*\*|\*|__|_)(?P<inside>/?[A-Za-z]{1,30}[:：]?)(?P=mark)")
_WRAPPED_ID = re.compile(r"(`|\*\*|\*|_)(#?[A-Za-z]\d{1,9})\1")
_COURTESY = re.compile(
    r"(?:[\s,，.!。！]{0,3}(?:\b(?:please|pls|plz|thanks|thank you|thx)\b|谢谢|[👍👌✅✔🙏🎉🚀🙂😊💯🏻-🏿\ufe0f]"
    r"|:(?:\+1|thumbsup|ok_hand|white_check_mark|pray|tada|rocket|slightly_smiling_face|100|skin-tone-\d):)){1,6}"
    r"[.!。！]{0,3}$",
    re.IGNORECASE,
)
# Anything longer has free text, which is kept as it is.
_SHORT = 120


def unformatted(text: str) -> str:
    """Without the bold, italics or code marks around the whole, or the bold or italics of the first word."""
    text = text.strip().strip(_INVISIBLE)
    if not text.startswith(("`", "*", "_")):
        return text
    if whole := _WRAPPED.fullmatch(text):
        inside = whole["inside"].strip()
        # A block that begins with "run:" is likelier to come from a CI file than to be meant for one's machine.
        return text if whole["mark"] == "```" and inside.lower().startswith("run") else inside
    # Not code marks: "`question:` didn't work" is about the command.
    first = _WRAPPED_WORD.match(text)
    return first["inside"] + text[first.end() :] if first else text


def spellings(text: str) -> Iterator[tuple[str, str]]:
    """Ways to read a command's arguments, the most literal first: what to match, and the same as typed."""
    yield narrow(text, signs=False), text
    yield narrow(text), text
    if len(text) <= _SHORT and (bare := without_courtesy(_WRAPPED_ID.sub(r"\2", text))):
        yield narrow(bare), bare


def without_courtesy(text: str) -> str:
    return _COURTESY.sub("", text) if len(text) <= _SHORT else text


def is_courtesy(text: str) -> bool:
    return not without_courtesy(text)
