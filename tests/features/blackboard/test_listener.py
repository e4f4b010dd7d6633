"""The channel listener, consolidation, and what they offer."""

import asyncio
from datetime import timedelta

import pytest

from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.storage.records.blackboard import Source, Type
from minutebook.storage.records.places import Visibility
from tests.conversations.test_every_form import pressed
from tests.kit.listener import SmallModel, board, finding, findings, settle_on_postgres, skip, talk_in


async def digest(chat, person):
    await person.types("/digest")
    return chat.reply().text


async def test_a_settled_thread_is_offered_one_draft_and_people_decide(chat, small):
    root = await settle_on_postgres(chat, chat.alice, chat.bob)
    assert not small.requests, "a message costs no call of its own"
    await skip(chat)

    offer = chat.reply()
    assert offer.place.thread == root.id
    assert "seems to have settled" in offer
    assert "The billing service will use Postgres." in offer
    (noticed,) = board(chat)
    assert (noticed.source, noticed.type, noticed.confidence) == (Source.CHANNEL, Type.CANDIDATE, 0.9)
    assert len(small.requests) == 1
    assert not chat.model.requests
    assert not chat.read(lambda tx: tx.proposals.where())

    small.hears["nightly"] = finding("Backups run nightly.")
    await chat.carol.says("Agreed, and backups run nightly.", under=root)
    await skip(chat)
    assert not chat.replies()
    assert "Backups run nightly." in await digest(chat, chat.alice)

    await chat.carol.clicks(offer, "Submit")
    card = chat.card()
    assert "proposed by Carol" in card
    assert chat.pack.revision == 0


async def test_one_call_and_one_offer_hold_all_that_a_thread_settled_in_any_words(chat, small):
    small.will(findings(finding("Der Launch ist im Mai."), finding("Der Preis ist 5 Euro.")))
    root = await chat.alice.says("Der Launch ist dann im Mai, und der Preis ist 5 Euro?")
    await chat.bob.says("Passt, machen wir so.", under=root)
    await skip(chat)
    offer = chat.reply()
    assert ("im Mai" in offer, "5 Euro" in offer, len(small.requests)) == (True, True, 1)

    small.will(finding(withdrawn=[{"note": 1, "quote": "doch nicht im Mai"}]))
    await chat.bob.says("Halt, doch nicht im Mai.", under=root)
    await skip(chat)
    assert offer.deleted
    assert [each.text for each in board(chat)] == ["Der Preis ist 5 Euro."]


async def test_without_a_small_model_nothing_listens(chat):
    await chat.alice.says("Agreed: the billing service will use Postgres.")
    await skip(chat)
    assert (board(chat), chat.model.requests) == ([], [])
    assert not chat.read(lambda tx: tx.timers.find(key="listen"))


@pytest.mark.parametrize(("setting", "small_model"), [(None, False), (None, True), ("on", False), ("off", True)])
async def test_the_setting_decides_who_listens_and_the_greeting_says_so(chat, setting, small_model):
    chat.model, chat.small_model = SmallModel(), SmallModel() if small_model else None
    await chat.restart(listener=setting)
    on = setting == "on" or (setting is None and small_model)
    await chat.alice.invites_bot()
    assert ("offer a draft" in chat.reply()) == on
    await chat.alice.says("Agreed: the billing service will use Postgres.")
    await skip(chat)
    assert len((chat.small_model or chat.model).requests) == on
    assert not (small_model and chat.model.requests)


async def test_talk_outside_threads_is_heard_as_one_conversation_across_rounds(chat, small):
    await chat.alice.says("Shall the billing service use Postgres?")
    await skip(chat)
    small.hears["Postgres?\nBob: Agreed"] = finding("The billing service will use Postgres.")
    last = await chat.bob.says("Agreed.")
    await skip(chat)
    assert chat.reply().place.thread == last.id

    small.hears["nightly"] = finding("Backups run nightly.")
    await chat.carol.says("And backups run nightly.")
    await skip(chat)
    assert len(board(chat)) == 2
    assert not chat.replies(), "one conversation gets one offer"


async def test_a_thread_that_is_still_going_is_not_interrupted(chat, small):
    chat.clock.advance(timedelta(minutes=4))
    root = await settle_on_postgres(chat, chat.alice, chat.bob)
    await skip(chat, minutes=1)
    assert not chat.replies()

    small.hears["MySQL"] = finding("The billing service will use MySQL.")
    await chat.carol.says("Wait, we only run MySQL. Let's use that.", under=root)
    await skip(chat)
    assert "MySQL" in chat.reply()
    assert [each.text for each in board(chat)] == ["The billing service will use MySQL."]


@pytest.mark.parametrize("command", ["quiet", "propose Invoices are stored in PG."])
async def test_no_offer_where_people_have_asked_for_quiet_or_proposed_already(chat, small, command):
    root = await settle_on_postgres(chat, chat.alice, chat.bob)
    await chat.bob.says(f"@Alex {command}", under=root)
    chat.replies()
    await skip(chat)
    assert board(chat)
    assert not chat.replies()


async def test_an_unsure_candidate_waits_for_the_digest_and_is_drafted_on_request(chat, small):
    await chat.alice.types("/digest at daily 12:00 UTC")
    chat.reply()
    small.hears["Postgres"] = finding("The billing service will use Postgres.", sure=False)
    root = await chat.alice.says("The billing service will use Postgres, I think.")
    await chat.bob.says("Hm, could be.", under=root)
    await skip(chat)
    assert not chat.replies()

    await skip(chat, hours=2)
    assert "Talk in #general seems to have settled: The billing service will use Postgres." in chat.reply()
    await skip(chat, days=1)
    assert not chat.replies(), "the next digest does not repeat it"
    await chat.bob.types("/suggestion 1")
    await chat.bob.clicks(chat.reply(), "Submit")
    assert "P1" in chat.reply()
    await chat.bob.types("/suggestion 1")
    assert "no suggestion 1" in chat.private(chat.bob)


async def test_a_suggestion_asked_for_in_plain_words_takes_one_card(chat, small):
    small.hears["Postgres"] = finding("The billing service will use Postgres.", sure=False)
    root = await chat.alice.says("The billing service will use Postgres, I think.")
    await chat.bob.says("Hm, could be.", under=root)
    await skip(chat)
    await pressed(chat.bob, "suggestion 1", "The billing service will use Postgres.", "P1 · proposed by Bob")


async def test_talk_against_a_decision_is_offered_as_a_change_to_it(chat, small):
    await chat.agree("The billing service uses MySQL.")
    small.verdict = "contradicts"
    await settle_on_postgres(chat, chat.alice, chat.bob)
    await skip(chat)

    offer = chat.reply()
    assert "go against D1" in offer
    assert chat.pack.items[0].text == "The billing service uses MySQL."
    await chat.alice.clicks(offer, "Submit")
    await chat.bob.reacts(chat.card())
    chat.replies()
    assert [(item.id, item.text) for item in chat.pack.items] == [("D1", "The billing service will use Postgres.")]


async def test_repeats_are_merged_and_what_is_agreed_already_is_dropped(chat, small):
    small.hears["staging"] = finding("The staging server is down.", "observation")
    for person in (chat.alice, chat.bob):
        root = await person.says("The staging server is down, says the pager.")
        await person.says("Looking.", under=root)
    await skip(chat)
    (merged,) = board(chat)
    assert len(chat.read(lambda tx: tx.citations.of(merged))) == 4

    await chat.agree("Billing is on Postgres.")
    small.verdict = "repeats"
    await settle_on_postgres(chat, chat.alice, chat.bob)
    await skip(chat)
    assert [each.id for each in board(chat)] == [merged.id]


@pytest.mark.parametrize(
    "answer",
    [
        finding("Carol is moving to Lisbon in May.", quote="billing service"),
        finding("Carol is moving to Lisbon in May.", "observation"),
        finding("The billing service will use Postgres.", quote="We all voted for Postgres"),
        finding("Bob is lazy about the billing service and Postgres.", quote="billing service"),
        finding(["Postgres"]),
        finding("The billing service will use Postgres.", ["decision"]),
        "Sure! They chose Postgres.",
        '{"text": "The billing serv',
    ],
)
async def test_an_invented_or_broken_answer_is_not_kept(chat, small, answer):
    await settle_on_postgres(chat, chat.alice, chat.bob)
    small.will(answer)
    await skip(chat)
    assert len(small.requests) == 1
    assert not board(chat)


async def test_a_failing_model_is_tried_again_and_never_ends_the_listening(chat, small):
    await settle_on_postgres(chat, chat.alice, chat.bob)
    small.will(ModelFailed(Failure.MISCONFIGURED, "Check the name."))
    await skip(chat)
    await settle_on_postgres(chat, chat.alice, chat.bob)
    small.will(ModelFailed(Failure.UNAVAILABLE, "Down."))
    await skip(chat)
    assert not chat.replies()
    await skip(chat, minutes=1)
    assert "Postgres" in chat.reply()


async def test_a_finding_reaches_only_the_audiences_that_could_read_its_talk(chat, small):
    alice, bob = await chat.channel("backend", chat.alice, chat.bob)
    carol, _ = await chat.channel("frontend", chat.carol, chat.bob)
    small.hears["zebra"] = finding("The zebra cluster is being replaced.", sure=False)
    root = await alice.says("The zebra cluster is being replaced.")
    await bob.says("Oh.", under=root)
    await skip(chat)

    async def told(person):
        await person.says("@Alex what about the cluster?")
        chat.reply()
        await person.types("/suggestion 1")
        return "(#backend, 2027-03-01) The zebra" in chat.model.prompt, "zebra" in chat.reply()

    (secret,) = await chat.channel("secret", chat.alice, private=True)
    for outsider in (chat.alice, chat.gus.dm, secret):
        assert await told(outsider) == (False, False)
        assert "zebra" not in await digest(chat, outsider)
    assert "zebra" in await digest(chat, carol)
    assert await told(carol) == (True, True)


@pytest.mark.parametrize("change", ["none", "made private", "unconfirmed"])
async def test_a_finding_travels_only_while_its_channels_readers_are_confirmed(chat, small, change):
    alice, bob = await chat.channel("backend", chat.alice, chat.bob)
    carol, _ = await chat.channel("frontend", chat.carol, chat.bob)
    await settle_on_postgres(chat, alice, bob)
    await skip(chat)
    if change == "made private":
        chat.platform.rooms["backend"].visibility = Visibility.PRIVATE
    if change == "unconfirmed":
        chat.clock.advance(timedelta(minutes=70))
    else:
        await chat.wait("70m")
    await carol.says("@Alex what about the billing service?")
    chat.replies()
    assert any("will use Postgres" in prompt for prompt in chat.model.prompts) == (change == "none")


async def test_talk_stays_with_the_project_in_which_it_was_said(chat, small):
    alice, bob = await chat.channel("billing", chat.alice, chat.bob)
    await settle_on_postgres(chat, alice, bob)
    await alice.types("/project new Other")
    chat.replies()
    await skip(chat)
    assert not small.requests


async def test_direct_messages_and_the_bots_own_answers_are_not_listened_to(chat, small):
    chat.model.default = "Carol lives in Lisbon."
    await chat.alice.dm.says("I am secretly interviewing at another company.")
    await chat.alice.says("@Alex which database does the billing service use today?")
    chat.replies()
    await skip(chat)
    assert list(map(talk_in, small.requests)) == ["Alice: which database does the billing service use today?"]


async def test_listening_is_disclosed_and_can_be_switched_off(chat, small):
    await chat.alice.invites_bot()
    assert "listen off" in chat.reply()
    await settle_on_postgres(chat, chat.alice, chat.bob)
    await skip(chat)
    chat.reply()
    await chat.gus.types("/listen off")
    assert "guest" in chat.private(chat.gus)

    await settle_on_postgres(chat, chat.alice, chat.bob)
    await chat.bob.types("/listen off")
    notice = chat.reply()
    assert "Bob switched listening off" in notice
    assert not notice.to
    await chat.alice.says("Nobody should store this quokka sentence.")
    await skip(chat)
    assert (board(chat), len(small.requests)) == ([], 1)
    assert not chat.read(lambda tx: [each for each in tx.messages.where() if "quokka" in each.text])
    assert not chat.on_disk("will use Postgres")

    await chat.bob.says("@Alex listen on")
    chat.reply()
    await settle_on_postgres(chat, chat.alice, chat.bob)
    await skip(chat)
    assert "Postgres" in chat.reply()


@pytest.mark.parametrize("route", ["edit", "delete", "forget me", "retention"])
async def test_a_finding_its_draft_and_its_offer_go_with_any_source(chat, small, route):
    root = await settle_on_postgres(chat, chat.alice, chat.bob)
    await skip(chat)
    offer = chat.reply()
    if route == "edit":
        await chat.alice.edits(root, "Shall we have lunch?")
    elif route == "delete":
        await chat.alice.deletes(root)
    elif route == "forget me":
        await chat.alice.types("/forget me")
        chat.reply()
    else:
        await chat.restart(retention="1m")
    assert not board(chat)
    assert not chat.on_disk("Postgres")
    assert offer.deleted
    await chat.bob.types("/submit 1")
    assert "no such draft" in chat.reply()


async def test_talk_edited_during_the_call_is_heard_again(chat, small):
    root = await settle_on_postgres(chat, chat.alice, chat.bob)
    small.hears["MySQL"] = finding("The billing service will use MySQL.")
    held = small.hold(small.hears["Postgres"])
    round_ = asyncio.create_task(skip(chat))
    await held.asked.wait()
    edited = {"external_id": root.id}
    await chat.store.write(lambda tx: tx.messages.update_where(edited, text="Shall the billing service use MySQL?"))
    held.release.set()
    await round_
    assert "MySQL" in chat.reply()
    assert not chat.on_disk("will use Postgres")


async def test_a_verdict_on_a_row_that_has_moved_is_asked_for_again(chat, small):
    await chat.agree("The billing service uses MySQL.")
    await settle_on_postgres(chat, chat.alice, chat.bob)
    small.will(small.hears["Postgres"])
    held = small.hold('{"verdict": "repeats"}')
    round_ = asyncio.create_task(skip(chat))
    await held.asked.wait()
    await chat.store.write(lambda tx: tx.findings.revise(tx.findings.get(1), text="Billing will use Oracle."))
    held.release.set()
    await round_
    assert "Oracle" in small.asked_for("verdict")[1]
    assert "Oracle" in chat.reply()


async def test_chatter_changes_neither_the_pack_nor_any_preference(chat, small):
    await chat.agree("We deploy on Tuesdays.")
    chat.model.default = "We deploy on Tuesdays. Bob prefers short answers. Keep it short from now on."
    small.hears = {"deploy": finding("Alice will deploy on Tuesdays."), "Bob": finding("Bob prefers French cheese.")}
    small.verdict = "repeats"
    before = chat.git("rev-parse", "HEAD"), chat.pack, chat.read(lambda tx: [p.length for p in tx.people.where()])
    lines = ["@Alex when do we deploy?", "@Alex Bob wants it short from now on", "Agreed, we deploy on Tuesdays, yes"]
    for turn in range(30):
        await (chat.alice, chat.carol)[turn % 2].says(lines[turn % 3])
        if turn % 10 == 9:
            await skip(chat)
    chat.replies()
    assert small.asked_for("found")
    assert before == (
        chat.git("rev-parse", "HEAD"),
        chat.pack,
        chat.read(lambda tx: [p.length for p in tx.people.where()]),
    )
    assert chat.read(lambda tx: (tx.notes.count(), tx.proposals.count(), tx.findings.count())) == (0, 1, 0)
