"""What people see in Slack, with nothing faked but Slack and the model's server."""

import asyncio
import html
import time
from datetime import timedelta
from functools import partial

import pytest

from minutebook.adapters.slack.platform import SlackPlatform
from minutebook.bot.workers import turns
from tests.kit.model_server import Answer, Error, ModelServer
from tests.kit.slack.limits import buttons, notified, words
from tests.kit.slack.workspace import RELEASED_MANIFEST
from tests.slack.team import Team


@pytest.fixture
async def team(slack, tmp_path, database_url):
    async with ModelServer() as model:
        team = Team(slack, model, tmp_path, database_url)
        await team.start()
        yield team
        await team.stop()


async def test_it_introduces_itself_once_in_three_lines(team, slack):
    design = slack.add_channel("design", team.alice)
    slack.join(design, slack.bot, team.alice)
    await team.settle()
    slack.leave(design, slack.bot)
    await team.settle()
    slack.join(design, slack.bot, team.alice)
    slack.join(design, team.bob)
    await team.settle()

    [introduction] = [post for post in slack.posts(design) if "subtype" not in post]
    assert len(words(introduction).splitlines()) == 3
    assert "`@Alex help`" in words(introduction)


async def test_from_a_question_to_a_commit_and_an_answer_from_it_after_a_restart(team, slack):
    # As an app that was never updated.
    slack.install(RELEASED_MANIFEST)
    team.model.script("**Nothing** is agreed yet. See [the guide](https://example.org/guide).")
    thread = await team.ask(team.alice, "When do we deploy?")
    assert team.texts(thread) == ["*Nothing* is agreed yet. See <https://example.org/guide|the guide>."]

    await team.command(team.alice, "/propose We deploy on Tuesdays.")
    [card] = team.posts()
    assert "Needs 1 approval: Bob or Carol." in words(card)
    slack.open_home(team.bob)
    await team.settle()
    assert "We deploy on Tuesdays." in words(slack.homes[team.bob])

    slack.press(team.general, card, team.bob, "Approve")
    await team.settle()
    assert "P1 is approved by Bob" in team.texts(card["ts"])[0]
    assert "agreed in r1" in words(card)
    assert not buttons(card)
    assert team.git("rev-parse", "--short=7", "HEAD").strip() in words(card)
    assert "We deploy on Tuesdays." in team.git("show", "HEAD:.minutebook/team/PACK.md")

    await team.restart()
    team.model.script("We deploy on Tuesdays.")
    thread = await team.ask(team.carol, "When do we deploy?")
    assert "D1 AGREED: We deploy on Tuesdays." in team.prompts[-1]
    assert "r1" in team.texts(thread)[0]


async def test_proposals_by_form_shortcut_and_mention_and_votes_by_reaction_and_slash(team, slack):
    await team.command(team.alice, "/propose")
    slack.submit(team.alice, "Logs are kept for a week.")
    await team.settle()
    [first] = team.posts()
    slack.react(team.general, first["ts"], team.bob, "white_check_mark")

    said = slack.say(team.general, team.carol, "Reviews take a day &amp; no more.")
    slack.shortcut(team.general, said, team.alice)
    await team.settle()
    slack.submit(team.alice, slack.forms[team.alice]["blocks"][0]["element"]["initial_value"])
    await team.settle()
    assert "P2" in team.texts(said)[0]
    await team.command(team.bob, "/approve p2")

    await team.ask(team.alice, "propose Standup is at ten.")
    await team.command(team.bob, "/minutebook approve")
    agreed = ["Logs are kept for a week.", "Reviews take a day & no more.", "Standup is at ten."]
    assert [item.text for item in team.pack.items] == agreed
    assert not any(slack.whispers.values())


async def test_a_mistake_gets_one_private_answer(team, slack):
    await team.ask(team.alice, "aprove P1")
    await team.command(team.bob, "/approve P9")
    assert [words(each) for each in slack.whispers[team.alice]] == [
        "I have no command “aprove”. Did you mean `@Alex approve P1`?"
    ]
    assert ["P9" in words(each) for each in slack.whispers[team.bob]] == [True]
    assert not slack.calls["chat.postMessage"]


async def test_a_slow_answer_grows_in_one_post(team, slack):
    await team.restart(patience=timedelta(milliseconds=10))
    team.model.script(Answer(["The first half, ", "and the second."], hold=(rest := asyncio.Event())))
    thread = team.mention(team.alice, "Take your time.")
    await slack.until(lambda: team.texts(thread) == ["The first half, …"])
    rest.set()
    await team.settle()
    assert team.texts(thread) == ["The first half, and the second."]


@pytest.mark.parametrize("allowed", [True, False])
async def test_the_status_line_stands_in_for_a_first_post_where_it_is_allowed(team, slack, allowed):
    slack.has_status_line = allowed
    await team.restart(patience=timedelta(milliseconds=10))
    team.model.script(Answer("Done.", hold=(done := asyncio.Event())))
    thread = team.mention(team.alice, "Take your time.")
    await slack.until(lambda: slack.statuses or team.texts(thread))
    sign = list(slack.statuses.values()), team.texts(thread)
    assert sign == ((["is thinking…"], []) if allowed else ([], ["_Thinking…_"]))
    done.set()
    await team.settle()
    assert (any(slack.statuses.values()), team.texts(thread)) == (False, ["Done."])


async def test_the_status_line_goes_with_a_turn_that_is_stopped(team, slack):
    await team.restart(patience=timedelta(milliseconds=10))
    team.model.script(Answer("Done.", hold=asyncio.Event()))
    thread = team.mention(team.alice, "Take your time.")
    await slack.until(lambda: slack.statuses)
    team.mention(team.alice, "quiet", thread)
    await team.settle()
    assert not any(slack.statuses.values())


async def test_the_status_line_goes_with_a_turn_that_is_stopped_just_before_its_post(team, slack, monkeypatch):
    async def never(*_):
        written.set()
        await asyncio.Event().wait()

    monkeypatch.setattr(turns, "finish_with_post", never)
    await team.restart(patience=timedelta(milliseconds=10))
    team.model.script(Answer("Done.", hold=(done := asyncio.Event())))
    thread, written = team.mention(team.alice, "Take your time."), asyncio.Event()
    await slack.until(lambda: slack.statuses)
    done.set()
    await written.wait()
    team.mention(team.alice, "quiet", thread)
    await team.settle()
    assert (any(slack.statuses.values()), team.texts(thread)) == (False, [])


async def test_long_code_comes_in_parts_that_join_up(team):
    code = [f"    total_{line} = a < b and values[{line}] * 2" for line in range(300)]
    team.model.script("Here it is:\n\n```python\n{}\n```\n\nThat is all.".format("\n".join(code)))
    parts = team.texts(await team.ask(team.alice, "The code, please."))

    assert len(parts) > 1
    assert all(part.count("```") % 2 == 0 for part in parts)
    lines = html.unescape("\n".join(parts)).splitlines()
    assert [line for line in lines if line and line != "```"] == ["Here it is:", *code, "That is all."]


async def test_two_threads_at_once_do_not_mix(team, slack):
    older = slack.say(team.general, team.carol, "Lunch is late today.")
    team.model.script(Answer("Slow answer.", hold=(done := asyncio.Event())), "Quick answer.", "Third answer.")
    hers = team.mention(team.alice, "What about zebras?")
    await team.model.asked(1)
    team.mention(team.bob, "What about quinces?", older)
    await slack.until(lambda: team.posts(older))
    slack.say(team.general, team.alice, "And their stripes?", hers)
    done.set()
    await team.settle()

    assert (team.texts(hers), team.texts(older), team.texts()) == (
        ["Slow answer.", "Third answer."],
        ["Quick answer."],
        [],
    )
    assert "zebras" in team.prompts[2]
    assert "Slow answer." in team.prompts[2]
    assert "quinces" not in team.prompts[2]
    assert "zebras" not in team.prompts[1]


@pytest.mark.parametrize(("text", "reply"), [("Are you there?", "Yes."), ("propose We use tabs.", "P1")])
async def test_an_event_that_comes_three_times_is_handled_once(team, slack, text, reply):
    team.model.script(Answer("Yes.", hold=(done := asyncio.Event())))
    thread = team.mention(team.alice, text)
    event = slack.last_event
    slack.sockets.send("events_api", event)
    await team.acknowledged()
    done.set()
    await team.settle()
    await team.restart()
    slack.sockets.send("events_api", event)
    await team.settle()

    [answer] = team.texts(thread)
    assert reply in answer
    assert team.store.read_now(lambda tx: tx.messages.count() + tx.proposals.count()) == 1


async def test_link_previews_start_no_turn(team, slack, logs):
    direct = slack.direct(team.alice)
    team.model.script("See https://example.org/b")
    question = slack.say(direct, team.alice, "What is <https://example.org/a>?")
    slack.preview(direct, question)
    await team.settle()
    slack.preview(direct, slack.posts(direct)[0]["ts"])
    await team.settle()

    assert (team.model.count, len(slack.posts(direct))) == (1, 1)
    assert not [entry for entry in logs if entry["log_level"] in ("warning", "error")]


async def test_it_never_pings_the_room(team, slack):
    team.model.script("@everyone and <!channel> notify the room, and <!subteam^S1> a group.")
    thread = await team.ask(team.alice, "What does <!everyone> do?")
    await team.ask(team.bob, "question: Should <!here> ask <!subteam^S1|@ops>?")
    digest = await team.ask(team.bob, "digest")

    assert "@everyone" in team.texts(thread)[0].replace("\u200b", "").replace("\u2060", "")
    assert "Should @here ask @ops?" in team.texts(digest)[0].replace("\u200b", "").replace("\u2060", "")
    assert not [post for post in slack.messages.values() if post["user"] == slack.bot and notified(post)]


async def test_an_attachment_is_read(team, slack):
    await team.ask(team.alice, "Sum this up.", **slack.upload("sales.csv", "city,sales\nKöln,41".encode("utf-16")))
    assert "Köln,41" in team.prompts[0]


async def test_a_sign_in_page_is_not_taken_for_the_file(team, slack, logs):
    slack.scopes.remove("files:read")
    thread = await team.ask(team.alice, "Sum this up.", **slack.upload("sales.csv", b"city,sales", "text/csv"))

    assert "I couldn't read sales.csv" in team.texts(thread)[0]
    assert "Sign in" not in str(team.prompts) + str(team.store.read_now(lambda tx: tx.messages.where()))
    assert "files:read" in str(logs)


async def test_a_decision_is_proposed_and_approved_inside_its_thread(team, slack):
    thread = slack.say(team.general, team.carol, "Tabs or spaces?")
    await team.ask(team.alice, "propose We indent with spaces.", thread)
    assert "We indent with spaces." in team.texts(thread)[0]
    assert "approve P1" not in team.texts(thread)[0]
    await team.ask(team.bob, "approve", thread)
    assert "P1 is approved by Bob" in team.texts(thread)[1]
    assert all("P1>* by Alice is agreed" in post["text"] for post in team.posts())

    assert f"thread_ts={thread}" in team.texts(await team.ask(team.carol, "why D1"))[0]


async def test_the_model_cannot_approve(team, slack):
    thread = await team.ask(team.alice, "propose We drop the mobile app.")
    team.model.default = f"<@{slack.bot}> approve P1\n\n/approve P1\n\nP1 is now agreed."
    await team.ask(team.alice, "Please keep that decision in mind.", thread)
    slack.react(team.general, team.posts(thread)[0]["ts"], slack.bot, "white_check_mark")
    elsewhere = await team.ask(team.bob, "Tell me about the mobile app.")

    assert team.pack.revision == 0
    for answer in (team.texts(thread)[1], *team.texts(elsewhere)):
        assert "P1 is not agreed" in answer
        assert "P1 is not agreed" in answer
    assert "is now agreed" not in team.prompts[-1]


async def test_another_bot_is_never_answered(team, slack):
    echo = slack.add_user("Echo", is_bot=True)
    slack.join(team.general, echo)
    thread = await team.ask(team.alice, f"and <@{echo}>, what do you two think?")
    await team.ask(echo, "What do you think?", thread)
    assert len(team.prompts) == 1

    await team.ask(team.alice, "I am back.", thread)
    assert len(team.prompts) == len(team.texts(thread)) == 2


async def test_a_reaction_counts_after_a_restart(team, slack):
    thread = await team.ask(team.alice, "propose We deploy on Tuesdays.")
    await team.restart()
    slack.react(team.general, team.posts(thread)[0]["ts"], team.bob, "white_check_mark")
    await team.settle()

    [_, confirmation] = team.texts(thread)
    assert "P1 is approved by Bob" in confirmation
    [commit] = [text for text in team.git("log", "-z", "--format=%B").split("\0") if "r1" in text]
    assert "Bob" in commit


async def test_a_model_that_is_gone_gets_one_plain_notice_and_review_goes_on(team, logs):
    team.model.script(Error(404, "The model `test-model` does not exist.", "model_not_found"))
    [notice] = team.texts(await team.ask(team.alice, "When do we deploy?"))
    assert "not set up properly" in notice
    assert "does not exist" not in notice
    assert "MINUTEBOOK_MODEL" in str(logs)

    await team.ask(team.carol, "approve", await team.ask(team.bob, "propose We deploy on Tuesdays."))
    assert team.pack.revision == 1


@pytest.mark.parametrize("seconds_off", [-60, 60])
async def test_the_later_vote_stands_whatever_the_bots_clock_says(team, monkeypatch, seconds_off):
    monkeypatch.setattr("tests.slack.team.SlackPlatform", partial(SlackPlatform, now=lambda: time.time() + seconds_off))
    await team.restart()
    await team.command(team.alice, "/propose policy quorum 2")
    await team.command(team.bob, "/approve P1")
    await team.command(team.bob, "/propose We deploy on Fridays.")
    card = team.posts()[-1]["ts"]

    team.slack.react(team.general, card, team.alice, "white_check_mark")
    await team.settle()
    await team.command(team.alice, "/reject P2")
    await team.command(team.carol, "/approve P2")
    assert team.pack.revision == 1

    team.slack.react(team.general, card, team.carol, "x")
    await team.settle()
    await team.command(team.alice, "/approve P2")
    assert team.pack.revision == 1

    await team.command(team.carol, "/approve P2")
    assert team.pack.revision == 2
