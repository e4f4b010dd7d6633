"""The bot, and real daemons in real checkouts."""

import os
import select
import signal

import pytest

from minutebook.adapters.scheduler.ticker import ticking
from minutebook.bot.app import App
from minutebook.storage.store import Store
from tests.kit.chat import Chat
from tests.kit.daemons import Site, git

pytestmark = pytest.mark.slow

# It leaves a line for each time that it starts, and then waits to be let go.
SLOW = "echo started >> count; cat gate"
UNDER_NOHUP = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN


async def run(site, person, command):
    await person.says(f"@Alex run: {command}")
    assert "goes to your daemon" in await site.reply(person)


async def test_two_people_each_have_only_their_own_machine(site, chat):
    alice, bob = chat.alice, chat.bob
    hers = await site.machine(alice, "--allow", "touch *", "--allow", SLOW)
    his = await site.machine(bob, "--allow", "touch *")

    # A switch resets only that person's session.
    her_thread, his_thread = await alice.says("@Alex about walruses"), await bob.says("@Alex about herons")
    chat.replies()
    await site.switch(hers, "fix_login")
    await alice.says("@Alex go on", under=her_thread)
    assert [sent.text for sent in chat.replies()] == [
        "You are on the branch fix_login now, so this is a fresh session.",
        "Noted.",
    ]
    assert "walruses" not in chat.model.prompt
    await bob.says("@Alex go on", under=his_thread)
    assert chat.reply().text == "Noted."
    assert "herons" in chat.model.prompt

    # A command goes to the asker's machine, wherever they ask, and what is not allowed there waits for them.
    await bob.says("@Alex run: touch from-bob", under=her_thread)
    assert "goes to your daemon" in await site.reply(bob)
    assert "exit status 0" in await site.reply(bob)
    assert (his.checkout / "from-bob").exists()
    await run(site, alice, "echo $((6 * 7))")
    await hers.shows("[y/N]")
    for attempt in ("run 2", "run stop 2", "run share 2"):
        await bob.says(f"@Alex {attempt}")
        assert "You have no run 2" in await site.reply(bob)
    hers.types("y")
    result = await site.reply(alice)
    assert "\n42\n" in result
    await alice.clicks(result, "Share")
    shared = chat.reply()
    assert not shared.to
    assert shared.text.endswith("\n42")
    await run(site, alice, "touch a; touch b")
    await hers.shows("[y/N]")
    hers.types("")
    assert "was declined" in await site.reply(alice)
    assert os.listdir(hers.checkout) == [".git"]
    assert "echo" not in his.screen

    # A command outlives its connection, and is not sent again.
    os.mkfifo(hers.checkout / "gate")
    await run(site, alice, SLOW)
    await hers.shows(SLOW)
    site.wire.cut()
    await hers.shows("Trying again")
    site.wire.open.set()
    await hers.shows("Connected as")
    site.wire.cut()
    await hers.shows("Trying again")
    (hers.checkout / "gate").write_text("let go")
    await hers.shows("Run 4: exited")
    site.wire.open.set()
    assert "let go" in await site.reply(alice)
    assert (hers.checkout / "count").read_text() == "started\n"

    # A revoked token is cut off, with no time passing for the bot.
    await site.until(lambda tx: all(daemon.connection for daemon in tx.daemons.where()))
    await bob.says("@Alex revoke 2")
    assert "revoked" in await site.reply(bob)
    await his.shows("token has been revoked")
    assert await his.process.wait() == 1
    await bob.says("@Alex run: touch late")
    assert "you have no daemon" in await site.reply(bob)
    assert hers.process.returncode is None

    ended = chat.read(lambda tx: tx.events.where(name="RunEnded"))
    assert [event.details["outcome"] for event in ended] == ["exited", "exited", "declined", "exited"]


async def test_a_killed_daemon_does_not_run_its_command_again(site, chat):
    machine = await site.machine(chat.alice, "--allow", SLOW)
    os.mkfifo(machine.checkout / "gate")
    await run(site, chat.alice, SLOW)
    await machine.shows(SLOW)
    # Opening it waits for the command to be reading.
    with (machine.checkout / "gate").open("w"):
        await machine.stop(kill=True)

    await machine.start("--allow", SLOW)

    assert "may have run" in await site.reply(chat.alice)
    assert (machine.checkout / "count").read_text() == "started\n"
    assert not [path for path in machine.home.rglob("*") if path.stat().st_mode & 0o077 and path.name != "lock"]

    # Told to go, it takes its command with it.
    await run(site, chat.alice, SLOW)
    await machine.shows(SLOW)
    with (machine.checkout / "gate").open("wb", buffering=0) as gate:
        machine.process.send_signal(signal.SIGTERM if UNDER_NOHUP else signal.SIGHUP)
        assert await machine.process.wait() == 0
        # A killed process holds the pipe until it next gets the CPU. The loss of its last reader wakes this.
        closed = select.poll()
        closed.register(gate, select.POLLERR)
        closed.poll(20_000)
        with pytest.raises(BrokenPipeError):
            gate.write(b"anyone there?")


async def keep_notes_at_home(site, chat):
    alice = chat.alice.dm
    await alice.says("remember I am allergic to quokkas")
    await site.reply(alice)
    machine = await site.machine(chat.alice, "--keep-notes", "--allow", "git *")
    # Longer than one notification.
    await alice.says("remember " + "私は猫が好きです。" * 220)
    await site.reply(alice)
    await site.until(lambda tx: len(tx.notes.where(text="")) == 2)
    await alice.says("forget 2")
    await site.reply(alice)

    chat.model.will("Keep away from quokkas.")
    await alice.says("which animals should I avoid?")
    assert "Keep away from quokkas." in await site.reply(alice)
    assert "allergic to quokkas" in chat.model.prompt
    await alice.says("say that again")
    await site.reply(alice)
    assert "Keep away from quokkas." in chat.model.prompt
    assert [path.read_text() for path in machine.home.rglob("*.txt")] == ["I am allergic to quokkas"]
    assert not any(message.answer for message in chat.read(lambda tx: tx.messages.where()))
    return machine


async def test_notes_at_home_are_lent_and_not_kept(site, chat):
    machine = await keep_notes_at_home(site, chat)
    assert not chat.on_disk("quokka")

    await chat.alice.says("@Alex which animals should I avoid?")
    chat.reply()
    assert "quokka" not in chat.model.prompt

    await machine.stop()
    await site.until(lambda tx: tx.daemons.find(connection=None))
    await chat.alice.dm.says("and now?")
    assert "without some of your notes" in chat.reply()
    assert "quokka" not in chat.model.prompt
    await chat.alice.dm.says("memory")
    assert "kept on your own machine" in chat.reply()

    await machine.start("--no-keep-notes")
    await site.until(lambda tx: tx.notes.find(text="I am allergic to quokkas"))


async def test_the_socket_may_be_on_another_replica(tmp_path, postgres_url, no_job_dropped):
    chat = Chat(tmp_path, postgres_url)
    await chat.start()
    store = Store(postgres_url)
    # It is not started, so every job is the other replica's.
    front = App(store=store, options=chat.options, clock=chat.clock, repos=tmp_path / "repos")
    async with Site(chat) as site:
        site.callback(store.close)
        site.push_async_callback(chat.stop)
        await site.open(front)
        await site.enter_async_context(ticking(chat.app.tick))
        machine = await keep_notes_at_home(site, chat)
        await run(site, chat.alice, "git log --format=%s")
        assert git(machine.checkout, "log", "--format=%s") in await site.reply(chat.alice)

        await chat.alice.dm.says("forget me")

        await machine.shows("token has been revoked")
        assert not list(machine.home.rglob("*.txt"))
