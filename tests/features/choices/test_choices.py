"""Opening a choice, ticking it and closing it."""

import re

import pytest

from minutebook.bot.events import Command
from minutebook.bot.forms import form_for
from minutebook.bot.reply import Role
from minutebook.storage.records.pack import Kind
from tests.conversations.test_cards import drawn
from tests.conversations.test_link import link
from tests.conversations.test_plain_words import asks, shows, waiting
from tests.conversations.test_sides import by_channel, seen_in
from tests.features.choices.conftest import CI, FOUR, ONE, THREE, TWO, counts, opened, told


async def test_the_winner_becomes_a_proposal_that_answers_the_question(chat, card):
    assert (card.place.channel, card.place.thread, card.reply.reactions) == ("general", None, (ONE, TWO, THREE))
    assert "Open through Fri 5 Mar 2027 (UTC)" in card
    await chat.alice.clicks(card, "B: Buildkite")
    assert "you have ticked B (Buildkite)" in chat.private(chat.alice)
    await chat.gus.reacts(card, TWO)
    await told(chat.carol, "pick Q1 a and 2")
    assert counts(card) == {"A": 1, "B": 3, "C": 0}
    assert "Buildkite · 3 ticks (Alice, Carol and Gus)" in card

    await chat.bob.clicks(card, "Close")
    proposal = chat.reply()
    assert "proposed by Bob" in proposal
    assert "went to review as P1" in card
    assert (chat.pack.revision, card.reply.buttons) == (1, ())
    await chat.carol.reacts(proposal)
    chat.replies()
    (decision,) = chat.pack.items
    assert (decision.text, decision.record.instead_of) == ("Buildkite (Which CI?)", ("Actions", "CircleCI"))
    assert "Answered by D1" in card


async def test_the_card_has_at_most_30_words_besides_the_question_and_its_options(chat, card):
    def check():
        rows = [each for each in card.reply.blocks if each.role is Role.ROW]
        shown = " ".join([drawn(card.reply), *(button.label for button in card.reply.foot)])
        rest = " ".join(line for line in shown.splitlines() if not re.search(r"· \d+ tick|^Which CI", line))
        assert len(rows) == 3
        assert len(re.findall(r"\S*\w\S*", rest)) <= 30, rest
        assert not re.search(r"@Alex|[Rr]eact|[Ss]ay", rest)

    check()
    assert all(way in drawn(card.reply, buttons=False) for way in ("pick Q1 B", "option Q1: TEXT", "close Q1"))
    await chat.alice.reacts(card, ONE)
    await chat.carol.reacts(card, TWO)
    check()
    await chat.bob.clicks(card, "Close")
    chat.replies()
    assert "A and B are tied" in card
    check()
    await chat.bob.clicks(card, "B: Buildkite")
    chat.replies()
    assert "went to review" in card
    check()


async def test_a_day_that_does_not_exist_is_not_taken_for_words(chat):
    for command in (
        "choose: Which CI? options: Actions; Buildkite by 31 april",
        "choose: Which CI?\nActions\nBuildkite\ndeadline: 2027-02-29",
        "question: Which host by 31 april",
        "changes since 30 feb",
    ):
        await chat.bob.says(f"@Alex {command}")
        assert "I can't read" in chat.private(chat.bob), command
    assert chat.pack.revision == 0


async def test_a_ticked_option_with_brackets_gets_no_more(chat):
    await opened(chat.bob, "choose: Which CI? options: Drone (hosted); Buildkite")
    assert "A “Drone (hosted)” and B (Buildkite)" in await told(chat.carol, "pick Q1 A B")


async def test_the_button_to_add_an_option_has_a_form_or_says_what_to_type(chat, card):
    await chat.carol.clicks(card, "Add option")
    assert "option Q1: TEXT" in chat.private(chat.carol)
    services, command = chat.app.services, card.reply.foot[0].command
    press = Command(key="press", channel="general", at=chat.clock.now(), sender=chat.carol.id, text=command)
    form = await services.store.write(form_for, services, chat.platform.installation, press)
    await chat.carol.types("/" + form.filled({"": "Jenkins"}))
    chat.replies()
    assert "Jenkins · 0 ticks" in card


async def test_a_letter_under_the_card_is_a_tick_until_its_message_goes(chat, card):
    said = await chat.carol.says("B", under=card)
    assert "you have ticked B (Buildkite)" in chat.private(chat.carol)
    await chat.gus.says("a and ｃ.", reply_to=card)
    await chat.alice.says("@Alex CircleCI", under=card)
    chat.replies()
    assert counts(card) == {"A": 1, "B": 1, "C": 2}
    await chat.carol.deletes(said)
    assert "Your ticks on Q1 are gone" in chat.private(chat.carol)
    assert counts(card) == {"A": 1, "B": 0, "C": 2}


@pytest.mark.parametrize("text", ["buildkite", "2"])
async def test_a_name_or_a_number_under_the_card_waits_for_a_press(chat, card, text):
    await chat.carol.says(text, under=card)
    offer = chat.private(chat.carol)
    assert counts(card)["B"] == 0
    await chat.carol.clicks(offer, "B: Buildkite")
    chat.private(chat.carol)
    assert counts(card)["B"] == 1
    await chat.carol.says("Actions", under=card)
    assert not chat.replies()


async def test_a_letter_where_the_choice_was_asked_for_waits_for_a_press(chat):
    talk = await chat.alice.says("Our CI is slow.")
    await chat.bob.says(f"@Alex {CI}", under=talk)
    (card,) = [each for each in chat.replies() if "a choice" in each]
    await opened(chat.bob, "choose: Lunch? options: Soup; Rice")
    await chat.carol.says("b", under=talk)
    offer = chat.private(chat.carol)
    assert counts(card)["B"] == 0
    await chat.carol.clicks(offer, "B: Buildkite")
    chat.private(chat.carol)
    await chat.alice.says("@Alex A, C", under=talk)
    chat.private(chat.alice)
    assert counts(card) == {"A": 1, "B": 1, "C": 1}
    for text in ("B", "2", "Actions", "D"):
        await chat.carol.says(text, under=talk)
    await chat.carol.says("A", under=talk, reply_to=talk)
    assert not chat.replies()


async def test_talk_under_the_card_is_no_tick(chat, card):
    asked = await chat.alice.says("Which one was down last week?", under=card)
    await chat.carol.says("B", under=card, reply_to=asked)
    await chat.carol.says("B", under=await chat.alice.says("Which floor?"))
    await chat.carol.says("B")
    for text in ("not B", "B?", "A or B", "I", "B is slow", "a bad idea", "+1", "D", "A, D", "12", "> B", "circle"):
        await chat.carol.says(text, under=card)
    assert not chat.replies()
    assert counts(card) == {"A": 0, "B": 0, "C": 0}
    await told(chat.bob, "close Q1 A")
    await chat.carol.says("B", under=card)
    assert not chat.replies()


async def test_each_way_to_untick(chat, card):
    await told(chat.carol, "pick Q1 actions, Buildkite, circleci")
    await chat.carol.clicks(card, "A: Actions")
    chat.reply()
    await chat.carol.reacts(card, TWO)
    assert counts(card) == {"A": 0, "B": 1, "C": 1}
    await chat.carol.unreacts(card, TWO)
    assert counts(card) == {"A": 0, "B": 0, "C": 1}
    await chat.carol.reacts(card, ONE)
    assert "no ticks" in await told(chat.carol, "unpick Q1")
    await chat.restart()
    assert counts(card) == {"A": 0, "B": 0, "C": 0}, "a reaction that was left on the card is not found anew"


async def test_it_closes_on_time_with_the_ticks_made_during_an_outage(chat, card):
    await chat.alice.reacts(card, ONE)
    await chat.stop()
    await chat.alice.unreacts(card, ONE)
    await chat.carol.reacts(card, THREE)
    await chat.wait("6d")
    await chat.start()
    await chat.wait("1m")
    assert counts(card) == {"A": 0, "B": 0, "C": 1}
    assert any("CircleCI (Which CI?)" in each for each in chat.replies())


@pytest.mark.parametrize("ticked", [(), (ONE, TWO)])
@pytest.mark.parametrize("by_reaction", [False, True])
async def test_with_no_winner_its_owner_picks_with_one_press(chat, card, ticked, by_reaction):
    for emoji in ticked:
        await chat.carol.reacts(card, emoji)
    await chat.wait("5d")
    chat.replies()
    (request,) = [each for each in chat.notices(chat.bob) if "Which shall I propose?" in each]
    assert ("A and B are tied" if ticked else "Nobody ticked") in request
    assert len(request.reply.buttons) == (2 if ticked else 3)
    await chat.carol.clicks(card, "A: Actions")
    assert "for the owner of Q1" in chat.private(chat.carol)
    assert not waiting(chat)

    await (chat.bob.reacts(request, TWO) if by_reaction else chat.bob.clicks(request, "B: Buildkite"))
    assert "Buildkite (Which CI?)" in by_channel(chat, "proposed by Bob")["general"]
    assert "B was picked" in request
    assert not request.reply.buttons


async def test_an_owner_who_cannot_be_written_to_is_mentioned(chat, card):
    chat.platform.closed.add("bob")
    await chat.wait("5d")
    (asked,) = [each for each in chat.replies() if "you pick" in each]
    assert asked.reply.mentions == ("bob",)


@pytest.mark.needs("chasing")
@pytest.mark.parametrize("wish", ["notify off", "away until 20 March"])
async def test_an_owner_who_wants_to_be_left_alone_is_not_notified(chat, card, wish):
    await told(chat.bob, wish)
    await chat.wait("5d")
    (said,) = [each for each in chat.replies() if "so Bob picks" in each]
    assert (said.reply.mentions, chat.notices(chat.bob)) == ((), [])


async def test_an_author_hears_that_an_edit_took_their_option_out(chat, card):
    said = await chat.carol.says("@Alex option Q1: Woodpeker")
    chat.reply()
    await chat.carol.edits(said, "@Alex option Q1: Woodpecker")
    assert "Option D of Q1 is gone" in chat.private(chat.carol)
    assert "D" not in counts(card)


async def test_whoever_closes_a_tie_picks_with_one_press(chat, card):
    request = await told(chat.bob, "close Q1")
    await chat.carol.reacts(request, ONE)
    assert "for the owner of Q1" in chat.private(chat.carol)
    await chat.stop()
    await chat.bob.reacts(request, TWO)
    await chat.start()
    assert "Buildkite (Which CI?)" in chat.reply()
    assert "B was picked" in request


async def test_after_the_close(chat, card):
    assert "for the owner of Q1" in await told(chat.carol, "close Q1")
    assert "Which shall I propose?" in await told(chat.bob, "close Q1")
    assert "Q1 is closed" in await told(chat.carol, "pick Q1 A")
    await chat.carol.reacts(card, ONE)
    assert "Q1 is closed" in chat.private(chat.carol)
    assert "CircleCI (Which CI?)" in await told(chat.bob, "close Q1 C")
    assert "P1 waits for review" in await told(chat.bob, "close Q1 A")
    await told(chat.bob, "withdraw P1")
    assert "P1, which was not agreed" in card
    assert "open again" in await told(chat.bob, "choice Q1 reopen")
    await told(chat.carol, "pick B")
    assert counts(card) == {"A": 0, "B": 1, "C": 0}


async def test_the_closing_time_follows_the_question(chat, card):
    await chat.bob.types("/minutebook question Q1 by 12 March")
    await chat.wait("6d")
    assert "Open through Fri 12 Mar" in card
    await chat.wait("6d")
    assert "Nobody ticked anything" in card
    chat.replies()


@pytest.mark.parametrize(
    ("change", "shown"), [("answer Q1: We keep Jenkins.", "Answered by D1"), ("remove Q1", "taken out of the pack")]
)
async def test_the_card_says_when_the_question_is_settled_another_way(chat, card, change, shown):
    await chat.carol.reacts(card, ONE)
    await chat.agree(change)
    assert shown in card
    assert shown in await told(chat.carol, "pick Q1 A")
    await chat.wait("31d")
    chat.replies()
    assert chat.read(lambda tx: (tx.proposals.count(number=2), tx.ticks.count(), tx.choices.count())) == (0, 0, 0)


async def test_a_guests_choice_waits_for_review_with_its_options(chat):
    proposal = await told(chat.gus, CI)
    assert "one of A) Actions; B) Buildkite; C) CircleCI" in proposal
    assert "no choice Q1" in await told(chat.bob, "pick Q1 A")
    await chat.bob.reacts(proposal)
    assert "unless Gus closes it" in by_channel(chat, "a choice")["general"]


async def test_each_side_has_a_card_and_its_own_count(chat, both):
    await both.cleo.types(f"/minutebook {CI}")
    draft = chat.private(both.cleo)
    assert "everyone in #agency" in draft
    assert "CircleCI" in draft
    await both.cleo.clicks(draft, "Submit")
    proposals = by_channel(chat, "proposed by")
    await both.dan.reacts(proposals["client"])
    await both.alice.reacts(proposals["agency"])
    cards = by_channel(chat, "a choice")
    for person in (both.alice, both.bob, both.dan):
        await person.reacts(cards[person.channel], ONE)
    assert all("3 ticks (#agency 2: Alice and Bob; #client 1: Dan)" in each for each in cards.values())

    asked = await told(both.dan, "option Q1: Woodpecker")
    assert "everyone in #agency" in asked
    assert "Woodpecker" not in seen_in(chat, "agency")
    await both.dan.clicks(asked, "Do it")
    chat.replies()
    assert "Woodpecker" in cards["agency"]

    await both.cleo.types("/minutebook project leave")
    chat.replies()
    await both.bob.reacts(cards["agency"], FOUR)
    assert counts(cards["agency"]) == {"A": 2, "B": 0, "C": 0, "D": 1}
    assert counts(cards["client"]) == {}


async def test_linked_accounts_count_once_and_someone_who_has_left_not_at_all(chat, card):
    twin = chat.person("Caro")
    await twin.joins("general")
    for person in (chat.carol, twin, chat.gus):
        await person.reacts(card, ONE)
    await link(chat, chat.carol, twin)
    assert counts(card)["A"] == 2
    await chat.gus.leaves("general")
    assert counts(card)["A"] == 1
    await told(twin, "unpick Q1 A")
    assert counts(card)["A"] == 0


async def test_others_add_options(chat, card):
    await chat.carol.reacts(card, FOUR)
    assert "is no option of Q1" in chat.private(chat.carol)
    assert "option D" in await told(chat.gus, "option Q1: *Wood*pecker <!here>")
    await chat.restart()
    assert "*Wood*pecker <!here> · 0 ticks" in card
    assert "there twice" in await told(chat.gus, "option Q1: buildkite")
    assert "for the owner" in await told(chat.carol, "option Q1 remove D")
    assert "published with Q1" in await told(chat.bob, "option Q1 remove A")
    await told(chat.bob, "option Q1 remove D")
    for number in range(6):
        await told(chat.carol, f"option Q1: Tool {number}")
    assert "".join(counts(card)) == "ABCEFGHIJ"
    assert "which is the most" in await told(chat.carol, "option Q1: One more")


async def test_the_clock_lets_nobody_approve_their_own_option(chat, card):
    await told(chat.carol, "option Q1: Woodpecker")
    await chat.carol.reacts(card, FOUR)
    await chat.wait("5d")
    await chat.carol.reacts(by_channel(chat, "proposed by Carol")["general"])
    chat.replies()
    assert not chat.pack.section(Kind.DECISION)


@pytest.mark.parametrize("way", ["deletes", "edits", "forget me"])
@pytest.mark.parametrize("winner", ["A", "D"])
async def test_an_added_option_goes_with_its_message_or_its_author(chat, card, way, winner):
    said = await chat.carol.says("@Alex option Q1: Okapi")
    chat.reply()
    proposal = await told(chat.bob, f"close Q1 {winner}")
    assert "Okapi" in proposal
    if way == "forget me":
        await chat.carol.types("/minutebook forget me")
    else:
        await (chat.carol.deletes(said) if way == "deletes" else chat.carol.edits(said, "never mind"))
    chat.replies()
    assert not any("Okapi" in each for each in chat.platform.sent)
    assert not chat.on_disk("Okapi")
    assert len(waiting(chat)) == (winner == "A")


async def test_ticks_go_with_their_message_or_their_author(chat, card):
    said = await chat.carol.says("@Alex pick Q1 A B")
    await chat.carol.reacts(card, THREE)
    await chat.carol.deletes(said)
    assert "are gone, since your message" in chat.replies()[-1]
    assert counts(card) == {"A": 0, "B": 0, "C": 1}
    await chat.carol.types("/minutebook forget me")
    chat.replies()
    await chat.restart()
    assert "Carol" not in card


async def test_a_name_that_is_also_a_letter_is_asked_about(chat):
    card = await opened(chat.bob, "choose: Which language? C, Go or Rust")
    assert "Write A for C; 3 for Rust" in (await told(chat.carol, "pick Q1 C")).text.replace("`", "")
    await chat.carol.clicks(card, "C: Rust")
    chat.reply()
    assert counts(card) == {"A": 0, "B": 0, "C": 1}


async def test_chinese(chat):
    card = await opened(chat.bob, "选择：午饭吃什么？选项：面条；饺子；米饭，截止周五")
    assert "Fri 5 Mar" in card
    await told(chat.carol, "勾选 Q1：饺子、米饭")
    await told(chat.alice, "pick Ｑ1 Ｂ。")
    assert counts(card) == {"A": 0, "B": 2, "C": 1}
    assert "饺子（午饭吃什么？）" in await told(chat.bob, "结束Q1")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("choose:", "I found 0"),
        ("choose: Which CI? options: Actions", "I found 1"),
        (f"choose: Which? options: {'; '.join('abcdefghijk')}", "I found 11"),
        ("choose: Which? options: x; X", "there twice"),
        (f"choose: Which? options: x; {'y' * 151}", "at most 150"),
        ("choose: Which? options: x; y by 1 May 2020", "has passed"),
        ("choose: Which? options: x; y by 4/5", "4 May"),
        ("choose: Which?\nx; B) y\nz", "cannot tell the options apart"),
        ("pick Q1 Jenkins", "is no option of Q1"),
        ("pick Q1 A, Jenkins", "nothing has changed"),
        ("pick Q9 A", "no choice Q9"),
        ("close Q1 A B", "just one"),
        ("close Q9", "propose answer Q9: TEXT"),
    ],
)
async def test_refusals(chat, card, command, cause):
    assert cause in await told(chat.bob, command)
    assert (chat.pack.revision, sum(counts(card).values()), waiting(chat)) == (1, 0, [])


async def test_sentences_stay_conversation(chat, card):
    chat.model.default = "Hm."
    sentences = ["pick a colour", "choose wisely", "close the door", "close Q3 books early", "pick Q4 targets for us"]
    for text in (*sentences, "choices are hard", "option two is better", "tick tock", "pick one", "选择很难"):
        assert "Hm." in await told(chat.carol, text), text


@pytest.mark.parametrize("text", ["one of these: Redis, SQS, Kafka", "One of these:\n- Redis\n- SQS\n- Kafka"])
async def test_a_list_of_options_is_offered_as_a_choice(chat, text):
    offer = await told(chat.bob, f"propose {text}")
    assert (chat.pack.revision, waiting(chat)) == (0, [])
    await chat.bob.clicks(offer, "Open a choice")
    assert counts(by_channel(chat, "a choice")["general"]) == {"A": 0, "B": 0, "C": 0}


async def test_a_list_of_options_may_go_on_as_typed(chat):
    await chat.bob.clicks(await told(chat.bob, "propose We need one of these: a test, a doc"), "Propose as typed")
    assert "We need one of these: a test, a doc" in chat.reply()
    assert len(waiting(chat)) == 1


async def test_in_plain_words(chat):
    prepared = await asks(chat.bob, CI)
    assert "Record this in the pack now" in prepared
    await chat.bob.clicks(prepared, "Do it")
    card = by_channel(chat, "a choice")["general"]
    assert "has to come from you. Say @Alex pick Q1 B" in await asks(chat.carol, "pick Q1 B")
    chat.model.will(shows("choice Q1"), "There you are.")
    await chat.carol.says("@Alex let me vote on that")
    (own,) = [each for each in chat.replies() if each.to == "carol"]
    assert counts(card)["B"] == 0
    await chat.carol.clicks(own, "B: Buildkite")
    chat.reply()

    chat.model.will("Buildkite leads.")
    assert "Q1" in await told(chat.alice, "how is the CI poll going?")
    assert any("Buildkite · 1 tick (Carol)" in line.text for line in chat.model.requests[-1].lines)
    await chat.bob.clicks(await asks(chat.bob, "close Q1"), "Do it")
    assert "proposed by Bob" in chat.reply()


async def test_mine_has_the_choices_that_wait_for_me(chat, card):
    assert "Tick what you could accept in Q1" in await told(chat.carol.dm, "mine")
    await chat.carol.reacts(card, ONE)
    await chat.carol.reacts(card, TWO)
    assert "Q1" not in await told(chat.carol.dm, "mine")
    await told(chat.alice, "close Q1")
    assert "Pick the winner of Q1" in await told(chat.bob.dm, "mine")


@pytest.mark.parametrize(
    "text", ["vote Q1 B", "choose Q1 buildkite", "/choose Q1 B", "vote for B on Q1", "pick B for Q1"]
)
async def test_other_ways_to_say_pick(chat, card, text):
    assert "you have ticked B" in await told(chat.carol, text)
    assert counts(card) == {"A": 0, "B": 1, "C": 0}


async def test_the_card_is_the_only_post_unless_it_is_out_of_the_askers_sight(chat):
    await chat.bob.says(f"@Alex {CI}")
    assert "Q1 · a choice" in chat.reply()

    await chat.alice.clicks(await asks(chat.alice, "choose: Which font? options: Inter; Lato"), "Do it")
    assert "Q2 · a choice" in chat.reply()

    talk = await chat.carol.says("we need a day")
    await chat.bob.says("@Alex choose: Which day? options: Monday; Friday", under=talk)
    posts = {bool(each.place.thread): each for each in chat.replies()}
    assert "Recorded by Bob" in posts[True]
    assert "The card for Q3 is in the channel" in posts[True]
    assert "Q3 · a choice" in posts[False]
