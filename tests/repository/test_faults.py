"""No fault in the repository is permanent, and none is silent."""

import shutil
from dataclasses import replace

import pytest

from minutebook.adapters.backup.archive import write_backup
from minutebook.adapters.cli.project_work import connect
from minutebook.adapters.cli.repository_health import damage, stuck
from minutebook.bot.features.work import workers
from minutebook.bot.formats import knowledge
from minutebook.bot.reads.facts import knowledge_of
from minutebook.bot.workers import repository_facts, repository_pack
from minutebook.storage.queries.upstream import save_upstream, upstream_of
from tests.facts.conftest import push_branch
from tests.repository.team import Team, git

pytestmark = pytest.mark.slow

FOLDER = ".minutebook/team"


async def set_repository(chat, team, **options):
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin), **options)
    await chat.tick()


@pytest.fixture
async def team(chat, tmp_path):
    team = Team(tmp_path, "master")
    team.commit({"code.py": "1"})
    await set_repository(chat, team)
    await chat.agree("We deploy on Tuesdays.")
    return team


async def diagnosis(chat):
    project = chat.read(lambda tx: tx.projects.find(slug="team"))
    return " ".join([*await damage(chat.home / "repos", project), *chat.read(lambda tx: stuck(tx, project))])


def fail(*arguments, **options):
    raise ZeroDivisionError


@pytest.mark.parametrize("description", [r'"x \U99999999"', r'"x \U00110000"', "trips the reader"])
async def test_a_bad_skill_is_left_out_and_named(chat, team, description, monkeypatch):
    read = knowledge.read_skill
    monkeypatch.setattr(knowledge, "read_skill", lambda name, text: (fail if "trips" in text else read)(name, text))
    bad, good = (f"{FOLDER}/skills/{name}/SKILL.md" for name in ("bad", "good"))
    team.commit({bad: f"---\ndescription: {description}\n---\nDo.", good: "---\ndescription: Ship\n---\nDo."})
    await chat.wait("11m")
    assert "skills/bad/SKILL.md" in chat.reply().text
    assert bad in await diagnosis(chat)
    assert [skill.name for skill in chat.read(lambda tx: knowledge_of(tx, 1, "")).skills] == ["good"]
    assert ", pushed." in (await chat.agree("Prices are in euros.")).text
    team.commit({bad: None})
    await chat.wait("5m")
    assert not await diagnosis(chat)


async def test_a_pass_that_raises_comes_round_again(chat, team, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(repository_pack, "survey_of", fail)
        card = await chat.agree("Prices are in euros.")
        assert "ZeroDivisionError" in await diagnosis(chat)
    await chat.wait("11s")
    assert f"Commit {team.tip()[:7]}, pushed." in card.text
    assert not await diagnosis(chat)


@pytest.mark.parametrize(
    ("module", "name"),
    [(workers, "catch_up"), (repository_facts, "exchange"), (repository_pack, "propose_edits")],
)
async def test_a_part_that_keeps_raising_holds_up_no_revision(chat, team, monkeypatch, module, name):
    with monkeypatch.context() as patch:
        patch.setattr(module, name, fail)
        await chat.restart()
        assert "The rest goes on" in chat.reply().text
        assert ", pushed." in (await chat.agree("Prices are in euros.")).text
        assert "Skipped" in await diagnosis(chat)
    await chat.wait("5m")
    assert not await diagnosis(chat)


@pytest.mark.parametrize("earlier_version", [False, True])
async def test_a_renamed_default_branch_is_followed(chat, team, earlier_version):
    if earlier_version:
        await chat.store.write(lambda tx: save_upstream(tx, replace(upstream_of(tx, 1), tip="", follows_default=False)))
    git(team.origin, "branch", "-m", "master", "main")
    await chat.alice.types("/propose Prices are in euros.")
    await chat.bob.reacts(card := chat.reply())
    assert "default branch is now main" in chat.replies()[-1].text
    assert team.branches() == ["main"]
    assert team.subjects("main") == [
        "Work",
        "Decide: We deploy on Tuesdays (team D1, r1)",
        "Decide: Prices are in euros (team D2, r2)",
    ]
    assert f"Commit {team.tip('main')[:7]}, pushed." in card.text


async def test_a_new_default_is_followed_while_the_old_branch_stays(chat, team):
    git(team.origin, "branch", "main", "master")
    git(team.origin, "symbolic-ref", "HEAD", "refs/heads/main")
    await chat.wait("5m")
    assert "default branch is now main" in chat.reply().text
    await chat.agree("Prices are in euros.")
    assert (team.subjects("master")[-1], team.subjects("main")[-1]) == (
        "Decide: We deploy on Tuesdays (team D1, r1)",
        "Decide: Prices are in euros (team D2, r2)",
    )


@pytest.mark.parametrize("other_default", [False, True])
async def test_a_branch_that_has_vanished_is_made_anew_only_by_the_operator(chat, team, other_default):
    if other_default:
        git(team.origin, "branch", "old", "master~1")
        git(team.origin, "symbolic-ref", "HEAD", "refs/heads/old")
    git(team.origin, "update-ref", "-d", "refs/heads/master")
    await chat.wait("6m")
    assert "no longer has the branch master" in chat.reply().text
    card = await chat.agree("Prices are in euros.")
    assert "not pushed yet" in card.text
    assert "master" not in team.branches()
    assert "--branch" in await diagnosis(chat)
    await set_repository(chat, team)
    assert "euros" in team.show(f"{FOLDER}/PACK.md", "old" if other_default else "master")
    assert not await diagnosis(chat)


def cut_power(chat, pattern):
    files = [path for path in (chat.home / "repos/team.git").glob(pattern) if path.is_file()]
    assert files
    for path in files:
        path.unlink()
        path.touch()


@pytest.mark.parametrize("pattern", ["objects/*/*", "refs/heads/main", "HEAD"])
async def test_a_damaged_clone_is_rebuilt(chat, team, pattern):
    cut_power(chat, pattern)
    assert "is damaged" in await diagnosis(chat)
    assert ", pushed." in (await chat.agree("Prices are in euros.")).text
    assert team.subjects() == [
        "Work",
        "Decide: We deploy on Tuesdays (team D1, r1)",
        "Decide: Prices are in euros (team D2, r2)",
    ]
    assert not await diagnosis(chat)


@pytest.mark.parametrize("lost", ["everything", "one file"])
async def test_with_no_remote_a_damaged_clone_is_left_out_of_a_backup_and_rebuilt(chat, tmp_path, lost):
    await chat.agree("We deploy on Tuesdays.")
    blob = chat.git("rev-parse", f"main:{FOLDER}/revisions/r1.md").strip()
    cut_power(chat, "objects/*/*" if lost == "everything" else f"objects/{blob[:2]}/{blob[2:]}")
    warnings, file = [], tmp_path / "backup.tar.gz"
    assert await write_backup(chat.store, chat.home / "repos", file, warn=warnings.append) == 0
    assert file.exists()
    assert "clone of team is damaged" in warnings[0]
    await chat.agree("Prices are in euros.")
    assert chat.git("log", "--format=%s").splitlines() == [
        "Decide: Prices are in euros (team D2, r2)",
        "Decide: We deploy on Tuesdays (team D1, r1)",
    ]
    assert (chat.home / "repos/team.damaged").is_dir()
    assert not await diagnosis(chat)


async def test_a_branch_that_loses_a_folder_in_the_clone_keeps_its_rules(chat, team):
    git(team.work, "pull", "--ff-only", "origin", "master")
    team.commit({"AGENTS.md": "Indent with tabs.\n"})
    push_branch(team, "spike", {f"{FOLDER}/skills/README.md": "None yet.\n", "AGENTS.md": "Indent with spaces.\n"})
    await chat.wait("6m")
    lost = chat.git("rev-parse", "origin/spike^{tree}").strip()
    (chat.home / "repos/team.git/objects" / lost[:2] / lost[2:]).unlink()
    await chat.restart()
    assert "spaces" in str(chat.read(lambda tx: knowledge_of(tx, tx.projects.find(slug="team").id, "spike")))


async def test_a_remote_that_is_down_costs_no_clone(chat, team):
    shutil.rmtree(team.origin)
    await chat.agree("Prices are in euros.")
    await chat.wait("2m")
    assert "1 revision not pushed" in await diagnosis(chat)
    assert not (chat.home / "repos/team.damaged").exists()


@pytest.mark.parametrize("how", ["delete", "revert", "revert a fact", "delete, protected"])
async def test_what_is_undone_in_git_is_put_back_with_one_line(chat, team, how):
    if how == "revert a fact":
        await chat.alice.says("@Alex fact: Staging runs on heron.")
        chat.replies()
    else:
        await chat.agree("Prices are in euros.")
    before = git(team.origin, "rev-parse", "master^{tree}")
    if "protected" in how:
        team.protect()
    if "delete" in how:
        team.commit({f"{FOLDER}/revisions/r2.md": None})
    else:
        git(team.work, "pull", "origin", "master")
        git(team.work, "revert", "--no-edit", "HEAD")
        git(team.work, "push", "origin", "master")
    await chat.wait("11m")
    (line,) = [each.text for each in chat.replies() if "I may not push" not in each.text]
    assert "Dana removed an approved change" in line
    assert "propose remove" in line
    branch = "minutebook/master" if "protected" in how else "master"
    assert git(team.origin, "rev-parse", f"{branch}^{{tree}}") == before
    assert not chat.read(lambda tx: tx.proposals.waiting(1))
