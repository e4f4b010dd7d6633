"""Whatever a recurring job raises, and whatever the clock does, the work comes round again."""

from datetime import timedelta

import pytest

from minutebook.bot.actions import digests, forgetting, intake, proposals
from minutebook.bot.features.blackboard.actions import rounds
from minutebook.bot.ports.platform import Unavailable
from minutebook.bot.reads import digest
from minutebook.bot.reads.failures import recorded_failures
from tests.kit.model import FakeModel


def breaks(monkeypatch, module, name, times=1):
    """Returns the times of all its calls."""
    real, calls = getattr(module, name), []

    def faulty(tx, *args):
        calls.append(tx.now)
        if len(calls) <= times:
            raise RuntimeError("someone's words")
        return real(tx, *args)

    monkeypatch.setattr(module, name, faulty)
    return calls


def failures(chat):
    return " ".join(f"{fault.subject}: {fault.cause}" for fault in chat.read(recorded_failures))


async def spoil(chat, key, column, value):
    sql = f"UPDATE timers SET {column} = '{value}' WHERE substr(key, 1, {len(key)}) = '{key}'"
    assert await chat.store.write(lambda tx: tx.connection.exec_driver_sql(sql).rowcount) == 1


@pytest.mark.drops_jobs
@pytest.mark.parametrize(
    ("module", "name", "job"),
    [(intake, "tidy", "Tidy"), (forgetting, "prune", "Prune"), (rounds, "begin_round", "Listen")],
)
async def test_a_job_that_raises_is_on_record_until_it_has_come_round(chat, monkeypatch, module, name, job):
    chat.small_model = FakeModel()
    calls = breaks(monkeypatch, module, name)
    chat.clock.advance(timedelta(hours=1))
    await chat.restart(retention="30d")
    assert job in failures(chat)
    assert "RuntimeError" in failures(chat)
    assert "someone's words" not in failures(chat)

    await chat.wait("5m")
    assert (len(calls), failures(chat)) == (2, "")
    await chat.wait("1h")
    assert len(calls) > 2


@pytest.mark.drops_jobs
async def test_an_owner_hears_once_of_a_job_that_keeps_failing(chat, monkeypatch):
    await chat.alice.says("@Alex hello")
    chat.reply()
    calls = breaks(monkeypatch, forgetting, "prune", times=100)
    await chat.restart(retention="30d")
    await chat.wait("3h")

    assert "the job Prune, began to fail" in chat.reply()
    assert len(calls) < 15


@pytest.mark.drops_jobs
async def test_a_digest_that_raises_comes_late_and_then_on_time(chat, monkeypatch):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    chat.reply()
    breaks(monkeypatch, digests, "send_digest")
    await chat.wait("1d")
    assert "Tuesdays" in chat.reply()
    assert not failures(chat)

    await chat.alice.types("/propose We rest on Fridays.")
    chat.reply()
    await chat.wait("1d")
    assert "Fridays" in chat.reply()


@pytest.mark.drops_jobs
async def test_a_proposal_expires_although_its_timer_raised(chat, monkeypatch):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    await chat.alice.types("/digest off")
    breaks(monkeypatch, proposals, "expire")
    await chat.wait(proposals.LIFETIME + timedelta(days=1))
    chat.replies()

    assert chat.read(lambda tx: tx.proposals.where()[0].state) == "expired"


async def test_a_digest_goes_out_without_a_section_that_raises(chat, monkeypatch):
    def weather(tx, edition):
        raise KeyError

    await chat.alice.types("/propose We deploy on Tuesdays.")
    chat.reply()
    monkeypatch.setattr(digest, "_SECTIONS", [weather, lambda tx, edition: "A sound section."])
    await chat.wait("1d")

    sent = chat.reply()
    assert all(text in sent for text in ("Tuesdays", "A sound section.", "A part of this digest is missing"))
    assert "weather" in failures(chat)


async def test_tidying_goes_on_past_a_step_that_raises(chat, monkeypatch):
    breaks(monkeypatch, intake, "settled_until")
    later = breaks(monkeypatch, intake, "drop_old_failures", times=0)
    await chat.wait("1h")
    assert later
    assert "drop_old_keys" in failures(chat)
    await chat.wait("1h")
    assert not failures(chat)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("key", ["tidy", "digest:", "expire:"])
@pytest.mark.parametrize(
    ("column", "value"), [("payload", "{oops"), ("kind", "Unheard"), ("due_at", "0 oops"), ("due_at", "oops")]
)
async def test_a_timer_that_cannot_be_read_is_reported_and_set_anew(chat, key, column, value):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    chat.reply()
    await spoil(chat, key, column, value)
    chat.clock.advance(timedelta(hours=1))
    await (chat.restart() if (key, value) == ("tidy", "oops") else chat.tick())
    assert f"the timer {key}" in failures(chat)
    assert chat.read(lambda tx: [timer for timer in tx.timers.where() if timer.key.startswith(key)])

    await chat.wait("1d")
    assert "Tuesdays" in chat.reply()


@pytest.mark.parametrize("mended", ["while it runs", "while it is down"])
async def test_a_clock_that_ran_ahead_loses_no_question(chat, mended):
    await chat.alice.says("@Alex hello")
    chat.reply()
    await chat.wait("10m")
    chat.clock.advance(timedelta(days=3))
    await chat.tick()
    if mended == "while it is down":
        await chat.stop()
    chat.clock.advance(timedelta(days=-3))
    if chat.app:
        await chat.tick()
        await chat.stop()
    question = await chat.carol.says("@Alex are you there?")
    await chat.wait("20m")
    await chat.start()

    assert chat.reply().place.thread == question.id
    assert chat.read(lambda tx: max(timer.due_at for timer in tx.timers.where())) < chat.clock.now() + timedelta(days=1)


@pytest.mark.parametrize("tries", [0, 2])
@pytest.mark.parametrize("change", ["deleted", "edited"])
async def test_a_message_that_was_put_off_follows_its_author(chat, monkeypatch, change, tries):
    async def unknown(channel, account):
        raise Unavailable("server error")

    await chat.alice.says("@Alex hello")
    chat.reply()
    dan = chat.person("Dan", channel=None).at("general")
    with monkeypatch.context() as patch:
        patch.setattr(chat.platform, "member", unknown)
        said = await dan.says("@Alex my locker is xyzzy")
        for _ in range(tries):
            await chat.wait("5s")
        await (dan.deletes(said) if change == "deleted" else dan.edits(said, "@Alex good morning"))
        for _ in range(2 - tries):
            await chat.wait("5s")
    await chat.wait("10m")

    assert len(chat.replies()) == (change == "edited")
    assert "xyzzy" not in str(chat.model.prompts)
    assert not chat.read(lambda tx: [each for each in tx.messages.where() if "xyzzy" in each.text])
