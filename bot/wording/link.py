"""Joining one person's accounts. All of it is said privately."""

from datetime import timedelta

from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.text import paragraphs, plain, span, typed
from minutebook.storage.records.places import Account

_AGAIN = f"Say {typed('link')} for a new code."


def _named(account: Account) -> str:
    """With its id, since anyone can take any name."""
    return f"**{plain(account.name)}** ({plain(account.handle)})"


def code_given(code: str, lifetime: timedelta, others: list[Account]) -> Reply:
    return Reply(
        paragraphs(
            f"From your other account, send me `link {code}` in a direct message.\n"
            f"It works once, for {span(lifetime)}. Give it to nobody.",
            f"Already linked: {', '.join(map(_named, others))}." if others else None,
        )
    )


def confirm(partner: Account) -> Reply:
    return Reply.of(
        f"Is {_named(partner)} your own account?\n"
        "Once linked, either account can read all your notes, and the two have one vote. It cannot be undone.\n"
        "Both accounts must confirm.",
        how(f"Say {typed('link confirm')} from both accounts, or {typed('link cancel')}."),
        buttons=(Button("It is mine", "link confirm", Style.PRIMARY), Button("Cancel", "link cancel")),
        card=True,
    )


def waiting_for(partner: Account) -> Reply:
    return Reply(f"Confirmed here. Now confirm it as {_named(partner)}.")


def linked(partner: Account) -> Reply:
    return Reply(f"This account and {_named(partner)} are now one person, with one set of notes and one vote.")


def cancelled() -> Reply:
    return Reply("The link is cancelled. Nothing was joined.")


def wrong_code() -> Reply:
    return Reply(f"That code is wrong, used or out of date. {_AGAIN}")


def code_exposed() -> Reply:
    return Reply(f"Others can read this channel, so that code no longer works. {_AGAIN} Send it by direct message.")


def own_code() -> Reply:
    return Reply("That code is yours already. Send it from the account that you want to add.")


def too_many_guesses(pause: timedelta) -> Reply:
    return Reply(f"That is too many wrong codes. Try again in {span(pause)}.")


def nothing_to_confirm() -> Reply:
    return Reply(f"No link is waiting: none was begun, or it is out of date. {_AGAIN}")
