"""The button or the emoji that someone means by what they typed."""

import re
from collections.abc import Sequence

from minutebook.adapters.reactions import known
from minutebook.bot.events import APPROVE, NODS, NUMBERS, PIN, REJECT
from minutebook.bot.reply import Button

_NAMES = {
    APPROVE: ("yes", "approve", "+", "white_check_mark"),
    REJECT: ("no", "reject", "-", "x"),
    NODS[0]: ("+1", "thumbsup"),
    NODS[1]: ("check", "heavy_check_mark"),
    PIN: ("pin", "pushpin"),
} | {keycap: (str(number),) for number, keycap in enumerate(NUMBERS, 1)}
_EMOJI = {name: emoji for emoji, names in _NAMES.items() for name in names}


def emoji_named(word: str) -> str | None:
    word = word.strip(":").lower()
    emoji = _EMOJI.get(word) or known(word) or word.strip("\ufe0f")
    return None if emoji.isascii() or len(emoji) > 12 else emoji


def buttons_named(buttons: Sequence[Button], typed: str) -> list[Button]:
    """Those that fit best: by the whole label, its first words, its start, or words within it."""
    wanted = re.escape(_plain(typed.strip("[]")))
    for pattern in (f"^{wanted}$", rf"^{wanted}(?!\w)", f"^{wanted}", rf"(?<!\w){wanted}(?!\w)"):
        if fitting := [button for button in buttons if re.search(pattern, _plain(button.label))]:
            return fitting
    return []


def _plain(label: str) -> str:
    return " ".join(label.casefold().split())
