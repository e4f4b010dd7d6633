"""Forms and App Home, through the whole bot."""

import json

import pytest

from tests.kit.model_server import Answer
from tests.kit.slack.limits import buttons, words
from tests.slack.test_story import team  # noqa: F401 (a fixture)

# ruff: noqa: F811


def values(form):
    return {b["block_id"]: value for b in form["blocks"] if (value := b["element"].get("initial_value"))}


async def test_a_refused_form_stays_open_and_says_why_beside_the_field(team, slack):
    elsewhere = slack.add_channel("elsewhere", team.alice)
    for channel, fields, where, cause in (
        (team.general, {"until": "whenever"}, "until", "can't read the date"),
        (team.general, {"replaces": "D9"}, "replaces", "no such other decision"),
        (team.general, {"text": "word " * 500}, "proposal", "2,000"),
        (elsewhere, {}, "proposal", "Invite me"),
    ):
        slack.command(channel, team.alice, "/propose")
        await team.settle()
        slack.submit(team.alice, **{"text": "Ship weekly."} | fields)
        await team.settle()
        answer = slack.sockets.answers.pop()
        assert (answer["response_action"], list(answer["errors"])) == ("errors", [where])
        assert cause in answer["errors"][where]
    assert not team.posts()
    assert not slack.whispers[team.alice]


async def test_edit_opens_a_draft_filled_in_for_anyone_in_its_thread(team, slack):
    thread = slack.say(team.general, team.carol, "Tuesdays are calm.")
    team.model.script("We deploy on Tuesdays.", "We deploy on Tuesdays.")
    await team.ask(team.alice, "propose", thread)
    [draft] = team.posts(thread)
    slack.press(team.general, draft, team.bob, "Edit")
    await team.settle()
    assert values(slack.forms[team.bob]) == {"proposal": "We deploy on Tuesdays."}
    slack.submit(team.bob, "We deploy on Mondays.", instead_of="Fridays")
    await team.settle()
    assert all(each in words(team.posts(thread)[1]) for each in ("Bob", "We deploy on Mondays.", "Fridays"))

    slack.press(team.general, draft, team.alice, "Edit")
    await team.settle()
    assert not slack.forms
    assert "no such draft" in words(slack.whispers[team.alice][-1])


async def test_edit_on_a_prepared_proposal_opens_its_fields_for_the_asker_alone(team, slack):
    commands = json.dumps({"commands": ["propose We ship weekly.\nwhy: Smaller releases\ntopic: release"]})
    team.model.script(Answer(calls=(("prepare", commands),)))
    thread = await team.ask(team.alice, "could you note that down")
    [card] = team.posts(thread)
    for person in (team.bob, team.alice):
        slack.press(team.general, card, person, "Edit")
    await team.settle()
    assert list(slack.forms) == [team.alice]
    assert values(slack.forms[team.alice]) == {
        "proposal": "We ship weekly.",
        "why": "Smaller releases",
        "topic": "release",
    }
    slack.submit(team.alice, why="", topic="shipping")
    await team.settle()
    proposal = words(team.posts(thread)[1])
    assert ("shipping" in proposal, "Smaller" in proposal, buttons(card)) == (True, False, {})


@pytest.mark.needs("capture")
async def test_edit_on_a_checklist_rewords_that_candidate(team, slack):
    team.model.script(json.dumps({"found": [], "withdrawn": []}))
    minutes = slack.upload("call.md", b"RESOLVED: Use Postgres.\n\nRESOLVED: Ship on Tuesdays.\n")
    thread = await team.ask(team.alice, "capture", **minutes)
    slack.press(team.general, team.posts(thread)[-1], team.alice, "Edit 2")
    await team.settle()
    assert values(slack.forms[team.alice]) == {"proposal": "Ship on Tuesdays."}
    slack.submit(team.alice, "Ship on Mondays.", why="It is calm")
    await team.settle()
    assert all(each in team.texts(thread)[-1] for each in ("Use Postgres.", "Ship on Mondays.", "It is calm"))


async def test_home_leads_from_a_vote_to_the_decision_its_topic_and_a_search(team, slack):
    await team.command(team.alice, "/propose We use Postgres. why: One less system. topic: data stores")
    slack.open_home(team.bob)
    await team.settle()
    headers = [block["text"]["text"] for block in slack.homes[team.bob]["blocks"] if block["type"] == "header"]
    assert headers == ["Waiting for you", "Search"]
    slack.press_at_home(team.bob, "Approve P1")
    await team.settle()
    assert list(buttons(slack.homes[team.bob])) == ["Why D1?", "data stores (1)", "Search"]
    direct = slack.direct(team.bob)
    for label, shown in (("Why D1?", "One less system"), ("data stores (1)", "We use Postgres"), ("Search", "D1")):
        before = len(slack.posts(direct))
        slack.press_at_home(team.bob, label)
        await team.settle()
        if label == "Search":
            slack.submit(team.bob, "postgres")
            await team.settle()
        assert [shown in words(post) for post in slack.posts(direct)[before:]] == [True]
