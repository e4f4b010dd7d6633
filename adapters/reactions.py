"""Which reactions reach the core, whatever the platform."""

from minutebook.bot.events import APPROVE, PIN, REACTIONS, REJECT

# Variation selectors and skin tones.
_VARIANTS = dict.fromkeys((0xFE0E, 0xFE0F, *range(0x1F3FB, 0x1F400)))
_BY_BARE_FORM = {emoji.translate(_VARIANTS): emoji for emoji in REACTIONS}


def known(sign: str) -> str | None:
    """An emoji as `REACTIONS` spells it, or None if it is not one of them."""
    return _BY_BARE_FORM.get(sign.translate(_VARIANTS))


def matters_anywhere(emoji: str) -> bool:
    """The others are dropped where the platform says that the message is not the bot's."""
    return emoji in (APPROVE, REJECT, PIN)
