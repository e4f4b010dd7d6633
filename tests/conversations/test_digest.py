"""The digest, and the page of what waits for one person. The clock starts on Monday 1 March 2027, 10:00 UTC."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from minutebook.adapters.cli.project_work import connect
from minutebook.bot.reads import digest as reads
from minutebook.storage.records.places import Role
from tests.conversations.test_plain_words import asks, shows
from tests.kit.chat import Chat
from tests.repository.team import Team


async def ask(chat, text):
    await chat.alice.types(f"/minutebook question: {text}")
    assert "Recorded by Alice" in chat.reply()


async def until(chat, *when):
    await chat.wait(datetime(*when, tzinfo=UTC) - chat.clock.now())


async def test_it_is_silent_when_there_is_nothing(chat):
    await chat.wait("8d")
    assert not chat.replies()
    await chat.bob.types("/minutebook digest")
    assert "No question is open" in chat.private(chat.bob)


async def test_it_comes_on_weekdays_at_nine_in_the_owners_zone(chat):
    await chat.alice.becomes(zone="Asia/Tokyo")
    await ask(chat, "Who signs? by today")
    await until(chat, 2027, 3, 1, 23, 59)
    assert not chat.replies()
    await chat.wait("1m")
    digest = chat.reply()
    assert "digest for Tue 2 Mar 2027" in digest
    assert (digest.place.channel, digest.place.thread) == ("general", None)
    await chat.wait("6d")
    assert [each.text.split("digest for ")[1][:3] for each in chat.replies()] == ["Wed", "Thu", "Fri", "Mon"]


async def test_an_owner_whom_the_policy_names_sets_the_zone(chat):
    await chat.carol.becomes(zone="America/New_York")
    await chat.agree("policy owner @Carol")
    await until(chat, 2027, 3, 1, 13, 59)
    assert not chat.replies()
    await chat.wait("1m")
    assert "Published since the last digest" in chat.reply()


async def test_questions_come_by_urgency_and_an_owner_is_notified_once(chat):
    await ask(chat, "Which font?")
    await ask(chat, "Which host? owner @Carol by friday")
    await ask(chat, "Who signs? owner @Bob by today")
    await chat.wait("1d")
    digest = chat.reply()
    assert digest.text.splitlines()[1:] == [
        "3 open questions",
        "Q3 Who signs? (@Bob, overdue by 1 day)",
        "Q2 Which host? (Carol, due Fri 5 Mar 2027)",
        "Q1 Which font? (no owner, no date)",
        "Reply in this thread with Q3: TEXT to answer, or Q3 @NAME to hand it on.",
    ]
    assert digest.reply.mentions == ("bob",)
    await chat.wait("1d")
    digest = chat.reply()
    assert "Q3 Who signs? (Bob, overdue by 2 days)" in digest
    assert "Q1" not in digest
    assert not digest.reply.mentions


async def test_daily_it_shows_what_changed_and_weekly_everything(chat):
    await ask(chat, "Which font?")
    await chat.alice.types("/propose Ship weekly.")
    card = chat.reply()
    await chat.wait("1d")
    assert "P1 Ship weekly. (22 hours old, awaiting Bob or Carol)" in chat.reply()
    await chat.wait("1d")
    assert not chat.replies()

    await chat.bob.reacts(card, "❌")
    chat.reply()
    await chat.agree("Tabs.")
    await chat.wait("1d")
    digest = chat.reply()
    assert "awaiting Bob, who objects" in digest
    assert "r2: D1 Tabs." in digest
    assert "Which font?" not in digest

    await chat.wait("5d")
    weekly = chat.reply()
    assert "Tue 9 Mar" in weekly
    assert "Which font?" in weekly
    assert "Ship weekly." in weekly
    assert "Tabs." not in weekly


async def test_thirty_waiting_proposals_make_a_short_digest(chat):
    await chat.alice.types("/minutebook digest off")
    for number in range(30):
        await chat.alice.types(f"/propose Idea {number}.")
        chat.clock.advance(timedelta(hours=21))
    await chat.alice.types("/minutebook digest at daily 20:00")
    chat.replies()
    await chat.wait("5h")
    digest = chat.reply()
    assert "30 proposals waiting" in digest
    assert "P1 Idea 0. (26 days old" in digest
    assert "@Alex approve P1" in digest
    assert "@Alex withdraw P1" in digest
    assert len(digest.text.splitlines()) <= 10
    assert chat.pack.revision == 0


async def test_three_hundred_questions_make_a_short_digest(chat):
    await chat.alice.types("/propose " + "\n".join(f"question: What of {number}?" for number in range(300)))
    await chat.bob.types("/approve")
    chat.replies()
    await chat.wait("1d")
    digest = chat.reply()
    assert "300 open questions" in digest
    assert "and 295 more: @Alex questions" in digest
    assert len(digest.text.splitlines()) <= 10


async def test_it_pings_no_group(chat):
    text = "Do @here, @room, <!channel> and [x](mention:carol) work?"
    await ask(chat, f"{text} by today")
    await chat.wait("1d")
    digest = chat.reply()
    assert text in digest
    assert not digest.reply.mentions


async def test_a_pack_past_its_review_date_is_named_then_weekly(chat):
    await chat.agree("policy review every 1d")
    await chat.wait("1d")
    assert "due for review" not in chat.reply()
    await chat.wait("1d")
    assert "The pack was due for review on Tue 2 Mar 2027" in chat.reply()
    await chat.wait("5d")
    assert not chat.replies()
    await chat.wait("1d")
    assert "due for review" in chat.reply()


async def test_a_restart_repeats_none_and_downtime_brings_one(chat):
    await ask(chat, "Who signs? by today")
    await until(chat, 2027, 3, 2, 9)
    chat.reply()
    await chat.restart()
    assert not chat.replies()
    await chat.stop()
    await chat.wait("3d2h")
    await chat.start()
    await chat.wait("10s")
    assert "digest for Fri 5 Mar" in chat.reply()
    await chat.restart()
    await chat.wait("1h")
    assert not chat.replies()


@pytest.mark.parametrize(
    ("start", "times"),
    [((2026, 3, 7), {"01:30": "01:30", "02:30": "03:00"}), ((2026, 10, 31), {"01:30": "01:30", "02:30": "02:30"})],
)
async def test_each_local_date_gets_one_when_the_clocks_change(tmp_path, database_url, start, times):
    chat = Chat(tmp_path, database_url)
    chat.clock.advance(datetime(*start, 12, tzinfo=UTC) - chat.clock.now())
    await chat.start()
    await ask(chat, "Who signs? by today")
    (other,) = await chat.channel("other", chat.alice)
    for person, time in zip((chat.alice, other), times, strict=True):
        await person.types(f"/minutebook digest at daily {time} America/New_York")
        chat.reply()
    await chat.wait("2d")
    events = chat.read(lambda tx: tx.events.where(name="DigestSent"))
    await chat.stop()
    local = [event.at.astimezone(ZoneInfo("America/New_York")) for event in events]
    assert [f"{at:%H:%M}" for at in local] == [*times.values(), *times]
    assert len({(event.details["channel"], at.date()) for event, at in zip(events, local, strict=True)}) == 4
    assert [each.place.channel for each in chat.replies()] == ["general", "other"] * 2


async def test_it_can_be_moved_and_stopped_but_not_by_a_guest(chat):
    await ask(chat, "Who signs? by today")
    await chat.gus.types("/minutebook digest off")
    assert "Only an approver or an owner" in chat.private(chat.gus)
    await chat.bob.types("/minutebook digest at whenever")
    assert "I can't use that schedule" in chat.private(chat.bob)
    await chat.bob.says("@Alex digest at 0 16 * * 1 Europe/Berlin")
    assert "The next is due Mon 1 Mar 2027 at 16:00." in chat.reply()
    await chat.wait("5h")
    assert "Who signs?" in chat.reply()
    await chat.bob.says("@Alex digest off")
    assert "off in this channel" in chat.reply()
    await chat.restart()
    await chat.wait("8d")
    assert not chat.replies()


async def test_a_schedule_may_end_in_please(chat):
    await chat.bob.says("@Alex digest every morning at 8 please")
    assert "every day at 08:00 (UTC)" in chat.reply()


async def test_the_model_and_the_card_show_the_present_schedule_in_the_owners_zone(chat):
    await chat.alice.becomes(zone="Europe/Berlin")
    await chat.bob.says("@Alex digest every morning at 8")
    chat.reply()
    chat.model.will(shows("digest"), "At eight.")
    await chat.bob.says("@Alex when do you post your summary?")
    chat.reply()
    assert "every day at 08:00 (Europe/Berlin)" in chat.model.requests[-1].lines[-1].text
    assert "Until now: every day at 08:00 (Europe/Berlin)." in await asks(chat.bob, "digest at mondays 9:00")
    await chat.bob.says("@Alex digest off")
    chat.reply()
    chat.model.will(shows("digest"), "Never.")
    await chat.bob.says("@Alex and when do you post it now?")
    chat.reply()
    assert "off in this channel" in chat.model.requests[-1].lines[-1].text


async def test_a_section_alone_is_reason_to_post(chat, monkeypatch):
    monkeypatch.setattr(reads, "_SECTIONS", [])
    reads.digest_section(lambda tx, edition: "" if edition.since else f"All of {edition.project.title}.")
    await chat.wait("3d")
    assert chat.reply().text.splitlines()[1:] == ["All of Team."]


async def test_it_says_how_far_a_protected_branch_is_behind(chat, tmp_path):
    team = Team(tmp_path)
    team.commit({"code.py": "1"})
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin))
    await chat.tick()
    team.protect()
    await chat.agree("Tabs.")
    chat.clock.advance(timedelta(days=1))
    await chat.tick()
    assert "The branch main is 1 revision behind the pack." in chat.reply()


async def test_home_shows_what_waits_for_me(chat):
    outsider = chat.person("Olga", Role.GUEST, channel=None)
    await ask(chat, "Who signs? owner @Bob")
    await chat.alice.types("/propose Ship weekly.")
    chat.reply()
    assert "Nothing waits for you" in await chat.alice.opens_home()
    assert "Nothing waits for you" in await outsider.opens_home()
    home = await chat.bob.opens_home()
    assert "P1 from Alice awaits your vote" in home
    assert "Q1 Who signs?" in home
    await chat.bob.clicks(home, "Approve P1")
    assert {each.place.channel for each in chat.replies() if "P1 is approved by Bob" in each} == {"dm-bob", "general"}
    assert "P1" not in await chat.bob.opens_home()


async def test_a_question_whose_answer_waits_is_not_called_overdue(chat):
    await ask(chat, "Who signs? by today")
    await chat.bob.types("/propose answer Q1: Kim signs.")
    await chat.wait("2d")
    chat.replies()
    await chat.bob.types("/minutebook digest")
    digest = chat.private(chat.bob)
    assert "P1 would close it" in digest
    assert "overdue" not in digest
