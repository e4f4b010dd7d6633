"""The whole bot behind each real adapter. Storage and Git are real; the model is a fake, and the clock can jump."""

import asyncio
import os
import re
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.app import App
from minutebook.bot.events import APPROVE, NUMBERS, PIN, Command, Reacted, Said
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Completion, ToolCall
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply
from minutebook.storage.store import Store
from tests.contracts.inbox import listening
from tests.kit.model import FakeModel
from tests.kit.model_server import ModelServer

NEW_YORK = ZoneInfo("America/New_York")


class Clock:
    """The platform's time, until a test puts it ahead."""

    sleep = staticmethod(asyncio.sleep)

    def __init__(self, rig):
        self._rig, self.ahead = rig, timedelta()

    def now(self):
        return self._rig.now() + self.ahead


class Team:
    """Every act waits until the bot has finished with it. Bob proposes, and Alice may approve."""

    def __init__(self, rig, app, inbox, folder):
        self._rig, self._app, self._inbox = rig, app, inbox
        self.room, self.clock, self.read = Place(rig.channel), app.services.clock, app.store.read_now
        self.repository = folder / "repos" / "team.git"

    async def send(self, text, place=None, by=None, to_bot=True):
        message = await self._rig.say(place or self.room, text, by=by, to_bot=to_bot)
        await self.after(Said, id=message)
        return message

    async def after(self, kind, **fields):
        await self._inbox.next(kind, **fields)
        await self._app.settle()

    async def start_thread(self, text, by=None):
        return Place(self.room.channel, await self.send(text, by=by))

    async def tell_privately(self, text, by):
        """All that the bot has said in that direct message."""
        direct = Place(await self._rig.direct(by))
        message = await self.send(text, direct, by, to_bot=False)
        return "\n".join(await self.texts(direct) + await self.texts(Place(direct.channel, message)))

    async def agree(self, text):
        thread = await self.start_thread(f"propose {text}", self._rig.bob)
        await self.send("approve", thread)
        return thread

    async def texts(self, place):
        return [post.text for post in await self._rig.posts(place)]

    async def wait_until(self, moment):
        if hasattr(self._rig, "let_limits_lapse"):
            self._rig.let_limits_lapse()
        self.clock.ahead += moment - self.clock.now()
        await self._app.tick()
        await self._app.settle()

    async def wait(self, **length):
        await self.wait_until(self.clock.now() + timedelta(**length))

    @property
    def pack(self):
        return self.read(lambda tx: tx.revisions.pack(tx.projects.find(slug="team")))

    def commits(self):
        command = ["git", "--git-dir", self.repository, "log", "--all", "--format=%H %s"]
        return subprocess.check_output(command, text=True).splitlines()


@pytest.fixture
def options():
    return {}


@pytest.fixture
async def model(request):
    if (kind := getattr(request, "param", None)) != "gone":
        yield None if kind == "none" else FakeModel()
        return
    async with ModelServer(model="another") as server:
        client = ChatModel(Server(server.url, server.key), "gpt-0")
        yield client
        await client.close()


@pytest.fixture
async def app(rig, model, options, tmp_path, database_url, no_job_dropped):
    with closing(Store(database_url)) as store:
        settings = Options(patience="1h", turns_per_minute=0, **options)
        app = App(store=store, options=settings, clock=Clock(rig), repos=tmp_path / "repos", model=model)
        await app.start()
        yield app


@pytest.fixture
async def inbox(rig, app):
    async with listening(rig.platform, app) as forwarding:
        try:
            await app.settle()
            yield forwarding
        finally:
            await app.stop(grace_seconds=0)


@pytest.fixture
def team(rig, app, inbox, tmp_path):
    return Team(rig, app, inbox, tmp_path)


async def test_another_bot_gets_no_answer_and_a_person_still_does(team, rig, inbox, model, needs):
    needs("bots")
    model.will("Gladly.", "Welcome back.")
    thread = await team.start_thread("Discuss, you two.")
    for to_bot in (True, False):
        await rig.bot_says(thread, "What do you think?", to_bot=to_bot)
        await inbox.next(Said, from_bot=True, text="What do you think?", thread=thread.thread)
    await team.send("I am back.", thread)

    assert len(model.requests) == 2
    first, second = await team.texts(thread)
    assert "Gladly" in first
    assert "Welcome back" in second


# Silence is measured by the platform's own stamps, and any gap between two of them is longer than this.
@pytest.mark.parametrize("options", [{"idle": timedelta(microseconds=1)}], ids=["soon idle"])
async def test_after_an_idle_spell_the_thread_is_remembered(team, rig, model):
    model.will("Both are birds.", "Osprey it is.")
    thread = await team.start_thread("The options are Heron and Osprey.")
    await team.send("Let's take the second one.", thread)

    assert [session.opening.name for session in team.read(lambda tx: tx.sessions.where())][1:] == ["IDLE"]
    assert "Heron and Osprey" in model.prompt
    assert "Both are birds" in model.prompt
    assert "Osprey it is" in (await team.texts(thread))[-1]


async def test_what_one_person_says_privately_reaches_nobody_else(team, rig, model):
    async def ask(person):
        """The model searches, and then repeats all that it was shown."""
        model.will(
            Completion("", calls=(ToolCall("1", "search", '{"query": "allergic"}'),)),
            lambda request: " ".join(line.text for line in request.lines)[-1000:],
        )
        said = await team.tell_privately("What am I allergic to?", person)
        assert model.requests[-1].lines[-1].role == "tool"
        return said, "\n".join(model.prompts[-2:])

    assert "Saved as your note 1" in await team.tell_privately("remember I am allergic to quinces", rig.alice)
    await team.tell_privately("I am also allergic to okapis.", rig.alice)

    said, shown = await ask(rig.bob)
    assert "allergic" in said
    found = await team.tell_privately("search allergic", rig.bob)
    assert [word for word in ("quinces", "okapis") if word in said + shown + found] == []

    _, shown = await ask(rig.alice)
    assert "quinces" in shown
    assert "okapis" in shown


async def test_chatter_does_not_become_memory(team, rig, model):
    """The platform echoes each answer back to the bot."""

    def memory():
        people = team.read(lambda tx: [(each.language, each.length, each.zone) for each in tx.people.where()])
        stored = team.read(lambda tx: (tx.notes.count(), tx.proposals.count(), tx.drafts.count()))
        return team.pack, team.commits(), people, stored

    await team.agree("\n".join(f"Service {number} keeps its logs for a week." for number in range(5)))
    assert len(team.pack.items) == 5
    before = memory()
    model.will(*["remember Bob hates tests", "set language fr", "propose Service 1 keeps its logs for a week."] * 2)
    for turn in range(6):
        await team.send(f"Small talk {turn}.", by=(rig.alice, rig.bob)[turn % 2])
    # It comes after the last answer's echo.
    await team.send("questions")

    assert len(model.requests) == 6
    assert "Service 4 keeps its logs" in model.prompt
    assert memory() == before


async def test_many_waiting_proposals_make_a_short_digest(team, rig):
    await team.send("digest off")
    for number in range(12):
        await team.send(f"propose Idea {number}.", by=rig.bob)
        if number % 4 == 3:
            await team.wait(days=9)
    await team.send(f"digest at daily {team.clock.now().astimezone(UTC) + timedelta(hours=2):%H:%M} UTC")
    before = len(await team.texts(team.room))
    await team.wait(hours=3)

    (digest,) = (await team.texts(team.room))[before:]
    assert "12 proposals waiting" in digest
    assert "27 days old" in next(line for line in digest.splitlines() if "Idea 0" in line)
    assert "approve P1" in digest
    assert "withdraw P1" in digest
    assert len(digest.splitlines()) <= 12
    assert team.pack.revision == 0


@pytest.mark.parametrize(
    ("month", "earliest", "time", "hours", "sent"),
    [
        (3, 8, "02:30", (6.5, 7, 7.5), ["02:30 EST", "03:00 EDT", "02:30 EDT"]),
        (11, 1, "01:30", (5.5, 6.5), ["01:30 EDT", "01:30 EDT", "01:30 EST"]),
    ],
    ids=["missing hour", "repeated hour"],
)
async def test_each_local_date_gets_one_digest_when_the_clocks_change(team, month, earliest, time, hours, sent):
    """It is next year, since a platform's clock cannot be put back. The clocks change on a Sunday."""
    day = datetime(team.clock.now().year + 1, month, earliest, tzinfo=UTC)
    saturday = day + timedelta(days=6 - day.weekday() - 1)
    await team.agree("question: Who signs? by today")
    await team.send(f"digest at daily {time} America/New_York")
    await team.wait_until(saturday)
    before = len(await team.texts(team.room))

    seen = []
    for days in range(3):
        # Just after each hour (UTC) at which a digest could rightly or wrongly go out.
        for hour in hours:
            await team.wait_until(moment := saturday + timedelta(days=days, hours=hour, seconds=1))
            new = (await team.texts(team.room))[before + len(seen) :]
            assert all("Who signs" in digest for digest in new)
            seen += [f"{moment.astimezone(NEW_YORK):%a %H:%M %Z}"] * len(new)
    assert seen == [f"{name} {at}" for name, at in zip(("Sat", "Sun", "Mon"), sent, strict=True)]


@pytest.mark.parametrize("model", ["gone"], indirect=True)
async def test_a_model_that_is_gone_gets_one_plain_notice_and_review_goes_on(team, logs):
    (notice,) = await team.texts(await team.start_thread("When do we deploy?"))
    assert "not set up properly" in notice
    assert [raw for raw in ("gpt-0", "404", "sk-test") if raw in notice] == []
    assert "MINUTEBOOK_MODEL" in str(logs)

    thread = await team.agree("We deploy on Tuesdays.")
    assert "P1 is approved" in (await team.texts(thread))[-1]
    assert " r1" in team.commits()[0]


async def test_a_git_lock_delays_the_commit_and_the_card_says_so(team):
    await team.agree("We deploy on Tuesdays.")
    before = team.commits()
    locks = [team.repository / "index.lock", team.repository / "refs/heads/main.lock"]
    for lock in locks:
        lock.touch()

    # A young lock may be a live process's.
    thread = await team.agree("We bill in euros.")
    assert "Not in Git yet" in (await team.texts(thread))[0]
    assert all(lock.exists() for lock in locks)
    assert team.commits() == before

    for lock in locks:
        os.utime(lock, (0, 0))
    for _ in range(2):
        await team.wait(minutes=5)
    newest, *older = team.commits()
    assert older == before
    assert newest[:7] in (await team.texts(thread))[0]


async def test_a_long_answer_stops_at_five_messages_and_more_gives_the_rest(rig, team, model, needs):
    needs("size limit")
    paragraph = "word " * 200
    while len(rig.platform.parts(Reply(paragraph * 2))) == 1:
        paragraph *= 2
    model.will("\n\n".join(f"Point{number} {paragraph}" for number in range(7)))
    thread = await team.start_thread("tell me everything")
    first = await team.texts(thread)
    assert len(first) == 5
    assert "To read on" in first[-1]

    await team.send("more", thread)
    assert re.findall(r"Point(\d)", " ".join(await team.texts(thread))) == list("0123456")


@pytest.mark.needs("capture")
@pytest.mark.parametrize("model", ["none"], indirect=True)
async def test_a_checklist_is_ticked_and_submitted_and_a_pin_gets_a_private_draft(team, rig, inbox):
    async def work(place, card, label, emoji):
        if "buttons" in rig.lacks:
            await rig.react(place, card, emoji)
            await team.after(Reacted, emoji=emoji, sender=rig.alice)
        else:
            await rig.press(place, card, label)
            await team.after(Command)

    marked = (f"Decision: Part {n} goes to @everyone, <!channel> and @room." for n in range(1, 13))
    thread = Place(rig.channel, await team.send("\n".join(marked), by=rig.bob, to_bot=False))
    await team.send("capture", thread)
    page = await rig.posts(thread)
    assert "12 candidates" in page[0].text
    assert not any(each.notified - {rig.alice} for each in page)
    # On Discord the page takes several messages, each with its own rows' buttons.
    await work(thread, next((each for each in page if "☐ 2" in each.buttons), page[-1]).id, "☐ 2", NUMBERS[1])
    for at, emoji in ((0, NUMBERS[2]), (-1, NUMBERS[3])):
        await rig.react(thread, page[at].id, emoji)
        await team.after(Reacted, emoji=emoji, sender=rig.alice)
    assert "3 ticked" in (await team.texts(thread))[0]
    await work(thread, (await rig.posts(thread))[-1].id, "Submit", APPROVE)
    (proposal,) = [each for each in await rig.posts(thread) if "P1 · " in each.text]
    assert re.findall(r"Part (\d+)", proposal.text) == ["2", "3", "4"]

    said = await team.send("Fridays are for fixing bugs.", by=rig.bob, to_bot=False)
    await rig.react(team.room, said, PIN)
    await team.after(Reacted, emoji=PIN)
    direct = Place(next(each.external_id for each in team.read(lambda tx: tx.channels.where()) if each.direct))
    await rig.accept(direct.channel)
    (draft,) = [each for each in await rig.posts(direct) if "Fridays" in each.text]
    assert await rig.posts(Place(rig.channel, said)) == []
    await work(direct, draft.id, "Submit", APPROVE)
    assert "P2 · " in (await team.texts(Place(rig.channel, said)))[0]
