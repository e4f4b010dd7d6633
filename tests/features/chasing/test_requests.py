"""Who is asked, and what they can do with the request."""

import pytest

from minutebook.bot.actions.proposals import propose as put_up
from minutebook.bot.ports.platform import Unavailable
from minutebook.bot.rules.actors import System
from minutebook.storage.records.pack import Item, ItemChange, Kind
from minutebook.storage.records.places import Role, Visibility
from tests.conversations.test_link import link
from tests.conversations.test_plain_words import asks
from tests.features.chasing.conftest import answer, name_approvers, notice, propose
from tests.kit.platform import Room


async def submit_together(chat, *texts):
    def submit(tx):
        for text in texts:
            put_up(
                tx, System("an import"), tx.projects.find(slug="team"), [ItemChange(None, Item(Kind.DECISION, 0, text))]
            )

    await chat.store.write(submit)
    await chat.tick()
    return chat.replies()


async def test_named_approvers_are_asked_at_once_and_the_request_follows_the_card(named):
    chat = named
    card = await propose(chat.alice, "We use Postgres.\nwhy: one less system")
    bobs, carols = notice(chat.bob), notice(chat.carol)
    for part in ("You are asked to review P2", "We use Postgres.", "Why: one less system", "Project: "):
        assert part in bobs
    assert card.id in bobs.reply.text
    assert chat.notices(chat.alice) == chat.notices(chat.gus) == []

    await chat.bob.clicks(bobs, "Approve")
    chat.replies()
    assert "agreed in r2" in carols
    assert not carols.reply.buttons
    assert "is agreed, in r2: We use Postgres." in notice(chat.alice)
    await chat.wait("10 days")
    assert not chat.platform.notices


async def test_where_anyone_may_approve_nobody_is_singled_out(chat):
    await propose(chat.alice)
    await chat.wait("26 days")
    assert not chat.platform.notices
    assert "ask @kim P1" in await answer(chat.alice, "nudge P1")


@pytest.mark.parametrize("way", ["✅", "approve", "approve P2", "thread"])
async def test_a_request_is_answered_though_the_direct_message_is_set_to_another_project(named, way):
    chat = named
    (bob, _) = await chat.channel("leads", chat.bob, chat.carol, private=True)
    await propose(bob, "Salaries rise.")
    await propose(chat.alice)
    request = notice(chat.bob)
    if way == "✅":
        await chat.bob.reacts(request)
    else:
        await chat.bob.dm.says("approve" if way == "thread" else way, under=request if way == "thread" else None)
    assert "The pack is now r2" in chat.replies()[0]
    assert chat.pack_of("leads").revision == 0


async def test_a_bare_approve_never_lands_on_another_proposal(named):
    chat = named
    await propose(chat.alice, "Tabs.")
    second = await propose(chat.alice, "Spaces.")
    await chat.bob.dm.says("approve")
    assert "Which do you mean?" in chat.reply()

    await chat.carol.reacts(second)
    chat.replies()
    await chat.bob.dm.says("approve")
    assert "Nothing is done yet" in chat.reply()
    assert chat.pack.revision == 2


async def test_a_cross_on_a_request_objects_and_the_proposer_hears(named):
    chat = named
    card = await propose(chat.alice)
    await chat.bob.reacts(notice(chat.bob), "❌")
    chat.replies()
    assert "Bob objects" in card
    told = notice(chat.alice)
    assert "is blocked by Bob's objection" in told

    await chat.bob.dm.says("reject P2 only between us")
    chat.replies()
    assert "between us" not in told
    said = await chat.bob.says("@Alex reject P2 Tuesdays are busy")
    chat.replies()
    assert "Tuesdays are busy" in told
    await chat.bob.deletes(said)
    chat.replies()
    assert "Tuesdays are busy" not in told
    assert chat.notices(chat.alice) == []


async def test_linked_accounts_get_one_request(chat):
    other = await chat.add_platform("fake:T2")
    other.rooms["general"] = Room("general", Visibility.PUBLIC)
    twin = chat.person("Bob", platform=other)
    await link(chat, chat.bob, twin)
    await name_approvers(chat)
    await propose(chat.alice)
    assert len(chat.notices(chat.bob) + chat.notices(twin)) == 1

    await twin.dm.says("notify off")
    chat.replies(other)
    await propose(chat.alice, "Tabs.")
    assert chat.notices(chat.bob) + chat.notices(twin) == []


async def test_a_closed_direct_channel_gets_a_mention_at_the_card(named):
    chat = named
    chat.platform.closed.add("bob")
    await chat.alice.types("/propose Tabs.")
    card, mention = chat.replies()
    assert (mention.place.thread, mention.reply.mentions) == (card.id, ("bob",))
    assert "P2 waits for you" in mention


async def test_a_burst_asks_once(named):
    chat = named
    await submit_together(chat, *(f"Rule {number} holds." for number in range(30)))
    request = notice(chat.bob)
    assert "30 proposals wait for you" in request
    assert "and 10 more" in request
    await chat.bob.reacts(request)
    assert "a reaction there is no vote" in chat.private(chat.bob)
    await chat.bob.clicks(request, "Approve P3")
    chat.replies()
    assert "29 proposals wait for you" in request
    assert chat.notices(chat.bob) == []


async def test_after_three_in_a_row_the_rest_come_together(named):
    chat = named
    for number in range(6):
        await propose(chat.alice, f"Rule {number} holds.")
    assert len(chat.notices(chat.bob)) == 3
    await chat.wait("11 minutes")
    assert "3 proposals wait for you" in notice(chat.bob)


async def test_someone_who_left_unnoticed_is_not_written_to(chat):
    alice, bob, _ = await chat.channel("leads", chat.alice, chat.bob, chat.carol, private=True)
    await chat.agree("policy approvers @Bob @Carol", alice, bob)
    await answer(alice, "digest off")
    await propose(alice, "Salaries rise.")
    chat.platform.notices.clear()
    chat.platform.rooms["leads"].members.discard("carol")
    await chat.wait("47 hours")
    chat.platform.fail("channel", Unavailable("down"), times=1000)
    await chat.wait("65 minutes")
    assert not chat.platform.notices
    chat.platform.faults.clear()
    await chat.wait("10 minutes")
    assert "Reminder" in notice(chat.bob)
    assert chat.notices(chat.carol) == []


async def test_ask(chat):
    await propose(chat.alice)
    assert "I am asking Bob and Gus about P1" in await answer(chat.alice, "ask @Bob and @Gus P1")
    assert "Alice asks you to look at P1" in notice(chat.bob)
    view = notice(chat.gus)
    assert "not one of its approvers" in view
    assert not view.reply.buttons
    assert "asked already" in await answer(chat.carol, "ask @Bob P1")
    await chat.bob.becomes(groups=("leads",))
    assert "no groups" in await answer(chat.carol, "ask @leads P1")

    await chat.wait("3 days")
    assert "Reminder" in notice(chat.bob)
    assert not chat.platform.notices


async def test_ask_reaches_nobody_outside_the_project(chat):
    alice, _ = await chat.channel("leads", chat.alice, chat.bob, private=True)
    chat.person("Zed", Role.GUEST, channel=None)
    await propose(alice, "Salaries rise.")
    for name in ("Carol", "Zed"):
        assert f"{name} cannot read this project" in await answer(alice, f"ask @{name} P1")
    assert not chat.platform.notices


async def test_ask_in_plain_words(chat):
    await propose(chat.alice)
    card = await asks(chat.alice, "ask @Bob P1")
    assert "Ask Bob, in a direct message, about P1" in card
    assert not chat.platform.notices
    await chat.alice.clicks(card, "Do it")
    chat.replies()
    assert "Alice asks you" in notice(chat.bob)


async def test_sentences_stay_conversation(chat):
    await propose(chat.alice)
    for text in (
        "ask me anything",
        "ask @Bob what he makes of P1",
        "ask @Bob about lunch",
        "ask about P1",
        "away from the desk today",
        "away until lunch",
        "away on business",
        "away for the time being",
        "away until further notice, sorry",
        "nudge the timeout up a bit",
        "notify me when it ships",
        "notify on failure only",
    ):
        chat.model.will("Noted.")
        await chat.alice.says(f"@Alex {text}")
        assert "Noted." in chat.reply(), text
    assert not chat.platform.notices


async def test_a_card_in_a_thread_gets_one_line_in_its_channel(chat):
    talk = await chat.bob.says("Which day suits?")
    said = await chat.alice.says("@Alex propose We deploy on Tuesdays.", under=talk)
    card, line = chat.replies()
    assert (line.place.thread, line.text) == (None, "P1 by Alice is up for review in a thread: We deploy on Tuesdays.")
    assert card.id in line.reply.text

    await chat.alice.edits(said, "@Alex propose We deploy on Mondays.")
    assert chat.reply().reply.card
    assert "Mondays" in line
    await chat.alice.deletes(said)
    assert line.text == "P1 by Alice was withdrawn."
    assert not chat.platform.notices


async def test_the_proposer_hears_only_what_they_did_not_do(chat):
    for text in ("Tabs.", "Spaces.", "Both."):
        await propose(chat.bob, text)
    await answer(chat.bob, "withdraw P1")
    assert chat.notices(chat.bob) == []
    await answer(chat.alice, "withdraw P2")
    assert "was withdrawn by Alice: Spaces." in notice(chat.bob)
    await chat.wait("31 days")
    chat.replies()
    assert "has expired, not agreed: Both." in notice(chat.bob)


async def test_an_objector_is_told_what_an_amendment_changed(chat):
    said = await chat.alice.says("@Alex propose We deploy on Tuesdays after lunch.")
    await chat.bob.reacts(chat.reply(), "❌")
    assert "Why do you object to P1" in notice(chat.bob)
    await chat.alice.types("/amend P1: We deploy on Mondays after lunch.")
    chat.replies()
    told = notice(chat.bob)
    assert "P1, which you objected to, has been amended. Your objection no longer counts." in told
    assert "~~Tuesdays~~" in told.reply.text
    assert chat.notices(chat.carol) == []

    await chat.alice.deletes(said)
    assert "Tuesdays" not in told
    assert "Tuesdays" not in str(chat.read(lambda tx: tx.notices.where()))
    await chat.bob.clicks(told, "Approve")
    assert "The pack is now r1" in chat.replies()[0]


async def test_words_that_were_edited_out_are_not_passed_on(named):
    chat = named
    said = await chat.alice.says("@Alex propose We pay Okapi Ltd monthly.")
    first = notice(chat.bob)
    await chat.alice.edits(said, "@Alex propose We pay the vendor monthly.")
    chat.replies()
    second = notice(chat.bob)
    assert "has been amended" in second
    assert "Okapi" not in first.text + second.text


async def test_a_proposal_that_is_sent_back_is_told_to_its_proposer_and_voters(chat):
    await chat.agree("We deploy on Tuesdays.")
    await chat.bob.reacts(await propose(chat.carol, "change D1 to We deploy on Mondays."), "❌")
    chat.replies()
    chat.platform.notices.clear()
    await chat.agree("change D1 to We deploy on Fridays.")
    assert "which you objected to, is back for review" in notice(chat.bob)
    assert "P2 is back for review" in notice(chat.carol)


async def test_forget_me_takes_the_text_out_of_every_message(named):
    chat = named
    await answer(chat.bob, "away until tomorrow")
    await propose(chat.alice, "We hire okapis.")
    await propose(chat.alice, "We feed okapis.")
    await chat.wait("3 days")
    await chat.alice.types("/forget me")
    chat.replies()
    sent = [each for each in chat.platform.sent if each.place.channel in ("dm-bob", "dm-carol")]
    assert len(sent) == 4
    assert not [each.text for each in sent if "okapis" in each]


async def test_a_yes_to_a_message_about_several_is_never_met_with_silence(named):
    chat = named
    await answer(chat.bob, "away until tuesday")
    await propose(chat.alice, "Tabs.")
    await propose(chat.alice, "Spaces.")
    await chat.wait("2 days")
    letter = notice(chat.bob)
    await chat.bob.reacts(letter, "👍")
    assert "a reaction there is no vote" in chat.private(chat.bob)
    await chat.bob.dm.says("lgtm")
    which = chat.private(chat.bob)
    assert "Nothing is done yet" in which
    await chat.bob.clicks(which, "Approve team/P2")
    assert "P2 is approved" in chat.replies()[0]
    await chat.bob.dm.says("lgtm")
    assert "Do you approve P3" in chat.private(chat.bob)


@pytest.mark.parametrize("way", ["✅", "👍", "❌", "under", "reply"])
async def test_an_answer_to_the_line_in_the_channel_is_heard_and_not_counted(chat, way):
    talk = await chat.carol.says("About indentation")
    await chat.alice.says("@Alex propose Tabs.", under=talk)
    (line,) = [each for each in chat.replies() if "in a thread" in each]
    if way in ("under", "reply"):
        await chat.bob.says("+1", **{"under" if way == "under" else "reply_to": line})
    else:
        await chat.bob.reacts(line, way)
    assert ("P1 is not blocked" if way == "❌" else "Do you approve P1") in chat.private(chat.bob)
    assert not chat.read(lambda tx: tx.votes.where())


@pytest.mark.parametrize("way", ["edit", "delete"])
async def test_no_private_question_keeps_words_that_were_taken_back(named, way):
    chat = named
    said = await chat.alice.says("@Alex propose We buy Initech.")
    card = chat.reply()
    await chat.bob.dm.says("lgtm")
    assert "Initech" in chat.private(chat.bob)
    await chat.bob.reacts(card, "❌")
    await (chat.alice.edits(said, "@Alex propose We buy a rival.") if way == "edit" else chat.alice.deletes(said))
    chat.replies()
    assert [each.text for each in chat.platform.sent if "Initech" in each and not each.deleted] == []


async def test_someone_with_no_vote_can_do_as_their_request_says(named):
    chat = named
    await propose(chat.alice)
    await answer(chat.alice, "ask @Gus P2")
    assert "say concern team/P2: TEXT" in notice(chat.gus)
    await chat.gus.dm.says("concern team/P2: It clashes with the all-hands.")
    assert "It clashes" in chat.private(chat.gus)
