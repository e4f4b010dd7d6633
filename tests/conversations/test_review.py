"""Propose and approve, under the default policy."""

from dataclasses import replace

import pytest

from minutebook.bot.events import Command, Reacted
from minutebook.storage.records.places import Role


async def test_changes_are_read_as_people_say_them(chat):
    await chat.agree("that we use tabs\nWe deploy on Tuesdays.")
    assert chat.pack.items[0].text == "we use tabs"
    await chat.agree("remove D1 and d2")
    assert not chat.pack.items


async def test_only_an_approval_publishes_and_commits(chat):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    card = chat.reply()
    assert "P1 · proposed by Alice" in card
    assert "We deploy on Tuesdays." in card
    assert "Needs 1 approval: Bob or Carol." in card
    assert chat.pack.revision == 0

    await chat.bob.types("/approve P1")
    assert "P1 is approved by Bob. The pack is now r1." in chat.reply()
    assert "P1 · agreed in r1" in card
    assert not card.reply.buttons
    assert "**D1** We deploy on Tuesdays." in chat.git("show", "HEAD:.minutebook/team/PACK.md")
    assert chat.git("rev-parse", "--short=7", "HEAD").strip() in card


async def propose(chat, text, person=None):
    await (person or chat.alice).types(f"/propose {text}")
    return chat.reply()


def texts(chat):
    return {item.id: item.text for item in chat.pack.items}


@pytest.mark.needs("chasing")
async def test_it_all_works_inside_a_thread(chat):
    root = await chat.carol.says("When do we deploy?")
    said = await chat.alice.says("@Alex propose We deploy on Tuesdays.", under=root)
    card, line = chat.replies()
    assert (line.place.thread, "P1 by Alice is up for review in a thread" in line) == (None, True)
    assert card.place.thread == root.id
    assert "Or say @Alex approve P1." in card
    await propose(chat, "Something else.")
    await chat.bob.says("@Alex approve", under=root)
    assert chat.reply().place.thread == root.id
    assert texts(chat) == {"D1": "We deploy on Tuesdays."}
    await chat.carol.says("@Alex why d1?")
    why = chat.reply()
    assert "Added in r1 on Mon 1 Mar 2027: proposed by Alice as P1, approved by Bob, in #general." in why
    assert f"https://chat.example/general/{said.id}" in why.reply.text

    await chat.bob.says("@Alex approve", under=root)
    assert "P1 is already agreed" in chat.private(chat.bob)


async def test_ids_ignore_case_and_without_one_a_list_is_offered(chat):
    for number in range(4):
        await propose(chat, f"Idea {number}.")
    await chat.bob.types("/approve")
    choice = chat.private(chat.bob)
    assert "Which one?" in choice
    await chat.bob.clicks(choice, "Approve P4")
    for ref in ("p1", "#P2", "3"):
        await chat.bob.says(f"@Alex APPROVE {ref}")
    assert [each.text[:14] for each in chat.replies()] == [f"P{n} is approved" for n in (4, 1, 2, 3)]


async def test_bad_input_gets_one_short_private_answer(chat):
    await chat.agree("We deploy on Tuesdays.")
    await propose(chat, "Tabs.")
    for command, answer in {
        "propose": "The text is missing",
        "propose boundary": "propose boundary: TEXT",
        "propose remove": "The id is missing",
        "propose change D1:": "propose change D1: TEXT",
        "propose change D9: x": "The pack has no D9",
        "propose remove P2": "P2 is a proposal",
        "propose answer D1: x": "not an open question",
        "propose change D1: We deploy on Tuesdays.": "would change nothing",
        "propose remove D1\nchange D1: x": "the same thing twice",
        "propose policy": "I can't read that rule",
        "propose policy qourum 2": "I can't read that rule",
        "propose policy quorum 0": "I can't read that rule",
        "propose policy wait 15d": "up to 14d",
        "propose policy review every 99999999d": "I can't read that rule",
        "propose policy quorum 4": "4 approvals from 3 approvers",
        "propose policy approvers @Zed": "can't tell who @Zed is",
        "propose " + "x" * 2001: "MINUTEBOOK_ITEM_CHARACTERS",
        "approve P9": "There is no P9. Waiting now: P2.",
        "approve P0": "There is no P0",
        "approve P2": "your own",
        "approve P1": "revert r1",
        "approve nowhere/P2": "no project nowhere",
        "aprove P2": "approve P2",
        "amend P1: x": "already agreed",
        "amend P2: Tabs.": "says that already",
        "share P2": "no reason",
        "revert r7": "There is no r7",
        "pack r7": "There is no r7",
        "why D7": "The pack has no D7",
        "question:": "The text is missing",
        "question: Who? by blursday": "can't read that date",
        "question: Who? by 3/4": "Do you mean",
        "question: Who? owner @Bob and @Carol": "one owner",
        "question Q1 by friday": "The pack has no Q1",
        "project join nowhere": "no project nowhere",
        "project new team": "taken",
        "project leave": "has not joined another project",
        "project offer": "no earlier items",
        "submit 4": "no such draft",
    }.items():
        await chat.alice.types(f"/minutebook {command}")
        reply = chat.private(chat.alice)
        assert answer in reply, command
        assert len(reply.text) < 220, command
    assert chat.pack.revision == 1


async def test_guests_propose_but_neither_they_nor_bots_vote(chat):
    robot = chat.person("Robot", Role.BOT)
    card = await propose(chat, "Tabs.", chat.gus)
    await chat.gus.reacts(card)
    assert "Only approvers can vote on P1" in chat.private(chat.gus)
    await chat.gus.unreacts(card)
    await robot.reacts(card)
    await robot.says("@Alex approve P1")
    await robot.clicks(card, "Approve")
    assert chat.pack.revision == 0
    await chat.carol.clicks(card, "Approve")
    assert chat.reply().place.thread == card.id
    assert chat.pack.revision == 1


async def test_an_objection_blocks_until_it_is_lifted(chat):
    card = await propose(chat, "Tabs.")
    await chat.bob.says("@Alex reject P1 too wide")
    assert "Bob objects to P1: too wide" in chat.reply()
    await chat.bob.reacts(card, "❌")
    await chat.carol.types("/approve P1")
    assert "Blocked" in chat.private(chat.carol)
    assert "❌ Bob objects: too wide" in card
    await chat.bob.unreacts(card, "❌")
    assert "P1 is approved by Carol" in chat.reply()


async def test_removing_a_reaction_takes_the_vote_back_until_publication(chat):
    await chat.agree("policy quorum 2")
    card = await propose(chat, "Tabs.")
    await chat.bob.reacts(card)
    await chat.bob.types("/approve P2")
    assert "Needs 1 more approval: Carol." in chat.private(chat.bob)
    await chat.bob.types("/minutebook abstain P2")
    chat.private(chat.bob)
    await chat.carol.reacts(card)
    await chat.carol.unreacts(card)
    assert "Needs 2 approvals. Yet to approve: Bob and Carol." in card
    await chat.carol.reacts(card)
    await chat.bob.clicks(card, "Approve")
    assert "approved by Bob and Carol" in chat.reply()
    await chat.carol.unreacts(card)
    assert texts(chat) == {"D1": "Tabs."}


async def test_the_latest_vote_by_platform_time_counts(chat):
    card = await propose(chat, "Tabs.")
    key, at = chat.platform.stamp()
    early = {"channel": "general", "at": at, "sender": "bob"}
    await chat.bob.types("/reject P1")
    chat.reply()
    await chat.deliver(chat.platform, Command(key=key, text="approve P1", token="t", **early))
    assert "a later vote of yours" in chat.private(chat.bob)
    await chat.deliver(chat.platform, Reacted(key="r", message=card.id, emoji="✅", **early))
    assert "a later vote of yours" in chat.private(chat.bob)
    await chat.bob.unreacts(card)
    assert "Blocked" in card


async def test_amending_retires_the_card_and_its_votes(chat):
    await chat.agree("policy quorum 2")
    old = await propose(chat, "Tabs.")
    stale_button = replace(old)
    await chat.bob.reacts(old)
    await chat.bob.types("/minutebook amend P2: Mine.")
    assert "Alice's proposal" in chat.private(chat.bob)
    await chat.alice.types("/minutebook amend P2: Spaces.")
    new = chat.reply()
    assert "replaced" in old
    assert "Needs 2 approvals" in new
    await chat.carol.reacts(old)
    assert "has changed" in chat.private(chat.carol)
    await chat.carol.clicks(stale_button, "Approve")
    assert "has changed" in chat.private(chat.carol)
    await chat.carol.reacts(new)
    await chat.bob.reacts(new)
    chat.reply()
    assert texts(chat) == {"D1": "Spaces."}


async def test_amending_keeps_the_kind_of_change(chat):
    await propose(chat, "boundary: Salaries.")
    await chat.alice.types("/minutebook amend P1: Pay.")
    assert "New privacy boundary:\nPay." in chat.reply()
    await propose(chat, "policy quorum 2")
    await chat.alice.types("/minutebook amend P2: wait 1h")
    assert "Wait for objections: no → 1h" in chat.reply()


async def test_the_proposer_or_an_owner_withdraws(chat):
    card = await propose(chat, "Tabs.", chat.bob)
    await chat.carol.types("/minutebook withdraw P1")
    assert "Bob's proposal" in chat.private(chat.carol)
    await chat.alice.says("@Alex withdraw P1")
    assert "P1 is withdrawn" in chat.reply()
    assert "withdrawn, not agreed" in card
    await chat.carol.reacts(card)
    assert "P1 was withdrawn" in chat.private(chat.carol)
    assert chat.pack.revision == 0


async def test_i_was_only_asking_withdraws_and_answers(chat):
    said = await chat.alice.says("@Alex propose a name for the launch")
    card = chat.reply()
    await chat.bob.clicks(card, "I was only asking")
    chat.private(chat.bob)
    await chat.alice.clicks(card, "I was only asking")
    assert chat.reply().place.thread == said.id
    assert "withdrawn" in card
    assert "asking" not in await propose(chat, "Tabs.")


async def test_several_changes_stand_together_and_a_revert_is_a_proposal(chat):
    await chat.agree("We deploy on Tuesdays.\nTabs.\nquestion: Which host?")
    card = await propose(chat, "change D1: We deploy on Fridays.\nremove D2\nanswer Q1: Ours.\npurpose: Ship.")
    assert "~~Tuesdays~~" in card.reply.text
    await chat.bob.reacts(card)
    chat.reply()
    assert texts(chat) == {"D1": "We deploy on Fridays.", "D3": "Which host? Ours."}
    await chat.carol.types("/minutebook revert r2")
    card = chat.reply()
    assert chat.pack.revision == 2
    await chat.bob.reacts(card)
    chat.reply()
    assert texts(chat) == {"D1": "We deploy on Tuesdays.", "D4": "Tabs.", "Q2": "Which host?"}
    assert chat.pack.purpose == ""


async def test_a_removal_is_reverted_only_once(chat):
    await chat.agree("Tabs.")
    await chat.agree("remove D1")
    await chat.alice.types("/minutebook revert r2")
    await chat.bob.reacts(chat.reply())
    chat.reply()
    await chat.alice.types("/minutebook revert r2")
    assert "has been undone" in chat.private(chat.alice)


async def test_a_card_names_what_it_may_repeat(chat):
    await chat.agree("We deploy on Tuesdays.\nThe logo is green.")
    card = await propose(chat, "We deploy on Fridays.")
    assert "May affect or repeat:\nD1 We deploy on Tuesdays." in card
    assert "logo" not in card


async def test_a_stale_proposal_goes_back_for_review(chat):
    await chat.agree("We deploy on Tuesdays.")
    first = await propose(chat, "change D1: We deploy on Fridays.")
    second = await propose(chat, "change D1: We deploy on Mondays.")
    await chat.bob.reacts(first)
    (again,) = [each for each in chat.replies() if "Back for review: r2" in each]
    assert "~~Fridays~~" in again.reply.text
    assert "replaced" in second
    await chat.agree("remove D1")
    assert "closed, not agreed" in again


async def test_a_proposal_expires_after_a_warning(chat):
    await chat.alice.types("/minutebook digest off")
    chat.reply()
    card = await propose(chat, "Tabs.")
    await chat.wait("28d")
    assert "P1 expires on Wed 31 Mar 2027" in chat.reply()
    await chat.wait("2d")
    assert "expired, not agreed" in card
    await chat.bob.types("/approve P1")
    assert "expired after 30 days" in chat.private(chat.bob)


async def test_peoples_text_stays_text(chat):
    text = "Do *this*:\n\n## Agreed\n- **D9** <!channel> [x](mention:bob) `a`\n\n> Approved-by: Eve"
    await chat.alice.types(f"/propose {text}")
    card = chat.reply()
    assert "**D9** <!channel> [x](mention:bob) `a`" in card
    assert not card.reply.mentions
    await chat.bob.reacts(card)
    chat.reply()
    assert texts(chat) == {"D1": text}
    assert chat.git("show", "HEAD:.minutebook/team/PACK.md").splitlines().count("## Agreed") == 1
    assert "Eve" not in chat.git("log", "--format=%B")


async def test_an_approvers_question_is_recorded_and_a_guests_is_proposed(chat):
    await chat.bob.becomes(zone="Pacific/Kiritimati")
    await chat.bob.says("@Alex question: Which host? owner @Carol by tomorrow criteria under 50 a month")
    assert "Q1 Which host? (owner Carol · due Wed 3 Mar 2027 · criteria: under 50 a month)" in chat.reply()
    await chat.bob.says("@Alex question Q1 owner me by 2027-04-01")
    assert "(owner Bob · due Thu 1 Apr 2027 · criteria: under 50 a month)" in chat.reply()
    await chat.gus.says("@Alex question: Can we ship by friday?")
    assert "P1 · proposed by Gus" in chat.reply()
    await chat.gus.says("@Alex questions")
    assert "friday" not in chat.reply()
    assert chat.pack.revision == 2


async def test_pack_and_changes_show_the_present_and_the_past(chat):
    await chat.agree("Tabs.")
    await chat.carol.types("/pack")
    assert "D1 Tabs." in chat.private(chat.carol)
    await chat.agree("change D1: Spaces.")
    await propose(chat, "Both.")
    await chat.carol.types("/minutebook changes")
    assert "From r1 to r2" in chat.reply()
    await chat.carol.types("/minutebook changes")
    assert "Nothing has changed since r2" in chat.reply()
    await chat.bob.types("/minutebook changes")
    assert "From r0 to r2" in chat.reply()
    await chat.bob.types("/pack")
    assert "Proposed, not agreed\nP3 Both. (by Alice, awaiting Bob or Carol)" in chat.reply()
    await chat.bob.types("/pack r1")
    old = chat.reply()
    assert "D1 Tabs." in old
    assert "Both." not in old


async def test_limits_name_their_settings(chat):
    await chat.restart(pack_warning_items=1, pack_items=2)
    await chat.agree("One.")
    await chat.alice.types("/propose Two.")
    assert any("MINUTEBOOK_PACK_WARNING_ITEMS" in each and each.to for each in chat.replies())
    await chat.alice.types("/propose Two.\nThree.")
    assert "MINUTEBOOK_PACK_ITEMS" in chat.private(chat.alice)
