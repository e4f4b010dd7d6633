import pytest

from minutebook.bot.features.clones.formats import Wish, read_wish
from minutebook.bot.features.clones.rules.merging import Finding, merge
from minutebook.storage.records.clones import Point

THREE = ("Redis", "Postgres", "SQLite")


@pytest.mark.parametrize(
    "text",
    [
        "Look into these three options in the background: Redis, Postgres and SQLite.",
        "Look into these three options in the background\n1. Redis\n2. Postgres\n   - with pgmq\n3. SQLite",
        "We need a queue. Could you research Redis, Postgres, or SQLite in the background, please?",
        "compare Redis vs Postgres vs SQLite in the background and report back",
        "In the background, look into these: 1) Redis, 2) Postgres, and 3) SQLite",
        "Options:\n- **Redis**\n- Postgres\n- SQLite\nLook into them in the background.",
        "Look into these options: Redis; Postgres; SQLite in the background",
        "Look into these three options in the background. Redis, Postgres, SQLite",
        "Look into these three options (Redis, Postgres, SQLite) in the background",
        "请在后台研究一下这三个方案：Redis、Postgres和SQLite",
        "/minutebook clones start Redis; Postgres; SQLite; redis",
    ],
)
def test_the_options_are_read_from_the_message(text):
    assert read_wish(text).subjects == THREE


def test_a_comma_in_brackets_or_a_figure_parts_nothing():
    wish = read_wish("clones start Redis (hosted, or ours), a cap of 1,000 jobs")
    assert wish.subjects == ("Redis (hosted, or ours)", "a cap of 1,000 jobs")


@pytest.mark.parametrize(("named", "count"), [("these three options", 3), ("both", 2), ("Kim's ideas", None)])
def test_options_may_be_elsewhere(named, count):
    assert read_wish(f"Look into {named} in the background") == Wish((), count)


@pytest.mark.parametrize(
    "text",
    [
        "Look into why the export hangs in the background.",
        "Look at the logo in the background of the slide",
        "Can you look at what is running in the background?",
        "Don't look into these options in the background",
        "Kim will look into it in the background",
        "Look into Redis and Postgres",
    ],
)
def test_other_talk_of_a_background_forks_nothing(text):
    assert read_wish(text) is None


def merged(one, other, **hints):
    found = merge([Finding(Point(one), ("Redis",)), Finding(Point(other), ("Kafka",))], **hints)
    return "disputed" if found.disputes else "folded" if len(found.others) == 1 else "apart"


@pytest.mark.parametrize(
    ("one", "other", "outcome"),
    [
        ("The team has two servers.", "the team has two servers", "folded"),
        ("The budget covers hosting.", "The budget doesn't cover hosting.", "disputed"),
        ("Peak load is 200 jobs a second.", "Peak load is 900 jobs a second.", "disputed"),
        (
            "Redis needs its own server and a nightly backup.",
            "Kafka needs its own server and a nightly backup.",
            "apart",
        ),
        ("Writes on the shared disk are fast under load.", "Writes on the shared disk are slow under load.", "apart"),
        ("It needs a server.", "It needs no server.", "apart"),
    ],
)
def test_only_the_same_claim_is_folded(one, other, outcome):
    assert merged(one, other) == outcome


def test_a_model_can_add_a_disagreement_and_cannot_hide_one():
    assert merged("Disks are fast.", "Disks are slow.", opposed={(0, 1)}) == "disputed"
    assert merged("The budget is tight.", "Our budget leaves little room.", same={(0, 1)}) == "folded"
    assert merged("We have a budget.", "We have no budget.", same={(0, 1)}) == "disputed"
    assert merged("The budget is tight.", "Kim knows Erlang.", same={(0, 1), (1, 7)}) == "apart"
