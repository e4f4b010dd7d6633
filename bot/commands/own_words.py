"""Showing someone their own words, and what one press would do with them."""

from contextlib import suppress
from functools import partial

from minutebook.bot.actions import cues, errands
from minutebook.bot.commands import grammar, near_misses, rehearsal
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.spelling import is_courtesy
from minutebook.bot.events import Said
from minutebook.bot.formats.text import narrow
from minutebook.bot.reads.assent import answered
from minutebook.bot.reads.cues import awaiting_words
from minutebook.bot.reads.proposals import card_at
from minutebook.bot.reply import Refused
from minutebook.bot.wording import cues as wording


def offer(call: Call, command: str, label: str, lead: str = "", *, unsure: bool = False) -> None:
    """Raises `Refused` if the command would be."""
    preview = rehearsal.preview(call, [command], by_model=False)
    worded = partial(wording.own_words, lead=lead, label=label, unsure=unsure)
    errands.offer(
        call.tx, call.actor, call.origin, preview, call.mentions, private=call.offers_privately, worded=worded
    )


def offer_as_an_answer(call: Call, said: Said) -> bool:
    """For a direct message that is no command. False if the bot has asked nothing that it could answer."""
    cue = awaiting_words(call.tx, call.actor, call.origin.channel, said)
    if cue is None or said.attachments or said.caption is not None or len(said.text) > call.options.item_characters:
        return False
    if is_courtesy(said.text) or grammar.parse(said.text):
        return False
    # Only their next message is held up so.
    cues.take_as_answered(call.tx, cue)
    try:
        offer(call, f"{cue.command} {said.text}", "Put it on the card", unsure=True)
    except (Refused, rehearsal.NoSuchForm):
        return False
    return True


def offer_as_an_objection(call: Call, said: Said) -> None:
    """For talk under a card. Whoever says "I object" there must not be left believing that it counted."""
    text = said.text.strip()
    meant = near_misses.meant(narrow(text)) or ""
    if not meant.startswith("reject ") or said.through_app or said.caption is not None:
        return
    # Among colleagues, "no, P1" corrects an id.
    if text.lower().startswith(("no ", "no,", "no:")):
        return
    # In reply to a colleague, it is about what the colleague said.
    if said.reply_to and not card_at(call.tx, call.origin.channel, said.reply_to.id):
        return
    _, named, *reason = (near_misses.filled(meant, text) or meant).split(" ", 2)
    for proposal in answered(call.tx, call.origin, said.reply_to):
        if named in ("P?", name := f"P{proposal.number}"):
            with suppress(Refused, rehearsal.NoSuchForm):
                offer(call, ": ".join([f"reject {name}", *reason]), "Object", "No vote is counted yet.")
            return
