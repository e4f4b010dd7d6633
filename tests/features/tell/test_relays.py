"""Carrying a message to another channel or thread."""

import pytest

from minutebook.bot.features.tell.formats import read_errand
from minutebook.bot.ports.platform import Place, Unavailable


@pytest.fixture
async def backend(chat):
    return await chat.channel("backend", chat.bob, chat.alice, private=True)


async def test_a_message_is_shown_first_and_posted_once_in_its_authors_name(chat, backend):
    await chat.alice.dm.says("tell #backend that the *API* is frozen, @channel")
    shown = chat.private(chat.alice)
    assert "I'll post this in #backend" in shown
    assert "the *API* is frozen, @channel" in shown

    await chat.bob.types(shown.reply.buttons[0].command)
    assert "No such message of yours" in chat.private(chat.bob)
    await chat.alice.clicks(shown, "Send")
    (posted,) = [each for each in chat.replies() if each.place == Place("backend")]
    assert posted.text == "Alice asked me to pass this on:\nthe *API* is frozen, @channel"
    assert not posted.reply.mentions
    await chat.alice.clicks(shown, "Send")
    assert "No such message of yours" in chat.private(chat.alice)
    assert not chat.model.requests


async def test_plain_words_reach_a_linked_thread(chat, backend):
    root = await backend[0].says("Is the API ready?")
    reply = await backend[0].says("Anyone?", under=root)
    asked = await chat.alice.says(f"@Alex could you let https://chat.example/backend/{reply.id} know that it is?")
    assert "that thread in #backend" in chat.private(chat.alice)
    await chat.alice.says("yes please", under=asked)
    (posted,) = [each for each in chat.replies() if not each.to]
    assert posted.place == Place("backend", root.id)
    assert posted.text.endswith("\nit is")


async def test_a_yes_to_something_else_sends_nothing(chat, backend):
    for text in ("tell #backend we are late", "Can you help me?", "yes"):
        await chat.alice.dm.says(text)
        chat.private(chat.alice)
    await chat.wait("1h")
    await chat.alice.dm.says("tell send")
    assert "No such message of yours" in chat.private(chat.alice)


async def test_the_model_words_a_subject_without_the_askers_notes(chat, backend):
    for text in ("remember I am zorblax", "The build is red."):
        await chat.alice.dm.says(text)
        chat.reply()
    chat.model.will("The build is failing.")
    await chat.alice.dm.says("tell #backend about this")
    shown = chat.private(chat.alice)
    assert "The build is failing." in shown
    assert "zorblax" not in chat.model.prompt
    await chat.alice.clicks(shown, "Cancel")
    assert "Nothing was sent" in chat.private(chat.alice)
    assert not chat.on_disk("is failing")


@pytest.mark.parametrize(("place", "same_project"), [("#general", True), ("#backend", False)])
async def test_the_model_words_a_message_for_another_project_without_the_pack(chat, backend, place, same_project):
    await chat.agree("We buy Zorblax in May.")
    await chat.alice.dm.says("The build is red.")
    chat.reply()
    chat.model.will("The build is failing.")
    await chat.alice.dm.says(f"tell {place} about this")
    assert "The build is failing." in chat.private(chat.alice)
    assert ("Zorblax" in chat.model.prompt) == same_project


async def test_only_where_the_person_may_post(chat, backend):
    refusals = []
    for name in ("backend", "nowhere"):
        await chat.carol.says(f"@Alex tell #{name} hello")
        refusals.append(chat.private(chat.carol).text.replace(name, ""))
    assert refusals[0] == refusals[1]

    await chat.alice.types("/minutebook tell #backend hello")
    shown = chat.private(chat.alice)
    chat.platform.fail("channel", Unavailable("down"))
    await chat.alice.clicks(shown, "Send")
    assert "nothing was sent" in chat.private(chat.alice)
    chat.platform.rooms["backend"].posters = frozenset({"bob"})
    await chat.alice.clicks(shown, "Send")
    assert "You can't post in #backend" in chat.private(chat.alice)


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("Please let the team in #ops know: we are live.", "we are live."),
        ("Can you post in #ops that we are live?", "we are live"),
        ("ask #ops whether we are live", "I'm asking whether we are live"),
        ('send "we are live" to #ops', "we are live"),
        ("请告诉 #ops，已经上线了", "已经上线了"),
        ("#ops に「公開しました」と伝えて", "公開しました"),
        ("tell me what #ops said", None),
        ("did you tell #ops about it?", None),
        ("tell #1 from #2", None),
    ],
)
def test_ways_of_asking(said, text):
    errand = read_errand(said)
    assert (errand and (errand.place, errand.text)) == (text and ("#ops", text))
