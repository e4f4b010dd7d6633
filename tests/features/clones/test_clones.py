from datetime import timedelta

import pytest

from minutebook.bot.events import ChannelChanged
from minutebook.bot.features.clones.rules import cards
from minutebook.bot.features.work.formats.handoffs import State, read_handoff
from minutebook.bot.features.work.rules.permissions import Act
from minutebook.bot.ports.model import Completion, Failure, ModelFailed
from minutebook.bot.reply import Refused
from tests.features.clones.conftest import ASK, reached, release

ONE = "@Alex clones start Redis"


def stored(chat):
    return chat.read(lambda tx: tx.clones.where())


async def test_three_clones_killed_midway_give_one_answer_and_keep_their_notes_apart(chat, script):
    script.will("Redis", "look", "A quokka of a thought.")
    held = [script.hold(name, "report") for name in ("Redis", "Postgres", "SQLite")]
    asked = await chat.bob.says(ASK, wait=False)
    await reached(*held)
    await chat.restart()

    progress, answer = chat.replies()
    assert (answer.place.thread, progress.reply.buttons) == (asked.id, ())
    for name in ("Redis", "Postgres", "SQLite"):
        assert f"{name} would do the job." in answer
        assert f"{name}: done" in progress
        assert len(script.prompts(name, "look")) == 1

    await chat.bob.says("So which would you pick?", under=asked)
    chat.reply()
    assert "SQLite would do the job." in chat.model.prompt
    assert {who for who, prompt in script.asked if "quokka" in prompt} == {("Redis", "report")}
    assert not any("quokka" in text for sent in chat.platform.sent for text in (*sent.versions, sent.text))
    assert chat.read(lambda tx: tx.proposals.where() + tx.drafts.where() + tx.findings.where()) == []
    assert {each.purpose for each in chat.read(lambda tx: tx.usage.where())} == {"clones", "answers"}

    await chat.carol.types("/clones show 1")
    assert "quokka" not in chat.private(chat.carol)
    await chat.bob.types("/clones show 1")
    assert "quokka" in chat.private(chat.bob)
    await chat.wait("25h")
    assert not chat.on_disk("quokka")
    assert stored(chat)[0].points


async def test_the_merge_folds_disputes_and_tags_even_if_the_model_fails(chat, script):
    await chat.agree("We host everything ourselves.")
    (ops,) = await chat.channel("ops", chat.alice)
    await chat.gus.leaves("general")
    await ops.says("Redis ran out of memory twice in March.")
    script.will("Redis", "look", "Hm.\nSEARCH: memory March")
    script.will(
        "Redis",
        "report",
        "- We host everything ourselves [D1]\n- Peak load is 200 jobs.\n- Redis ran out of memory twice.",
    )
    script.will("Postgres", "report", "Here:\n1. We host everything ourselves.\n2. Peak load is 900 jobs. [D7]")
    script.will("SQLite", "look", ModelFailed(Failure.REFUSED, "no"))
    script.will("", "merge", ModelFailed(Failure.UNAVAILABLE, "down"))
    await chat.bob.says(ASK)

    _, answer = chat.replies()
    assert answer.text.count("We host everything ourselves") == 1
    assert "(under Redis and Postgres) · On record: D1" in answer
    disputed = answer.text.partition("These disagree")[2].partition("Found more")[0]
    assert "200 jobs" in disputed
    assert "900 jobs. (under Postgres) · No source on record" in disputed
    assert "twice. · From talk, not a decision: Alice in #ops" in answer
    assert "I could not finish this one." in answer
    assert len(script.prompts("Redis", "look")) == 2


async def test_the_thread_stays_usable_and_the_answer_has_the_status_of_its_own_time(chat, script):
    held = script.hold("Redis", "report", "- We have agreed to move the queue to Redis.\n- Licences cost little.")
    asked = await chat.bob.says(ONE, wait=False)
    await reached(held)
    await chat.bob.says("What is a quokka?", under=asked, wait=False)
    await chat.until(lambda: len(chat.platform.unread) == 2)
    assert chat.replies()[1].text == "Noted."
    await chat.alice.types("/propose We move the queue to Redis.", wait=False)
    chat.reply()
    await release(chat, held)

    answer = chat.reply()
    assert "[1] We have agreed to move the queue to Redis." in answer
    assert "[2] Licences cost little." in answer
    assert "P1 is not agreed: We move the queue to Redis." in answer
    await chat.carol.says("@Alex clones draft 1.2", under=asked)
    draft = chat.reply()
    assert chat.read(lambda tx: tx.proposals.count()) == 1
    await chat.carol.clicks(draft, "Submit")
    assert any("P2" in each and "Licences cost little." in each for each in chat.replies())


async def test_the_limit_counts_clones_at_work_and_cancelling_frees_them(chat, script):
    held = [script.hold(name, "look") for name in ("Redis", "Postgres", "SQLite")]
    await chat.bob.says(ASK, wait=False)
    await reached(*held)
    await chat.bob.says("@Alex clones start Kafka; NATS", wait=False)
    await chat.until(lambda: len(chat.platform.unread) == 2)
    progress, refusal = chat.replies()
    assert "at most 4 for a person at once (MINUTEBOOK_CLONES)" in refusal.text.replace("`", "")

    card = stored(chat)[0].card
    cards.require(card, Act.SEARCH)
    for action in (Act.RUN, Act.PROPOSE, Act.WORK, Act.HANDOFF):
        with pytest.raises(Refused):
            cards.require(card, action)

    await chat.carol.clicks(progress, "Cancel", wait=False)
    assert "Only whoever asked" in chat.private(chat.carol)
    await chat.bob.clicks(progress, "Cancel")
    assert "cancelled" in chat.reply()
    assert "Redis: cancelled" in progress
    assert {read_handoff(each.card).state for each in stored(chat)} == {State.WITHDRAWN}
    await chat.bob.types("/minutebook clones start Kafka; NATS")
    root, _, answer = chat.replies()
    assert "NATS would do the job." in answer
    assert answer.place.thread == root.id


async def test_plain_words_cancel(chat, script):
    held = script.hold("Redis", "look")
    await chat.bob.dm.says(ONE, wait=False)
    await reached(held)
    await chat.bob.dm.says("Never mind.")
    assert ["cancelled" in each for each in chat.replies()] == [True, True]


async def test_options_come_from_earlier_in_the_thread(chat, script):
    root = await chat.alice.says("I see three ways: Redis, Postgres or SQLite.")
    await chat.bob.says("@Alex Look into these three options in the background", under=root)
    assert "I looked into Redis, Postgres and SQLite." in chat.replies()[1]

    root = await chat.alice.says("We could buy a van. Or we rent one.")
    script.will("", "turn", "- Buying\n- Renting")
    await chat.carol.says("@Alex look into both in the background", under=root)
    assert "I looked into Buying and Renting." in chat.replies()[1]
    await chat.alice.dm.says("Look into these three options in the background")
    assert "which options" in chat.reply()


async def test_a_clone_keeps_to_its_budget(chat, script):
    script.will("Redis", "look", Completion("SEARCH: more", prompt_tokens=20_000, answer_tokens=10))
    script.will("Kafka", "look", Completion("SEARCH: more", prompt_tokens=23_900, answer_tokens=10))
    await chat.bob.says("@Alex clones start Redis; Kafka")
    _, answer = chat.replies()
    assert "Redis would do the job." in answer
    assert "MINUTEBOOK_CLONE_TOKENS" in answer
    assert (len(script.prompts("Redis")), len(script.prompts("Kafka"))) == (2, 1)


async def test_a_source_deleted_midway_makes_them_start_again_without_it(chat, script):
    root = await chat.alice.says("Which queue?")
    secret = await chat.alice.says("The quokka deal needs one.", under=root)
    script.will("Redis", "look", "It is for the quokka deal.")
    held = script.hold("Redis", "report", "- Redis suits the quokka deal.")
    await chat.bob.says(ONE, under=root, wait=False)
    await reached(held)
    await chat.alice.deletes(secret, wait=False)
    assert stored(chat) == []
    await release(chat, held)

    _, answer = chat.replies()
    assert "Redis would do the job." in answer
    assert "quokka" not in script.prompts("Redis")[-1]
    assert not chat.on_disk("quokka")


async def test_a_new_reader_gets_nothing_from_a_channel_that_they_cannot_read(chat, script):
    (ops,) = await chat.channel("ops", chat.alice)
    await chat.gus.leaves("general")
    await ops.says("Redis is wanted by the quokka account.")
    script.will("Redis", "report", "- Redis is wanted by the quokka account.")
    held = script.hold("", "merge")
    await chat.bob.says(ONE, wait=False)
    await reached(held)
    assert "quokka" in script.prompts("Redis")[0]
    chat.platform.rooms["general"].members.add("gus")
    key, at = chat.platform.stamp()
    await chat.deliver(chat.platform, ChannelChanged(key=key, channel="general", at=at), wait=False)
    await release(chat, held)

    _, answer = chat.replies()
    assert "quokka" not in answer
    assert "quokka" not in script.prompts("Redis")[-1]


async def test_an_old_member_list_is_read_again_before_its_talk_is_used(chat, script):
    (ops,) = await chat.channel("ops", chat.alice)
    await chat.gus.leaves("general")
    await ops.says("Redis is wanted by the quokka account.")
    old = chat.clock.now() - timedelta(hours=2)
    await chat.store.write(lambda tx: tx.channels.update_where({"name": "ops"}, checked_at=old))
    await chat.bob.says(ONE)
    assert script.prompts("Redis") == []
    await chat.wait("5s")
    assert "quokka" in script.prompts("Redis")[0]
    assert len(chat.replies()) == 2


async def test_forget_me_takes_the_notes_and_the_progress(chat, script):
    script.will("Redis", "look", "A quokka of a thought.")
    held = script.hold("Redis", "report")
    await chat.bob.says(ONE, wait=False)
    await reached(held)
    await chat.until(lambda: chat.platform.unread)
    progress = chat.reply()
    await chat.bob.types("/forget me", wait=False)
    await release(chat, held)
    chat.private(chat.bob)
    assert progress.deleted
    assert not chat.on_disk("quokka")


async def test_a_fact_is_in_the_snapshot_and_is_named_as_a_source(chat, script):
    await chat.alice.types("/fact The shop runs on a single server.")
    await chat.bob.reacts(chat.reply())
    chat.replies()
    script.will("Redis", "report", "- Redis would share the one server. [F1]")
    await chat.bob.says(ONE)
    assert "Redis would share the one server. · On record: F1" in chat.replies()[1]
    assert "The shop runs on a single server." in script.prompts("Redis")[0]
