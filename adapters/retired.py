"""Released names that the product no longer needs. `minutebook._old_paths` serves them from their old paths."""

from typing import Any

from minutebook.bot.events import APPROVE, REJECT


def vote_of(emoji: dict[str, Any]) -> str | None:
    from minutebook.adapters.discord.history import emoji_of

    return found if (found := emoji_of(emoji)) in (APPROVE, REJECT) else None


def vote(event: dict[str, Any]) -> str | None:
    from minutebook.adapters.matrix.messages import emoji_of

    return found if (found := emoji_of(event)) in (APPROVE, REJECT) else None
