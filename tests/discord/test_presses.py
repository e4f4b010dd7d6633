"""Cards of prepared commands, pressed on Discord."""

# The fixtures are imported.
# ruff: noqa: F811

import pytest

from minutebook.bot.actions.drafts import add_draft
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.wording import drafts
from tests.discord.test_conversations import model, team  # noqa: F401 (fixtures)
from tests.kit.discord.world import buttons_of, text_of
from tests.kit.model_server import Answer


async def test_only_the_asker_presses_a_card_and_only_once(team, world, model):
    model.script(Answer(calls=(("prepare", '{"commands": ["question: Which font?"]}'),)))
    thread = await team.ask(world.alice, world.general, "we still have to pick a font")
    [card] = world.posts(thread)
    world.press(world.bob, card.id, "Do it")
    await team.settle()
    assert "Only the person who asked" in text_of(world.whispers(world.bob)[-1])
    assert team.published() == []

    for _ in range(2):
        world.press(world.alice, card.id, "Do it")
    await team.settle()
    assert len(team.published()) == 1
    assert ("Done, as Alice confirmed" in text_of(card), list(buttons_of(card))) == (True, [])
    assert any("Q1" in text for text in world.texts(thread)[1:])


@pytest.mark.parametrize("way", ["mention", "slash"])
async def test_a_near_miss_is_confirmed_in_private_and_proposed_in_the_open(team, world, way):
    place = world.general
    if way == "mention":
        place = await team.ask(world.alice, place, "decision: we drop IE11")
    else:
        world.slash(world.alice, place, "minutebook", "decision: we drop IE11")
        await team.settle()
    [card] = world.whispers(world.alice)
    # After a mention it comes as a direct message, where a "yes" would be talk.
    assert "yes" not in text_of(card)
    world.press(world.alice, card.id, "Do it")
    await team.settle()
    assert "Done, as Alice confirmed" in text_of(world.whispers(world.alice)[-1])
    assert "we drop IE11" in world.texts(place)[-1]


async def test_edit_opens_a_draft_in_a_form_that_outlives_a_restart(team, world):
    await team.propose(world.alice, "Deploy on Tuesdays.\nwhy: It is calm\ninstead of: Fridays\nsource: the retro")

    def add(tx):
        [proposal] = tx.proposals.where()
        origin, person = Origin(tx.channels.get(proposal.channel_id), tx.now), tx.accounts.get(proposal.proposer_id)
        return add_draft(tx, person.person_id, tx.projects.get(proposal.project_id), proposal.changes, origin)

    card = await team.platform.post(Place(world.general), drafts.shown(await team.store.write(add), None), "draft")
    others, opened = (world.press(account, card, "Edit") for account in (world.bob, world.alice))
    await team.server.until(lambda: opened.responded and others.responded)
    await team.settle()
    assert (others.modal, len(world.whispers(world.bob))) == (None, 1)
    values = [each["component"].get("value") for each in opened.modal["components"]]
    assert values == ["Deploy on Tuesdays.", "It is calm", "Fridays", None, "source: the retro"]

    await team.stop()
    await team.start()
    world.submit(opened, text="Deploy on Mondays.", why="")
    await team.settle()
    [change] = (await team.store.read(lambda tx: tx.proposals.where()))[-1].changes
    item, record = change.item, change.item.record
    assert (item.text, record.why, record.instead_of, record.source) == (
        "Deploy on Mondays.",
        "",
        ("Fridays",),
        "the retro",
    )
