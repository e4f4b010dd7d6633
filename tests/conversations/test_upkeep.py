"""Ended decisions, due reviews and questions without their owner. The clock starts on Monday 1 March 2027, 10:00."""

from datetime import date

import pytest

from minutebook.bot.commands.grammar import is_command
from tests.kit.decisions import decide, reword

TUESDAY, WEDNESDAY = date(2027, 3, 2), date(2027, 3, 3)


async def digests(chat, length, saying):
    await chat.wait(length)
    return [each for each in chat.replies() if saying in each]


async def an_ended_decision(chat):
    await decide(chat, "Code freeze.", until=TUESDAY)
    (digest,) = await digests(chat, "2d", "has ended")
    return digest


async def a_due_review(chat):
    await decide(chat, "We use Heroku.", by=chat.carol, review=WEDNESDAY)
    (digest,) = await digests(chat, "2d", "still hold")
    return digest


async def a_question_left_behind(chat):
    await chat.alice.types("/minutebook question: Who signs? owner @Carol")
    chat.reply()
    assert not await digests(chat, "2d", "new owner")
    await chat.carol.leaves("general")
    (digest,) = await digests(chat, "1d", "new owner")
    return digest


async def test_an_ended_decision_comes_up_after_its_last_day_and_then_weekly(chat):
    digest = await an_ended_decision(chat)
    assert "digest for Wed 3 Mar" in digest
    assert "retire D1" in digest
    assert not digest.reply.mentions
    (again,) = await digests(chat, "8d", "has ended")
    assert "digest for Tue 9 Mar" in again


async def test_taking_it_out_is_one_proposal_however_often_it_is_pressed(chat):
    digest = await an_ended_decision(chat)
    await chat.carol.clicks(digest, "Take out D1")
    card = chat.card()
    assert "Remove D1" in card
    assert len(chat.pack.items) == 1

    await chat.alice.clicks(digest, "Take out D1")
    assert "P2 already proposes" in chat.private(chat.alice)
    await chat.alice.types("/minutebook upkeep")
    assert "Nothing" in chat.private(chat.alice)

    await chat.bob.reacts(card)
    assert "D1 is removed" in chat.reply().text.replace("*", "")
    await chat.alice.clicks(digest, "Take out D1")
    assert "D1 has left the pack" in chat.private(chat.alice)


async def test_a_button_does_nothing_once_the_decision_is_extended(chat):
    digest = await an_ended_decision(chat)
    await reword(chat, 1, until=date(2027, 6, 1))
    await chat.carol.clicks(digest, "Take out D1")
    assert "D1 has changed" in chat.private(chat.carol)
    assert not await digests(chat, "8d", "has ended")


async def test_a_button_outlives_a_new_topic(chat):
    digest = await an_ended_decision(chat)
    await reword(chat, 1, topic="releases")
    await chat.carol.clicks(digest, "Take out D1")
    assert "Remove D1" in chat.card()


async def test_a_button_does_nothing_in_another_project(chat):
    digest = await an_ended_decision(chat)
    (carol,) = await chat.channel("leads", chat.carol, private=True)
    await carol.types(f"/minutebook {digest.reply.buttons[0].command}")
    chat.private(carol)
    assert not chat.read(lambda tx: tx.proposals.where(state="waiting"))


async def test_many_fit_every_platforms_buttons_and_go_in_one_proposal(chat):
    await decide(chat, *(f"Freeze {n}." for n in range(12)), until=date(2027, 3, 1))
    await decide(chat, *(f"Vendor {n}." for n in range(7)), by=chat.carol, review=TUESDAY)
    for number in range(6):
        await chat.alice.types(f"/minutebook question: Who signs {number}? owner @Gus")
        chat.reply()
    await chat.gus.leaves("general")
    (digest,) = await digests(chat, "1d", "12 decisions have ended")
    assert len(digest.reply.buttons) <= 25
    assert "and 7 more" in digest

    # The two reviews that did not fit are asked next, and nothing else comes again.
    (later,) = await digests(chat, "3d", "digest for")
    assert [button.label for button in later.reply.buttons[::2]] == ["D18 still holds", "D19 still holds"]

    await chat.carol.clicks(digest, "Take out all 12")
    chat.card()
    (proposal,) = chat.read(lambda tx: tx.proposals.where(state="waiting"))
    assert [(change.before.number, change.after) for change in proposal.changes] == [(n, None) for n in range(1, 13)]
    await chat.carol.types("/minutebook retire ended")
    assert "No ended decision" in chat.private(chat.carol)


async def test_a_review_asks_the_proposer_once(chat):
    digest = await a_due_review(chat)
    assert digest.reply.mentions == ("carol",)
    assert "keep D1" in digest
    await chat.restart()
    assert not await digests(chat, "15d", "still hold")

    await chat.bob.types("/minutebook digest")
    asked_for = chat.private(chat.bob)
    assert "still hold" in asked_for
    assert not asked_for.reply.mentions


async def test_a_second_digest_does_not_notify_the_proposer_again(chat):
    alice, _ = await chat.channel("ops", chat.alice, chat.carol)
    for where in (alice, chat.alice):
        await where.types("/minutebook digest on")
        chat.reply()
    await decide(chat, "We use Heroku.", by=chat.carol, review=TUESDAY)
    assert sorted(each.reply.mentions for each in await digests(chat, "1d", "still hold")) == [(), ("carol",)]


async def test_saying_that_it_holds_closes_the_review_and_changes_no_pack(chat):
    digest = await a_due_review(chat)
    await chat.bob.types("/pack open")
    assert "Due for review" in chat.private(chat.bob)
    await chat.gus.clicks(digest, "D1 still holds")
    assert "proposer, an approver or an owner" in chat.private(chat.gus)
    await chat.carol.clicks(digest, "D1 still holds")
    assert "Carol says that D1 still holds" in chat.reply()
    await chat.carol.clicks(digest, "D1 still holds")
    assert "No review of D1 is waiting" in chat.private(chat.carol)
    assert chat.pack.revision == 1
    await chat.bob.types("/minutebook upkeep")
    assert "Nothing" in chat.private(chat.bob)
    await chat.bob.types("/pack open")
    assert "Due for review" not in chat.private(chat.bob)

    await reword(chat, 1, review=date(2027, 3, 5))
    (again,) = await digests(chat, "3d", "still hold")
    assert again.reply.mentions == ("carol",)


async def test_a_review_is_not_closed_while_a_proposal_would_take_the_decision_out(chat):
    digest = await a_due_review(chat)
    await chat.bob.clicks(digest, "Take out D1")
    chat.card()
    await chat.carol.clicks(digest, "D1 still holds")
    assert "P2 already proposes" in chat.private(chat.carol)


async def test_a_guest_answers_for_their_own_decision_by_typing(chat):
    await decide(chat, "We use Heroku.", by=chat.gus, review=date(2027, 3, 1))
    await chat.gus.says("@Alex keep D1")
    assert "Gus says that D1 still holds" in chat.reply()


async def test_an_ended_decision_is_not_up_for_review(chat):
    await decide(chat, "Code freeze.", until=date(2027, 3, 1), review=TUESDAY)
    (digest,) = await digests(chat, "1d", "has ended")
    assert "still hold" not in digest


async def test_a_question_whose_owner_has_left_is_taken_by_the_first_to_press(chat):
    digest = await a_question_left_behind(chat)
    assert "adopt Q1" in digest
    assert not await digests(chat, "1d", "new owner")
    await chat.bob.clicks(digest, "I'll take Q1")
    assert "Recorded by Bob" in chat.reply()
    await chat.alice.clicks(digest, "I'll take Q1")
    assert "Q1 has changed" in chat.private(chat.alice)
    assert chat.pack.items[0].owner.name == "Bob"


async def test_a_guest_who_takes_a_question_needs_approval(chat):
    digest = await a_question_left_behind(chat)
    await chat.gus.clicks(digest, "I'll take Q1")
    assert "Not agreed yet" in chat.card()
    await chat.gus.clicks(digest, "I'll take Q1")
    assert "already proposes" in chat.private(chat.gus)


async def test_an_owner_who_is_back_keeps_the_question(chat):
    digest = await a_question_left_behind(chat)
    await chat.carol.joins("general")
    await chat.bob.clicks(digest, "I'll take Q1")
    assert "Carol is back" in chat.private(chat.bob)


async def test_an_owner_in_another_of_the_projects_channels_has_not_left(chat):
    await chat.channel("ops", chat.carol)
    await chat.alice.types("/minutebook question: Who signs? owner @Carol")
    assert "Recorded by Alice" in chat.replies()[0]
    await chat.carol.leaves("general")
    assert not await digests(chat, "2d", "new owner")


@pytest.mark.parametrize("text", ["keep D9", "retire D9", "adopt Q9"])
async def test_an_unknown_id_is_refused(chat, text):
    await chat.bob.says(f"@Alex {text}")
    assert f"no {text.split()[1]}" in chat.private(chat.bob)


@pytest.mark.parametrize(
    "text",
    ["keep it short", "keep D3 in mind", "retire the old server", "adopt Q3 targets", "upkeep is costly", "deep"],
)
def test_a_sentence_is_no_command(text):
    assert not is_command(text)
