"""What people put before the bot's name, the same on every platform."""

import re

_GREETING = re.compile(r"\s*(?:hey|hi|hello|ok|okay)[,，\s]+", re.IGNORECASE)


def opens(before: str, after: str) -> bool:
    """Whether a mention between these is only an address. A greeting with nothing after it is the message."""
    return not before.strip() or bool(_GREETING.fullmatch(before) and re.search(r"\w", after))
