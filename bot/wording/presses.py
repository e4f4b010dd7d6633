"""What is said of a press that could not be carried out."""

from dataclasses import replace

from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import paragraphs


def too_early() -> Reply:
    return Reply("That reaction came before the card was up, so nothing is done. Read the card, then confirm it again.")


def none_done(cause: Reply) -> Reply:
    return replace(cause, text=paragraphs("None of it was done, since one step on that card cannot be:", cause.text))
