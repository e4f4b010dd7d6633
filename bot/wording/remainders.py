"""What stands in for text that is not posted unasked."""

from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import counted, typed


def goes_on(messages: int, *, kept: bool) -> Reply:
    how = f"To read on, say {typed('more')}." if kept else "I can't keep the rest, so please ask for a smaller part."
    return Reply(f"This reply goes on for {counted(messages, 'more message')}. {how}")


def held_up() -> Reply:
    return Reply(
        "I couldn't post for a long time, so I have held back the answers from then. "
        f"If you still need yours, say {typed('more')} under your question, or ask again."
    )


def nothing_more() -> Reply:
    return Reply("I have nothing more to show here. If a reply was cut short, its rest is no longer kept: ask again.")


def other_readers() -> Reply:
    return Reply("I can't show the rest: its sources, or the people who can read here, have changed. Please ask again.")
