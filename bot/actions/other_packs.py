"""Recording that an answer drew on other projects' packs."""

from collections.abc import Sequence

from minutebook.bot.reads.audience import OtherPack, other_packs
from minutebook.bot.reads.search import Outdated
from minutebook.storage.tx import Tx


def note_packs(tx: Tx, message_id: int, channel_id: int, packs: Sequence[OtherPack]) -> None:
    """The answer is then used again only while everyone in its channel may read them."""
    sources = {each.source_id for each in packs}
    if not sources <= {each.source_id for each in other_packs(tx, tx.channels.get(channel_id))}:
        raise Outdated
    if message := tx.messages.find(id=message_id):
        tx.messages.update(message, drawn_from=tuple(sorted({*message.drawn_from, *sources})))
