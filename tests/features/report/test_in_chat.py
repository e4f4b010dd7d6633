import asyncio

import pytest

from minutebook.bot.ports.platform import CannotAttach, Rejected, Unavailable
from tests.conversations.test_plain_words import shows
from tests.conversations.test_sides import by_channel, join, send

pytestmark = pytest.mark.needs("report")


class WithoutFiles:
    def __init__(self, platform):
        self._platform = platform

    def __getattr__(self, name):
        if "attach" in name:
            raise AttributeError(name)
        return getattr(self._platform, name)


def only_page(chat):
    [(_, file, _)] = chat.platform.attached
    return file.content.decode()


async def test_report_attaches_the_page_in_the_asking_thread(chat):
    await chat.agree("We deploy on **Tuesdays**.")
    asked = await chat.bob.says("@Alex report")
    note = chat.reply()
    assert "that Bob asked for" in note
    [(place, file, _)] = chat.platform.attached
    assert (place, place.thread) == (note.place, asked.id)
    assert file.name.startswith("team-report-2027-03-01")
    assert "We deploy on <strong>Tuesdays</strong>." in only_page(chat)


async def test_a_sentence_is_conversation_and_the_model_can_fetch_the_report(chat):
    chat.model.will("Which bug?")
    await chat.bob.says("@Alex report the bug to Kim")
    assert "Which bug?" in chat.reply()
    assert not chat.platform.attached

    chat.model.will(shows("report"), "Here it comes.")
    await chat.bob.says("@Alex can I have something to send my manager?")
    assert any("This is the report" in each for each in chat.replies())
    assert only_page(chat)


async def test_it_holds_this_projects_pack_and_no_objections_words(chat):
    await chat.agree("Only the team knows this.")
    cleo, dan = chat.person("Cleo", channel=None), chat.person("Dan", channel=None)
    alice, _ = await chat.channel("agency", chat.alice, chat.bob, private=True)
    cleo, dan = await chat.channel("client", cleo, dan, private=True)
    await join(chat, cleo, alice)
    await send(chat, alice, "/propose We launch in May.")
    number = chat.read(lambda tx: tx.proposals.waiting(tx.projects.find(slug="agency").id))[0].number
    await dan.types(f"/reject P{number} Our budget is gone")
    chat.replies()
    await alice.types("/minutebook report")
    assert list(by_channel(chat, "This is the report")) == [alice.channel]
    page = only_page(chat)
    assert "Dan, who objects" in page.partition('id="blocked"')[2].partition("</section>")[0]
    assert "budget" not in page
    assert "Only the team" not in page


async def test_a_channel_that_has_left_the_project_meanwhile_gets_no_file(chat):
    await chat.agree("We deploy on Tuesdays.")
    [alice] = await chat.channel("ops", chat.alice)
    chat.platform.fail("attach", Unavailable("busy", retry_seconds=60, unsure=False))
    await alice.says("@Alex report")
    await alice.types("/minutebook project new Atlas")
    chat.replies()
    await chat.wait("2m")
    assert "ask again" in chat.reply()
    assert not chat.platform.attached


@pytest.mark.parametrize(
    ("error", "cause"),
    [(CannotAttach("I lack a scope."), "I lack a scope."), (Rejected("for the log"), "failed"), (None, "platform")],
)
async def test_where_no_file_can_go_it_says_why_and_what_to_do(chat, error, cause):
    if error:
        chat.platform.fail("attach", error)
    else:
        chat.app.services.platforms[chat.platform.installation] = WithoutFiles(chat.platform)
    await chat.bob.says("@Alex report")
    reply = chat.reply()
    assert cause in reply
    assert "minutebook report team" in reply
    assert "for the log" not in reply


@pytest.mark.parametrize("arrived", [True, False])
async def test_an_upload_of_unknown_fate_ends_as_one_file(chat, arrived):
    chat.platform.fail("attach", Unavailable("timed out"), after=arrived)
    await chat.bob.says("@Alex report")
    await chat.wait("1m")
    assert "This is the report" in chat.reply()
    assert only_page(chat)


@pytest.mark.parametrize("arrived", [True, False])
async def test_a_crash_during_the_upload_ends_as_one_file(chat, monkeypatch, arrived):
    attach, reached = chat.platform.attach, asyncio.Event()

    async def hang(*arguments):
        if arrived:
            await attach(*arguments)
        reached.set()
        await asyncio.Future()

    with monkeypatch.context() as patch:
        patch.setattr(chat.platform, "attach", hang)
        asking = asyncio.create_task(chat.bob.says("@Alex report"))
        await reached.wait()
        asking.cancel()
        await chat.stop()
    await chat.start()
    await chat.wait("1m")
    assert "This is the report" in chat.reply()
    assert only_page(chat)
