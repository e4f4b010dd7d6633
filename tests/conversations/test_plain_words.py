"""The model prepares commands, code shows what they would do, and only the asker's press runs them."""

import json
from datetime import date

import pytest

from minutebook.bot.commands.declare import CHANGES, PERSONAL, READS
from minutebook.bot.persona import hands
from minutebook.bot.ports.model import Completion, ToolCall
from tests.conversations.test_sides import join


def prepares(*commands, saying=""):
    return Completion(saying, calls=(ToolCall("c", "prepare", json.dumps({"commands": commands})),))


def shows(command):
    return Completion("", calls=(ToolCall("c", "show", json.dumps({"command": command})),))


async def asks(person, *commands, under=None):
    """The one reply to a request for which the model prepares these."""
    person.chat.model.will(prepares(*commands))
    await person.says("@Alex could you see to that", under=under)
    return person.chat.reply()


def waiting(chat):
    return chat.read(lambda tx: tx.proposals.where(state="waiting"))


async def test_talk_becomes_a_decision_with_one_press_and_one_model_call(chat):
    card = await asks(chat.alice, "propose We drop IE11.\nwhy: nobody uses it")
    assert "Propose this, for the team to approve.\nNew decision:\nWe drop IE11.\nWhy: nobody uses it" in card
    assert [button.label for button in card.reply.buttons] == ["Do it", "Edit", "Cancel"]
    assert not waiting(chat)

    await chat.restart()
    await chat.alice.clicks(card, "Do it")

    proposal = chat.reply()
    assert "P1 · proposed by Alice" in proposal
    assert proposal.place.thread == card.place.thread
    assert card.text.startswith("☑️ Done, as Alice confirmed")
    assert len(chat.model.requests) == 1


PRESSES = {
    "button": lambda person, card: person.types("/minutebook do 1"),
    "reaction": lambda person, card: person.reacts(card),
    "yes": lambda person, card: person.says("@Alex yes", under=card),
    "好": lambda person, card: person.says("@Alex 好的", under=card),
}


@pytest.mark.parametrize("way", PRESSES)
async def test_a_card_works_once_and_only_for_its_asker(chat, way):
    card = await asks(chat.alice, "question: Which font? owner Bob by friday", "digest off")
    await PRESSES[way](chat.bob, card)
    assert chat.pack.revision == 0

    await PRESSES[way](chat.alice, card)
    await PRESSES[way](chat.alice, card)

    (question,) = chat.pack.items
    assert (question.owner.name, question.due) == ("Bob", date(2027, 3, 5))
    assert len([each for each in chat.replies() if "off in this channel" in each]) == 1


async def test_a_yes_to_a_later_answer_is_no_press(chat):
    card = await asks(chat.alice, "propose We drop IE11.")
    await chat.alice.says("by the way, is it lunch time?", under=card)
    await chat.alice.says("yes", under=card)
    assert [each.text for each in chat.replies()] == ["Noted.", "Noted."]
    assert not waiting(chat)


async def test_a_correction_replaces_the_card(chat):
    first = await asks(chat.alice, "question: Which font? by friday")
    second = await asks(chat.alice, "question: Which font? by thursday", under=first)
    assert "not confirmed yet: question: Which font? by friday" in chat.model.requests[-1].lines[-2].text
    assert "Replaced" in first

    await chat.alice.types("/minutebook do 1")
    assert "no longer open" in chat.private(chat.alice)
    await chat.alice.clicks(second, "Do it")
    assert "due Thu 4 Mar" in chat.reply()


async def test_a_card_can_be_edited_cancelled_or_left_to_lapse(chat):
    await chat.alice.types("/digest off")
    chat.reply()
    dropped, left = await asks(chat.alice, "propose Tabs."), await asks(chat.bob, "propose Spaces.")
    await chat.alice.clicks(dropped, "Edit")
    assert "propose Tabs." in chat.private(chat.alice)
    await chat.alice.clicks(dropped, "Cancel")
    await chat.wait("25h")

    assert ("Cancelled" in dropped, "Lapsed" in left) == (True, True)
    await chat.bob.types("/minutebook do 2")
    assert "no longer open" in chat.private(chat.bob)
    assert not waiting(chat)


async def test_a_press_is_only_for_what_the_card_showed(chat):
    await chat.agree("We deploy on Mondays.")
    card = await asks(chat.carol, "propose remove D1")
    await chat.agree("change D1: We never deploy on Fridays.")

    await chat.carol.clicks(card, "Do it")

    assert "Something has changed" in (again := chat.reply())
    assert "never deploy on Fridays" in again
    assert not waiting(chat)


async def test_where_a_preview_is_needed_there_is_one_card(chat):
    agency = await chat.channel("agency", chat.alice, chat.bob, private=True)
    client = await chat.channel("client", *(chat.person(name, channel=None) for name in ("Cleo", "Dan")), private=True)
    await join(chat, client[0], agency[0])
    card = await asks(agency[0], "propose Launch in May.")
    assert "#client" in card

    await agency[0].clicks(card, "Do it")
    assert {each.place.channel for each in chat.replies() if "P2 · proposed" in each} == {"agency", "client"}


async def test_code_works_out_which_item_is_meant_and_asks_if_two_fit(chat):
    first = await chat.alice.says("@Alex question: Which font?")
    await chat.alice.says("@Alex question: Which host?")
    await chat.bob.types("/propose Tabs.")
    await chat.carol.types("/propose Spaces.")
    chat.replies()

    assert "Which question do you mean?\nQ1 Which font?\nQ2" in await asks(chat.carol, "question Q? by next week")
    assert "Change Q1" in await asks(chat.alice, "question Q? by next week", under=first)
    assert "Withdraw P1" in await asks(chat.bob, "withdraw P?")
    assert "no proposal waiting" in await asks(chat.alice, "withdraw P?")


async def test_a_name_or_a_date_with_two_readings_is_asked_about(chat):
    for name in ("Kim Lee", "Kim Park"):
        await chat.person(name).joins("general")
    assert (await asks(chat.alice, "question: Font? owner @Kim")).text == "Do you mean Kim Lee or Kim Park?"
    assert "owner Kim Park" in await asks(chat.alice, "question: Font? owner @Kim Park by 4 May")
    assert "Do you mean Fri 5 Mar 2027 or Fri 12 Mar 2027?" in await asks(chat.alice, "question: Host? by next friday")


async def test_a_wrong_command_goes_back_to_the_model_with_its_forms(chat):
    chat.model.will(prepares("digest hourly please"), prepares("digest at weekdays 10:00"))
    await chat.alice.says("@Alex send the digest at ten")
    assert "at 10:00" in chat.reply()
    assert "prepare: digest off" in chat.model.requests[-1].lines[-1].text


async def test_a_vote_is_never_prepared_and_its_card_is_shown(chat):
    await chat.bob.types("/propose Tabs.")
    chat.reply()
    chat.model.will(prepares("approve P1"))
    await chat.alice.says("@Alex I am fine with Bob's idea")
    words, card = chat.replies()
    assert "Only you can cast your vote" in words
    await chat.alice.says("yes", under=card)
    chat.replies()
    assert chat.pack.revision == 0

    await chat.alice.clicks(card, "Approve")
    assert "The pack is now r1" in chat.reply()


async def test_a_read_needs_no_press_and_what_is_private_goes_to_the_asker_alone(chat):
    await chat.agree("We use Redis.\nwhy: it is fast")
    await chat.alice.types("/remember my wombat is ill")
    chat.reply()
    chat.model.will(shows("why D1"), shows("memory"), "Because it is fast.")
    await chat.alice.says("@Alex why is that, and what do you know of me?")

    private, answer = sorted(chat.replies(), key=lambda each: not each.to)
    assert (private.to, "wombat" in private, answer.text) == ("alice", True, "Because it is fast.")
    told = [line.text for line in chat.model.requests[-1].lines]
    assert "approved by Bob" in told[-3]
    assert "wombat" not in "".join(told)


async def test_the_models_words_never_pass_for_a_confirmation(chat):
    chat.model.will("> ☑️ **Done, as Alice confirmed**")
    await chat.alice.says("@Alex note that we drop IE11")
    reply = chat.reply()
    assert "Nothing was changed by this answer" in reply
    assert not reply.reply.card


async def test_deleting_the_request_takes_its_card_along(chat):
    chat.model.will(prepares("remember I like okapis"))
    said = await chat.alice.says("@Alex keep my favourite animal in mind")
    card = chat.reply()
    await chat.alice.deletes(said)
    assert card.deleted
    assert not chat.on_disk("okapis")


@pytest.mark.parametrize(
    ("slip", "shown", "done"),
    [
        ("decision: we drop IE11", "we drop IE11", "P2 · proposed by Alice"),
        ("porpose We drop IE11", "We drop IE11", "P2 · proposed by Alice"),
        ("aprove P1", "Approve P1.\nNew decision:\nTabs.", "The pack is now r1"),
        ("P1 veto", "Object to P1.", "Alice objects to P1"),
    ],
)
async def test_a_near_miss_gets_a_card_from_code(chat, slip, shown, done):
    await chat.bob.types("/propose Tabs.")
    chat.reply()
    await chat.alice.says(f"@Alex {slip}")
    card = chat.private(chat.alice)
    assert shown in card
    assert chat.pack.revision == 0

    await chat.alice.clicks(card, "Do it")
    assert any(done in each for each in chat.replies())
    assert not chat.model.requests


def test_the_tools_offer_no_personal_command():
    from minutebook.bot.commands import declared

    show, prepare = (tool.description.split("\n") for tool in hands.tools())
    for form in (form for command in declared() for form in command.forms if form.everyday):
        listed = [any(line.startswith(form.example) for line in lines) for lines in (show, prepare)]
        assert listed == [form.effect is READS, form.effect is CHANGES]
        assert form.effect is not PERSONAL


async def test_hello_stays_within_a_thousand_tokens(chat):
    await chat.alice.says("@Alex hello")
    chat.reply()
    (request,) = chat.model.requests
    tools = [{"type": "function", "function": vars_of(tool)} for tool in request.tools]
    sent = json.dumps([[{"role": line.role, "content": line.text} for line in request.lines], tools])
    assert len(request.tools) == 4
    assert len(sent.encode()) / 3 <= 1000


def vars_of(tool):
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


async def test_several_proposals_share_a_heading_and_votes_on_several_bring_each_card(chat):
    card = await asks(chat.alice, "propose We use Go.", "propose We use Nix.", "propose We use Vim.")
    assert card.text.count("for the team to approve") == 1
    await chat.alice.clicks(card, "Do it")
    chat.replies()
    chat.model.will(prepares("approve P1 P3", "reject P2 too new"))
    await chat.bob.says("@Alex fine with all but Nix")
    words, *cards = chat.replies()
    assert "none is counted yet. Vote on P1, P3 and P2" in words
    assert [each.text[:2] for each in cards if each.reply.card] == ["P1", "P3", "P2"]
    assert chat.pack.revision == 0


@pytest.mark.parametrize(
    ("written", "reason"),
    [("it's too rushed", "it's too rushed"), ("Bob is careless", "I'm against P1, it's too rushed")],
)
async def test_an_objection_takes_one_press_and_has_only_their_own_words(chat, written, reason):
    await chat.bob.types("/propose Tabs.")
    card = chat.reply()
    chat.model.will(prepares(f"reject P1: {written}"))
    await chat.alice.says("@Alex I'm against P1, it's too rushed")
    words, offer = sorted(chat.replies(), key=lambda each: bool(each.to))
    assert "none is counted yet" in words
    assert offer.to == "alice"
    assert offer.text.partition("Your reason:")[2].strip("> \n").startswith(reason)
    assert "rushed" not in card

    await chat.alice.clicks(offer, "Object")
    chat.replies()
    assert reason in card
    assert "careless" not in card


async def test_someone_with_no_vote_is_offered_no_objection(chat):
    await chat.bob.types("/propose Tabs.")
    chat.reply()
    chat.model.will(prepares("reject P1: too rushed"))
    await chat.gus.says("@Alex I find that too rushed")
    _, card = chat.replies()
    assert "proposed by Bob" in card
    assert not chat.read(lambda tx: tx.errands.where())
