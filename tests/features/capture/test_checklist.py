"""Capture in chat: the ways in, the checklist, what it costs and what erases it."""

import json
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from unittest.mock import patch

import pytest

from minutebook.adapters.discord import layout
from minutebook.bot.app import App
from minutebook.bot.features.capture.wording.cards import checklist
from minutebook.bot.features.work.reads import board_of
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.storage.records.captures import Capture, Listed
from minutebook.storage.records.pack import Item, Kind, Pack
from tests.conversations.test_plain_words import asks
from tests.kit.capture import MINUTES, Finder, transcript

pytestmark = pytest.mark.needs("capture")


@pytest.fixture
def finder(chat):
    return Finder(chat)


def standing(chat):
    """The one new post that has not been taken back."""
    (post,) = [each for each in chat.replies() if not each.deleted]
    return post


async def discuss(chat):
    root = await chat.alice.says("Which database, then?")
    said = await chat.bob.says("We will use Postgres because we know it", under=root)
    await chat.carol.says("Who pays for hosting?", under=root)
    return root, said


async def attach(person, data=MINUTES, name="call.md"):
    request = await person.says("@Alex capture", files={name: data})
    return request, standing(person.chat)


@asynccontextmanager
async def running(chat, held, action):
    """Inside, the model is held, and what people do does not wait for the capture's lane."""
    settle = chat.app.settle
    with patch.object(App, "settle", lambda _, ignoring=(): settle(ignoring=("capture/", *ignoring))):
        await action
        await held.asked.wait()
        await chat.app.settle()
        yield
    held.release.set()
    await settle()


def stored(chat):
    return chat.read(lambda tx: (tx.captures.count(), tx.excerpts.count(), tx.candidates.count()))


async def test_a_thread_becomes_one_proposal_and_offers_nothing_twice(chat, finder):
    root, _ = await discuss(chat)
    await chat.bob.says("We will drop Redis", under=root)
    await chat.alice.says("@Alex capture", under=root)
    card = chat.reply()
    assert "3 candidates, 0 ticked" in card
    assert "“We will use Postgres” Bob" in card
    await chat.alice.clicks(card, "Submit")
    assert "Nothing is ticked" in chat.private(chat.alice)
    await chat.alice.says("@Alex capture", under=root)
    assert "capture 1 already" in chat.reply()

    await chat.alice.clicks(card, "Drop 2")
    await chat.alice.clicks(card, "Tick all")
    await chat.alice.clicks(card, "Submit")
    await chat.bob.reacts(chat.card())
    chat.replies()
    decision, question = chat.pack.items
    assert (decision.text, decision.record.why, decision.record.source) == ("We will use Postgres", "we know it", "")
    assert (question.kind, decision.record.context) == (Kind.QUESTION, "")
    assert "2 candidates submitted" in card
    assert stored(chat) == (0, 0, 0)

    await chat.alice.says("@Alex capture", under=root)
    assert "Nothing new" in chat.reply()
    assert finder.reads == 1
    finder.suffix = ", in other words"
    await chat.bob.says("We will host in Paris", under=root)
    await chat.alice.says("@Alex capture", under=root)
    draft = chat.reply()
    assert "Paris" in draft
    assert "left out 3" in draft
    assert "Redis" not in draft


async def test_with_no_model_what_is_marked_is_offered_and_a_quotation_goes_in_only_if_asked(chat):
    chat.model = None
    await chat.restart()
    _, card = await attach(chat.alice)
    assert "2 candidates" in card
    assert "A model would also find" in card
    await chat.alice.says("@Alex capture edit 1: Use Postgres 17. why: It is supported", under=card)
    await chat.alice.clicks(card, "Submit")
    await chat.bob.reacts(chat.card())
    assert "Draft" in card
    await chat.alice.clicks(card, "Put quotations in")
    chat.replies()
    await chat.alice.clicks(card, "Submit")
    await chat.bob.reacts(chat.card())
    chat.replies()
    first, second = (each.record for each in chat.pack.items)
    assert (first.why, first.source, str(first.decided)) == ("It is supported", "call.md, line 3", "2027-02-22")
    assert not first.context
    assert "Ship on Tuesdays" in second.context

    _, again = await attach(chat.bob, MINUTES.replace(b"\n", b"\r\n"), "copy.md")
    assert "Nothing new" in again


async def test_what_one_person_submits_leaves_anothers_checklist(chat, finder):
    _, own = await attach(chat.bob.dm)
    _, card = await attach(chat.alice)
    await chat.alice.says("@Alex capture submit 1", under=card)
    chat.card()
    assert "Ship on Tuesdays" in own
    assert "Postgres" not in own


async def test_a_press_sends_only_the_words_that_its_card_showed(chat, finder):
    _, card = await attach(chat.alice, b"We will use Postgres.")
    (submit, *_) = card.reply.buttons
    await chat.bob.types("/minutebook capture 1 edit 1: We will use Oracle.")
    await chat.alice.types(f"/minutebook {submit.command}")
    assert "Nothing was sent" in chat.private(chat.alice)
    assert not chat.read(lambda tx: tx.proposals.where())


async def test_repeats_and_replacements_are_marked_and_work_is_opened(chat, finder):
    await chat.agree("We use MySQL.")
    await chat.agree("We will ship weekly.")
    finder.bearings = [{"entry": 1, "repeats": [], "replaces": ["D1"]}]
    _, card = await attach(chat.alice, b"We will ship weekly.\n\nWe will use Postgres.\n\nI'll move the data.")
    assert card.text.index("Replaces D1") < card.text.index("Work: ") < card.text.index("Repeats D2")
    await chat.alice.clicks(card, "Tick all")
    await chat.alice.clicks(card, "Submit")
    opened, proposal, *_ = chat.replies()
    assert "Opened W1" in opened
    assert len(chat.read(lambda tx: board_of(tx, 1).items)) == 1
    await chat.bob.reacts(proposal)
    chat.replies()
    assert [(each.number, each.record.replaces) for each in chat.pack.items] == [(2, ()), (3, (1,))]


async def test_a_candidate_replaces_every_decision_that_it_contradicts_unless_one_is_kept(chat, finder):
    for text in ("We use MySQL.", "We back up MySQL nightly.", "We pay for MySQL support."):
        await chat.agree(text)
    finder.bearings = [{"entry": 1, "repeats": [], "replaces": ["D1", "D2", "D3"]}]
    _, card = await attach(chat.alice, b"We will use Postgres.")
    assert all(f"Replaces D{number}" in card for number in (1, 2, 3))
    await chat.alice.says("@Alex capture keep D2", under=card)
    await chat.alice.clicks(card, "Submit")
    await chat.bob.reacts(chat.card())
    chat.replies()
    assert [(each.number, each.record.replaces) for each in chat.pack.items] == [(2, ()), (4, (1, 3))]


@pytest.mark.parametrize("where", ["thread", "direct"])
async def test_a_checklist_is_changed_in_plain_words(chat, finder, where):
    person = chat.alice if where == "thread" else chat.alice.dm
    request, card = await attach(person, transcript(3, filler=0), "call.txt")
    under = request if where == "thread" else None
    errand = await asks(person, "capture 1 drop 1", "capture 1 tick 2", "capture 1 edit 3: Buy part2.", under=under)
    assert "3. We will build part2." in chat.model.prompt
    assert "Drop for good: 1" in errand
    assert "3 candidates, 0 ticked" in card
    await person.clicks(errand, "Do it")
    assert "2 candidates, 2 ticked" in card
    assert "Buy part2." in card

    chat.model.will("Hello.")
    await chat.bob.says("@Alex hello")
    chat.reply()
    assert "part1" not in chat.model.prompt
    assert "capture submit" in await asks(person, "capture 1 submit", under=under)
    await person.clicks(await asks(person, "capture 1 cancel", under=under), "Do it")
    assert "Alice cancelled" in card


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Use AKIAQZ7R4MX2KP9WB3TD.", "seems to have held a credential"), ("Go on. " * 900, "is longer")],
    ids=["credential", "long"],
)
async def test_a_candidate_that_review_would_refuse_is_named(chat, text, cause):
    chat.model = None
    await chat.restart()
    _, card = await attach(chat.alice, f"Decision: Use Go.\n\nDecision: {text}".encode())
    await chat.alice.clicks(card, "Tick all")
    await chat.alice.clicks(card, "Submit")
    assert f"candidate 2 {cause}" in chat.private(chat.alice)
    await chat.alice.clicks(card, "☑ 2")
    await chat.alice.clicks(card, "Submit")
    assert any("P1" in each and "Use Go." in each for each in chat.replies())


async def test_the_usual_ways_to_ask_need_no_model(chat):
    chat.model = None
    await chat.restart()
    for at, words in enumerate(["the decisions from this file please", "these minutes", "decisions"]):
        await chat.alice.says(f"@Alex capture {words}", files={"call.md": f"Decision: Hire {at} more.".encode()})
        assert f"Hire {at} more" in chat.reply()
    for words, way in (("this channel", "capture since"), ("#general", "capture #general since")):
        await chat.alice.says(f"@Alex capture {words}")
        assert f"{way} monday" in chat.private(chat.alice)
    await chat.alice.says("@Alex capture #1")
    assert "Hire 0 more" in standing(chat)


async def test_a_file_is_found_in_the_thread_or_by_plain_words_and_other_talk_is_no_command(chat):
    nothing = json.dumps({"found": []})
    root = await chat.bob.says("Notes from the call", files={"call.md": MINUTES, "blob.bin": b"\0\1\2" * 99})
    chat.model.will(nothing, nothing)
    await chat.alice.says("@Alex capture", under=root)
    card = chat.reply()
    assert "Use Postgres" in card
    assert "I couldn't read blob.bin" in card

    asked = await chat.alice.dm.says("have a look", files={"other.md": b"Decision: Hire two people."})
    chat.replies()
    errand = await asks(chat.alice.dm, "capture")
    chat.model.will(nothing)
    await chat.alice.dm.clicks(errand, "Do it")
    draft = chat.reply()
    assert "Hire two people" in draft
    await chat.alice.deletes(asked)
    assert draft.deleted

    await chat.alice.says("@Alex capture the flag")
    assert "Noted." in chat.reply()
    await chat.alice.says("@Alex capture")
    assert "What shall I capture from?" in chat.private(chat.alice)


async def test_since_reads_only_that_span_and_only_what_this_audience_may(chat, finder):
    await chat.bob.says("We will use Subversion")
    await chat.wait("8d")
    chat.replies()
    await chat.bob.says("We will use Git")
    (secret,) = await chat.channel("secret", chat.alice, private=True)
    await secret.says("We will buy Initech")
    await chat.alice.says("@Alex capture #secret since monday")
    assert "I know no #secret" in chat.private(chat.alice)

    await chat.carol.dm.says("capture #general since monday")
    draft = chat.reply()
    assert "We will use Git" in draft
    assert "Subversion" not in "\n".join(chat.model.prompts)
    assert "it would reach" in draft
    await chat.bob.types("/minutebook capture 1")
    assert "no such checklist" in chat.private(chat.bob)
    await chat.alice.says("@Alex listen off")
    chat.replies()
    assert draft.deleted


async def test_leaving_the_source_takes_the_checklist_back_even_while_a_list_of_members_is_in_doubt(chat, finder):
    alice, bob = await chat.channel("secret", chat.alice, chat.bob, private=True)
    await bob.says("We will buy Initech")
    await alice.says("@Alex pack")
    chat.replies()
    await alice.dm.says("capture #secret since yesterday")
    draft = chat.reply()
    assert "Initech" in draft
    await chat.app.store.write(lambda tx: tx.channels.update_where({"external_id": "dm-alice"}, checked_at=None))
    await alice.leaves("secret")
    assert draft.deleted
    assert stored(chat) == (0, 0, 0)


async def test_a_pin_gets_a_private_draft_that_one_press_proposes(chat, finder):
    said = await chat.bob.says("Fridays are for fixing bugs.")
    await chat.carol.reacts(said, "📌")
    (draft,) = chat.notices(chat.carol)
    assert not chat.replies()
    await chat.bob.types("/minutebook capture 1 submit")
    assert "no such checklist" in chat.private(chat.bob)
    await chat.carol.clicks(draft, "Submit")
    card = chat.card()
    assert (card.place.channel, card.place.thread) == ("general", said.id)
    assert "Fridays are for fixing bugs." in card
    assert "proposed by Carol" in card
    await chat.alice.reacts(said, "📌")
    assert "has been submitted already" in chat.notices(chat.alice)[0]


@pytest.mark.parametrize("how", ["delete", "edit", "forget me", "retention"])
async def test_erasing_a_message_erases_its_candidate_and_what_was_posted(chat, finder, how):
    root = await chat.alice.says("Which database, then?")
    said = await chat.bob.says("We will use Zanzibar", under=root)
    await chat.wait("2h")
    await chat.carol.says("Who pays for hosting?", under=root)
    await chat.alice.says("@Alex capture", under=root)
    card = chat.reply()
    assert "Zanzibar" in card
    match how:
        case "delete":
            await chat.bob.deletes(said)
        case "edit":
            await chat.bob.edits(said, "Never mind")
        case "forget me":
            await chat.bob.dm.says("forget me")
        case "retention":
            await chat.restart(retention="1h")
    assert card.deleted
    assert [each for each in chat.replies() if "Who pays" in each and "Zanzibar" not in each]
    assert not chat.on_disk("Zanzibar")


@pytest.mark.parametrize("how", ["delete", "forget me", "expiry"])
async def test_a_files_candidates_go_with_its_message_its_sender_or_time(chat, finder, how):
    root = await chat.bob.says("Notes", files={"call.md": b"We will use Zanzibar."})
    await chat.alice.says("@Alex capture", under=root)
    card = chat.reply()
    assert "Zanzibar" in card
    match how:
        case "delete":
            await chat.bob.deletes(root)
        case "forget me":
            await chat.bob.dm.says("forget me")
        case "expiry":
            await chat.wait("8d")
    chat.replies()
    assert card.deleted or "Zanzibar" not in card
    assert stored(chat) == (0, 0, 0)
    # The file itself lasts as long as its message.
    assert bool(chat.on_disk("Zanzibar")) == (how == "expiry")


async def test_a_message_deleted_while_the_model_reads_it_is_not_offered(chat, finder):
    root, said = await discuss(chat)
    held = chat.model.hold(finder)
    asking = chat.alice.says("@Alex capture", under=root)
    async with running(chat, held, asking):
        await chat.bob.deletes(said)
        await chat.carol.says("@Alex pack")
        assert len(chat.replies()) == 2, "its sign of work, and an answer that it did not hold up"
    assert not chat.on_disk("Postgres")
    assert chat.read(lambda tx: [each.text for each in tx.candidates.where()]) == ["Who pays for hosting?"]


async def test_a_long_run_is_priced_first_pauses_at_a_failure_and_is_paged(chat, finder):
    _, card = await attach(chat.alice, transcript(12), "call.txt")
    assert "tokens" in card
    assert not chat.model.requests
    chat.model.will(finder, finder, ModelFailed(Failure.OWN_BUDGET, "spent"))
    await chat.alice.clicks(card, "Go on")
    assert "Paused" in card
    assert "Your tokens for today are spent" in card
    await chat.alice.clicks(card, "Go on")
    page = chat.reply()
    assert card.deleted
    assert "12 candidates" in page
    assert len(page.reply.buttons) == 25
    await chat.alice.clicks(page, "☐ 2")
    await chat.alice.clicks(page, "Drop the unticked")
    assert "3 candidates, 1 ticked" in page
    await chat.alice.clicks(page, "Next page")
    assert "part11" in page
    assert "part1." not in page


async def test_cancelling_stops_the_calls_and_leaves_nothing(chat, finder):
    _, card = await attach(chat.alice, transcript(12), "call.txt")
    async with running(chat, chat.model.hold(finder), chat.alice.clicks(card, "Go on")):
        await chat.alice.clicks(card, "Cancel")
    assert "Alice cancelled" in card
    assert len(chat.model.requests) == 1
    assert stored(chat) == (0, 0, 0)


async def test_without_buttons_reactions_tick_and_submit(chat, finder):
    chat.platform.capabilities = replace(chat.platform.capabilities, buttons=False)
    _, card = await attach(chat.alice, transcript(12, filler=0), "call.txt")
    await chat.alice.reacts(card, "2\ufe0f\u20e3")
    await chat.alice.reacts(card, "3\ufe0f\u20e3")
    await chat.alice.unreacts(card, "3\ufe0f\u20e3")
    await chat.alice.says("@Alex capture page 2", under=card)
    card = standing(chat)
    await chat.alice.reacts(card, "1\ufe0f\u20e3")
    await chat.alice.reacts(card)
    chat.replies()
    (proposal,) = chat.read(lambda tx: tx.proposals.where())
    assert [each.item.text for each in proposal.changes] == ["We will build part1.", "We will build part10."]


def test_the_fullest_page_fits_in_one_reply_on_discord():
    capture = Capture(1, datetime(2027, 3, 1, tzinfo=UTC), name="call.md", id=3)
    words = ("a_word " * 90, "a reason " * 40, "a quotation " * 40)
    place = (1, "Somebody With A Name", "", "12:00", date(2027, 1, 1), 1, ())
    link = f"https://discord.com/channels/{'1' * 60}"
    olds = tuple(range(1, 9))
    rows = [Listed(3, "decision", *words, 1, *place, link=link, number=n, replaces=olds) for n in range(1, 15)]
    page = checklist(
        capture, rows, Pack("Team", items=tuple(Item(Kind.DECISION, n, "an old one " * 20) for n in olds)), None
    )
    assert "Also D2, D3" in page.text
    assert len(layout.parts(page)) <= Options().reply_messages


async def test_words_that_leave_the_checklist_looking_the_same_are_answered(chat):
    chat.model = None
    await chat.restart()
    await chat.alice.says("@Alex capture", files={"minutes.md": MINUTES})
    chat.reply()
    for words in ("tick 1", "edit 2: Ship on Mondays.", "untick 2", "quotes on"):
        await chat.alice.says(f"@Alex capture 1 {words}")
        assert not chat.replies()
        await chat.alice.says(f"@Alex capture 1 {words}")
        assert "stands as you asked" in chat.private(chat.alice)
    await chat.alice.types("/minutebook capture 1 page 1")
    assert "stands as you asked" in chat.private(chat.alice)
