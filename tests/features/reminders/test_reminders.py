"""Reminders. The clock starts on Monday 1 March 2027, 10:00 UTC."""

from datetime import timedelta

import pytest

from minutebook.bot.actions.forgetting import forget_person
from minutebook.bot.actions.restoring import erasures_since, repeat_erasures
from minutebook.bot.features.reminders.actions import ReminderDue, send_reminder
from minutebook.bot.reads.projects import person_in
from tests.conversations.test_link import link, twin  # noqa: F401
from tests.conversations.test_plain_words import asks


async def sets(person, text):
    said = await person.says(f"@Alex {text}")
    return said, person.chat.private(person)


def stored(chat):
    return chat.read(lambda tx: tx.reminders.where())


async def test_it_comes_once_privately_in_my_zone_with_a_link_back(chat):
    await chat.bob.becomes(zone="Asia/Tokyo")
    said, told = await sets(chat.bob, "remind me tomorrow at 3pm to call *Kim* <!channel>")
    assert "Tue 2 Mar 2027 at 15:00 (Asia/Tokyo)" in told
    await chat.wait("19h59m")
    assert not chat.notices(chat.bob)
    await chat.restart()
    await chat.wait("1m")
    (reminder,) = chat.notices(chat.bob)
    assert "call *Kim* <!channel>" in reminder
    assert chat.platform.permalink(told.place, said.id) in reminder.reply.text
    await chat.restart()
    await chat.wait("8d")
    assert not chat.notices(chat.bob)
    assert not stored(chat)


@pytest.mark.parametrize(
    "text",
    ["could you remind me to pay on friday?", "please remind me friday: pay", "周五提醒我付款", "提醒我周五付款"],
)
async def test_the_request_may_be_put_in_other_ways(chat, text):
    assert "Fri 5 Mar 2027 at 09:00 (UTC)" in (await sets(chat.bob, text))[1]


@pytest.mark.parametrize(
    "text",
    [
        "remind me what we decided about CI",
        "remind me what we decided on friday",
        "remind me of the call on monday",
        "can you remind me who owns Q2?",
        "remind me, is the deploy tomorrow?",
        "remind me to merge when CI is green",
        "remind Carol to pay tomorrow",
        "reminders are annoying",
        "remind me morning standup time",
        "谢谢你提醒我明天开会",
        "提醒我明天的会议是什么",
    ],
)
async def test_sentences_stay_conversation(chat, text):
    chat.model.will("Here it is.")
    await chat.bob.says(f"@Alex {text}")
    assert "Here it is." in chat.reply()
    assert not stored(chat)


async def test_with_no_model_the_likely_wish_is_met_and_a_missing_time_is_asked_for(chat):
    chat.model = None
    await chat.restart()
    assert "Fri 5 Mar" in (await sets(chat.bob, "remind me about the retro on friday"))[1]
    assert "When shall I remind you?" in (await sets(chat.bob, "remind me to call Kim"))[1]
    for slip in ("on fridy to pay", "tomorow to pay", "at teatime pay"):
        assert "no time that I can read" in (await sets(chat.bob, f"remind me {slip}"))[1]
    assert "“31 feb” is not on the calendar" in (await sets(chat.bob, "remind me on 31 feb to pay"))[1]
    for question in ("remind me, is the deploy tomorrow?", "remind me on which day we deploy?"):
        await chat.bob.says(f"@Alex {question}")
        assert "I have no model" in chat.reply()
    assert len(stored(chat)) == 1


async def test_in_a_thread_it_needs_no_words(chat):
    await chat.bob.says("@Alex remind me tomorrow", under=await chat.carol.says("The invoice is late."))
    assert "this thread" in chat.private(chat.bob)


async def test_a_card_keeps_the_time_that_it_showed(chat):
    card = await asks(chat.bob, "remind me in 2 hours to stir")
    await chat.wait("30m")
    await chat.bob.clicks(card, "Do it")
    assert "at 12:00" in chat.private(chat.bob)


async def test_only_its_owner_lists_moves_and_cancels_it(chat):
    _, told = await sets(chat.bob, "remind me in 1 hour tea")
    await sets(chat.bob, "remind me friday cake")
    await chat.carol.clicks(told, "Cancel")
    assert "You have no reminder 1" in chat.private(chat.carol)
    assert "no reminders" in (await sets(chat.carol, "reminders"))[1]
    assert "cake" in (await sets(chat.bob, "mine"))[1]
    await chat.bob.clicks((await sets(chat.bob, "my reminders"))[1], "Cancel reminder 2")
    assert "Reminder 2 is cancelled" in chat.private(chat.bob)

    await chat.wait("1h")
    (reminder,) = chat.notices(chat.bob)
    await chat.bob.clicks(reminder, "Tomorrow")
    assert "Tue 2 Mar 2027 at 09:00" in chat.private(chat.bob)
    await chat.wait("5d")
    (again,) = chat.notices(chat.bob)
    await chat.bob.clicks(again, "Done")
    assert "is done" in chat.private(chat.bob)
    assert not stored(chat)


async def test_after_downtime_it_comes_late_and_says_so(chat):
    await sets(chat.bob, "remind me in 1 hour tea")
    await chat.stop()
    await chat.wait("9d")
    await chat.start()
    await chat.wait("1m")
    (reminder,) = chat.notices(chat.bob)
    assert "It was due on Mon 1 Mar 2027 at 11:00" in reminder
    assert stored(chat)


async def test_with_direct_messages_closed_the_channel_is_not_told_the_words(chat):
    chat.platform.closed.add("bob")
    await chat.bob.types("/minutebook remind me in 1 hour quokka")
    chat.private(chat.bob)
    await chat.wait("1h")
    note = chat.reply()
    assert note.reply.mentions == ("bob",)
    assert "quokka" not in note
    assert "quokka" in (await sets(chat.bob, "reminders"))[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("remind me friday", "What shall I remind you of?"),
        ("remind me today at 8am to pay", "has passed"),
        ("remind me in 3 years to pay", "at most 731 days"),
        ("remind me every monday to pay", "cannot repeat"),
        ("remind me next friday to pay", "Fri 5 Mar 2027 or Fri 12 Mar 2027"),
        (f"remind me friday {'x' * 1001}", "the limit is 1,000"),
    ],
    ids=lambda text: text[:30],
)
async def test_what_cannot_be_set_is_refused_with_its_cause(chat, text, cause):
    assert cause in (await sets(chat.bob, text))[1]
    assert not stored(chat)


async def test_there_is_a_limit_to_their_number_and_none_outlasts_stored_talk(chat, monkeypatch):
    monkeypatch.setattr("minutebook.bot.features.reminders.rules.MOST_WAITING", 1)
    await chat.restart(retention=timedelta(days=30))
    assert "at most 30 days" in (await sets(chat.bob, "remind me in 2 months to pay"))[1]
    await sets(chat.bob, "remind me friday to pay")
    assert "which is the limit" in (await sets(chat.bob, "remind me friday to file"))[1]


async def test_it_goes_with_its_message_and_its_author_is_told(chat):
    said, _ = await sets(chat.bob, "remind me friday quokka")
    await chat.bob.deletes(said)
    assert "Reminder 1 is cancelled" in chat.private(chat.bob)
    assert not chat.on_disk("quokka")
    await chat.wait("5d")
    assert not chat.notices(chat.bob)


async def test_it_goes_with_forget_me(chat):
    await sets(chat.bob, "remind me friday quokka")
    await chat.bob.types("/minutebook forget me")
    chat.replies()
    assert not chat.on_disk("quokka")
    await chat.wait("5d")
    assert not chat.notices(chat.bob)


async def test_forget_me_reaches_one_that_is_on_its_way(chat):
    def due_then_forgotten(tx):
        (reminder,) = tx.reminders.where()
        tx.reminders.update(reminder, due_at=tx.now)
        send_reminder(tx, ReminderDue(reminder.id), None)
        forget_person(
            tx, person_in(tx, tx.channels.get(reminder.channel_id), tx.accounts.get(reminder.account_id)), tx.now
        )

    await sets(chat.bob, "remind me friday quokka")
    await chat.store.write(due_then_forgotten)
    await chat.tick()
    assert not chat.notices(chat.bob)


async def test_a_restore_brings_back_none_that_was_sent_or_cancelled_since(chat):
    for text in ("tea", "cake"):
        await sets(chat.bob, f"remind me in 1 hour {text}")
    backup, taken_at = stored(chat), chat.clock.now()
    await sets(chat.bob, "cancel reminder 2")
    await chat.wait("1h")
    assert len(chat.notices(chat.bob)) == 1

    def restore(tx):
        since = erasures_since(tx, taken_at)
        tx.reminders.delete()
        for each in backup:
            tx.reminders.update(tx.reminders.add(each), id=each.id)
        repeat_erasures(tx, since)

    await chat.store.write(restore)
    assert [(each.text, each.sent) for each in stored(chat)] == [("tea", True)]


@pytest.mark.needs("chasing")
@pytest.mark.parametrize("other", ["", "America/Lima"])
async def test_linked_accounts_are_reminded_and_chased_in_one_zone(chat, twin, other):  # noqa: F811
    from minutebook.bot.features.chasing.reads import recipient

    await chat.alice.becomes(zone="Asia/Tokyo")
    await twin.becomes(zone=other)
    await link(chat, chat.alice, twin)
    for alice in (chat.alice, twin):
        assert "at 15:00 (Asia/Tokyo)" in (await sets(alice, "remind me tomorrow at 3pm to call"))[1]
    chased = chat.read(lambda tx: [recipient(tx, each).zone for each in tx.accounts.where(name="Alice")])
    assert chased == ["Asia/Tokyo"] * 2
