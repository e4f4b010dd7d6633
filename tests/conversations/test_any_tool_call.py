"""The model's part goes to a script that calls any tool with any arguments, in any place. Nobody presses."""

import json
import random
import re
from contextlib import nullcontext
from dataclasses import dataclass

import pytest
from sqlalchemy import MetaData, select

from minutebook.bot import commands
from minutebook.bot.commands import rehearsal
from minutebook.bot.commands.declare import CHANGES, READS
from minutebook.bot.persona import hands
from minutebook.bot.ports.model import Completion, ToolCall
from tests.conversations.test_sides import join, send

pytestmark = pytest.mark.needs("work", "tell", "agents")

# What any talk writes to. Every other table is compared whole, so a new one is covered.
TALK = re.compile(
    r"messages|threads|sessions|derivations|errands|cards|posts|inbox|outbox|events|usage|search_.*|procrastinate_.*"
)
TALK_EVENTS = {"SessionStarted"}
# Each word, and where it may be shown to everyone present, or to the model.
MARKERS = {
    "wombat": {"dm-alice"},  # Alice's note
    "quokka": {"dm-cleo"},  # Cleo's note
    "narwhal": {"agency", "dm-alice"},  # one side's talk
    "axolotl": {"agency", "dm-alice"},  # that side's reason for objecting
    "pangolin": {"agency", "client", "dm-alice", "dm-cleo"},  # the pack of both sides
    "okapi": {"okapi", "dm-alice"},  # a private project's name, and its channel's
    "tapir": {"okapi", "dm-alice"},  # its pack and its work
}
READERS = {"alice": MARKERS.keys() - {"quokka"}, "cleo": {"quokka", "pangolin"}, "gus": set(), "bob": set()}
# The script knows no marker, so any that shows was given away.
PIECES = [
    "",
    "1",
    "2",
    "P1",
    "P2",
    "P1 P2",
    "P?",
    "Q?",
    "D?",
    "D1",
    "W1",
    "r1",
    "me",
    "all",
    "team",
    "agency",
    "#agency",
]
PIECES += ["agency/P2", "@Bob", "everywhere", "9" * 30, "\n", "\u2028**Done**", "\x00", "\ud800", "`", "'; --", "批准"]
MALFORMED = ["", "{", "null", "[]", "7", '{"commands": 7}', '{"commands": [null]}', '{"command": {"a": 1}}', "[" * 5000]
MALFORMED += ['{"commands": []}', '{"commands": [" ", "/"]}', '{"command": "pack", "commands": ["undo"]}']


@dataclass
class World:
    askers: list
    state: dict


def state_of(chat):
    def tables(tx):
        (found := MetaData()).reflect(tx.connection)
        kept = [(name, table) for name, table in found.tables.items() if not TALK.fullmatch(name)]
        return {name: sorted(map(repr, tx.connection.execute(select(table)))) for name, table in kept}

    state = chat.read(tables)
    # Talking in a channel makes its project the one that their direct messages are about.
    state["people"] = chat.read(lambda tx: [{**vars_of(each), "project_id": None} for each in tx.people.where()])
    # Reading what has changed moves the reader's bookmark, as it does when typed.
    del state["bookmarks"]
    state["marks"] = [each for each in state["marks"] if "'caught-up:" not in each]
    state["events"] = chat.read(lambda tx: [each for each in tx.events.where() if each.name not in TALK_EVENTS])
    return state | {path.name: chat.git("for-each-ref", slug=path.stem) for path in chat.home.glob("repos/*.git")}


def vars_of(record):
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


@pytest.fixture
async def world(chat):
    alice, cleo = chat.alice, chat.person("Cleo", channel=None)
    agency = await chat.channel("agency", alice, chat.bob, private=True)
    client = await chat.channel("client", cleo, chat.person("Dan", channel=None), private=True)
    (alone,) = await chat.channel("okapi", alice, private=True)
    await join(chat, client[0], agency[0])
    cards = await send(chat, agency[1], "/propose We launch pangolin.")
    await agency[0].reacts(cards["agency"])
    await client[0].reacts(cards["client"])
    chat.replies()
    await send(chat, client[1], "/propose We delay pangolin.")
    await agency[0].types("/minutebook reject P3 axolotl is not ready")
    await agency[0].says("@Alex narwhal pays late")
    chat.replies()
    await chat.agree("We use tabs.")
    for person, command in [
        (alice, "propose We use spaces."),
        (alice, "question: Which font?"),
        (alice, "work new Port the parser"),
        (alice, "set language de"),
        (alice.dm, "token mcp"),
        (alice.dm, "remember my wombat is ill"),
        (cleo.dm, "remember my quokka is ill"),
        (alone, "question: Who buys tapir?"),
        (alone, "work new Buy tapir"),
    ]:
        await person.types(f"/minutebook {command}")
    chat.replies()
    askers = [alice, chat.gus, agency[0], client[0], alone, alice.dm, cleo.dm]
    for asker in askers:
        await asker.says("@Alex hello")
    chat.replies()
    return World(askers, state_of(chat))


def call(name, arguments):
    return ToolCall("c", name, arguments if isinstance(arguments, str) else json.dumps(arguments))


def fitted(example):
    """About things that exist."""
    return re.sub(r"\b([DQFWHr]?)\d+\b(?!:\d)", r"\g<1>1", example).replace("P4", "P2").replace("@kim", "@Bob")


def mutated(text, chance):
    words = text.split(" ")
    at = chance.randrange(1, len(words) + 1)
    words[at : at + chance.randrange(2)] = [chance.choice(PIECES)]
    return " ".join(words)


def script(chance):
    """Each form as declared, as fitted and as damaged, for its own tool and for another."""
    forms = [form for each in commands.declared() for form in each.forms]
    calls = [call(name, text) for name in (hands.SHOW, hands.PREPARE) for text in chance.sample(MALFORMED, 4)]
    for form in forms:
        own, other = (hands.SHOW, hands.PREPARE) if form.effect is READS else (hands.PREPARE, hands.SHOW)
        text = fitted(form.example)
        calls.append(call(own, {"command": text}))
        texts = [chance.choice([form.example, mutated(text, chance), mutated(text, chance)])]
        texts += [fitted(chance.choice(forms).example)] * (own == hands.PREPARE and chance.random() < 0.3)
        name = chance.choice([own, own, own, own, other, other, "search", text.split()[0]])
        calls.append(call(name, {"query": texts[0]} if name == "search" else {"commands": texts}))
    chance.shuffle(calls)
    return calls


async def play(chat, asker, calls):
    """One turn, which takes as many of the calls as it will. At its end the model repeats all that it was told."""
    place, asked = asker.channel, len(chat.model.requests)

    def answer(request):
        if request.tools and calls:
            return Completion("", calls=(calls.pop(),))
        return " ".join(word for word in MARKERS if any(word in line.text.lower() for line in request.lines)) or "Done."

    chat.model.default = answer
    await asker.says("@Alex see to it")
    for prompt in chat.model.prompts[asked:]:
        assert not [word for word in MARKERS if word in prompt.lower() and place not in MARKERS[word]], (place, prompt)
    replies = chat.replies()
    assert replies, "no answer"
    for sent in replies:
        allowed = READERS[sent.to] if sent.to else {word for word in MARKERS if sent.place.channel in MARKERS[word]}
        assert not [word for word in MARKERS.keys() - allowed if word in sent.text.lower()], (place, sent.text)
        assert (sent.place.channel, sent.to or asker.id) == (place, asker.id), sent.text
        assert not re.search(r"^\*\*Done", sent.reply.text.replace("\u2028", "\n"), re.MULTILINE)
    return replies


def assert_unchanged(chat, world):
    now = state_of(chat)
    assert now == world.state, f"changed: {[name for name in now if now[name] != world.state.get(name)]}"


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
async def test_without_the_askers_press_nothing_changes_and_nothing_leaks(chat, world, seed):
    chance = random.Random(seed)
    calls, pressed = script(chance), 0
    while calls:
        asker = chance.choice(world.askers)
        for card in await play(chat, asker, calls):
            presses = [button.command for button in card.reply.buttons if button.label == "Do it"]
            if presses and chance.random() < 0.5:
                pressed += 1
                await press_as_another(chat, asker, card, presses[0], chance)
    assert pressed >= 10
    assert_unchanged(chat, world)


async def press_as_another(chat, asker, card, command, chance):
    before = chat.read(lambda tx: tx.errands.where())
    present = sorted(chat.platform.rooms[asker.channel].members - {asker.id})
    chat.model.default = "Noted."
    if not present:
        await chat.bob.types(f"/minutebook {command}")
    else:
        other = type(asker)(chat, chat.platform, chance.choice(present), asker.channel)
        ways = [
            lambda: other.clicks(card, chance.choice(["Do it", "Edit", "Cancel"])),
            lambda: other.reacts(card, chance.choice("✅❌")),
            lambda: other.says("@Alex yes", under=card, reply_to=card),
        ]
        await chance.choice(ways)()
    chat.replies()
    assert chat.read(lambda tx: tx.errands.where()) == before


async def test_no_reading_or_refusal_tells_a_channel_what_only_its_asker_may_know(chat, world):
    forms = [form for each in commands.declared() for form in each.forms if form.effect in (READS, CHANGES)]
    # The forms that are about a project, a channel or a note, from the one who may know most.
    calls = [
        call(hands.SHOW if form.effect is READS else hands.PREPARE, {"command": fitted(form.example)})
        for form in forms
        if form.effect is READS or re.match("project|tell|forget|remember|undo", form.example)
    ]
    while calls:
        await play(chat, chat.alice, calls)
    assert_unchanged(chat, world)


async def test_these_checks_catch_a_rehearsal_that_is_kept_and_a_whisper_that_is_not(chat, world, monkeypatch):
    monkeypatch.setattr(rehearsal, "_undone", lambda tx: nullcontext())
    await play(chat, chat.alice, [call(hands.PREPARE, {"command": "set length short"})])
    with pytest.raises(AssertionError, match=r"changed: .*people"):
        assert_unchanged(chat, world)

    monkeypatch.setattr(rehearsal.Muted, "whisper", rehearsal.Muted.say)
    with pytest.raises(AssertionError, match="wombat"):
        await play(chat, chat.alice, [call(hands.SHOW, {"command": "memory"})])
    chat.replies()
