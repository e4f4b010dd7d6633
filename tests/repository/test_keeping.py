"""A pack goes to the channels that it belongs to, and to none that only shares their name."""

import shutil

import pytest

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.project_work import connect, give
from minutebook.storage.records.places import Visibility
from tests.kit.chat import Chat
from tests.kit.platform import Room
from tests.repository.team import Team

pytestmark = pytest.mark.slow

SECRET = "We buy Initech."


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.commit({"code.py": "1"})
    return team


@pytest.fixture
async def new(tmp_path, empty_database):
    """A second bot, with a database of its own. It has not started."""
    (home := tmp_path / "new").mkdir()
    new = Chat(home, f"sqlite:///{shutil.copy(empty_database, home)}")
    yield new
    await new.stop()


async def set_repository(chat, slug, team, **options):
    report = await connect(chat.store, chat.options, chat.home / "repos", slug, str(team.origin), **options)
    await chat.tick()
    return report


@pytest.fixture
async def leads(chat, team):
    alice, bob = await chat.channel("leads", chat.alice, chat.bob, private=True)
    await set_repository(chat, "leads", team)
    await chat.agree(SECRET, alice, bob)


async def another_leads(chat, *people):
    chat.platform.rooms["other"] = Room("leads", Visibility.PRIVATE, {each.id for each in people}, joined=False)
    await people[0].at("other").invites_bot()
    chat.replies()
    return [each.at("other") for each in people]


async def sees_secret(person):
    person.chat.replies()
    await person.says("@Alex pack")
    return SECRET in person.chat.reply().text


@pytest.mark.parametrize(("confirmer", "keeper"), [("operator", True), ("approver", True), ("approver", False)])
async def test_a_recovered_private_pack_waits_for_a_confirmation(leads, team, new, confirmer, keeper):
    if not keeper:
        team.commit({".minutebook/leads/keeper.json": None})
    await new.start()
    assert "project give leads CHANNEL" in await set_repository(new, "leads", team)
    carol, gus = await another_leads(new, new.carol, new.gus)
    assert not await sees_secret(gus)
    for stranger in (carol, new.alice):
        await stranger.says("@Alex project join leads")
        assert "I have no project" in new.reply().text
        assert not await sees_secret(stranger)

    (bob,) = await new.channel("board", new.bob, private=True)
    if confirmer == "operator":
        await new.store.write(give, "leads", "#board")
        await new.tick()
    else:
        await bob.says("@Alex project join leads")
    assert "now belongs to" in new.reply().text
    assert await sees_secret(bob)
    alice = new.alice.at("board")
    await new.alice.joins("board")
    assert ", pushed." in (await new.agree("We sell Globex.", alice, bob)).text


@pytest.mark.parametrize("keeper", [True, False])
async def test_a_private_channel_that_has_the_name_already_is_refused_the_pack(leads, team, new, keeper):
    if not keeper:
        team.commit({".minutebook/leads/keeper.json": None})
    await new.start()
    _, gus = await another_leads(new, new.carol, new.gus)
    with pytest.raises(Problem, match="--adopt"):
        await set_repository(new, "leads", team)
    assert not await sees_secret(gus)
    await set_repository(new, "leads", team, adopt=True)
    assert await sees_secret(gus)


async def test_a_clone_that_outlived_its_database_waits_for_a_confirmation(leads, chat, new):
    shutil.copytree(chat.home / "repos", new.home / "repos")
    await new.start()
    _, gus = await another_leads(new, new.carol, new.gus)
    await new.wait("1m")
    assert not await sees_secret(gus)
    await new.store.write(give, "leads", "leads")
    await new.tick()
    assert await sees_secret(gus)


@pytest.fixture
async def staging(new):
    new.platform.rooms["sandbox"] = new.platform.rooms.pop("general")
    new.alice, new.bob = new.alice.at("sandbox"), new.bob.at("sandbox")
    await new.start()
    await new.alice.says("@Alex pack")
    new.replies()
    return new


async def test_a_second_bot_with_the_same_project_is_refused_unless_it_replaces_the_first(chat, team, staging):
    await set_repository(chat, "team", team)
    await chat.agree("We deploy on Tuesdays.")
    with pytest.raises(Problem, match="another repository"):
        await set_repository(staging, "team", team)
    assert staging.pack.revision == 0

    await set_repository(staging, "team", team, adopt=True)
    staging.replies()
    assert ", pushed." in (await staging.agree("Prices are in euros.")).text
    await chat.wait("5m")
    assert "kept by a bot in other channels" in chat.reply().text
    assert chat.pack.revision == 1


async def test_of_two_bots_that_began_with_an_empty_repository_the_second_stops(chat, team, staging):
    for each in (chat, staging):
        await set_repository(each, "team", team)
    await chat.agree("We deploy on Tuesdays.")
    await staging.wait("6m")
    assert "kept by a bot in other channels" in staging.reply().text
    assert "not pushed yet" in (await staging.agree("A test.")).text
    await chat.wait("5m")
    assert [[item.text for item in each.pack.items] for each in (chat, staging)] == [
        ["We deploy on Tuesdays."],
        ["A test."],
    ]
