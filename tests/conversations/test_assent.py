"""Yes and no as people say them."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from minutebook.bot.actions.restoring import erasures_since, repeat_erasures
from tests.conversations.test_every_form import pressed

TEXT = "We deploy on Tuesdays."


async def proposed(chat, text=TEXT):
    await chat.alice.types(f"/propose {text}")
    return chat.reply()


def without_buttons(chat):
    chat.platform.capabilities = replace(chat.platform.capabilities, buttons=False)


def asked(chat, person, words):
    (found,) = [each for each in chat.notices(person) if words in each]
    return found


async def test_a_nod_gets_one_private_confirmation_and_counts_only_when_pressed(chat):
    card = await proposed(chat)
    await chat.bob.reacts(card, "👍")
    offer = chat.private(chat.bob)
    assert TEXT in offer
    assert "approve and publish" in offer
    await chat.bob.reacts(card, "✔\ufe0f")
    await chat.bob.says("lgtm", under=card)
    assert not chat.replies()
    assert not chat.read(lambda tx: tx.votes.where())

    await chat.bob.clicks(offer, "Approve")
    assert "P1 is approved by Bob" in chat.replies()[0]


@pytest.mark.parametrize("text", ["+1", "LGTM!", "同意", "👍🏽", "✔\ufe0f", "@Alex looks good to me"])
async def test_a_yes_in_the_cards_thread(chat, text):
    card = await proposed(chat)
    await chat.bob.says(text, under=card)
    assert "Do you approve P1" in chat.private(chat.bob)


async def test_other_talk_and_people_who_cannot_approve_are_left_alone(chat):
    card = await proposed(chat)
    aside = await chat.carol.says("Mondays would be better", under=card)
    for text in ("yes", "ok", "+1 day would help", "lgtm is overused"):
        await chat.bob.says(text, under=card)
    await chat.bob.says("+1", under=card, reply_to=aside)
    await chat.bob.says("+1", under=await chat.carol.says("lunch?"))
    await chat.bob.says("+1")
    for person in (chat.alice, chat.gus):
        await person.reacts(card, "👍")
        await person.says("+1", under=card)
    assert not chat.replies()

    await chat.alice.says("@Alex lgtm", under=card)
    assert "P1 is your own" in chat.private(chat.alice)
    await chat.gus.says("@Alex lgtm", under=card)
    assert "Only approvers can vote" in chat.private(chat.gus)


async def test_a_vote_typed_under_the_card_without_a_mention_is_confirmed(chat):
    await chat.alice.types("/propose Tabs.")
    card = chat.reply()
    for text in ("approve P7", "why approve P1?", "no P1"):
        await chat.bob.says(text, under=card)
        assert not chat.replies()
    for person, text in ((chat.bob, "approve P1"), (chat.carol, "p1 lgtm")):
        await person.says(text, under=card)
        assert "Do you approve P1" in chat.private(person)
    assert chat.pack.revision == 0


async def test_someone_who_has_approved_is_not_asked(chat):
    await chat.agree("policy quorum 2")
    card = await proposed(chat)
    await chat.bob.reacts(card)
    await chat.bob.reacts(card, "👍")
    await chat.bob.says("+1", under=card)
    assert not chat.replies()


async def test_a_confirmation_is_for_the_text_that_it_showed(chat):
    card = await proposed(chat)
    await chat.bob.says("yes", reply_to=card)
    offer = chat.private(chat.bob)
    await chat.alice.types("/amend P1: We deploy on Fridays.")
    chat.replies()
    await chat.bob.clicks(offer, "Approve")
    assert "P1 has changed" in chat.private(chat.bob)
    await chat.bob.reacts(card, "👍")
    assert "We deploy on Fridays." in chat.private(chat.bob)


async def test_without_buttons_the_press_is_a_reaction_that_can_be_taken_back(chat):
    await chat.agree("policy quorum 2")
    without_buttons(chat)
    card = await proposed(chat)
    await chat.bob.reacts(card, "👍")
    offer = asked(chat, chat.bob, "Do you approve P2")
    assert offer.reply.reactions == ("✅",)
    await chat.bob.reacts(offer)
    assert "is counted" in chat.private(chat.bob)
    assert "✅ Bob" in card
    await chat.bob.unreacts(offer)
    assert "no vote" in chat.private(chat.bob)
    assert "✅ Bob" not in card


async def test_with_direct_messages_closed_they_are_told_under_the_card(chat):
    without_buttons(chat)
    chat.platform.closed.add("bob")
    card = await proposed(chat)
    await chat.bob.reacts(card, "👍")
    told = chat.reply()
    assert "no vote is counted yet" in told
    assert told.place.thread == card.id


@pytest.mark.needs("chasing")
@pytest.mark.parametrize("text", ["lgtm", "yes"])
async def test_a_yes_in_the_direct_message_that_holds_a_request(chat, text):
    await proposed(chat)
    await chat.alice.types("/ask @Bob P1")
    await chat.wait("5m")
    chat.replies()
    asked(chat, chat.bob, TEXT)
    await chat.bob.dm.says(text)
    offer = chat.private(chat.bob)
    await chat.bob.dm.says("yes")
    assert "No vote is counted yet" in chat.private(chat.bob)
    await chat.bob.dm.clicks(offer, "Approve")
    chat.replies()
    assert chat.pack.revision == 1


async def test_a_yes_in_the_midst_of_talk_is_talk(chat):
    card = await proposed(chat)
    for person, where in ((chat.bob.dm, None), (chat.alice, card)):
        for text in ("@Alex why Tuesdays?", "@Alex sounds good", "@Alex yes"):
            await person.says(text, under=where)
            assert "Noted." in chat.reply()


@pytest.mark.parametrize("how", ["button", "reaction", "typed"])
async def test_reject_blocks_and_then_asks_why(chat, how):
    card = await proposed(chat)
    if how == "typed":
        await chat.bob.says("@Alex reject P1")
    else:
        await (chat.bob.clicks(card, "Reject") if how == "button" else chat.bob.reacts(card, "❌"))
    assert "Bob objects" in chat.reply()
    assert "Blocked" in card
    asked(chat, chat.bob, "Why do you object to P1")

    said = await chat.bob.dm.says("Tuesdays are for zebras")
    check = chat.private(chat.bob)
    assert "zebras" not in card
    assert "#general" in check
    await chat.bob.clicks(check, "Put it on the card")
    assert "Bob objects: Tuesdays are for zebras" in card
    await chat.bob.clicks(card, "Reject")
    assert "stands" in chat.private(chat.bob)
    assert "zebras" in card

    await chat.bob.deletes(said)
    assert "Bob objects" in card
    assert "zebras" not in card
    assert not chat.on_disk("zebras")


async def test_an_unrelated_message_is_not_taken_for_the_reason(chat):
    card = await proposed(chat)
    await chat.bob.reacts(card, "❌")
    chat.reply()
    await chat.bob.dm.says("what is my salary?")
    await chat.bob.clicks(chat.private(chat.bob), "It was about something else")
    assert "Noted." in chat.reply()
    await chat.bob.dm.says("and my bonus?")
    assert "Noted." in chat.reply()
    assert "salary" not in card


async def test_a_reason_needs_no_model_and_a_yes_confirms_it(chat):
    chat.model = None
    await chat.restart()
    card = await proposed(chat)
    await chat.bob.reacts(card, "❌")
    chat.reply()
    await chat.bob.dm.says("Who is on call then?")
    chat.reply()
    await chat.bob.dm.says("yes")
    assert "Bob objects: Who is on call then?" in card


async def test_an_objection_with_its_reason_is_not_asked_for_one(chat):
    card = await proposed(chat)
    await chat.bob.says("@Alex reject P1 too soon")
    await chat.bob.reacts(card, "❌")
    chat.reply()
    assert not [each for each in chat.notices(chat.bob) if "Why do you" in each]


async def test_once_the_reason_is_typed_a_direct_message_is_talk_again(chat):
    card = await proposed(chat)
    await chat.bob.reacts(card, "❌")
    await chat.bob.says("@Alex reject P1 too soon")
    chat.replies()
    await chat.bob.dm.says("hello")
    assert "Noted." in chat.reply()


async def test_a_new_reason_leaves_no_copy_of_the_old(chat):
    card = await proposed(chat)
    await chat.bob.says("@Alex reject P1 zebras")
    await chat.bob.reacts(card, "❌")
    said = await chat.bob.says("@Alex reason P1: horses")
    assert "Bob objects: horses" in card
    await chat.bob.deletes(said)
    chat.replies()
    assert "Bob objects\n" in card


async def test_the_reason_for_an_objection_made_in_private_reaches_the_card_only_by_a_press(chat):
    card = await proposed(chat)
    await chat.bob.dm.says("reject P1")
    chat.replies()
    await chat.bob.dm.says("zebras")
    check = chat.private(chat.bob)
    assert "it would reach" in check
    assert "zebras" not in card
    await chat.bob.clicks(check, "Put it on the card")
    assert "Bob objects: zebras" in card


async def suggested(chat, person, text):
    await person.types(f"/suggest P1: {text}")
    return next(each for each in chat.replies() if "suggests" in each)


async def test_a_suggestion_is_taken_with_one_press_and_the_card_shows_what_changed(chat):
    card = await proposed(chat)
    await chat.bob.says("@Alex reject P1 I am away on Tuesdays")
    chat.reply()
    first = await suggested(chat, chat.gus, "We deploy on Wednesdays.")
    second = await suggested(chat, chat.carol, "We deploy daily.")
    assert (first.place.thread, first.reply.mentions) == (card.id, ("alice",))
    stale_press = replace(second)

    await chat.carol.clicks(first, "Take it")
    assert "Only Alice" in chat.private(chat.carol)
    await chat.alice.clicks(first, "Take it")
    new = chat.reply()
    assert "~~Tuesdays" in new.reply.text
    assert "**Wednesdays" in new.reply.text
    assert "Bob objected to an earlier version: I am away on Tuesdays" in new
    assert "Blocked" not in new
    assert "was taken" in first
    assert "out of date" in second
    assert not second.reply.buttons

    await chat.alice.clicks(stale_press, "Take it")
    assert "has changed since that suggestion" in chat.private(chat.alice)
    await chat.bob.reacts(new)
    chat.replies()
    assert [item.text for item in chat.pack.items] == ["We deploy on Wednesdays."]
    assert not chat.read(lambda tx: tx.remarks.where())


async def test_a_suggestion_is_declined_by_a_reaction(chat):
    await proposed(chat)
    suggestion = await suggested(chat, chat.bob, "We deploy with zebras.")
    await chat.alice.reacts(suggestion, "❌")
    chat.private(chat.alice)
    assert "was declined" in suggestion
    assert not chat.on_disk("zebras")


async def test_an_edit_shows_what_is_new_and_keeps_no_old_words(chat):
    said = await chat.alice.says("@Alex propose: We deploy with zebras.")
    chat.reply()
    await chat.alice.edits(said, "@Alex propose: We deploy with care.")
    card = chat.reply()
    assert "What changed" in card
    assert "zebras" not in card
    assert "zebras" not in str(chat.read(lambda tx: tx.remarks.where()))


async def test_the_old_words_go_with_the_message_that_held_them(chat):
    said = await chat.alice.says("@Alex propose: We deploy with zebras.")
    chat.reply()
    await chat.alice.says("@Alex amend P1: We deploy with care.")
    card = chat.reply()
    assert "zebras" in card
    await chat.alice.deletes(said)
    assert "zebras" not in card
    assert not chat.on_disk("zebras")


async def test_a_late_cross_is_offered_the_revert(chat):
    card = await chat.agree(TEXT)
    await chat.carol.reacts(card, "❌")
    await chat.carol.clicks(chat.private(chat.carol), "Propose the revert")
    assert "Remove D1" in chat.reply()


async def test_a_late_objection_keeps_its_reason(chat):
    await chat.agree(TEXT)
    await chat.carol.says("@Alex reject P1 Tuesday is our busiest day")
    offer = chat.private(chat.carol)
    assert "already agreed" in offer
    await chat.carol.clicks(offer, "Propose the revert")
    (card,) = [each for each in chat.replies() if "P2 · proposed" in each]
    assert "Remove D1" in card
    assert "Carol's reason: Tuesday is our busiest day" in card

    await chat.bob.says("@Alex reject P1 me too")
    assert "P2 already proposes to undo P1" in chat.private(chat.bob)


async def test_without_buttons_a_late_cross_is_one_reaction_from_the_revert(chat):
    card = await chat.agree(TEXT)
    without_buttons(chat)
    await chat.carol.reacts(card, "❌")
    await chat.carol.reacts(asked(chat, chat.carol, "already agreed"))
    assert [each for each in chat.replies() if "Remove D1" in each and each.place.channel == "general"]


async def test_someone_with_no_vote_leaves_a_concern_that_blocks_nothing(chat):
    card = await proposed(chat)
    await chat.gus.says("@Alex reject P1 support is thin on Tuesdays")
    await chat.gus.clicks(chat.private(chat.gus), "Leave it as a concern")
    chat.replies()
    assert "Gus has a concern: support is thin on Tuesdays" in card
    await chat.bob.reacts(card)
    assert "P1 is approved" in chat.replies()[0]


async def test_their_cross_leads_to_a_concern_which_they_can_take_back(chat):
    card = await proposed(chat)
    await chat.gus.reacts(card, "❌")
    await chat.gus.clicks(chat.private(chat.gus), "Leave a concern")
    chat.private(chat.gus)
    asked(chat, chat.gus, "What is your concern about P1")
    await chat.gus.dm.says("zebras")
    await chat.gus.reacts(chat.private(chat.gus))
    assert "Gus has left a concern" in chat.reply()
    assert "zebras" in card
    (concern,) = chat.read(lambda tx: tx.remarks.where())
    await chat.gus.types("/concern withdraw P1")
    chat.private(chat.gus)
    assert "concern" not in card

    def restore(tx):
        tx.connection.execute(tx.remarks.table.insert(), tx.remarks.values(concern) | {"id": concern.id})
        repeat_erasures(tx, erasures_since(tx, datetime.min.replace(tzinfo=UTC)))

    await chat.store.write(restore)
    assert not chat.read(lambda tx: tx.remarks.where())


@pytest.mark.parametrize("command", ["concern", "suggest"])
@pytest.mark.parametrize("how", ["edit", "delete", "forget"])
async def test_a_remark_goes_with_its_message_or_its_author(chat, command, how):
    await proposed(chat)
    said = await chat.gus.says(f"@Alex {command} P1: zebras")
    if how == "forget":
        await chat.gus.types("/forget me")
    else:
        await (chat.gus.deletes(said) if how == "delete" else chat.gus.edits(said, f"@Alex {command} P1: horses"))
    chat.replies()
    shown = " ".join(each.text for each in chat.platform.sent)
    assert "zebras" not in shown
    assert not chat.on_disk("zebras")
    assert ("horses" in shown) == (how == "edit")


async def test_words_stay_on_their_side_until_they_are_sent_on(chat):
    (dana,) = await chat.channel("partner", chat.person("Dana", channel=None), private=True)
    await dana.types("/project join team")
    await chat.alice.reacts(next(each for each in chat.replies() if "asks to join" in each))
    chat.replies()
    await chat.alice.types(f"/propose {TEXT}")
    await chat.alice.clicks(chat.reply(), "Submit")
    ours, theirs = sorted(chat.replies(), key=lambda each: each.place.channel)

    await dana.says("@Alex concern P2: lions")
    held = next(each for each in chat.replies() if each.to)
    await dana.reacts(theirs, "❌")
    await dana.dm.says("tigers")
    await dana.clicks(chat.replies()[-1], "Put it on the card")
    await dana.types("/suggest P2: We deploy with bears.")
    check = chat.replies()[-1]
    assert "lions" in theirs
    assert "tigers" in theirs
    assert "Dana has a concern." in ours
    here = " ".join(each.text for each in chat.platform.sent if each.place.channel in ("general", "dm-alice"))
    assert not [word for word in ("lions", "tigers", "bears") if word in here]

    await dana.clicks(held, "Share it")
    await dana.clicks(check, "Send it")
    await chat.alice.clicks(next(each for each in chat.replies() if "suggests" in each), "Take it")
    ours, theirs = sorted(chat.replies(), key=lambda each: each.place.channel)
    assert "bears" in ours
    assert "lions" in ours
    assert "Dana objected to an earlier version." in ours
    assert "tigers" in theirs
    assert "tigers" not in ours


async def test_all_of_it_works_in_plain_words(chat):
    card = await proposed(chat)
    await pressed(
        chat.gus,
        "concern P1: Too soon.",
        "as your concern:\nToo soon.\nA concern does not hold P1 back.",
        "Gus has left a concern",
    )
    await pressed(chat.gus, "concern withdraw P1", "Take your concern off", "is off the card")
    await chat.bob.reacts(card, "❌")
    await pressed(chat.bob, "reason P1: Too late.", "as your reason:\nToo late.", "Your reason is on the card")
    await pressed(chat.bob, "suggest P1: We deploy daily.", "Suggest to Alice", "Bob suggests")
    await pressed(chat.alice, "suggest decline P1", "Decline Bob's suggestion", "was declined")
    await pressed(chat.bob, "suggest P1: We deploy on Mondays.", "on Mondays", "Bob suggests")
    await pressed(chat.alice, "suggest take P1", "Reword P1", "on Mondays")
    await chat.bob.types("/approve P1")
    await pressed(chat.carol, "revert P1: Mondays are busy.", "Propose to undo P1", "Mondays are busy.")


@pytest.mark.parametrize(
    "text",
    ["suggest a name for the cat", "concern is growing", "reason with me", "suggest 3 names", "suggestion box?"],
)
async def test_ordinary_sentences_stay_conversation(chat, text):
    await proposed(chat)
    await chat.bob.says(f"@Alex {text}")
    assert "Noted." in chat.reply()
