"""An approver objects to one of a proposal's changes, and the rest goes on."""

import pytest

from minutebook.bot.commands import grammar
from tests.conversations.test_plain_words import prepares
from tests.conversations.test_sides import join

LIST = "@Alex propose\nWe use Go.\nWe use tabs.\nWe ship on Fridays."


def cards(chat):
    """The new ones, by proposal."""
    return {each.text.split()[0]: each for each in chat.replies() if " · proposed by" in each.text.partition("\n")[0]}


def agreed(chat):
    return [item.text for item in chat.pack.items]


def texts(chat, number):
    return [each.item.text for each in chat.read(lambda tx: tx.proposals.find(number=number)).changes]


async def proposed(chat, text=LIST):
    said = await chat.alice.says(text)
    (card,) = cards(chat).values()
    return said, card


async def test_one_change_is_set_apart_and_the_others_keep_their_numbers(chat):
    _, old = await proposed(chat, f"{LIST}\nWe pair.")
    assert "1. We use Go.\n2. We use tabs.\n3. We ship on Fridays." in old
    await chat.bob.says("@Alex object to 2 in P1: spaces")
    new = cards(chat)
    assert "1. We use Go.\n3. We ship on Fridays." in new["P1"]
    assert "Without change 2, objected to and set apart as P2" in new["P1"]
    assert all(each in new["P2"] for each in ("by Alice", "We use tabs.", "Bob objects: spaces", "Blocked"))

    await chat.carol.says("@Alex object to 2 in P1: me too")
    assert "set apart already, as P2" in chat.private(chat.carol)
    await chat.carol.says("@Alex reject 3 of P1 because of weekends")
    await chat.bob.reacts(cards(chat)["P1"])
    await chat.carol.says("@Alex approve P2")
    chat.replies()
    assert agreed(chat) == ["We use Go.", "We pair."]
    await chat.bob.says("@Alex abstain P2")
    chat.replies()
    assert agreed(chat) == ["We use Go.", "We pair.", "We use tabs."]


async def test_buttons_reach_any_change_of_a_long_proposal_and_work_once(chat):
    _, card = await proposed(chat, "@Alex propose\n" + "\n".join(f"Rule {n} {'holds ' * 9}" for n in range(1, 201)))
    await chat.bob.clicks(card, "Object to one…")
    await chat.bob.clicks(chat.private(chat.bob), "Next page")
    page = chat.private(chat.bob)
    assert "Page 2 of 25" in page
    await chat.bob.clicks(page, "Object to 11")
    chat.replies()
    assert "Why do you object to P2" in chat.notices(chat.bob)[-1]
    assert texts(chat, 2)[0].startswith("Rule 11 ")

    await chat.bob.clicks(page, "Object to 12")
    assert "has changed" in chat.private(chat.bob)
    await chat.bob.says("@Alex object to 190-199, 12 in P1: no")
    chat.replies()
    assert [len(texts(chat, number)) for number in (1, 2, 3)] == [188, 1, 11]


async def test_no_approval_of_the_whole_publishes_a_part(chat):
    await chat.agree("policy wait 1h")
    _, old = await proposed(chat)
    await chat.carol.reacts(old)
    before = type(old)(**vars(old))
    await chat.bob.says("@Alex object to 2 in P2: spaces")
    assert "Earlier approvals are cleared" in cards(chat)["P2"]
    await chat.carol.clicks(before, "Approve")
    assert "has changed" in chat.private(chat.carol)
    await chat.bob.reacts(old)
    assert "has changed" in chat.private(chat.bob)
    await chat.bob.says("@Alex abstain P3")
    await chat.wait("2h")
    chat.replies()
    assert not agreed(chat)


@pytest.mark.parametrize("way", ["typed", "reaction"])
async def test_someone_elses_objection_blocks_both_and_its_reason_goes_with_its_message(chat, way):
    _, card = await proposed(chat)
    said = await chat.carol.says("@Alex reject P1 too soon")
    if way == "reaction":
        await chat.carol.reacts(card, "❌")
    chat.replies()
    await chat.bob.says("@Alex object to 2 in P1: spaces")
    new = cards(chat)
    await chat.bob.says("@Alex approve P1 and P2")
    assert all("Carol objects: too soon" in each for each in new.values())
    if way == "typed":
        await chat.carol.edits(said, "@Alex reject P1 too late")
    else:
        await chat.carol.deletes(said)
    assert all("Carol objects" in each and "too soon" not in each for each in new.values())
    assert not agreed(chat)
    await chat.carol.says("@Alex approve P1")
    chat.replies()
    assert agreed(chat) == ["We use Go.", "We ship on Fridays."]


async def test_an_objection_to_all_can_be_narrowed_and_one_to_every_change_divides_nothing(chat):
    _, card = await proposed(chat)
    await chat.bob.says("@Alex object to 1-3 in P1: no")
    assert not cards(chat)
    assert "Bob objects: no" in card
    said = await chat.bob.says("@Alex object to 2 in P1: spcaes")
    new = cards(chat)
    await chat.bob.edits(said, "@Alex object to 2 in P1: spaces")
    chat.replies()
    assert "Bob objects: spaces" in new["P2"]
    assert "Blocked" not in new["P1"]


async def test_a_replacement_and_an_answer_move_whole(chat):
    await chat.agree("We use Java.")
    await chat.bob.says("@Alex question: Which font?")
    chat.replies()
    await proposed(chat, "@Alex propose\nWe use Go.\nreplaces: D1\nanswer Q1: We use the Inter font.\nWe pair.")
    await chat.bob.says("@Alex object to 1 in P2: no")
    await chat.bob.says("@Alex object to 2 in P2: no")
    chat.replies()
    assert [texts(chat, number) for number in (2, 3, 4)] == [
        ["We pair."],
        ["We use Go.", "We use Java."],
        ["We use the Inter font.", "Which font?"],
    ]


async def test_only_a_voter_divides_and_never_at_the_cost_of_an_objection(chat):
    await chat.agree("policy approvers @Bob @Carol")
    await chat.carol.says("@Alex propose\nWe use Go.\npolicy quorum 2")
    await chat.alice.says("@Alex reject P2 no")
    chat.replies()
    await chat.gus.says("@Alex object to 1 in P2: no")
    assert "Only approvers" in chat.private(chat.gus)
    await chat.bob.says("@Alex object to 2 in P2: no")
    assert "Alice has a vote on P2 only because" in chat.private(chat.bob)
    assert not chat.read(lambda tx: tx.proposals.find(number=3))


async def test_each_side_must_approve_the_rest_and_a_reason_stays_with_its_side(chat):
    alice, bob = await chat.channel("agency", chat.alice, chat.bob, private=True)
    (cleo,) = await chat.channel("client", chat.person("Cleo", channel=None), private=True)
    await join(chat, cleo, alice)
    await alice.says(LIST)
    await alice.clicks(chat.private(alice), "Submit")
    (name,) = cards(chat)
    await cleo.says(f"@Alex approve {name}")
    await bob.says(f"@Alex object to 2 in {name}: spaces")
    await bob.says(f"@Alex approve {name}")
    assert {each.place.channel for each in chat.replies() if "spaces" in each} == {bob.channel}
    assert not chat.pack_of("agency").items
    await cleo.says(f"@Alex approve {name}")
    chat.replies()
    assert len(chat.pack_of("agency").items) == 2


async def test_an_edit_reaches_the_part_that_it_mends_and_a_deletion_reaches_both(chat):
    said, _ = await proposed(chat)
    await chat.bob.says("@Alex object to 2 in P1: spaces")
    apart = cards(chat)["P2"]
    mended = LIST.replace("Go", "Rust")
    await chat.alice.edits(said, mended)
    assert list(cards(chat)) == ["P1"]
    assert texts(chat, 1) == ["We use Rust.", "We ship on Fridays."]
    assert "Bob objects" in apart
    await chat.alice.edits(said, mended.replace("tabs", "spaces"))
    assert list(cards(chat)) == ["P2"]
    assert texts(chat, 2) == ["We use spaces."]
    await chat.alice.deletes(said)
    chat.replies()
    assert texts(chat, 1) == texts(chat, 2) == []


@pytest.mark.needs("chasing")
async def test_a_request_in_a_direct_message_can_be_answered_in_part_and_each_person_hears_once(chat):
    await chat.agree("policy approvers @Bob @Carol\npolicy quorum 2")
    await chat.alice.says(LIST)
    await chat.wait("5m")
    request = chat.notices(chat.bob)[-1]
    chat.platform.notices.clear()
    await chat.carol.says("@Alex approve P2")
    chat.replies()
    await chat.bob.dm.clicks(request, "Object to one…")
    await chat.bob.dm.clicks(chat.reply(), "Object to 2")
    await chat.wait("5m")
    chat.replies()
    (to_alice,), (to_carol,) = chat.notices(chat.alice), chat.notices(chat.carol)
    assert "is blocked by Bob's objection" in to_alice
    assert "P2, which you approved, goes on without what was objected to" in to_carol


async def test_plain_words_lead_to_the_form_and_cast_no_vote(chat):
    await proposed(chat)
    await chat.bob.says("@Alex reject the second one in P1")
    assert "Which change in P1" in chat.private(chat.bob)
    chat.model.will(prepares("object to 2 in P1: spaces"))
    await chat.bob.says("@Alex all fine but for the tabs")
    assert any("object to N in P1: REASON" in each for each in chat.replies())
    assert not chat.read(lambda tx: tx.votes.where())


@pytest.mark.parametrize("slash", ["", "/"])
def test_a_whole_objection_is_never_read_as_a_partial_one(slash):
    for text in ("reject P4 2", "reject P4 2 in P3 was better", "reject P4 the one in P3 is better", "reject P4: 2, 3"):
        parsed = grammar.parse(slash + text)
        assert (parsed.name, parsed.arguments["ref"]) == ("reject", "P4")
    for text in (
        "reject 2 in P4",
        "reject changes 2 and 3 of P4: no",
        "object to #2 in p4",
        "reject the last one in P4",
    ):
        assert grammar.parse(slash + text).name == "object"
    assert grammar.parse("object storage in P4 is slow") is None
