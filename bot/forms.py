"""A form cannot wait for a job: it opens within seconds of its press, and stays open if it would be refused."""

from minutebook.bot.commands import rehearsal
from minutebook.bot.commands.call import Call
from minutebook.bot.events import Command
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import FormRefusal
from minutebook.bot.reads.changes import BadRecord
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reply import Form, Refused
from minutebook.bot.services import Services
from minutebook.bot.wording import forms as wording
from minutebook.bot.wording.talk import message_too_long
from minutebook.bot.wording.text import addressed
from minutebook.storage.records.places import Account, Channel
from minutebook.storage.tx import Tx


def form_for(tx: Tx, services: Services, installation: str, press: Command) -> Form | None:
    if press.text == wording.SEARCH.command:
        return wording.SEARCH
    call = _call(tx, services, installation, press)
    return rehearsal.form_of(call) if call else None


def refusal_of(tx: Tx, services: Services, installation: str, filled: Command) -> FormRefusal | None:
    """All that the command writes is undone."""
    limit = services.options.message_characters
    try:
        if len(filled.text) > limit:
            raise Refused(message_too_long(len(filled.text), limit))
        if call := _call(tx, services, installation, filled):
            rehearsal.preview(call, [filled.text], by_model=False)
    except BadRecord as refusal:
        return FormRefusal(refusal.cause, refusal.label.value)
    except Refused as refusal:
        return FormRefusal(addressed(refusal.reply, "").text)
    except rehearsal.NoSuchForm:
        return FormRefusal(wording.NOT_UNDERSTOOD)
    return None


def known(tx: Tx, installation: str, event: Command) -> tuple[Channel | None, Account | None]:
    channel = tx.channels.find(installation=installation, external_id=event.channel)
    return channel, tx.accounts.find(installation=installation, external_id=event.sender)


def _call(tx: Tx, services: Services, installation: str, event: Command) -> Call | None:
    channel, account = known(tx, installation, event)
    if not (channel and account):
        return None
    person, origin = person_in(tx, channel, account), Origin(channel, event.at, event.thread)
    return Call(tx, services.options, person, origin, event.text, event.mentions, True, services.link)
