import pytest

from minutebook.bot.features.work.actions import perform
from minutebook.bot.features.work.formats.handoffs import State
from minutebook.bot.features.work.formats.items import Field
from minutebook.bot.features.work.rules.requests import AnswerCard, ClaimPaths, GiveCard, OpenItem, UpdateItem
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Agent
from tests.conversations.test_sides import join
from tests.features.work.conftest import CARD, ask

FIELDS = {"to": "tester", "task": "Test it", "basis": "H1", "done criteria": "green", "deadline": "2030-01-10"}


async def as_agent(someone, request, **how):
    chat = someone.chat

    def act(tx):
        person = person_in(tx, tx.channels.find(external_id="general"), tx.accounts.find(external_id=someone.id))
        return perform(tx, Agent(person), tx.projects.find(slug="team"), request, chat.options, **how)

    result = await chat.store.write(act)
    await chat.tick()
    return result


async def test_a_card_is_told_accepted_and_opens_an_item(chat):
    card = await ask(chat.alice, f"handoff to @Bob; {CARD}")
    assert card.reply.mentions == ("bob",)
    assert "Permissions: read docs; write src/api" in card
    assert "H1 is for Bob" in await ask(chat.carol, "handoff accept H1")
    await chat.bob.clicks(card, "Accept as work")
    answer = chat.reply()
    assert "Its work item is W1" in answer
    assert answer.reply.mentions == ("alice",)
    assert "- Origin: card H1, from Alice" in chat.git("show", "HEAD:.minutebook/team/work/W1/item.md")
    assert "accepted already" in await ask(chat.bob, "handoff accept h1 as work")


async def test_a_declined_card_puts_its_items_status_in_doubt(chat):
    await ask(chat.alice, "work new Importer; waiting on: Bob")
    await ask(chat.alice, f"handoff W1 @Bob {CARD.replace(';', '', 4)}")
    assert "- Task: Port the importer\n" in chat.git("show", "HEAD:.minutebook/team/work/W1/inbox/H1.md")
    await chat.wait("1m")
    assert "no time" in await ask(chat.bob, "handoff decline H1: no time")
    assert "H1 was declined" in await ask(chat.alice, "work W1")
    assert "No hand-off is under way" in await ask(chat.alice, "handoff")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("to @Bob; task: Port it; deadline: friday", "it has no basis, no done criteria and no permissions"),
        (CARD, "it has no to."),
        (f"to @Gus; {CARD}", "Gus may not write"),
        (f"to @Bob; from: @Carol; {CARD}", "from whoever gives it"),
        (f"to @Bob; {CARD}, ../keys", "may lead out of the repository"),
        (f"to @Bob; {CARD}; actions approve", "only a person votes"),
    ],
    ids=range(6),
)
async def test_a_bad_card_is_refused_with_its_cause(chat, command, cause):
    await chat.alice.says(f"@Alex handoff {command}")
    assert cause in chat.private(chat.alice)


async def test_a_card_from_a_direct_message_is_confirmed_then_reaches_its_receiver(chat):
    held = await ask(chat.alice.dm, f"handoff to @Bob; {CARD}")
    assert "Port the importer" in held
    await chat.alice.clicks(held, "Submit")
    places = {each.place.channel: each for each in chat.replies()}
    assert places["general"].reply.mentions == ("bob",)
    assert "H1 is offered to Bob" in places["dm-alice"]


async def test_an_agent_is_held_to_its_card_and_so_is_the_next(chat):
    await ask(chat.alice, "work new Something else")
    await ask(chat.alice, f"handoff to @Bob's agent; {CARD}; actions handoff")
    await as_agent(chat.bob, AnswerCard("H1", State.ACCEPTED, opening=True))
    await as_agent(chat.bob, UpdateItem(2, {Field.PROGRESS: "begun"}), under="H1")
    await as_agent(chat.bob, GiveCard(FIELDS | {"permissions": "write src/api/*.py"}), under="H1")
    await as_agent(chat.bob, AnswerCard("H2", State.ACCEPTED), name="tester")
    await as_agent(chat.bob, ClaimPaths(("src/api/test_a.py",)), name="tester", under="H2")
    for request, how, cause in [
        (UpdateItem(1, {Field.NEXT: "x"}), {"under": "H1"}, "does not grant the action “work”"),
        (OpenItem({Field.TITLE: "x"}), {"under": "H1"}, "does not grant the action “work”"),
        (ClaimPaths(("docs",)), {"under": "H1"}, "does not let you write docs"),
        (GiveCard(FIELDS | {"permissions": "write src"}), {"under": "H1"}, "does not grant: write src"),
        (GiveCard(FIELDS | {"permissions": "write src"}), {}, "You hold H1"),
        (GiveCard(FIELDS), {"under": "H1"}, "it has no permissions"),
        (GiveCard(FIELDS | {"permissions": "none"}), {"under": "H2", "name": "tester"}, "action “handoff”"),
        (ClaimPaths(("src/api",)), {"under": "H1", "name": "tester"}, "H1 is for Bob's agent"),
        (AnswerCard("H1", State.WITHDRAWN), {"name": "Alice"}, "Only Alice"),
    ]:
        with pytest.raises(Refused, match=cause):
            await as_agent(chat.bob, request, **how)
    chat.replies()
    await ask(chat.alice, "handoff withdraw H1")
    with pytest.raises(Refused, match="H1 is withdrawn"):
        await as_agent(chat.bob, ClaimPaths(("src/api/b.py",)), name="tester", under="H2")


async def test_a_guests_agent_writes_nothing(chat):
    await ask(chat.gus, "work")
    with pytest.raises(Refused, match="only the project's full members"):
        await as_agent(chat.gus, OpenItem({Field.TITLE: "Spam"}))


async def test_an_overlapping_claim_names_the_holder_until_it_expires(chat):
    await ask(chat.alice, "work")
    await as_agent(chat.alice, ClaimPaths(("src/**/*.py",)))
    assert "Alice's agent has claimed src/" in await ask(chat.bob, "work claim src/api")
    assert "Bob has docs and web for 30 minutes" in await ask(chat.bob, "work claim docs/, web for 30m")
    assert "You have no claims" in await ask(chat.carol, "work release docs")
    assert "Released web" in await ask(chat.bob, "work release web")
    await chat.wait("2h")
    chat.replies()
    assert "No path is claimed" in await ask(chat.bob, "work claims")
    assert "Bob has src/api for 2 hours" in await ask(chat.bob, "work claim src/api")


async def test_a_card_from_one_of_two_sides_is_confirmed_and_told_in_the_other(chat):
    alice, _ = await chat.channel("agency", chat.alice, chat.bob, private=True)
    (cleo,) = await chat.channel("client", chat.person("Cleo", channel=None), private=True)
    await join(chat, cleo, alice)
    await alice.says(f"@Alex handoff to Cleo; {CARD}")
    held = chat.private(alice)
    assert "client" in held
    assert not chat.read(lambda tx: tx.work_files.where())
    await alice.clicks(held, "Submit")
    card = next(each for each in chat.replies() if each.place.channel == "client")
    await cleo.clicks(card, "Accept")
    assert {each.place.channel: each.reply.mentions for each in chat.replies()} == {"agency": ("alice",), "client": ()}
