from datetime import timedelta

import pytest

from minutebook.adapters.cli.project_work import connect
from minutebook.bot.features.inspection.rules.paths import places_in, suggested
from minutebook.storage.records.pack import Item, Kind, Record
from minutebook.storage.records.places import Role
from tests.repository.team import Team

FILES = (
    "Dockerfile README.md bin/run src/queue/worker.py src/queue/retry.py src/billing/invoice.py src/start.py "
    "src/rate_limit.py web/CheckoutForm/index.tsx a/models/x.py b/models/x.py c/models/x.py d/models/x.py 2024/x.md "
    "src/queue/jobs.py src/work/items.py"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The job queue stays on Postgres.", ["src/queue/**"]),
        ("A queue worker tries three times.", ["src/queue/**"]),
        ("src/queue/retry.py has no dependencies.", ["src/queue/retry.py"]),
        ("The Dockerfile pins its base image.", ["Dockerfile"]),
        ("Rate limits are per account.", ["src/rate_limit.py"]),
        ("The checkout form has one page.", ["web/CheckoutForm/**"]),
        ("Nothing in billing/ uses floats.", ["src/billing/**"]),
        ("Nobody works on Fridays.", []),
        ("We work from home.", []),
        ("Billing questions go to Kim.", []),
        ("Meetings start at ten.", []),
        ("We run the retro on Fridays.", []),
        ("Models are frozen.", []),
        ("The 2024 budget is closed.", []),
    ],
)
def test_what_is_suggested(text, expected):
    decision = Item(Kind.DECISION, 0, text, record=Record(why="Billing asked for it."))
    assert suggested(decision, tuple(places_in(FILES.split()))) == expected


def test_a_topic_is_enough():
    decision = Item(Kind.DECISION, 0, "Money is in cents.", record=Record(topic="billing"))
    assert suggested(decision, tuple(places_in(FILES.split()))) == ["src/billing/**"]


@pytest.fixture
async def team(chat, tmp_path):
    team = Team(tmp_path)
    team.commit({"src/queue/jobs.py": "1", "README.md": "Shop"})
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin))
    await chat.gus.leaves("general")
    await chat.tick()
    return team


async def test_only_the_proposer_takes_the_paths_with_one_press(chat, team):
    await chat.alice.says("@Alex propose: The job queue stays on Postgres. why: one thing to run")
    card = chat.card()
    assert "amend P1: paths: src/queue/**" in card.text
    await chat.bob.clicks(card, "Add paths")
    assert "P1" in chat.private(chat.bob).text
    await chat.alice.clicks(card, "Add paths")
    card = chat.card()
    assert "Is this about code?" not in card.text
    await chat.bob.clicks(card, "Approve")
    chat.replies()
    assert chat.pack.items[0].record == Record(why="one thing to run", paths=("src/queue/**",))


async def test_a_full_stop_is_no_part_of_a_path(chat):
    await chat.agree("Jobs wait in Postgres. paths: queue.yml, `src/queue/**`. why: One thing to run.")
    await chat.agree("Money is in cents. paths: src/billing/.")
    assert [each.record.paths for each in chat.pack.items] == [("queue.yml", "src/queue/**"), ("src/billing/",)]


@pytest.mark.parametrize("role", [Role.GUEST, Role.MEMBER])
async def test_no_name_is_shown_where_an_outsider_reads(chat, team, role):
    await chat.alice.says("@Alex propose: The job queue stays on Postgres.")
    before = chat.card()
    assert "src/" in before.text
    await chat.person("Olga", role).joins("general")
    await chat.tick()
    await chat.alice.says("@Alex propose: The job queue is drained nightly.")
    assert "src/" not in chat.card().text + before.text


async def test_the_digest_notes_once_the_paths_that_used_to_match(chat, team):
    await chat.agree("The queue stays on Postgres. paths: src/queue/**")
    await chat.agree("The app is written in Swift. paths: ios/**")
    await chat.alice.says("@Alex digest at every day 9:00 UTC")

    async def notes_of_a_day():
        for hours in (12, 12):
            chat.clock.advance(timedelta(hours=hours))
            await chat.tick()
        return [each.text for each in chat.replies() if "no longer" in each.text]

    assert not await notes_of_a_day()
    team.commit({"src/queue/jobs.py": None, "src/tasks/jobs.py": "1"})
    (note,) = await notes_of_a_day() + await notes_of_a_day()
    assert "The paths of D1 no longer match" in note
