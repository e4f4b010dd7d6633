"""Large packs, published in one step."""

from minutebook.bot.actions.publishing import record
from minutebook.bot.rules.actors import System
from minutebook.storage.records.pack import Item, ItemChange, Kind, Record


async def decide(chat, texts, **fields):
    """One revision, with a decision for each text. `fields` are those of every one's record."""
    await chat.alice.types("/pack")
    changes = [ItemChange(None, Item(Kind.DECISION, 0, text, record=Record(**fields))) for text in texts]
    await chat.store.write(lambda tx: record(tx, System(), tx.projects.find(slug="team"), changes, None))
    await chat.tick()
    chat.replies()
