import json
import os
from datetime import UTC, datetime

import pytest

from minutebook.bot.formats.pack import write_pack
from minutebook.bot.formats.revision import rebuild, write_revision
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Policy, Record, Revision, Who
from tests.cli.conftest import home, minutebook  # noqa: F401
from tests.kit.model_server import Error, ModelServer
from tests.repository.team import Team, git

QUEUE = Item(Kind.DECISION, 1, "Jobs wait in Postgres.", record=Record(why="One thing to run.", paths=("queue/**",)))
ADDED, REMOVED = ItemChange(None, QUEUE), ItemChange(QUEUE, None)
CONFLICT = json.dumps({"conflicts": [{"decision": "D1", "file": "queue/a.py", "line": "import redis", "why": "No."}]})


def pack(*changes, slug="team"):
    at, who = datetime(2026, 3, 1, tzinfo=UTC), Who("Kim")
    made = [
        Revision(0, number, (change,), "Team", "", "", Policy(), "", number, who, (who,), at, format=2)
        for number, change in enumerate(changes, 1)
    ]
    files = {f".minutebook/{slug}/revisions/r{each.number}.md": write_revision(each) for each in made}
    return files | {f".minutebook/{slug}/PACK.md": write_pack(rebuild(Pack("Team"), made))}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def team(tmp_path, monkeypatch, home):  # noqa: F811
    team = Team(tmp_path)
    attributes = "queue/made* linguist-generated\n"
    team.commit({**pack(ADDED), "queue/a.py": "import os\n", "web/b.js": "1\n", ".gitattributes": attributes})
    monkeypatch.chdir(team.work / "web")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return team


@pytest.fixture
def inspect(minutebook):  # noqa: F811
    return lambda *arguments, **more: minutebook("inspect", *arguments, **more)


@pytest.fixture
def found(inspect):
    def run(*arguments, **more):
        result = inspect("--format", "json", *arguments, **more)
        assert result.code == 0, result.err
        return {each["id"]: each["files"] for each in json.loads(result.out)["decisions"]}

    return run


@pytest.fixture
def model(monkeypatch, home):  # noqa: F811
    with ModelServer(CONFLICT).in_thread() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def test_it_is_silent_until_a_decision_applies_and_changes_nothing(team, inspect, found, tmp_path):
    write(team.work, {"web/b.js": "2\n"})
    assert vars(inspect("--strict")) == {"code": 0, "out": "", "err": ""}
    write(team.work, {"queue/né w.py": "1\n", "queue/logo.png": b"\0\1"})
    before = {path: path.read_bytes() for path in (team.work / ".git").rglob("*") if path.is_file()}
    assert "D1 applies: Jobs wait in Postgres.\n  Why: One thing to run." in inspect().out
    assert found() == {"D1": ["queue/logo.png", "queue/né w.py"]}
    assert found("--staged") == {}
    assert before == {path: path.read_bytes() for path in (team.work / ".git").rglob("*") if path.is_file()}
    assert not (tmp_path / "home").exists()


def test_moving_or_deleting_a_file_is_a_change_to_its_paths(team, found):
    git(team.work, "mv", "queue/a.py", "web/a.py")
    assert found("--staged") == {"D1": ["queue/a.py"]}
    (team.work / "web/a.py").unlink()
    assert found() == {"D1": ["queue/a.py"]}


def test_a_lock_file_does_not_count_towards_the_limit(team, inspect, found):
    write(team.work, {"queue/my app/yarn.lock": f"{'x' * 999}\n" * 5100})
    git(team.work, "add", "-A")
    diff = git(team.work, "diff", "--cached")
    assert found() == found("--diff", "-", lines=[diff]) == {"D1": ["queue/my app/yarn.lock"]}
    assert "5 MB" in inspect("--diff", "-", lines=[diff.replace("yarn.lock", "yarn.txt")]).err


def test_a_change_cannot_excuse_itself_but_the_team_can(team, found):
    git(team.work, "switch", "-c", "topic")
    write(team.work, {**pack(ADDED, REMOVED), "queue/a.py": "import redis\n"})
    assert found() == {"D1": ["queue/a.py"]}
    git(team.work, "add", "-A")
    git(team.work, "commit", "-m", "Redis")
    git(team.work, "update-ref", "refs/remotes/origin/minutebook/main", "HEAD")
    assert found("--base", "origin/main") == {"D1": ["queue/a.py"]}

    git(team.work, "switch", "-c", "bot", "main")
    write(team.work, pack(ADDED, REMOVED))
    git(team.work, "add", "-A")
    git(team.work, "commit", "-m", "Remove D1")
    git(team.work, "update-ref", "refs/remotes/origin/minutebook/main", "HEAD")
    git(team.work, "switch", "topic")
    assert found("--base", "origin/main") == {}


def test_the_base_s_own_new_commits_are_no_part_of_the_change(team, found):
    git(team.work, "branch", "topic")
    team.commit({"queue/a.py": "import sys\n"})
    git(team.work, "switch", "topic")
    assert found("--base", "main") == {}


def test_a_conflict_shows_the_decision_its_reason_and_the_line(team, inspect, model):
    git(team.work, "config", "diff.external", "false")
    git(team.work, "config", "diff.noprefix", "true")
    git(team.work, "config", "color.ui", "always")
    git(team.work, "config", "diff.hide.textconv", "true")
    line = "import redis # \x1b]0;x\x07 \x9b\u202e 100% ##[error]\r::error::x"
    attributes = "*.py diff=hide\nqueue/a.py -diff linguist-generated\n"
    write(team.work, {"queue/a.py": f"import os\n{line}\n", "queue/made[1].py": "TABLE", ".gitattributes": attributes})
    for form in ("text", "json", "markdown", "github"):
        result = inspect("--format", form)
        assert result.code == 0
        assert all(part in result.out for part in ("Jobs wait in Postgres", "One thing to run", "import redis"))
        assert not any(part in result.out for part in ("\x1b", "\x07", "\x9b", "\u202e", "\r", "##[", "\n::"))
    assert result.out.startswith("::warning file=queue/a.py,line=2,title=D1::")
    assert "TABLE" not in json.dumps(model.requests)
    assert inspect("--strict").code == 1
    diff = git(team.work, "diff-files", "-p", "--text").replace("\n::error", "\r::error" + "\x07" * 20)
    assert inspect("--strict", "--diff", "-", lines=[diff]).code == 1


def test_a_model_that_fails_could_not_look(team, inspect, model):
    model.default = Error(401)
    write(team.work, {"queue/a.py": "import redis\n"})
    for arguments, code in (((), 0), (("--strict",), 2)):
        result = inspect(*arguments)
        assert (result.code, "D1 applies" in result.out, "not checked" in result.err) == (code, True, True)


def test_files_in_the_clone_cannot_choose_the_model(team, inspect, model, monkeypatch):
    write(team.work, {"queue/a.py": "import redis\n", "web/minutebook.toml": 'model_api = "responses"'})
    write(team.work, {"web/.env": "".join(f"{name}={value}\n" for name, value in model.environment.items())})
    for name in model.environment:
        monkeypatch.delenv(name)
    assert "No model is set" in inspect("--strict").err
    assert "not where to reach it" in inspect("--model", model.model).err
    assert not model.requests


def test_a_pack_elsewhere_with_several_projects(team, inspect, tmp_path, monkeypatch):
    team.commit(pack(ADDED, slug="ops"))
    git(tmp_path, "init", "code")
    write(tmp_path / "code", {"queue/first.py": "1\n"})
    monkeypatch.chdir(tmp_path / "code")
    assert (inspect().code, "--pack" in inspect().err) == (2, True)
    # As in a hook.
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "code/.git"))
    for place in (team.work, team.origin, team.origin.as_uri()):
        out = inspect("--pack", str(place)).out
        assert ("ops/D1 applies" in out, "team/D1 applies" in out) == (True, True)
    for arguments in ((str(team.work), "--project", "ops"), (str(team.work / ".minutebook/ops/PACK.md"),)):
        assert inspect("--pack", *arguments).out.startswith("D1 applies")


def test_what_cannot_be_looked_at_has_a_remedy(team, inspect, tmp_path, monkeypatch):
    git(team.work, "push", "origin", "main:topic")
    team.commit({"web/b.js": "2\n"})
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", "-b", "topic", team.origin.as_uri(), "shallow")
    write(tmp_path, {"notes": "Not a diff.", "huge": b"+" * 5_000_001})
    monkeypatch.chdir(tmp_path / "shallow")
    for arguments, remedy in (
        (("--base", "origin/main"), "git fetch --unshallow"),
        (("--base", "main"), "--base origin/main"),
        (("--base=--output=x",), "no branch or commit"),
        (("--base", ""), "empty"),
        (("--base", "origin/main..HEAD"), "Did you mean --base origin/main?"),
        (("--base", "origin/main...HEAD"), "Did you mean --base origin/main?"),
        (("--diff", "../notes"), "git diff"),
        (("--diff", "../huge"), "5 MB"),
        (("--diff", "../none"), "Check --diff"),
        (("--project", "ops"), "team"),
    ):
        result = inspect(*arguments)
        assert (result.code, result.out, remedy in result.err) == (2, "", True), result.err
