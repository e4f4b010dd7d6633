"""`mine`, `proposals`, and the buttons on the digest's lines."""

import pytest

from tests.conversations.test_digest import ask
from tests.conversations.test_every_form import seen


def labels(sent):
    return [button.label for button in sent.reply.buttons]


async def proposes(person, *texts):
    for text in texts:
        await person.types(f"/propose {text}")
    person.chat.replies()


async def mine(person):
    await person.says("@Alex mine")
    return person.chat.private(person)


async def test_mine_has_my_votes_questions_objections_and_proposals(chat):
    await ask(chat, "Who signs? owner @Bob")
    await ask(chat, "Which font? owner @Carol")
    await proposes(chat.alice, "Ship weekly.\nwhy: less to undo", "Tabs.")
    await proposes(chat.bob, "Spaces.")
    await chat.bob.types("/reject P2 no")
    await chat.carol.types("/reject P3 my editor")
    chat.replies()

    page = await mine(chat.bob)
    assert "P1 from Alice awaits your vote" in page
    assert "less to undo" in page
    assert "Your questions:\nQ1 Who signs?" in page
    assert "Blocked by your objection:\nP2 Tabs." in page
    assert "Your proposals:\nP3 Spaces. (under a minute old, awaiting Carol, who objects)" in page
    assert "Which font?" not in page
    assert labels(page) == ["Approve P1", "Reject P1", "Answer Q1", "Open P2", "Open P3"]
    await chat.bob.clicks(page, "Approve P1")
    assert any("P1 is approved by Bob" in each for each in chat.replies())
    assert "Nothing waits for you" in await mine(chat.gus)


async def test_a_private_project_reaches_only_its_member_and_never_the_model(chat):
    ann, _ = await chat.channel("merger", chat.alice, chat.bob, private=True)
    await proposes(ann, "Buy Okapi Ltd.")
    await proposes(chat.alice, "Tabs.")

    page = await mine(chat.bob)
    assert "Okapi" in page
    assert labels(page) == ["Approve P1 in team", "Reject P1 in team"]
    assert "erger" not in await mine(chat.carol)
    told, private = await seen(chat.bob, "mine")
    assert "Okapi" in private
    await chat.bob.says("@Alex anything else?")
    chat.replies()
    shown = " ".join(line.text for request in chat.model.requests for line in request.lines)
    assert told in shown
    assert "Okapi" not in shown
    assert "erger" not in shown

    await chat.bob.clicks(await mine(chat.bob.dm), "Approve P1 in merger")
    chat.replies()
    assert (chat.pack_of("merger").revision, chat.pack.revision) == (1, 0)


async def test_proposals_lists_only_those_that_wait_a_page_at_a_time(chat):
    await chat.bob.says("@Alex proposals")
    assert "No proposal is waiting" in chat.reply()
    await chat.agree("We use Redis.")
    await ask(chat, "Which font?")
    await proposes(chat.alice, *(f"Idea {number}." for number in range(11)))
    await chat.wait("3h")
    await chat.bob.says("@Alex show me the open proposals")
    listed = chat.reply()
    assert "11 proposals waiting" in listed
    assert "P2 Idea 0. (from Alice, 3 hours old, awaiting Bob or Carol)" in listed
    assert "Redis" not in listed
    assert "font" not in listed
    assert len(labels(listed)) == 20
    await chat.bob.says("@Alex proposals page 2")
    assert labels(chat.reply()) == ["Approve P12", "Reject P12"]
    await chat.bob.says("@Alex proposals page 3")
    assert "page 3" in chat.private(chat.bob)


@pytest.mark.parametrize("text", ["mine is broken", "mine too", "proposals are piling up", "questions Q1 raises"])
async def test_sentences_stay_conversation(chat, text):
    chat.model.will("Oh dear.")
    await chat.bob.says(f"@Alex {text}")
    assert "Oh dear." in chat.reply()


async def test_a_digest_offers_approve_only_beside_the_whole_text(chat):
    await ask(chat, "Which font?")
    await proposes(chat.alice, "Ship weekly.", "Tabs.\nwhy: taste", "Word " * 40, "One.\nTwo.", "Spaces.")
    await chat.carol.types("/reject P5 no")
    chat.replies()
    await chat.wait("1d")
    digest = chat.reply()
    assert labels(digest) == ["I'll take Q1", "Approve P1", "Open P2", "Open P3", "Open P4", "Open P5"]

    await chat.bob.clicks(digest, "Open P2")
    page = chat.private(chat.bob)
    assert "taste" in page
    await chat.bob.clicks(page, "Approve P2")
    await chat.bob.clicks(digest, "Approve P1")
    await chat.bob.clicks(digest, "I'll take Q1")
    chat.replies()
    assert [(each.text, each.owner and each.owner.name) for each in chat.pack.items] == [
        ("Tabs.", None),
        ("Ship weekly.", None),
        ("Which font?", "Bob"),
    ]


async def test_a_long_proposal_gets_its_votes_after_its_last_page(chat):
    await proposes(chat.alice, "\n".join(f"Rule {number}." for number in range(9)))
    await chat.bob.types("/minutebook proposal P1")
    first = chat.private(chat.bob)
    assert labels(first) == ["Next page", "Object to one…"]
    await chat.bob.clicks(first, "Next page")
    assert labels(chat.private(chat.bob)) == ["Approve P1", "Reject P1", "Object to one…"]


async def test_old_buttons_stay_true(chat):
    await ask(chat, "Who signs? owner @Bob")
    await proposes(chat.alice, "Ship weekly.", "Tabs.\nwhy: taste")
    await chat.wait("1d")
    digest = chat.reply()
    await chat.bob.clicks(digest, "Answer Q1")
    assert "propose answer Q1: TEXT" in chat.private(chat.bob)
    await chat.alice.types("/minutebook amend P1: Ship daily.")
    await chat.alice.types("/minutebook withdraw P2")
    chat.replies()
    await chat.agree("answer Q1: Kim signs.")
    revision = chat.pack.revision

    await chat.bob.clicks(digest, "Approve P1")
    assert "P1" in chat.private(chat.bob)
    await chat.bob.clicks(digest, "Open P2")
    page = chat.private(chat.bob)
    assert "withdrawn" in page
    assert not labels(page)
    await chat.bob.clicks(digest, "Answer Q1")
    assert "Q1 is no longer open" in chat.private(chat.bob)
    assert chat.pack.revision == revision


@pytest.mark.needs("work")
async def test_mine_has_my_work_and_the_cards_offered_to_me(chat):
    await chat.alice.types("/minutebook work new Ship; owner: @Bob")
    await chat.alice.types("/minutebook work new Paint; owner: @Carol")
    terms = "task: Test it; basis: W2; done: It passes; deadline: friday; permissions: read docs"
    await chat.alice.types(f"/minutebook handoff to @Bob; {terms}")
    chat.replies()
    page = await mine(chat.bob)
    assert "W1 Ship" in page
    assert "Paint" not in page
    await chat.bob.clicks(page, "Open H1")
    assert "Accept" in labels(chat.private(chat.bob))


@pytest.mark.needs("chasing")
async def test_my_own_proposal_has_a_button_to_nudge(chat):
    await chat.agree("policy approvers @Bob")
    await proposes(chat.alice, "Tabs.")
    chat.notices(chat.bob)
    await chat.wait("3h")
    await chat.alice.clicks(await mine(chat.alice), "Nudge P2")
    assert "Bob" in chat.private(chat.alice)
    assert any("Tabs." in each for each in chat.notices(chat.bob))
