"""Which session a message joins, and when the bot speaks."""

import pytest

from minutebook.bot.rules.sessions import LONGEST_STREAK
from minutebook.storage.records.places import Role, Visibility
from tests.kit.platform import Room


async def test_a_thread_is_one_session_for_everyone_in_it(chat):
    chat.model.will("They have stripes.")
    first = await chat.alice.says("@Alex Tell me about zebras.")
    await chat.bob.says("@Alex Why?", under=first)
    assert [reply.place.thread for reply in chat.replies()] == [first.id] * 2
    assert "Alice: Tell me about zebras.\nThey have stripes.\nBob: Why?" in chat.model.prompt


async def test_context_carries_over_to_a_new_thread_and_then_the_two_part(chat):
    first = await chat.alice.says("@Alex Tell me about zebras.")
    await chat.wait("9m")
    second = await chat.alice.says("@Alex And quinces?")
    assert chat.replies()[1].place.thread == second.id
    assert "zebras" in chat.model.prompt

    await chat.alice.says("Now okapis.", under=first)
    assert "quinces" not in chat.model.prompt
    await chat.alice.says("Go on.", under=second)
    assert "okapis" not in chat.model.prompt
    assert len(chat.replies()) == 2


async def test_nothing_carries_to_another_person_another_channel_or_a_later_time(chat):
    [elsewhere] = await chat.channel("design", chat.alice)
    await chat.alice.says("@Alex Tell me about zebras.")
    await chat.bob.says("@Alex Hello.")
    await elsewhere.says("@Alex Hello.")
    await chat.wait("11m")
    await chat.alice.says("@Alex Hello.")
    assert ["zebras" in prompt for prompt in chat.model.prompts] == [True, False, False, False]
    assert len(chat.replies()) == 4


async def test_after_an_idle_spell_nobody_repeats_themselves(chat):
    thread = await chat.alice.says("@Alex The options are Heron and Osprey.")
    for number in range(8):
        await chat.bob.says(f"Small talk {number}.", under=thread)
    await chat.wait("31m")
    await chat.alice.says("@Alex Let's take the second one.", under=thread)
    assert len(chat.replies()) == 2
    assert "Heron and Osprey" in chat.model.prompt
    assert "Small talk 7" in chat.model.prompt

    await chat.alice.says("@Alex session", under=thread)
    assert "This is session 2: the thread had gone idle" in chat.private(chat.alice)


@pytest.mark.parametrize("how", ["heard", "missed", "not listening"])
async def test_called_in_midway_it_reads_the_thread_first(chat, how):
    await chat.store.write(lambda tx: tx.channels.update_where({}, listening=how != "not listening"))
    inbox = chat.platform.inbox
    chat.platform.inbox = None if how == "missed" else inbox
    thread = await chat.bob.says("Shall we buy a zebra?")
    await chat.carol.says("Only a small one.", under=thread)
    chat.platform.inbox = inbox
    await chat.alice.says("@Alex What do you think?", under=thread)
    assert chat.reply().place.thread == thread.id
    assert "Bob: Shall we buy a zebra?\nCarol: Only a small one.\nAlice: What do you think?" in chat.model.prompt


async def test_under_its_own_post_it_reads_the_post(chat):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    await chat.bob.says("@Alex Could you put this more simply?", under=chat.reply())
    chat.reply()
    assert any("proposed by Alice" in line.text for line in chat.model.requests[-1].lines[1:])


@pytest.mark.parametrize("word", ["new", "clear"])
async def test_after_new_nothing_comes_back(chat, word):
    thread = await chat.alice.says("@Alex Tell me about zebras.")
    await chat.bob.says(f"@Alex {word}", under=thread)
    assert "Starting afresh" in chat.replies()[1]
    await chat.alice.says("@Alex Hello, outside.")
    await chat.bob.says("Hello, inside.", under=thread)
    await chat.wait("31m")
    await chat.bob.says("Hello, later.", under=thread)
    assert len(chat.replies()) == 3
    assert "zebras" not in "".join(chat.model.prompts[1:])


async def test_new_by_slash_stops_the_carry_over(chat):
    await chat.alice.says("@Alex Tell me about zebras.")
    chat.reply()
    await chat.alice.types("/new")
    assert "Starting afresh" in chat.private(chat.alice)
    await chat.alice.says("@Alex Hello.")
    chat.reply()
    assert "zebras" not in chat.model.prompt


@pytest.mark.parametrize(("word", "reply"), [("new", "Starting afresh"), ("quiet", "stay out of this thread")])
async def test_new_and_quiet_take_back_an_answer_under_way(chat, word, reply):
    held = chat.model.hold("Too late.")
    thread = await chat.alice.says("@Alex Tell me about zebras.", wait=False)
    await held.asked.wait()
    chat.clock.advance(chat.options.patience)
    await chat.until(lambda: chat.platform.unread)
    sign = chat.reply()
    assert "Thinking" in sign

    await chat.alice.says(f"@Alex {word}", under=thread)
    held.release.set()
    await chat.tick()
    assert reply in chat.reply()
    assert sign.deleted


async def test_another_project_starts_fresh(chat):
    alice, _ = await chat.channel("design", chat.alice, chat.bob)
    thread = await alice.says("@Alex Tell me about zebras.")
    await alice.types("/minutebook project new Logo")
    await alice.says("@Alex Go on.", under=thread)
    assert "zebras" not in chat.model.prompt
    chat.replies()
    await alice.says("@Alex session", under=thread)
    assert "the project changed" in chat.private(alice)


async def test_another_branch_starts_fresh(chat):
    thread = await chat.alice.says("@Alex Tell me about zebras.")
    await chat.store.write(lambda tx: tx.channels.update_where({}, branch="next"))
    await chat.alice.says("Go on.", under=thread)
    assert len(chat.replies()) == 2
    assert "zebras" not in chat.model.prompt


async def test_a_direct_message_is_one_thread_answered_inline(chat):
    alice = chat.alice.dm
    await alice.says("Tell me about zebras.")
    first = chat.reply()
    assert "Project: Team" in first
    assert first.place.thread is None
    await chat.wait("20m")
    await alice.says("Go on.")
    assert chat.reply().text == "Noted."
    assert "zebras" in chat.model.prompt

    await alice.says("quiet")
    assert "I answer whatever you send" in chat.reply()
    await alice.says("new")
    await alice.says("Hello.")
    assert len(chat.replies()) == 2
    assert "zebras" not in chat.model.prompt


async def test_it_stays_out_while_people_talk_to_each_other(chat):
    await chat.alice.says("Good morning, all.")
    thread = await chat.alice.says("@Alex Tell me about zebras.")
    await chat.alice.says("Go on.", under=thread)
    assert len(chat.replies()) == 2

    await chat.alice.says("@Bob did you know that?", under=thread)
    await chat.bob.says("I did not.", under=thread)
    await chat.alice.says("Nor I.", under=thread)
    await chat.person("Hook", Role.BOT).says("@Alex propose Bots decide.", under=thread)
    assert not chat.replies()


async def test_quiet_lasts_until_a_mention(chat):
    thread = await chat.alice.says("@Alex Tell me about zebras.")
    await chat.alice.says("quiet", under=thread)
    chat.replies()
    await chat.alice.says("Go on.", under=thread)
    assert not chat.replies()
    await chat.alice.says("@Alex Come back.", under=thread)
    await chat.alice.says("Go on.", under=thread)
    assert len(chat.replies()) == 2

    await chat.alice.says("@Alex quiet")
    assert "That is about one thread" in chat.private(chat.alice)


async def test_session_says_what_is_in_use_and_why(chat):
    await chat.alice.types("/minutebook session")
    assert "No session is open" in chat.private(chat.alice)
    await chat.alice.says("@Alex One.")
    thread = await chat.alice.says("@Alex Two.")
    chat.replies()
    await chat.alice.says("@Alex session", under=thread)
    shown = chat.private(chat.alice)
    assert "their context carried over" in shown
    assert "2 messages of this conversation\nthe pack of Team, r0" in shown


async def test_where_bots_look_like_people_an_exchange_stops_by_itself(chat):
    platform = await chat.add_platform("other:1", marks_bots=False)
    platform.rooms["general"] = Room("room", Visibility.PRIVATE)
    dana, echo = chat.person("Dana", platform=platform), chat.person("Echo", platform=platform)
    thread = await dana.says("@Alex and @Echo, discuss.")
    posted = []
    while new := chat.replies(platform):
        posted += new
        assert len(posted) <= LONGEST_STREAK + 2
        await echo.says("@Alex Quite so.", under=thread)
    assert "I'm pausing" in posted[-1]

    await echo.says("@Alex resume", under=thread)
    chat.private(echo)
    for someone in (echo, dana):
        await someone.says("@Alex I am a person.", under=thread)
        assert chat.reply(platform).text == "Noted."


@pytest.mark.needs("agents", "work")
async def test_help_lists_commands_and_explains_one(chat):
    await chat.alice.says("@Alex help")
    first = chat.reply()
    assert "@Alex propose TEXT" in first
    await chat.alice.says("@Alex help all")
    everything = chat.reply()
    for name in ("daemon", "handoff", "work"):
        assert name not in first
        assert name in everything
    await chat.alice.dm.says("Help approve")
    assert chat.reply().text.startswith("approve P4: Approve a proposal")
    await chat.alice.says("@Alex help aprove")
    assert "Did you mean @Alex help approve?" in chat.private(chat.alice)
    await chat.alice.says("@Alex help wanted")
    assert chat.reply().text == "Noted."
