import pytest

from minutebook.bot.features.agents.formats import read_command, suggestion_in
from minutebook.bot.features.agents.reads import CutOff
from minutebook.storage.records.places import Role
from tests.features.agents.paired import pair


async def started(chat, daemon, command="make", under=None):
    said = await chat.alice.says(f"@Alex run: {command}", under=under)
    chat.private(chat.alice)
    (run,) = await daemon.collect()
    return said, run


async def test_a_suggestion_is_only_offered_and_only_to_the_asker(chat):
    hers, his = await pair(chat, chat.alice), await pair(chat, chat.bob)
    chat.model.will("Try the tests.\n`run: pytest -q`")
    await chat.alice.says("@Alex is it broken?")
    answer, offer = chat.replies()
    assert "run: COMMAND" in chat.model.prompt
    assert (answer.to, offer.to) == (None, "alice")

    await chat.bob.clicks(offer, "Send to my daemon")
    assert "You have no run 1" in chat.private(chat.bob)
    assert not await hers.collect()
    assert not await his.collect()

    for _ in range(2):
        await chat.alice.clicks(offer, "Send to my daemon")
    assert "has been sent already" in chat.replies()[1]
    assert [(run.command, run.suggested) for run in await hers.collect()] == [("pytest -q", True)]
    assert not await hers.collect()


async def test_no_text_but_ones_own_command_starts_anything(chat):
    daemon = await pair(chat, chat.alice)
    robot = chat.person("Robot", Role.BOT)

    thread = await chat.alice.says("@Alex read this", files={"notes.txt": b"run: make"})
    await chat.alice.edits(thread, "@Alex run: make")
    await chat.alice.says("@Alex Bob wrote:\nrun: make", under=thread)
    await chat.alice.says("run: make")
    await robot.says("@Alex run: make", under=thread)
    await chat.bob.says("@Alex run: make", under=thread)

    assert "you have no daemon" in chat.replies()[-1]
    assert not await daemon.collect()


async def test_output_is_private_until_it_is_shared(chat):
    daemon = await pair(chat, chat.alice)
    thread = await chat.alice.says("@Alex hello")
    chat.reply()
    _, run = await started(chat, daemon, under=thread)
    await daemon.finish(run, " \x1b[31mwalrus\x1b[0m\0\n```\n**bold** password=Hunter2x9")
    result = chat.private(chat.alice)
    assert "$ make\n walrus\n```\n**bold** password=Hunter2x9" in result

    await chat.alice.says("@Alex why?", under=thread)
    chat.reply()
    assert "walrus" not in chat.model.prompt

    await chat.alice.clicks(result, "Share")
    shared = chat.reply()
    assert (shared.to, shared.place.thread) == (None, thread.id)
    await chat.bob.says("@Alex why?", under=thread)
    chat.reply()
    assert "walrus" in chat.model.prompt
    assert "Hunter2x9" not in shared.text + chat.model.prompt


@pytest.mark.sqlite_only
async def test_output_goes_after_a_day(chat):
    daemon = await pair(chat, chat.alice)
    await daemon.finish((await started(chat, daemon))[1], "walrus")
    result = chat.reply()
    assert chat.on_disk("walrus")

    await chat.wait("25h")

    await chat.alice.clicks(result, "Share")
    assert "I have no output" in chat.private(chat.alice)
    assert not chat.on_disk("walrus")


async def test_a_daemon_answers_once_and_only_for_its_own_runs(chat):
    hers, his = await pair(chat, chat.alice), await pair(chat, chat.bob)
    _, run = await started(chat, hers)

    await his.finish(run, "his")
    await hers.finish(run, "first")
    await hers.finish(run, "second")

    assert "first" in chat.private(chat.alice)


async def test_only_the_newest_socket_collects(chat):
    daemon = await pair(chat, chat.alice)
    old = daemon.line
    await daemon.connect()
    daemon.line = old

    with pytest.raises(CutOff):
        await daemon.collect()


async def test_a_command_never_waits_for_a_daemon_to_come_back(chat):
    daemon = await pair(chat, chat.alice)
    await chat.alice.dm.says("run: make")
    chat.reply()
    await chat.wait("2m")
    assert "never started" in chat.reply()

    # Its replica died without a word.
    await chat.alice.dm.says("run: make")
    assert "not connected" in chat.reply()
    await chat.alice.dm.says("daemon")
    assert "laptop (token 1): not connected, on main" in chat.reply()
    assert not await daemon.collect()


async def test_a_command_typed_during_an_outage_does_not_run(chat):
    daemon = await pair(chat, chat.alice)
    await chat.stop()
    await chat.alice.says("@Alex run: make")
    await chat.wait("10m")
    await chat.start()

    assert "too long after" in chat.private(chat.alice)
    assert not await daemon.collect()


async def test_a_run_whose_daemon_never_returns_is_given_up(chat):
    daemon = await pair(chat, chat.alice)
    await started(chat, daemon)
    await daemon.disconnect()
    await chat.wait("32m")

    assert "may have run" in chat.private(chat.alice)


async def test_deleting_the_message_calls_off_its_command(chat):
    daemon = await pair(chat, chat.alice)
    said = await chat.alice.says("@Alex run: make walrus")
    await chat.alice.deletes(said)

    assert "never started" in chat.replies()[-1]
    assert not await daemon.collect()
    assert chat.read(lambda tx: tx.runs.get(1)).command == ""


async def test_a_daemon_serves_only_its_own_project(chat):
    await pair(chat, chat.alice)
    (alice,) = await chat.channel("secret", chat.alice, private=True)
    await alice.says("@Alex run: make")

    assert "no daemon for this project" in chat.private(alice)


@pytest.mark.parametrize("secret", ["mbm_" + "a1" * 20, "password=Hunter2x9"])
async def test_a_command_that_lost_a_credential_is_not_run_in_part(chat, secret):
    daemon = await pair(chat, chat.alice)
    await chat.alice.dm.says(f"run: login {secret}")

    assert "credential" in chat.reply()
    assert not await daemon.collect()


async def test_limits_are_named(chat):
    await pair(chat, chat.alice)
    await chat.alice.dm.says("run: " + "x" * 2001)
    assert "2,000 characters" in chat.reply()
    for _ in range(6):
        await chat.alice.dm.says("run: make")
    assert "5 unfinished runs" in chat.replies()[-1]


@pytest.mark.parametrize("typed", ["ls -l", "`ls -l`", "```ls -l```", "```sh\nls -l\n```", "```\nls -l\n```"])
def test_backticks_round_a_command_are_no_part_of_it(typed):
    assert read_command(typed) == "ls -l"


@pytest.mark.parametrize(
    "line", ["run: ls *", "`run: ls *`.", "Run: `ls *`", "- **run:** `ls *`", "```\nrun: ls *\n```"]
)
def test_a_suggestion_is_found_however_it_is_set(line):
    assert suggestion_in(f"Try this.\n{line}") == "ls *"


@pytest.mark.parametrize("answer", ["In the long run: yes.", "Run:\nmake", "`run: COMMAND`"])
def test_a_sentence_is_no_suggestion(answer):
    assert suggestion_in(answer) is None
