"""What becomes of a file after its capture."""

import pytest

from tests.kit.capture import MINUTES

pytestmark = pytest.mark.needs("capture")


@pytest.mark.parametrize("with_the_request", [True, False])
async def test_a_captured_file_is_found_by_search_and_goes_with_its_message(chat, with_the_request):
    async def search(who):
        chat.replies()
        await who.says("@Alex search zebras")
        return chat.reply()

    chat.model = None
    await chat.restart()
    files = {"call.md": MINUTES + b"\n\nZebras graze on the roof.\n"}
    await chat.alice.dm.says("capture", files={"mine.md": MINUTES + b"\n\nZebras frighten me.\n"})
    shared = await chat.alice.says("@Alex capture" if with_the_request else "The notes.", files=files)
    if not with_the_request:
        await chat.bob.says("@Alex capture", under=shared)
    found = await search(chat.bob)
    assert ("Zebras graze on the roof." in found, "frighten" in found) == (True, False)

    await chat.alice.deletes(shared)
    assert "graze" not in await search(chat.bob)
