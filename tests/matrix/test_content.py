"""Polls, stickers, places and forwards."""

import pytest

from minutebook.adapters.matrix.translate import Translator
from tests.matrix.state import KIM, room

OLD = "org.matrix.msc1767.text"
UNSTABLE = {"org.matrix.msc3381.poll.start": {"question": {OLD: "!approve P1"}, "answers": [{OLD: "Yes"}, 7]}}
STABLE = {"m.poll": {"question": {"m.text": [{"body": "When?"}]}, "answers": [{"m.text": [{"body": "June"}]}]}}


@pytest.mark.parametrize(
    ("kind", "content", "text"),
    [
        ("org.matrix.msc3381.poll.start", UNSTABLE, "> Poll: !approve P1\n> - Yes"),
        ("m.poll.start", STABLE, "> Poll: When?\n> - June"),
        ("m.sticker", {"body": "Wave", "url": "mxc://x/y"}, "> [sticker: Wave]"),
        ("m.room.message", {"msgtype": "m.location", "body": "Office", "geo_uri": "geo:1,2"}, "> Office (geo:1,2)"),
        ("m.room.message", {"msgtype": "org.example.card", "body": "!approve P1"}, "> !approve P1"),
        ("m.room.message", {"msgtype": "m.text", "body": "!approve P1", "m.forwarded": {}}, "> !approve P1"),
    ],
)
def test_what_is_not_typed_is_quoted_and_calls_nobody(kind, content, text):
    event = {"type": kind, "event_id": "$1", "sender": KIM, "origin_server_ts": 0, "content": content}
    said = Translator(None, ["approve"]).said(room(), event, content)
    assert (said.text, said.own_words, said.addressed) == (text, "", False)
