"""A model that thinks first does all its jobs, and an empty or cut answer is told as the failure that it is."""

import pytest

from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.features.blackboard.persona import compare, jot, opinions
from minutebook.bot.ports.model import Completion, ModelFailed
from minutebook.bot.reads.failures import recorded_failures
from tests.kit.listener import board, finding, settle_on_postgres, skip, start_listening
from tests.kit.model_server import Answer, ModelServer

FAILED = "it was empty, cut short or unreadable"
unusable = pytest.mark.parametrize("answer", [Completion(""), Completion("- We will", cut=True)], ids=["empty", "cut"])


@pytest.fixture
async def server(chat):
    async with ModelServer() as server:
        server.thinks = 800
        chat.model = ChatModel(Server(server.url, server.key), server.model)
        await chat.restart()
        yield server
        await chat.model.close()


async def private_draft(chat):
    await chat.agree("boundary: Salaries.")
    await chat.alice.dm.says("propose Bob earns 90k.")
    return chat.private(chat.alice)


async def ask_about_other_talk(chat):
    (bob,) = await chat.channel("backend", chat.bob)
    await bob.says("The cutover slips to Thursday.")
    (alice,) = await chat.channel("frontend", chat.alice)
    await alice.says("@Alex is anything running late?")
    return chat.reply()


async def test_a_thinking_model_drafts(chat, server):
    server.default = "We deploy on Tuesdays."
    await chat.alice.says("@Alex propose", under=await chat.bob.says("Tuesdays for deploys, then."))
    assert "We deploy on Tuesdays." in chat.reply()


async def test_a_thinking_model_checks_the_boundaries(chat, server):
    server.default = '{"broken": ["B1"]}'
    assert "This may break B1" in await private_draft(chat)


@pytest.mark.needs("blackboard")
async def test_a_thinking_model_listens(chat, server):
    chat.small_model = chat.model
    await chat.restart()
    heard = finding("The billing service will use Postgres.")
    server.default = lambda body: heard if "found" in str(body["response_format"]) else '{"opinions": []}'
    root = await chat.alice.says("Shall the billing service use Postgres?")
    await chat.bob.says("Agreed, let's go with that.", under=root)
    await skip(chat)
    assert "The billing service will use Postgres." in chat.reply()


async def test_a_turn_sends_back_what_came_with_a_tool_call(chat, server):
    server.on_call = {"extra_content": {"google": {"thought_signature": "abc"}}}
    server.script(Answer(calls=(("search", '{"query": "cutover"}'),)), "The cutover is.")
    assert "The cutover is." in await ask_about_other_talk(chat)
    assert (server.count, server.requests[-1]["messages"][-1]["role"]) == (2, "tool")


async def test_an_answer_without_the_tools_says_so(chat, server):
    server.lacks = {"tools"}
    assert "refused the look-ups" in await ask_about_other_talk(chat)


@unusable
@pytest.mark.parametrize(
    "asked", ["propose", "skill save deploy", "tell #general about this", "look into these options in the background"]
)
@pytest.mark.needs("tell", "clones")
async def test_whoever_asked_is_told(chat, answer, asked):
    chat.model.default = answer
    await chat.alice.says(f"@Alex {asked}", under=await chat.bob.says("Tuesdays for deploys, then."))
    assert FAILED in chat.reply()


@pytest.mark.parametrize(
    "answer", ["", Completion('{"broken": [', cut=True), "Fine!", '{"broken": ["pay"]}', '{"broken": []}']
)
async def test_a_boundary_check_that_failed_is_not_taken_for_a_pass(chat, answer):
    chat.model.default = answer
    assert ("failed to check this" in await private_draft(chat)) == (answer != '{"broken": []}')


@unusable
@pytest.mark.needs("clones")
async def test_a_clone_with_no_whole_report_has_failed(chat, answer):
    chat.model.default = answer
    await chat.bob.says("@Alex clones start Redis")
    assert FAILED in chat.replies()[-1]


@unusable
@pytest.mark.needs("clones")
async def test_findings_that_could_not_be_weighed_say_so(chat, answer):
    chat.model.will("Notes.", "- Redis is quick.", answer)
    await chat.bob.says("@Alex clones start Redis")
    assert "failed to weigh these findings" in chat.replies()[-1]


@unusable
@pytest.mark.needs("blackboard")
async def test_the_listeners_failure_is_on_record_and_owners_hear_if_it_lasts(chat, answer):
    await start_listening(chat)
    chat.small_model.will(answer, answer)
    for _ in range(2):
        await settle_on_postgres(chat, chat.alice, chat.bob)
        await skip(chat, minutes=11)
    assert not board(chat)
    assert [fault.subject for fault in chat.read(recorded_failures)] == ["the listener"]
    await chat.app.watch.check()
    await chat.tick()
    assert "MINUTEBOOK_THINKING_TOKENS" in chat.reply()
    await settle_on_postgres(chat, chat.alice, chat.bob)
    await skip(chat)
    assert "Postgres" in chat.reply()
    assert not chat.read(recorded_failures)


@pytest.mark.parametrize("answer", ["", Completion('{"text": "We', cut=True), "{}"])
async def test_no_other_background_task_takes_a_failure_for_a_result(chat, answer):
    await chat.alice.says("We deploy on Tuesdays.")
    chat.model.default, said = answer, chat.read(lambda tx: tx.messages.where())
    for task, about in ((jot, [said]), (compare, ["Mondays.", "Tuesdays."]), (opinions, [["Bob is late."]])):
        with pytest.raises(ModelFailed):
            await task(chat.model, *about)
