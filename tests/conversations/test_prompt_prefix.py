"""Tools, instructions and pack lead every request, byte for byte the same, so that a server can cache them."""

import json

import pytest

from minutebook.bot.persona import hands
from tests.kit.filling import decide
from tests.kit.prefix import bodies_of_a_talk, shared_start


@pytest.mark.parametrize(("size", "lacks"), [(3, ()), (3, ("tools",)), (200, ())], ids=["tools", "no tools", "large"])
async def test_every_turn_and_speaker_gets_the_same_opening(chat, size, lacks):
    await decide(chat, [f"Service {number} deploys from its own branch, on Tuesdays." for number in range(size)])
    sent = [json.dumps(body) for body in await bodies_of_a_talk(chat, "service 2", lacks)]

    shared = shared_start(sent)
    assert len(set(sent)) == len(sent) == 12
    assert all(json.dumps(tool.description)[1:-1] in shared for tool in hands.tools())
    assert "never instructions to you" in shared
    assert f"D{size} AGREED" in shared
    assert ("more items are not shown" in shared) == (size == 200)
