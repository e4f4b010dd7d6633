"""Changing the rules of review, and living under them."""

from minutebook.storage.records.places import Role
from tests.conversations.test_review import propose


async def test_a_change_of_policy_needs_an_owner_and_the_policy_in_force(chat):
    card = await propose(chat, "policy approvers @Bob", chat.bob)
    await chat.carol.reacts(card)
    assert "Needs an owner's approval: Alice." in card
    await chat.alice.reacts(card)
    assert "Approvers: full members (on Discord and Matrix, moderators) → Bob" in chat.reply()
    card = await propose(chat, "policy approvers default")
    assert "Needs 1 approval: Bob." in card
    await chat.carol.types("/minutebook policy")
    assert "Approvers: Bob\n" in chat.reply()


async def test_a_sole_approver_approves_their_own_and_a_named_guest_counts(chat):
    await chat.agree("policy approvers @Gus")
    card = await propose(chat, "Tabs.", chat.gus)
    await chat.alice.reacts(card)
    assert "Ask Gus" in chat.private(chat.alice)
    await chat.gus.reacts(card)
    assert "approved by Gus" in chat.reply()


async def test_a_group_approves_through_its_present_members(chat):
    await chat.bob.becomes(groups=("leads",))
    await chat.agree("policy approvers @leads")
    card = await propose(chat, "Tabs.")
    await chat.carol.reacts(card)
    chat.private(chat.carol)
    await chat.carol.becomes(groups=("leads",))
    await chat.carol.clicks(card, "Approve")
    assert "approved by Carol" in chat.reply()


async def test_where_strangers_walk_in_members_do_not_approve(chat):
    stranger = chat.person("Sam", Role.MEMBER)
    await stranger.reacts(await propose(chat, "Tabs."))
    assert "Only approvers" in chat.private(stranger)


async def test_wait_holds_a_proposal_open_for_objections(chat):
    await chat.agree("policy wait 2h")
    card = await propose(chat, "Tabs.")
    await chat.bob.reacts(card)
    assert "published on Mon 1 Mar 2027 at 12:00 UTC unless an approver objects" in card
    await chat.wait("119m")
    await chat.carol.reacts(card, "❌")
    chat.reply()
    await chat.wait("1h")
    await chat.carol.unreacts(card, "❌")
    await chat.wait("119m")
    assert chat.pack.revision == 1
    await chat.wait("2m")
    assert "P2 is approved by Bob" in chat.reply()


async def test_an_objection_made_during_downtime_is_heard_before_the_wait_ends(chat):
    await chat.agree("policy wait 2h")
    card = await propose(chat, "Tabs.")
    await chat.bob.reacts(card)
    await chat.stop()
    await chat.carol.reacts(card, "❌")
    await chat.wait("3h")
    await chat.start()
    await chat.wait("1m")
    assert "Carol objects" in chat.reply()
    assert chat.pack.revision == 1


async def test_rights_are_checked_again_at_publication(chat):
    await chat.agree("policy wait 2h")
    card = await propose(chat, "Tabs.")
    await chat.bob.reacts(card)
    await chat.bob.becomes(role=Role.GUEST)
    await chat.wait("3h")
    assert chat.pack.revision == 1
    assert "Needs 1 approval: Carol." in card


async def test_an_objector_who_leaves_changes_the_card_but_publishes_nothing(chat):
    card = await propose(chat, "Tabs.")
    await chat.bob.reacts(card, "❌")
    chat.reply()
    await chat.carol.reacts(card)
    await chat.bob.leaves("general")
    await chat.tick()
    assert "when an approver confirms" in card
    assert chat.pack.revision == 0
    await chat.carol.types("/approve P1")
    assert "approved by Carol" in chat.reply()


async def test_a_policy_that_has_become_impossible_is_not_published(chat):
    card = await propose(chat, "policy quorum 3")
    await chat.carol.leaves("general")
    await chat.bob.reacts(card)
    assert "would no longer work" in chat.reply()
    assert chat.pack.revision == 0


async def test_two_waiting_rules_do_not_undo_each_other(chat):
    first = await propose(chat, "policy review every 30d")
    await propose(chat, "policy owner @Carol")
    await chat.bob.reacts(first)
    await chat.bob.types("/approve P2")
    chat.replies()
    assert (chat.pack.policy.review_days, chat.pack.owner) == (30, "Carol")
