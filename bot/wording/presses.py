"""What is said of a press that could not be carried out."""

from minutebook.bot.reply import Reply
from minutebook.bot.wording.blocks import around


def too_early() -> Reply:
    return Reply("That reaction came before the card was up, so nothing is done. Read the card, then confirm it again.")


def none_done(cause: Reply) -> Reply:
    return around(cause, above=["None of it was done, since one step on that card cannot be:"])
