"""Drawing on other projects' packs, after reading again each member list that is too old to trust."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from minutebook.bot import hooks
from minutebook.bot.actions.other_packs import note_packs
from minutebook.bot.jobs import Answer
from minutebook.bot.persona.context import Prepared
from minutebook.bot.persona.other_packs import bearing_on, borrowed, section_of
from minutebook.bot.reads.audience import OtherPack, other_packs
from minutebook.bot.wording import pack as wording
from minutebook.bot.wording.text import paragraphs
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.confirming import read_again
from minutebook.storage.records.places import Channel, Visibility
from minutebook.storage.tx import Tx

_MOST_PACKS, _MOST_FOUND = 3, 5


async def confirm(work: Attempt, channel: Channel, wanted: Callable[[Tx, OtherPack], object]) -> bool:
    """False if no other pack is wanted. The platform is asked only about those that are."""
    if channel.visibility is Visibility.PUBLIC or channel.direct:
        return False
    packs = await work.services.store.read(lambda tx: [each for each in other_packs(tx, channel) if wanted(tx, each)])
    old = {source for each in packs for source in each.unconfirmed if source.installation in work.services.platforms}
    await asyncio.gather(*(read_again(work, source) for source in old))
    return bool(packs)


def confirmed(tx: Tx, channel: Channel) -> list[OtherPack]:
    return [each for each in other_packs(tx, tx.channels.get(channel.id)) if not each.unconfirmed]


def found_in_others(tx: Tx, channel: Channel, text: str) -> str:
    """For `search`."""
    found = ((each.project, bearing_on(tx, each, text)[:_MOST_FOUND]) for each in confirmed(tx, channel))
    return paragraphs(
        *(
            wording.found_in(project, [(each.item, each.former) for each in those], tx.now.date())
            for project, those in found
        )
    )


@hooks.prepares
async def add_other_packs(work: Attempt, prepared: Prepared) -> Prepared:
    """Not through `contributes`, which cannot wait for the platform, and whose sections a clone gets too."""
    context = prepared.context
    if not (context.memory and await confirm(work, context.channel, lambda tx, each: section_of(tx, context, each))):
        return prepared
    found = await work.services.store.read(
        lambda tx: [section_of(tx, context, each) for each in confirmed(tx, context.channel)]
    )
    if not (sections := [each for each in found if each][:_MOST_PACKS]):
        return prepared
    notice = paragraphs(prepared.notice, wording.also_read([each.project for each in borrowed(sections)]))
    return replace(prepared, context=replace(context, sections=(*context.sections, *sections)), notice=notice)


@hooks.answered
def note_other_packs(tx: Tx, turn: Answer, prepared: Prepared) -> None:
    if packs := borrowed(prepared.context.sections):
        note_packs(tx, turn.message_id, prepared.context.channel.id, packs)
