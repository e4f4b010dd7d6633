"""What a Discord message shows outside its plain text."""

import pytest
from simcord.backend.serializers import message_payload

from minutebook.bot.events import Said

EMBED = {"type": "rich", "title": "Build 7", "description": "Failed", "fields": [{"name": "Env", "value": "prod"}]}
POLL = {
    "question": {"text": "approve P1"},
    "answers": [{"answer_id": n, "poll_media": {"text": text}} for n, text in enumerate(("Yes", "No"), 1)],
    "results": {"is_finalized": True, "answer_counts": [{"id": 1, "count": 3}]},
}
LAYOUT = [{"type": 17, "components": [{"type": 9, "components": [{"type": 10, "content": "Deployed"}]}]}]
RESULT = {"type": "poll_result", "fields": [{"name": "victor_answer_text", "value": "Yes"}]}


@pytest.mark.parametrize(
    ("fields", "text", "own_words"),
    [
        ({"poll": POLL}, "> Poll: approve P1\n> - Yes (votes: 3)\n> - No (votes: 0)", ""),
        ({"content": "hm", "sticker_items": [{"name": "Wave"}]}, "hm\n\n> [sticker: Wave]", "hm"),
        ({"message_snapshots": [{"message": {"embeds": [EMBED]}}]}, "> Build 7\n> Failed\n> Env: prod", ""),
        ({"content": "a preview", "embeds": [EMBED]}, "a preview", "a preview"),
        ({"webhook_id": "5", "embeds": [EMBED]}, "Build 7\nFailed\nEnv: prod", ""),
        ({"webhook_id": "5", "components": LAYOUT}, "Deployed", ""),
        ({"type": 46, "embeds": [RESULT]}, "The poll has closed.\nWinner: Yes", ""),
    ],
)
async def test_embeds_polls_and_layouts_are_read_but_are_nobodys_words(server, world, inbox, fields, text, own_words):
    sent = message_payload(world.state, world.message(world.say(world.sam, world.general, "first")))
    await inbox.next(Said)
    server.gateway.emit("MESSAGE_CREATE", sent | {"id": str(int(sent["id"]) + 1), "content": ""} | fields)
    said = await inbox.next(Said)
    assert (said.text, said.own_words) == (text, own_words)
