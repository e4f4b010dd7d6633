"""What the model is given of the decisions, and what code says when an answer cites one that no longer holds."""

import json
from datetime import timedelta

import pytest

from minutebook.bot.persona.prompt import line_tokens
from minutebook.bot.ports.model import Completion, ToolCall
from tests.kit.filling import decide
from tests.search.test_search import Meanings

DEPLOYS = ["We deploy on Tuesdays.", "Deploys need two reviewers."]


def others(count):
    return [f"We decided that service {number} keeps its logs for {number + 30} days." for number in range(count)]


def line_for(name, text):
    return [line for line in text.splitlines() if line.startswith(f"{name} ")][-1]


def calls(tool, **arguments):
    return Completion("", calls=(ToolCall("c1", tool, json.dumps(arguments)),))


async def ask(chat, text, answer="Noted.", who=None, under=None):
    chat.model.will(answer)
    said = await (who or chat.carol).says(f"@Alex {text}", under=under)
    return said, chat.reply()


@pytest.fixture
async def past(chat):
    """D2 replaced D1, D3 has ended, and D4 was removed."""
    await chat.restart(follow_up="0s")
    await chat.agree("The job queue runs on Redis.\nwhy: it is quick")
    await chat.agree("The job queue runs on Postgres.\nwhy: one less system\ninstead of: SQS; Kafka\nreplaces: D1")
    await chat.agree(f"Code freeze for the launch.\nuntil: {(chat.clock.now() + timedelta(days=1)).date()}")
    await chat.agree("Lunch is at noon.")
    await chat.agree("remove D4")
    chat.clock.advance(timedelta(days=3))


async def test_a_decision_comes_with_its_record_and_what_it_replaced(chat, past):
    await ask(chat, "why did we leave Redis?")
    day = (chat.clock.now() - timedelta(days=3)).date()
    assert line_for("D1", chat.model.prompt).startswith(f"D1 REPLACED by D2 on {day}, no longer holds:")
    assert line_for("D2", chat.model.prompt) == (
        f"D2 AGREED: The job queue runs on Postgres. | decided: {day} | approved by: Bob | replaces: D1"
        " | why: one less system | instead of: SQS; Kafka"
    )


async def test_a_decision_is_found_by_the_meaning_of_the_question(chat):
    chat.app.services.embedder = Meanings()
    await chat.agree("We release on Tuesdays.\nwhy: support is fully staffed")
    await chat.agree("We order pizza.\nwhy: it is cheap")
    await chat.wait("1m")
    await ask(chat, "when do we ship?")
    assert "fully staffed" in chat.model.prompt
    assert "it is cheap" not in chat.model.prompt


async def test_a_follow_up_keeps_the_record_in_view(chat, past):
    said, _ = await ask(chat, "where does the job queue run?")
    await ask(chat, "and who approved that?", under=said)
    assert "approved by: Bob" in line_for("D2", chat.model.prompt)


async def test_approvers_are_those_of_the_text_and_not_of_a_later_topic(chat):
    await chat.agree("We deploy on Tuesdays.")
    await chat.agree("change D1 topic: releases", approver=chat.carol)
    await ask(chat, "when do we deploy?")
    assert "Carol" not in line_for("D1", chat.model.prompt)
    await chat.agree("change D1: We deploy on Mondays.", approver=chat.carol)
    await ask(chat, "when do we deploy?")
    assert f"approved by: Bob | changed: {chat.clock.now().date()}, approved by Carol" in chat.model.prompt


@pytest.mark.parametrize(
    ("name", "said"), [("D1", "D1 was replaced by D2 on"), ("D3", "D3 ended on"), ("D4", "D4 was removed on")]
)
async def test_what_no_longer_holds_is_never_called_agreed(chat, past, name, said):
    _, reply = await ask(chat, f"explain {name} to me", f"That is our rule [{name}].")
    assert "no longer holds" in line_for(name, chat.model.prompt)
    assert f"{name} AGREED" not in chat.model.prompt
    assert said in reply
    assert "There is no" not in reply
    assert reply.text.count(name) == 2
    await chat.bob.says(f"@Alex is {name} agreed?")
    assert said in chat.reply()
    assert len(chat.model.requests) == 1


async def test_a_decision_holds_through_its_last_day(chat):
    await chat.agree(f"Code freeze for the launch.\nuntil: {(chat.clock.now() + timedelta(days=1)).date()}")
    for label in ("AGREED", "AGREED", "ENDED"):
        _, reply = await ask(chat, "may I merge during the freeze?", "See [D1].")
        assert f"D1 {label}" in chat.model.prompt
        assert ("D1 ended" in reply) == (label == "ENDED")
        chat.clock.advance(timedelta(days=1))


async def test_a_declined_proposal_is_marked_and_its_objection_stays_out(chat):
    await chat.alice.types("/propose We move the queue to Kafka.")
    await chat.bob.types("/reject P1 quixotl")
    await chat.alice.types("/withdraw P1")
    chat.replies()
    _, reply = await ask(chat, "is the queue moving to Kafka?", "Yes.")
    assert line_for("P1", chat.model.prompt).startswith("P1 DECLINED, never agreed (withdrawn): We move the queue")
    assert "quixotl" not in chat.model.prompt
    assert "P1 is not agreed (withdrawn)" in reply


async def test_the_model_reads_any_item_by_its_id(chat, past):
    await chat.alice.types("/propose We rent a cabin.\nwhy: fresh air")
    chat.reply()
    ids = ["d2", "[D1]", "P6", "D99", "P0"]
    chat.model.will(*(calls("read", id=name) for name in ids))
    _, reply = await ask(chat, "anything new?")
    standing, former, waiting, *unknown = [line.text for line in chat.model.requests[-1].lines if line.role == "tool"]
    assert "why: one less system" in standing
    assert former.startswith("D1 REPLACED by D2")
    assert waiting.startswith("P6 PROPOSED, not agreed")
    assert "why: fresh air" in waiting
    assert unknown == ["Nothing was found."] * 2
    assert "P6 is not agreed" in reply


async def test_the_search_tool_finds_past_decisions(chat, past):
    chat.model.will(calls("search", query="lunch"))
    await ask(chat, "anything new?")
    assert chat.model.requests[-1].lines[-1].text.startswith("D4 REMOVED")


async def test_talk_is_marked_only_if_a_decision_on_its_subject_is_newer(chat):
    await chat.gus.leaves("general")
    (bob,) = await chat.channel("backend", chat.bob)
    await bob.says("Deploys happen on Fridays.")
    await bob.says("The cutover slips.")
    await chat.wait("1h")
    await chat.agree("We deploy on Tuesdays.")
    await chat.wait("1h")
    await bob.says("The last deploy was slow.")
    await ask(chat, "what about deploys and the cutover?")
    talk = {line.rpartition(": ")[2]: "OLDER than the decision D1" in line for line in chat.model.prompt.splitlines()}
    assert talk["Deploys happen on Fridays."]
    assert not talk["The cutover slips."]
    assert not talk["The last deploy was slow."]


async def test_a_question_of_several_parts_recalls_talk_for_each(chat):
    await chat.gus.leaves("general")
    (bob,) = await chat.channel("backend", chat.bob)
    await bob.says("The vendor is Zorblax.")
    for number in range(20):
        chat.clock.advance(timedelta(hours=2))
        await bob.says(f"Budget and launch date, draft {number}.")
    await ask(chat, "what are the budget, launch date, owner and vendor?")
    assert "Zorblax" in chat.model.prompt
    assert "draft 19." in chat.model.prompt


@pytest.mark.parametrize("size", [75, 500])
async def test_a_large_pack_gives_the_decisions_that_were_asked_about(chat, size):
    await decide(chat, [*DEPLOYS, *others(size)])
    await ask(chat, "what did we decide about deploys?")
    assert all(text in chat.model.prompt.partition("may bear on this")[2] for text in DEPLOYS)
    assert sum(map(line_tokens, chat.model.requests[-1].lines)) <= chat.options.prompt_tokens
    chat.model = None
    await chat.restart()
    await chat.carol.says("@Alex what did we decide about deploys?")
    first = "\n".join(chat.reply().text.splitlines()[:2])
    assert all(text in first for text in DEPLOYS)


@pytest.mark.parametrize("size", [3, 90])
async def test_every_prompt_opens_with_the_same_instructions_and_pack(chat, size):
    await decide(chat, [*DEPLOYS, *others(size)], topic="operations")
    await chat.agree("boundary: Salaries.")
    await chat.alice.types("/propose We rent a cabin.")
    chat.reply()
    await ask(chat, "hello")
    opening = chat.model.prompt.partition("\n\nOther proposals")[0]
    assert "B1 NEVER DISCLOSE: Salaries." in opening
    assert others(size)[-1] in opening
    assert (f"operations ({size + 2})" in opening) == (size == 90)
    chat.clock.advance(timedelta(days=2))
    chat.model.will(calls("search", query="logs"))
    await ask(chat, "when do we deploy?", who=chat.bob)
    await ask(chat, "shall we rent a cabin?", who=chat.alice)
    assert all(prompt.startswith(f"{opening}\n\n") for prompt in chat.model.prompts)


async def test_why_says_when_the_text_was_last_changed(chat):
    await chat.agree("We use Buildkite.")
    await chat.agree("change D1 topic: CI")
    assert "Last changed" not in await why(chat)
    chat.clock.advance(timedelta(hours=15))
    await chat.agree("change D1: We use Actions.")
    assert "Last changed: Tue 2 Mar 2027" in await why(chat)


async def why(chat):
    await chat.bob.says("@Alex why D1")
    return chat.reply()
