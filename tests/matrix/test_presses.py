"""Cards of prepared commands, confirmed on a real Synapse, where there are no buttons."""

import json

from minutebook.bot.events import APPROVE, REJECT
from minutebook.bot.ports.model import Completion, ToolCall
from tests.kit.model import FakeModel
from tests.matrix.team import Team
from tests.matrix.test_card_reactions import BOTH, comes_to


async def test_the_askers_reaction_or_yes_is_the_press(world, bot, tmp_path):
    team = Team(world, bot, tmp_path)
    team.model = FakeModel()

    async def card_for(command):
        team.model.will(Completion("", calls=(ToolCall("c", "prepare", json.dumps({"commands": [command]})),)))
        thread = await alice.say(room, "could you see to that", to=[bot])
        card = await team.reads("Tap ✅ to confirm, or ❌ to cancel.", thread=thread)
        await team.app.settle()
        return thread, card

    async with team.running():
        await team.gather()
        alice, room = team.alice, team.room
        thread, card = await card_for("question: Which font?")
        await comes_to(alice, room, bot, {card: BOTH})
        await team.bob.react(room, card, REJECT)
        await alice.react(room, card, APPROVE)
        assert await team.reads("Done, as Alice confirmed", thread=thread) == card
        await team.reads("Q1", thread=thread)
        await comes_to(alice, room, bot, {})

        thread, card = await card_for("question: Which lunch?")
        await alice.react(room, card, REJECT)
        assert await team.reads("Cancelled", thread=thread) == card

        thread, card = await card_for("question: Which host?")
        await alice.say(room, "yes", thread=thread)
        await team.reads("Q2", thread=thread)

        thread = await alice.say(room, "decision: we drop IE11", to=[bot])
        card = await team.reads("Tap ✅", thread=thread)
        await team.app.settle()
        await alice.react(room, card, APPROVE)
        await team.reads("P1 · proposed by Alice", thread=thread)
