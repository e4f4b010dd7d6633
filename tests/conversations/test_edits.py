"""An author's edit or deletion reaches what the bot stored from the message."""

import pytest


async def test_an_edit_changes_the_context_and_starts_no_turn(chat):
    question = await chat.alice.says("@Alex Tell me about zebras.")
    chat.reply()
    await chat.alice.edits(question, "@Alex Tell me about quinces.")
    assert not chat.replies()
    assert not chat.on_disk("zebras")
    await chat.alice.says("Go on.", under=question)
    chat.reply()
    assert "quinces" in chat.model.prompt


async def test_a_deletion_takes_the_files_and_every_answer_that_drew_on_it(chat):
    chat.model.will("Got it.", "It is xyzzy.", "The file says plugh.", "Lunch is at noon.")
    secret = await chat.alice.says("@Alex The password is xyzzy.", files={"key.txt": b"plugh"})
    await chat.bob.says("@Alex What was that?", under=secret)
    carried = await chat.alice.says("@Alex And the file?")
    await chat.alice.says("And lunch?", under=carried)
    await chat.alice.deletes(secret)
    assert not chat.on_disk("xyzzy")
    assert not chat.on_disk("plugh")

    await chat.alice.says("Go on.", under=carried)
    assert "And lunch?" in chat.model.prompt
    assert "xyzzy" not in chat.model.prompt
    assert len(chat.replies()) == 5


async def test_what_was_only_overheard_goes_too(chat):
    thread = await chat.bob.says("The password is xyzzy.")
    await chat.bob.deletes(thread)
    assert not chat.on_disk("xyzzy")


async def test_a_question_edited_in_flight_is_answered_as_edited_and_a_deleted_one_not_at_all(chat):
    held = chat.model.hold("About zebras.")
    question = await chat.alice.says("@Alex Tell me about zebras.", wait=False)
    await held.asked.wait()
    await chat.alice.edits(question, "@Alex Tell me about quinces.")
    assert chat.reply().text == "Noted."
    assert "quinces" in chat.model.prompt

    held = chat.model.hold("Too late.")
    question = await chat.bob.says("@Alex Hello?", wait=False)
    await held.asked.wait()
    await chat.bob.deletes(question)
    assert not chat.replies()


async def test_editing_a_proposal_amends_it_and_deleting_withdraws_it(chat):
    said = await chat.alice.says("@Alex propose We deploy on Tusdays.")
    old = chat.reply()
    await chat.alice.edits(said, "@Alex propose We deploy on Wednesdays.")
    card = chat.reply()
    assert "We deploy on Wednesdays." in card
    await chat.bob.reacts(old)
    chat.private(chat.bob)
    assert chat.pack.revision == 0

    await chat.alice.deletes(said)
    assert "withdrawn" in card
    assert "Wednesdays" not in card
    assert "Tusdays" not in old
    assert not chat.on_disk("Wednesdays")


async def test_mending_a_typo_in_a_waiting_question_keeps_it_waiting(chat):
    said = await chat.gus.says("@Alex question: Who does the lgoo?")
    chat.reply()
    await chat.gus.edits(said, "@Alex question: Who does the logo? owner @Bob")
    await chat.bob.reacts(chat.reply())
    chat.reply()
    assert [(item.id, item.text, item.owner.name) for item in chat.pack.items] == [("Q1", "Who does the logo?", "Bob")]


async def test_what_is_published_stays(chat):
    said = await chat.alice.says("@Alex propose We deploy on Tuesdays.")
    await chat.bob.reacts(chat.reply())
    chat.reply()
    await chat.alice.edits(said, "@Alex propose We never deploy.")
    await chat.alice.deletes(said)
    assert [item.text for item in chat.pack.items] == ["We deploy on Tuesdays."]


async def test_an_edit_never_becomes_a_command(chat):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    chat.reply()
    await chat.bob.edits(await chat.bob.says("Hm."), "@Alex approve P1")
    assert "No vote is counted" in chat.private(chat.bob)
    assert chat.pack.revision == 0


async def test_a_note_follows_its_message(chat):
    said = await chat.alice.dm.says("remember I like zebras")
    await chat.alice.edits(said, "remember I like quinces")
    await chat.alice.dm.says("memory")
    shown = chat.replies()[-1]
    assert "quinces" in shown
    assert "zebras" not in shown
    await chat.alice.deletes(said)
    assert not chat.on_disk("quinces")


@pytest.mark.parametrize(
    ("field", "shown"),
    [
        (". why: zebras", "zebras"),
        ("\n原因：zebras", "zebras"),
        ("\ninstead of: zebras\ntopic: zebras", "zebras"),
        (". until: 2027-06-01", "Until"),
        (". replaces: D1", "Redis"),
    ],
)
async def test_a_field_that_is_edited_out_leaves_the_proposal(chat, field, shown):
    await chat.agree("Use Redis.")
    said = await chat.alice.says(f"@Alex propose Use Valkey{field}")
    assert shown in chat.card()
    await chat.alice.edits(said, "@Alex propose Use Valkey.")
    assert shown not in chat.card()
    assert not chat.on_disk("zebras")


async def test_an_edit_keeps_the_fields_that_it_repeats_and_a_replacement_made_since(chat):
    await chat.agree("Use Redis.")
    said = await chat.alice.says("@Alex propose Use Valkye. why: cheaper")
    await chat.alice.says("@Alex replace D1 with P2")
    chat.replies()
    await chat.alice.edits(said, "@Alex propose Use Valkey. why: cheaper")
    card = chat.card()
    assert all(each in card for each in ("Use Valkey.", "Why: cheaper", "In place of D1"))


async def test_an_edited_amendment_keeps_the_fields_that_it_never_gave(chat):
    await chat.alice.says("@Alex propose Use Redis. why: cheaper")
    said = await chat.alice.says("@Alex amend P1: Use Valkye.")
    chat.replies()
    await chat.alice.edits(said, "@Alex amend P1: Use Valkey.")
    assert "Why: cheaper" in chat.card()


@pytest.mark.parametrize("text", ["Tea at two. until: whenever", "change D9: Tea at two."])
async def test_a_refused_edit_says_that_the_old_words_still_wait(chat, text):
    said = await chat.alice.says("@Alex propose Tea at one.")
    chat.card()
    await chat.alice.edits(said, f"@Alex propose {text}")
    assert "P1 still waits with its earlier text" in chat.private(chat.alice)


async def test_a_deleted_suggestion_leaves_the_card_that_was_to_take_it(chat):
    await chat.alice.says("@Alex propose Use Redis.")
    said = await chat.bob.says("@Alex suggest P1: Use zebras.")
    await chat.alice.says("@Alex suggest take P1")
    chat.replies()
    await chat.bob.deletes(said)
    assert not chat.on_disk("zebras")
