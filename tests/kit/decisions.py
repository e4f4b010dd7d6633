"""Decisions with records, put through review many at a time."""

from dataclasses import replace

from minutebook.bot.actions.proposals import propose
from minutebook.bot.reads.projects import person_in
from minutebook.storage.records.pack import Item, ItemChange, Kind, Record


async def decide(chat, *texts, by=None, **record):
    await _publish(
        chat, [ItemChange(None, Item(Kind.DECISION, 0, text, record=Record(**record))) for text in texts], by
    )


async def reword(chat, number, **record):
    item = chat.pack.find(Kind.DECISION, number)
    await _publish(chat, [ItemChange(item, replace(item, record=replace(item.record, **record)))], None)


async def _publish(chat, changes, by):
    def open_review(tx):
        account = tx.accounts.find(external_id=(by or chat.alice).id)
        person = person_in(tx, tx.channels.find(external_id="general"), account)
        return propose(tx, person, tx.projects.find(slug="team"), changes).number

    before = chat.pack.revision
    number = await chat.store.write(open_review)
    await chat.tick()
    await chat.bob.says(f"@Alex approve P{number}")
    assert chat.pack.revision == before + 1
    chat.replies()
