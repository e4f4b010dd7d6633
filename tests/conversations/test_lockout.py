"""People leave, and the policy can no longer be met. Alice is the owner."""

import pytest

from minutebook.bot.actions.policy_reset import reset_policy
from minutebook.bot.formats.revision import read_revision
from minutebook.bot.ports.platform import Unavailable
from minutebook.storage.records.places import Role
from tests.conversations.test_link import link
from tests.conversations.test_sides import by_channel, join, send

PRESS = "Propose and approve this"


def warnings(chat, person):
    return [each for each in chat.notices(person) if "can no longer be met" in each]


def approvers(pack):
    return [who.name for who in pack.policy.approvers]


async def all_three(chat):
    await chat.agree("policy approvers @Alice @Bob @Carol\npolicy quorum 3")


async def told(chat, owner=None):
    await chat.wait("3m")
    (notice,) = warnings(chat, owner or chat.alice)
    return notice


@pytest.fixture
async def notice(chat):
    await all_three(chat)
    await chat.carol.leaves("general")
    return await told(chat)


async def test_an_owner_is_reminded_only_while_it_holds_proposals_up_and_nobody_mends_it(chat, notice):
    await chat.wait("3 days")
    assert not warnings(chat, chat.alice)
    await chat.bob.types("/propose We deploy on Tuesdays.")
    await chat.wait("2 days")
    (again,) = warnings(chat, chat.alice)
    await chat.alice.clicks(again, PRESS)
    await chat.wait("5 days")
    assert not warnings(chat, chat.alice)
    assert any("This mends a lock-out" in each for each in chat.replies())


async def test_the_owner_is_told_once_and_mends_it_with_those_who_remain(chat):
    await all_three(chat)
    await chat.bob.types("/propose We deploy on Tuesdays.")
    waiting = chat.reply()
    await chat.carol.leaves("general")
    notice = await told(chat)
    cause = "The policy needs 3 approvals, and only Alice and Bob can approve. Carol has left, or been removed."
    assert cause in notice
    assert "Approvals needed: 3 → 2" in notice
    assert f"cannot be until the policy is mended. {cause}" in waiting
    await chat.bob.types("/minutebook policy")
    assert cause in chat.private(chat.bob)

    await chat.gus.leaves("general")
    await chat.restart()
    await chat.wait("10m")
    assert not warnings(chat, chat.alice) + warnings(chat, chat.bob)

    await chat.alice.clicks(notice, PRESS)
    card = by_channel(chat, "P3 · proposed by Alice")["general"]
    assert f"This mends a lock-out. {cause}" in card
    assert "Needs 1 more approval: Bob." in card
    await chat.bob.reacts(card)
    assert cause in by_channel(chat, "The pack is now r2")["general"]
    assert (chat.pack.policy.quorum, approvers(chat.pack)) == (2, ["Alice", "Bob"])
    assert cause in card
    written = chat.git("show", "HEAD:.minutebook/team/revisions/r2.md")
    assert f"- This mends a lock-out. {cause}" in written
    assert read_revision(written, 1).changes[0].lockout == cause
    assert "lockout" not in chat.git("show", "HEAD:.minutebook/team/revisions/r1.md")

    assert "Needs 2 approvals" in waiting
    for each in (chat.alice, chat.bob):
        await each.reacts(waiting)
    assert by_channel(chat, "The pack is now r3")
    await chat.alice.clicks(notice, PRESS)
    assert "nothing to mend" in chat.private(chat.alice)


async def test_it_can_be_typed_and_only_by_an_owner(chat, notice):
    await chat.bob.says("@Alex mend policy")
    assert "Only an owner can begin to mend the policy. Ask Alice." in chat.private(chat.bob)
    await chat.alice.says("@Alex mend the policy")
    card = chat.reply()
    assert "Needs 2 approvals" in card
    await chat.alice.says("@Alex mend policy")
    assert "P2 proposes that already" in chat.private(chat.alice)
    await chat.bob.reacts(card)
    await chat.alice.clicks(notice, PRESS)
    assert by_channel(chat, "P2 is approved by Alice and Bob")


async def test_an_objection_blocks_it_and_nothing_rides_along(chat, notice):
    await chat.alice.types("/propose policy quorum 1\nAlice decides everything.")
    mixed = chat.reply()
    await chat.alice.types("/propose policy quorum 1")
    card = chat.reply()
    for each in (chat.alice, chat.bob):
        await each.reacts(mixed)
    await chat.bob.reacts(card, "❌")
    await chat.alice.reacts(card)
    chat.replies()
    assert ("until the policy is mended" in mixed, "Blocked" in card, chat.pack.revision) == (True, True, 1)


async def test_someone_who_comes_back_has_their_vote_again(chat, notice):
    await chat.alice.clicks(notice, PRESS)
    card = by_channel(chat, "P2 · proposed by Alice")["general"]
    await chat.carol.joins("general")
    await chat.bob.reacts(card)
    await chat.wait("10m")
    assert ("lock-out" in card, "Needs 1 more approval: Carol." in card, chat.pack.revision) == (False, True, 1)

    await chat.carol.leaves("general")
    await told(chat)
    assert "when an approver confirms" in card
    assert chat.pack.revision == 1


async def test_a_gap_in_the_list_of_members_tells_nobody_and_publishes_nothing(chat):
    await chat.agree("policy approvers @Carol")
    await chat.carol.leaves("general")
    await chat.alice.types("/propose policy approvers @Alice")
    await chat.alice.reacts(card := chat.reply())
    assert "once I have made sure who has left" in card
    # No event says that the list is whole again.
    chat.platform.rooms["general"].members.add("carol")
    await chat.wait("10m")
    assert (warnings(chat, chat.alice), chat.pack.revision) == ([], 1)
    assert "Carol" in card.text.split("Not agreed yet")[1]


async def test_a_second_gap_does_not_excuse_someone_who_remains(chat, notice):
    await chat.bob.leaves("general")
    await chat.alice.clicks(notice, PRESS)
    assert "the people have changed" in chat.private(chat.alice)
    await chat.alice.types("/propose policy quorum 1")
    await chat.alice.reacts(chat.reply())
    chat.platform.rooms["general"].members.add("bob")
    await chat.wait("10m")
    assert chat.pack.revision == 1


async def test_it_waits_for_a_platform_that_cannot_be_asked(chat):
    await all_three(chat)
    await chat.carol.leaves("general")
    chat.platform.fail("channel", Unavailable("down"), times=100)
    await chat.wait("3m")
    assert not warnings(chat, chat.alice)
    chat.platform.faults.clear()
    await told(chat)


async def test_an_owner_who_removes_the_approvers_decides_alone_in_plain_sight(chat):
    await chat.agree("policy approvers @Bob @Carol")
    for each in (chat.bob, chat.carol):
        await each.leaves("general")
    await chat.alice.types("/propose policy approvers @Alice")
    await chat.alice.reacts(card := chat.reply())
    assert chat.pack.revision == 1
    await chat.wait("3m")
    cause = "no approver is left. Bob and Carol have left, or been removed."
    assert cause in by_channel(chat, "P2 is approved by Alice")["general"]
    assert cause in card
    assert cause in chat.git("show", "HEAD:.minutebook/team/revisions/r2.md")
    assert not warnings(chat, chat.alice)


async def test_with_no_approver_left_one_press_brings_back_the_default(chat):
    await chat.agree("policy approvers @Carol")
    del chat.platform.accounts["carol"]
    await chat.carol.leaves("general")
    await chat.alice.clicks(await told(chat), PRESS)
    assert "general" in by_channel(chat, "The pack is now r2")
    await chat.agree("Tabs.")


async def test_what_a_leaver_objected_to_is_not_published_by_the_mending(chat):
    await all_three(chat)
    cards = []
    for text in ("Tabs.", "Fridays off."):
        await chat.bob.types(f"/propose {text}")
        cards.append(chat.reply())
        for each in (chat.alice, chat.bob):
            await each.reacts(cards[-1])
    await chat.carol.reacts(cards[1], "❌")
    await chat.carol.leaves("general")
    await chat.alice.clicks(await told(chat), PRESS)
    await chat.bob.reacts(by_channel(chat, "P4 · proposed")["general"])
    chat.replies()
    assert [item.text for item in chat.pack.items] == ["Tabs."]
    assert "when an approver confirms" in cards[1]


async def test_a_group_that_shrinks(chat):
    for each in (chat.bob, chat.carol):
        await each.becomes(groups=("leads",))
    await chat.agree("policy approvers @leads\npolicy quorum 2")
    await chat.carol.becomes(groups=())
    notice = await told(chat)
    assert "only Bob can approve. Too few people here are in leads." in notice
    await chat.alice.clicks(notice, PRESS)
    await chat.bob.reacts(by_channel(chat, "P2 · proposed")["general"])
    assert by_channel(chat, "The pack is now r2")
    assert (chat.pack.policy.quorum, approvers(chat.pack)) == (1, ["leads"])


async def test_two_approvers_who_turn_out_to_be_one_person(chat):
    await all_three(chat)
    await link(chat, chat.bob, chat.carol)
    notice = await told(chat)
    assert "Linked accounts count as one person: Carol." in notice
    assert "has left" not in notice


async def test_with_no_owner_left_the_channel_is_told_and_a_new_admin_can_mend_it(chat):
    await all_three(chat)
    await chat.alice.leaves("general")
    await chat.wait("10m")
    assert "minutebook project reset-policy" in chat.reply()
    await chat.bob.types("/propose policy quorum 2")
    card = chat.reply()
    for each in (chat.bob, chat.carol):
        await each.reacts(card)
    assert "an owner's approval, which nobody can give now" in card

    dana = chat.person("Dana", Role.ADMIN)
    await dana.joins("general")
    await dana.reacts(card)
    assert by_channel(chat, "The pack is now r2")


async def test_an_owner_who_takes_no_direct_messages_is_mentioned(chat):
    await all_three(chat)
    chat.platform.closed.add("alice")
    await chat.carol.leaves("general")
    await chat.wait("3m")
    notice = by_channel(chat, "can no longer be met")["general"]
    assert (notice.reply.mentions, notice.reply.buttons[0].label) == (("alice",), PRESS)


async def test_after_the_operators_reset_the_next_lockout_is_told_too(chat, notice):
    await chat.store.write(lambda tx: reset_policy(tx, tx.projects.find(slug="team")))
    await chat.tick()
    chat.replies()
    await chat.agree("policy quorum 2")
    await chat.bob.leaves("general")
    assert "only Alice can approve" in await told(chat)


@pytest.fixture
async def sides(chat):
    """Alice and Bob approve for the agency. Of the client's Cleo (its owner), Dan and Eve, only Dan does."""
    alice, bob = await chat.channel("agency", chat.alice, chat.bob, private=True)
    people = (chat.person(name, channel=None) for name in ("Cleo", "Dan", "Eve"))
    cleo, dan, eve = await chat.channel("client", *people, private=True)
    await chat.agree("policy approvers @Dan", cleo, eve)
    await join(chat, cleo, alice)
    return alice, bob, cleo, dan, eve


async def test_a_side_with_no_approver_is_mended_only_with_its_own_consent(chat, sides):
    alice, bob, cleo, dan, eve = sides
    await dan.leaves("client")
    notice = await told(chat)
    assert "No approver is left for #client. Dan has left" in notice
    assert warnings(chat, cleo)

    grab = (await send(chat, alice, "/propose policy parties off"))["agency"]
    await alice.clicks(notice, PRESS)
    cards = by_channel(chat, "This mends a lock-out")
    for each, card in ((bob, grab), (bob, cards["agency"])):
        await each.reacts(card)
    assert "from #client: Cleo." in cards["agency"]
    await eve.reacts(cards["client"])
    assert "Only approvers can vote" in chat.private(eve)
    assert chat.pack_of("agency").revision == 1

    await cleo.reacts(cards["client"])
    assert {"agency", "client"} <= set(by_channel(chat, "The pack is now r2"))
    pack = chat.pack_of("agency")
    assert (approvers(pack), pack.policy.parties_each) == (["Alice", "Bob", "Cleo"], True)


async def test_a_side_that_has_lost_its_owner_too_names_its_own_approver(chat, sides):
    alice, bob, cleo, dan, eve = sides
    for each in (cleo, dan):
        await each.leaves("client")
    assert not (await told(chat)).reply.buttons
    assert "In #client, a member can name new approvers" in by_channel(chat, "can no longer be met")["client"]
    cards = await send(chat, eve, "/propose policy approvers @Eve")
    for each in (eve, alice, bob):
        assert chat.pack_of("agency").revision == 1
        await each.reacts(cards[each.channel])
    assert by_channel(chat, "The pack is now r2")


async def test_nobody_speaks_for_a_side_from_the_other(chat, sides):
    alice, bob, cleo, dan, eve = sides
    await chat.carol.joins("agency")
    await chat.carol.joins("client")
    for each in (cleo, dan, eve):
        await each.leaves("client")
    assert "nobody who can speak for #client" in await told(chat)
    cards = await send(chat, chat.carol.at("client"), "/propose policy approvers @Carol")
    for each in (alice, bob, chat.carol.at("client")):
        await each.reacts(cards[each.channel])
    assert "Only approvers can vote" in chat.private(chat.carol)
    assert chat.pack_of("agency").revision == 1
