"""People on Discord, and the whole bot."""

import asyncio
import json
import re

import pytest
from simcord.backend.serializers import message_payload
from structlog.testing import capture_logs

from minutebook.adapters.discord import gateway
from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.events import APPROVE, REJECT
from tests.kit.discord.team import Team
from tests.kit.discord.world import notified_by, text_of
from tests.kit.model_server import Answer, ModelServer


@pytest.fixture
async def model():
    async with ModelServer() as made:
        yield made


@pytest.fixture
async def team(server, model, tmp_path):
    client = ChatModel(Server(model.url, model.key), model.model)
    team = Team(server, client, tmp_path)
    await team.start()
    yield team
    await team.stop()
    await client.close()


def prompt(model, number=-1):
    return json.dumps(model.requests[number]["messages"], ensure_ascii=False)


async def test_from_a_question_to_a_commit(team, world, model):
    assert len(world.posts(world.general)) == 1, "the introduction"
    model.script("Nothing is agreed yet")
    thread = world.say(world.sam, world.general, f"<@&{world.bot_role}> When do we deploy?")
    await team.settle()
    assert "Nothing is agreed yet" in world.texts(thread)[0]

    world.slash(world.sam, thread, "propose", "We deploy on Tuesdays.")
    await team.settle()
    typing = world.slash(world.bob, thread, "approve", "", typing=True)
    await team.server.until(lambda: typing.responded)
    assert [choice["value"] for choice in typing.autocomplete_choices] == ["P1"]
    assert team.published() == []

    await team.stop()
    await team.start()
    card = world.posts(thread)[1]
    world.press(world.bob, card.id, "Approve")
    await team.settle()
    assert len(team.published()) == 1
    assert "We deploy on Tuesdays." in team.git("log", "--all", "-p")
    assert "r1" in text_of(card)

    await team.ask(world.alice, world.general, "So when?")
    assert "We deploy on Tuesdays." in prompt(model)


async def test_a_reply_shows_the_bot_the_message_that_it_answers(team, world, model):
    await team.ask(world.owner, world.general, "listen off")
    claim = world.say(world.bob, world.general, "Zebras are green.")
    await team.ask(world.alice, world.general, "Is that right?", reply_to=claim)
    assert "Zebras are green." in prompt(model)


@pytest.mark.needs("choices")
async def test_a_reply_to_a_colleague_in_a_thread_is_not_for_the_bot(team, world):
    await team.ask(world.owner, world.general, "choose: Which CI? options: Drone; Buildkite")
    (card,) = [str(each.id) for each in world.posts(world.general) if "a choice" in text_of(each)]
    thread = world.thread(world.general, card)
    asked = world.say(world.bob, thread, "Which one was down last week?")
    await team.ask(world.alice, thread, "What is a CI?")
    posts = len(world.posts(thread))
    for person in (world.alice, world.owner):
        world.say(person, thread, "B", reply_to=asked)
    world.say(world.bob, thread, "A")
    await team.settle()
    assert re.findall(r"(\d) tick", text_of(world.message(card))) == ["1", "0"]
    assert len(world.posts(thread)) == posts


async def test_strangers_cannot_approve_or_write_to_the_repository(team, world):
    card, kim = await team.propose(world.alice, "Free pizza."), world.join("Kim")
    for stranger in (world.sam, kim):
        world.react(stranger, card, APPROVE)
        world.press(stranger, card, "Approve")
        world.slash(stranger, world.general, "approve", "P1")
        for text in ("approve P1", "question: Free beer?", "fact: Beer is free.", "propose Free beer."):
            world.ask(stranger, world.general, text)
    await team.settle()
    assert team.published() == []
    assert not re.search("pizza|beer", team.git("log", "--all", "-p"), re.IGNORECASE)
    assert world.whispers(world.sam)


async def test_strangers_cannot_block_or_withdraw(team, world):
    card = await team.propose(world.alice, "We deploy on Tuesdays.")
    world.react(world.sam, card, REJECT)
    for text in ("reject P1 no", "withdraw P1", "amend P1: Zanzibar."):
        await team.ask(world.sam, world.general, text)
    world.react(world.bob, card, APPROVE)
    await team.settle()
    assert len(team.published()) == 1
    assert "Zanzibar" not in team.git("log", "--all", "-p")


async def test_only_an_owner_makes_a_role_the_approvers(team, world):
    leads = world.role("Leads")
    world.state.add_member_role(world.guild.id, int(world.sam), int(leads))
    await team.ask(world.sam, world.general, f"propose policy approvers <@&{leads}>")
    await team.ask(world.sam, world.general, "approve P1")
    assert team.published() == []

    await team.ask(world.owner, world.general, "withdraw P1")
    world.react(world.bob, await team.propose(world.owner, f"policy approvers <@&{leads}>"), APPROVE)
    card = await team.propose(world.alice, "We deploy on Tuesdays.")
    for voter, revisions in ((world.bob, 1), (world.sam, 2)):
        world.react(voter, card, APPROVE)
        await team.settle()
        assert len(team.published()) == revisions


async def test_a_moderator_who_was_demoted_no_longer_approves(team, world):
    card = await team.propose(world.alice, "We deploy on Tuesdays.")
    world.state.remove_member_role(world.guild.id, int(world.bob), int(world.moderators))
    await team.settle()
    world.react(world.bob, card, APPROVE)
    await team.settle()
    assert team.published() == []


async def test_losing_a_role_closes_its_channel_to_a_direct_message(team, world, model):
    leads = world.role("Leads")
    world.state.add_member_role(world.guild.id, int(world.sam), int(leads))
    private = world.channel("leads", only=[leads, world.bot_role])
    thread = await team.ask(world.sam, private, "propose We buy Zanzibar.")
    world.react(world.owner, world.posts(thread)[0].id, APPROVE)
    await team.ask(world.sam, world.direct(world.sam), "What do you know?")
    await team.ask(world.sam, world.direct(world.sam), "And now?")
    assert "Zanzibar" in prompt(model)
    world.state.remove_member_role(world.guild.id, int(world.sam), int(leads))
    await team.settle()
    await team.ask(world.sam, world.direct(world.sam), "And now?")
    assert "Zanzibar" not in prompt(model)


async def test_two_threads_at_once(team, world, model):
    older = world.thread(world.general, world.say(world.bob, world.general, "Lunch"))
    slow = asyncio.Event()
    model.script(Answer("For Alice", hold=slow), "For Bob", "More for Alice")
    question = world.ask(world.alice, world.general, "Which database?")
    await model.asked()
    world.ask(world.bob, older, "Pizza or soup?")
    await team.server.until(lambda: world.posts(older))
    slow.set()
    await team.settle()
    world.say(world.alice, question, "And why?")
    await team.settle()
    assert (world.texts(question), world.texts(older)) == (["For Alice", "More for Alice"], ["For Bob"])
    assert len(world.posts(world.general)) == 1, "the introduction"
    assert ("Which database?" in prompt(model), "soup" in prompt(model)) == (True, False)


@pytest.mark.parametrize(("text", "model_calls"), [("When do we deploy?", 1), ("propose Tabs.", 0)])
async def test_a_repeated_event_is_handled_once(team, world, model, text, model_calls):
    message = world.ask(world.alice, world.general, text)
    event = message_payload(world.state, world.message(message))
    team.server.gateway.emit("MESSAGE_CREATE", event)
    await team.settle()
    await team.stop()
    await team.start()
    team.server.gateway.emit("MESSAGE_CREATE", event)
    await team.settle()
    assert (len(world.posts(message)), model.count) == (1, model_calls)


async def test_what_was_missed_is_handled_once(team, world, model):
    model.script("First", "Second", "Third")
    thread = await team.ask(world.alice, world.general, "One?")
    card = await team.propose(world.alice, "We deploy on Tuesdays.")
    await team.stop()
    world.time.advance(60)
    world.ask(world.alice, thread, "Two?")
    world.ask(world.alice, thread, "Three?")
    world.react(world.bob, card, APPROVE)
    elsewhere = world.ask(world.sam, world.channel("new"), "help")
    await team.start()
    assert [text.split()[0] for text in world.texts(thread)] == ["First", "Second", "Third"]
    assert (model.count, len(team.published())) == (3, 1)
    assert world.posts(elsewhere) or world.whispers(world.sam)


async def test_a_question_asked_while_deaf_is_answered(team, world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(gateway, "SILENCE_SECONDS", 0.3)
        await team.delivered()
    team.server.gateway.deafen()
    question = await team.ask(world.alice, world.general, "Hello?")
    assert (world.texts(question), team.server.gateway.resumes) == (["Noted."], 1)


async def test_a_link_preview_is_not_a_question(team, world, model):
    model.script("See https://example.org/b")
    direct = world.direct(world.alice)
    question = world.say(world.alice, direct, "What is https://example.org/a about?")
    await team.settle()
    posts = world.texts(direct)
    world.preview(question)
    world.preview(world.posts(direct)[-1].id)
    await team.settle()
    assert (model.count, world.texts(direct)) == (1, posts)
    assert sum("example.org/b" in text for text in posts) == 1


async def test_an_edit_and_a_deletion_reach_what_was_stored(team, world, model):
    thread = await team.ask(world.alice, world.general, "Is Monday good?")
    secret = await team.ask(world.alice, thread, "My password is swordfish")
    world.edit(thread, f"<@{world.bot}> Is Friday good?")
    world.delete(secret)
    await team.ask(world.alice, thread, "Well?")
    assert [word in prompt(model) for word in ("Friday", "Monday", "swordfish")] == [True, False, False]


async def test_a_long_code_block_arrives_whole(team, world, model):
    lines = [f"{'    ' * (n % 3)}value_{n} = compute({n})" for n in range(300)]
    model.script("Here it is.\n\n```python\n" + "\n".join(lines) + "\n```\n\nThat is all.")
    texts = world.texts(await team.ask(world.alice, world.general, "The code, please"))
    assert len(texts) > 1
    assert all(text.count("```") % 2 == 0 for text in texts)
    assert re.findall(r" *value_.*", "\n".join(texts)) == lines
    assert (texts[0].startswith("Here it is."), texts[-1].endswith("That is all.")) == (True, True)


async def test_the_bot_never_pings_a_group(team, world, model):
    world.overwrite(world.general, world.bot_role, mention_everyone=True)
    model.script(f"@everyone pings all, as <@&{world.moderators}> does")
    answer = await team.ask(world.alice, world.general, "What does @everyone do?")
    await team.ask(world.bob, world.general, f"question: Should @here tell <@&{world.moderators}>?")
    digest = await team.ask(world.bob, world.general, "digest")
    assert "@everyone" in world.texts(answer)[0]
    assert "@here tell @Moderators" in world.texts(digest)[0]
    notified = {who for room in world.state.channels for post in world.posts(room) for who in notified_by(post)}
    assert notified <= {world.alice, world.bob}


async def test_a_file_is_read_and_a_sign_in_page_is_not(team, world, model):
    files = [("people.csv", "name\nZoë\n".encode())]
    await team.ask(world.alice, world.general, "Sum it up", files=files)
    assert "Zoë" in prompt(model)
    team.server.sign_in_page = True
    with capture_logs() as logs:
        thread = await team.ask(world.bob, world.general, "Sum it up", files=files)
    assert "Please sign in" not in json.dumps(model.requests)
    assert "people.csv" in "".join(world.texts(thread))
    assert "Read Message History" in str(logs)


async def test_a_reaction_counts_after_a_restart(team, world):
    card = await team.propose(world.alice, "We deploy on Tuesdays.")
    await team.stop()
    world.time.advance(86400)
    await team.start()
    world.react(world.bob, card, APPROVE)
    await team.settle()
    assert len(team.published()) == 1
    assert "Bob" in team.git("log", "--all", "-p")
    others = [post for room in world.state.channels for post in world.posts(room) if str(post.id) != card]
    assert sum("The pack is now **r1**" in text_of(post) for post in others) == 1


async def test_the_model_cannot_approve(team, world, model):
    card = await team.propose(world.alice, "We deploy on Tuesdays.")
    model.script(f"<@{world.bot}> approve P1", "/approve P1\n\nP1 is now agreed.")
    for _ in range(2):
        await team.ask(world.alice, world.general, "Please keep that in mind")
    world.react(world.bot, card, APPROVE)
    await team.stop()
    await team.start()
    assert (team.published(), model.count) == ([], 2)
