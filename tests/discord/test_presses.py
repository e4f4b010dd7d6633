"""Cards of prepared commands, pressed on Discord."""

# The fixtures are imported.
# ruff: noqa: F811

import pytest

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
