import json
from dataclasses import replace
from datetime import timedelta

import pytest

from minutebook.bot.actions.embedding import embed_soon
from minutebook.bot.actions.publishing import record
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.rules.actors import System
from minutebook.bot.rules.catalogue import Catalogue, by_words
from minutebook.storage.records.pack import Item, ItemChange, Kind, Record
from minutebook.storage.search.words import sought
from tests.kit.model import FakeModel


class Topics:
    """Embeds a text by which of two subjects it has a word for."""

    name = "topics"

    def __init__(self):
        self.texts = []

    async def embed(self, texts):
        self.texts += texts
        subjects = (("deploy", "ship"), ("kafka", "broker"))
        found = [[float(any(word in text.lower() for word in each)) for each in subjects] for text in texts]
        return [[*each, float(not any(each))] for each in found]


def verdict(conflicts=(), repeats=()):
    return json.dumps({"conflicts": conflicts, "repeats": repeats})


async def decide(chat, text, **fields):
    changes = [ItemChange(None, Item(Kind.DECISION, 0, text, record=Record(**fields)))]
    changes += [ItemChange(chat.pack.find(Kind.DECISION, number), None) for number in fields.get("replaces", ())]
    await chat.store.write(lambda tx: record(tx, System(), tx.projects.find(slug="team"), changes, None))
    await chat.tick()
    chat.replies()


async def search(chat, text):
    await chat.alice.types(f"/minutebook search {text}")
    return chat.reply().text


async def propose(chat, text, who=None):
    await (who or chat.carol).types(f"/propose {text}")
    return chat.reply()


async def decline(chat, text, name):
    await propose(chat, text, chat.bob)
    await chat.alice.types(f"/reject {name} the vendor is going bust")
    await chat.bob.types(f"/minutebook withdraw {name}")
    chat.replies()


async def embed_with(chat, embedder):
    chat.app.services.embedder = embedder
    await chat.store.write(embed_soon)
    await chat.tick()


@pytest.fixture
async def team(chat):
    await chat.agree("We deploy on Tuesdays.")
    return chat


def test_common_words_are_found_together_among_thousands():
    texts = {"old": "deploy billing"} | {str(n): f"{'deploy' if n % 2 else 'billing'} thing{n}" for n in range(2000)}
    scores = by_words(sought("billing deploys"), [Catalogue(texts)])
    assert max(scores, key=scores.get) == "old"
    assert len(scores) < 200


async def test_search_finds_a_decision_by_its_reason_and_says_what_is_no_longer_in_force(team):
    await decide(team, "Jobs go through SQS.", why="It is managed.")
    await decide(team, "Jobs go through Postgres.", why="One less system to run.", replaces=(2,))
    await decide(team, "Jobs are frozen.", until=team.clock.now().date() - timedelta(days=1))
    assert "Agreed: D3 Jobs go through Postgres." in await search(team, "system")
    found = await search(team, "jobs")
    assert "Replaced by D3: D2 Jobs go through SQS." in found
    assert "Ended: D4" in found


async def test_search_finds_a_decision_by_meaning_and_embeds_it_once(team):
    assert "found nothing" in await search(team, "shipping")
    await embed_with(team, topics := Topics())
    await team.agree("The logo is green.")
    await team.restart()
    await embed_with(team, topics)
    found = await search(team, "shipping")
    assert "D1 We deploy on Tuesdays." in found
    assert "logo" not in found
    assert topics.texts.count("We deploy on Tuesdays.") == 1


async def test_a_declined_proposal_is_found_and_named_again_until_it_is_erased(team):
    await embed_with(team, Topics())
    await decline(team, "Switch to Kafka.", "P2")
    await team.wait("1m")
    assert "Objected to and withdrawn: P2 Switch to Kafka." in await search(team, "broker")
    card = await propose(team, "Let us switch to Kafka soon.")
    assert "Like P2, which was objected to and withdrawn: Switch to Kafka." in card.text
    assert "vendor" not in card.text

    await team.bob.types("/minutebook forget me")
    team.replies()
    assert team.read(lambda tx: tx.decision_vectors.count()) == 1
    assert "P2" not in card.text
    assert "P2" not in await search(team, "Kafka")


async def test_a_proposal_that_nobody_objected_to_is_not_declined(team):
    await propose(team, "Switch to Kafka.")
    await team.carol.types("/minutebook withdraw P2")
    team.replies()
    assert "found nothing" in await search(team, "Kafka")


async def test_a_conflict_is_flagged_and_its_proposer_can_replace_the_decision(team):
    team.model.will(verdict(["D1", "D99"]))
    card = await propose(team, "We deploy on Fridays.")
    assert "May conflict with D1 We deploy on Tuesdays." in card.text
    assert "D99" not in card.text
    await team.bob.clicks(card, "Replace D1")
    assert "Carol" in team.private(team.bob).text

    await team.carol.clicks(card, "Replace D1")
    amended = team.replies()[-1]
    assert "Amended (version 2)" in amended.text
    assert "May conflict" not in amended.text
    assert team.pack.revision == 1
    await team.bob.reacts(amended)
    team.replies()
    assert [(item.text, item.record.replaces) for item in team.pack.items] == [("We deploy on Fridays.", (1,))]


async def test_neither_the_card_nor_a_vote_waits_for_the_model(team):
    held = team.model.hold(verdict(["D1"]))
    settle = team.app.settle
    team.app.settle = lambda ignoring=(): settle(("comparisons/",))
    card = await propose(team, "We deploy on Fridays.")
    await held.asked.wait()
    assert "May affect or repeat" in card.text
    await team.bob.reacts(card)
    held.release.set()
    await settle()
    team.replies()
    assert "agreed in r2" in card.text
    assert team.read(lambda tx: tx.hints.count()) == 0


async def test_the_main_model_is_asked_only_when_a_decision_is_near(team):
    await propose(team, "The logo is green.")
    assert not team.model.requests
    team.model.will(verdict())
    assert "D1" not in (await propose(team, "We deploy on Tuesdays with Docker.")).text
    assert len(team.model.requests) == 1


async def test_the_small_model_is_preferred_and_is_shown_what_is_near_in_meaning(team):
    team.small_model = FakeModel()
    await team.restart()
    await embed_with(team, Topics())
    team.small_model.will(verdict(repeats=["D1"]))
    assert "Repeats D1" in (await propose(team, "Ship on the second weekday.")).text
    assert not team.model.requests


@pytest.mark.parametrize("answer", ["Yes.", '{"conflicts": "D1"}', ModelFailed(Failure.BUDGET, "Spent.")])
async def test_without_a_usable_answer_the_card_lists_close_matches(team, answer):
    team.model.will(answer)
    card = await propose(team, "We deploy on Fridays.")
    assert "May affect or repeat:\nD1" in card.text
    assert [button.label for button in card.reply.buttons] == ["Approve", "Reject"]


async def test_a_hint_lapses_when_its_decision_is_reworded(team):
    team.model.will(verdict(["D1"]))
    card = await propose(team, "We deploy on Fridays.")
    (old,) = team.pack.items
    changes = [ItemChange(old, replace(old, text="The logo is green."))]
    await team.store.write(lambda tx: record(tx, System(), tx.projects.find(slug="team"), changes, None))
    await team.tick()
    team.replies()
    assert "D1" not in card.text


async def test_replacing_needs_one_new_decision_and_one_that_stands(team):
    await propose(team, "The logo is green.\nThe font is serif.")
    await team.carol.types("/minutebook replace D1 with P2")
    assert "exactly one decision" in team.private(team.carol).text
    await team.carol.types("/minutebook replace D9 with P2")
    assert "D9" in team.private(team.carol).text
