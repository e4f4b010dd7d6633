"""Importing a Slack export, and who can find it afterwards."""

import json
import shutil
from contextlib import asynccontextmanager

import pytest

from minutebook.bot.ports.platform import ChannelInfo
from tests.kit.chat import Chat

USERS = [{"id": name.lower(), "name": name, "team_id": "T1"} for name in ("Alice", "Bob", "Carol", "Gus")]
RICH = [{"type": "text", "text": "kiwi & "}, {"type": "user", "user_id": "alice"}]
FILES = {
    "users.json": USERS,
    "channels.json": [{"id": "C1", "name": "开发", "members": ["alice", "bob"]}],
    "groups.json": [{"id": "G1", "name": "leads", "members": ["alice", "carol"]}],
    "dms.json": [{"id": "D1", "members": ["alice", "bob"]}],
    "开发/2020-01-01.json": [
        {"ts": "1577900000.000100", "user": "alice", "text": "kiwi &lt;3 <@bob> <https://x.example|docs>"},
        {"ts": "1577900001.000100", "user": "bob", "subtype": "channel_join", "text": "kiwi joined"},
        {"ts": "1577900002.000100", "user": "bob", "text": "/propose We sell the company."},
        {"ts": "1577900003.000100", "bot_id": "B1", "text": "", "attachments": [{"fallback": "kiwi build passed"}]},
        {"ts": "soon", "user": "bob", "text": "kiwi with no time"},
    ],
    "开发/2020-01-02.json": [
        {
            "ts": "1577990000.000100",
            "thread_ts": "1577900000.000100",
            "user": "bob",
            "blocks": [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": RICH}]}],
        }
    ],
    "leads/2020-01-01.json": [{"ts": "1577900000.000200", "user": "carol", "text": "kiwi for leads"}],
    "D1/2020-01-01.json": [{"ts": "1577900000.000300", "user": "bob", "text": "kiwi between us"}],
}


@pytest.fixture
def export(tmp_path):
    for name, content in FILES.items():
        (path := tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content), encoding="utf-8-sig")
    return tmp_path / "export"


@asynccontextmanager
async def running(home, installation="slack:T1"):
    chat = Chat(home, f"sqlite:///{home}/minutebook.db")
    chat.platform.installation, read = installation, chat.platform.channel

    async def in_the_exports_workspace(channel):
        info = await read(channel)
        return info and ChannelInfo("T1", info.name, info.visibility, info.members)

    chat.platform.channel = in_the_exports_workspace
    await chat.start()
    try:
        yield chat
    finally:
        await chat.stop()


async def kiwis(chat, person):
    await person.says("@Alex search kiwi")
    return sorted(line.partition(": ")[2] for line in chat.reply().text.splitlines() if "kiwi" in line)


PUBLIC = ["kiwi & @Alice", "kiwi <3 @Bob docs (https://x.example)", "kiwi build passed"]


def test_what_is_not_read_is_counted(minutebook, export):
    day = [{"ts": "1578000000.1", "user": "bob", "text": "see", "files": [{"name": "a"}], "blocks": [{"type": "call"}]}]
    (export / "leads" / "2020-01-03.json").write_text(json.dumps(day))
    counts = "Slack notice: 1; attached file: 1; malformed message: 1; picture or other wordless block: 1"
    assert counts in " ".join(minutebook("import", "team", str(export)).out.split())


async def test_each_conversation_keeps_its_audience_and_nothing_is_run(minutebook, export, home):
    result = minutebook("import", "team", shutil.make_archive("slack", "zip", export.parent, "export"))
    assert "Imported 6 messages into team, from 1 public channel and 2 private conversations." in result.out
    async with running(home) as chat:
        assert not chat.replies()
        assert not chat.read(lambda tx: tx.proposals.count())
        assert chat.read(lambda tx: tx.messages.count(thread_id=tx.messages.where()[0].thread_id)) == 2
        assert await kiwis(chat, chat.alice) == [], "a guest is in #general"
        await chat.gus.leaves("general")
        assert await kiwis(chat, chat.alice) == PUBLIC
        assert await kiwis(chat, chat.bob.dm) == sorted([*PUBLIC, "kiwi between us"])
        assert await kiwis(chat, chat.carol.dm) == sorted([*PUBLIC, "kiwi for leads"])
        await chat.bob.dm.says("forget me")
        if "forget me" in (asked := chat.reply()) and asked.reply.buttons:
            await chat.bob.dm.clicks(asked, asked.reply.buttons[0].label)
        assert not chat.on_disk("between us")

        assert "Imported 0 messages" in minutebook("import", "team", str(export)).out
        assert not chat.on_disk("between us")


async def test_on_another_platform_only_the_public_channels_are_found(minutebook, export, home):
    minutebook("import", "team", str(export))
    async with running(home, "other:1") as chat:
        assert await kiwis(chat, chat.alice.dm) == PUBLIC
        assert await kiwis(chat, chat.gus.dm) == []


def test_damage_is_named_and_the_rest_is_kept(minutebook, export, tmp_path, home):
    assert "6 messages in 3 conversations" in minutebook("import", "team", str(export), "--dry-run").out
    assert not home.exists()
    day = export / "leads/2020-01-01.json"
    whole = day.read_bytes()
    day.write_bytes(whole[:20])
    result = minutebook("import", "team", str(export))
    assert (result.code, "Imported 5 messages" in result.out) == (1, True)
    assert "leads/2020-01-01.json is damaged" in result.err
    day.write_bytes(whole)
    assert "Imported 1 message " in minutebook("import", "team", str(export)).out

    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    assert "not a whole zip file" in minutebook("import", "team", "cut.zip").err
    assert "no project 'typo'" in minutebook("import", "typo", str(export)).err


@pytest.mark.needs("capture")
async def test_imported_history_is_captured_only_by_those_who_could_read_it(minutebook, export, home):
    for channel, text in (("开发", "Decision: We use Kafka."), ("leads", "Decision: We buy Initech.")):
        day = [{"ts": "1578000000.1", "user": "alice", "text": text}]
        (export / channel / "2020-01-03.json").write_text(json.dumps(day))
    minutebook("import", "team", str(export))
    async with running(home) as chat:
        chat.model.default = '{"found": []}'
        await chat.gus.leaves("general")
        await chat.bob.says("@Alex capture #开发 since 2020-01-01")
        assert "We use Kafka" in chat.reply()
        await chat.bob.dm.says("capture #leads since 2020-01-01")
        assert "I know no #leads" in chat.reply()
