"""Which of the messages that a platform shows afterwards may be kept as context."""

from dataclasses import replace

from minutebook.bot.actions.sessions import new_message
from minutebook.bot.commands.grammar import is_command
from minutebook.bot.events import Said
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import clean
from minutebook.bot.options import Options
from minutebook.bot.reads.forgetting import is_forgotten
from minutebook.storage.records.places import Channel, Thread
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx


def as_context(tx: Tx, channel: Channel, thread: Thread, said: Said, options: Options) -> Message | None:
    said = replace(said, text=redact(clean(said.text))[: options.message_characters])
    # Where the bot listens, whatever came through the inbox is stored, or was a command, or has been erased.
    if not said.text or (channel.listening and tx.inbox.find(key=f"{channel.installation}/{said.key}")):
        return None
    # Of the bot's own posts only the one that began the thread is talk; the rest are answers or cards.
    if (said.own and said.id != thread.external_id) or (said.addressed and is_command(clean(said.own_words))):
        return None
    account = None if said.own else tx.accounts.find(installation=channel.installation, external_id=said.sender)
    if account and is_forgotten(tx, account, said.at):
        return None
    return new_message(thread, said, account, options.name if said.own else "a bot" if said.from_bot else "someone")
