"""A decision's reasons, dates and the rest: typed as labelled lines, shown on its card, and approved with it."""

from datetime import date

import pytest

from minutebook.bot.formats.wishes import read_wishes
from minutebook.storage.records.pack import Record
from tests.conversations.test_sides import join

WHOLE = """We use Postgres for the job queue.
why: one less system to run
instead of: SQS (lock-in; cost); Redis streams
topic: infra
paths: src/queue/**, deploy/queue.yml
replaces: D1
until: 5 January
review: in 6 months
date: 2026-11-02
source: https://example.com/notes"""


def records(chat):
    return {item.id: item.record for item in chat.pack.items}


async def test_a_record_is_on_the_card_and_is_published_with_its_text(chat):
    await chat.agree("We use SQS.")
    await chat.alice.types(f"/propose {WHOLE}")
    card = chat.reply()
    for line in ("Why: one less", "Instead of: SQS (lock-in; cost); Redis", "Topic: infra", "Paths: src/queue/**, dep"):
        assert line in card
    for line in (
        "Until: Wed 5 Jan 2028",
        "Review: Wed 1 Sep 2027",
        "Date: Mon 2 Nov 2026",
        "In place of D1:\nWe use SQS",
    ):
        assert line in card

    await chat.bob.reacts(card)

    assert "D1 is replaced by D2. D1 said: We use SQS" in chat.reply()
    assert chat.pack.revision == 2
    assert records(chat) == {
        "D2": Record(
            "one less system to run",
            ("SQS (lock-in; cost)", "Redis streams"),
            "infra",
            ("src/queue/**", "deploy/queue.yml"),
            (1,),
            date(2028, 1, 5),
            date(2027, 9, 1),
            date(2026, 11, 2),
            "https://example.com/notes",
        )
    }
    assert chat.read(lambda tx: tx.revisions.former(tx.projects.find(slug="team")))[1].successors == (2,)


@pytest.mark.parametrize(
    "text",
    [
        "Use Redis.\nReason: it is fast\nAlternatives considered:\n- Kafka\n- SQS\nSupersedes D1",
        "Use Redis.\n- **Why:** it is fast\n- **Alternatives**: Kafka; SQS\n- This supersedes D1.",
        "Use Redis. Why: it is fast; instead of: Kafka; SQS. This replaces D1.".replace("SQS.", "SQS;"),
        "Use Redis.\n\n原因：it is fast\n备选方案：Kafka；SQS\n取代 D1",
    ],
)
async def test_labels_as_people_write_them(chat, text):
    await chat.agree("Use files.")
    await chat.agree(text)
    (item,) = chat.pack.items
    assert (item.text, item.record) == ("Use Redis.", Record("it is fast", ("Kafka", "SQS"), replaces=(1,)))


@pytest.mark.parametrize(
    "text",
    [
        "Review: every change needs two readers.",
        "Source: control everything.",
        "The new logo replaces D1 on the shirts.",
        "We ask why: it helps.",
        "Use this:\n```\ndate: 2027\n```",
        "question: Which host? source: unknown",
    ],
)
def test_a_label_that_is_part_of_the_text_stays_there(text):
    (wish,) = read_wishes(text)
    assert wish.lines == ()
    assert text.endswith(wish.text)


async def test_each_line_belongs_to_the_decision_above_it(chat):
    await chat.agree("Use tabs.\nwhy: habit\nUse Redis.\nwhy: speed,\nand we know it\ntopic: Infra\nUse Go.")
    await chat.agree("change D3 topic: infra")
    assert records(chat) == {
        "D1": Record("habit"),
        "D2": Record("speed,\nand we know it", topic="Infra"),
        "D3": Record(topic="Infra"),
    }


@pytest.mark.parametrize(
    ("text", "until"),
    [
        ("Code freeze until 5 January.", date(2028, 1, 5)),
        ("Code freeze until 5 January\nuntil: none", None),
        ("We open from Monday until Friday.", None),
        ("We retry until 3 attempts have failed.", None),
        ("The desk is staffed until 6pm.", None),
    ],
)
async def test_an_end_in_the_text_is_put_on_the_card(chat, text, until):
    card = await chat.agree(text)
    assert (records(chat)["D1"].until, "Until:" in card) == (until, until is not None)


async def test_changing_a_field_keeps_the_rest_and_clears_the_votes(chat):
    await chat.agree("Use files.")
    await chat.agree("Use Redis.\nwhy: speed\ntopic: infra")
    await chat.agree("policy quorum 2")
    await chat.alice.types("/propose change D2: Use Redis 7.\nwhy: streams\nreplaces: D1")
    first = chat.reply()
    assert "Why: speed → streams" in first
    await chat.bob.reacts(first)
    await chat.alice.types("/minutebook amend P4: topic: none\nreplaces: none")
    second = chat.reply()
    assert "Topic: infra → none" in second
    assert "D1" not in second.text.partition("What changed")[0]

    await chat.carol.reacts(second)
    assert chat.pack.revision == 3
    await chat.bob.reacts(second)
    chat.replies()
    assert records(chat) == {"D1": Record(), "D2": Record("streams")}
    assert chat.pack.items[1].text == "Use Redis 7."


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("replaces: D9", "replaces names D9"),
        ("replaces: the old one", "replaces takes the ids"),
        ("until: 4/5", "The date in until could be"),
        ("review: whenever", "date in review"),
        ("paths: src/[a-", "in paths"),
        ("paths: ../secrets", "in paths"),
        ("topic: " + "x" * 61, "topic is too long"),
        ("why: " + "so " * 900, "why is too long"),
        ("why:", "why is empty"),
    ],
    ids=lambda each: each[:20],
)
async def test_a_bad_field_is_named_and_the_text_is_given_back(chat, line, says):
    await chat.alice.types(f"/propose Use Redis.\n{line}")
    reply = chat.private(chat.alice)
    assert says in reply
    assert f"Use Redis.\n{line.strip()}" in reply
    assert not chat.read(lambda tx: tx.proposals.where())


async def test_with_two_sides_a_record_crosses_only_after_its_preview(chat):
    agency = await chat.channel("agency", chat.alice, chat.bob, private=True)
    client = await chat.channel("client", *(chat.person(name, channel=None) for name in ("Cleo", "Dan")), private=True)
    await join(chat, client[0], agency[0])
    await agency[0].types("/propose Launch in May.\nwhy: our margin is thin")
    preview = chat.private(agency[0])
    assert "Why: our margin is thin" in preview

    await agency[0].clicks(preview, "Submit")
    assert {each.place.channel for each in chat.replies() if "our margin" in each} == {"agency", "client"}
