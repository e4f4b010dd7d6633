"""The core runs without any one feature, others can join it, and only actions write."""

import ast
import importlib
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from minutebook._old_paths import MOVED
from minutebook.bot import hooks
from minutebook.bot.features import FEATURES
from minutebook.bot.jobs import Job

ROOT = Path(__file__).parents[2]
CORE = [f"tests/{name}" for name in ("conversations", "facts", "repository", "search", "backup", "terminal")]
CHAT = """
import sys
from minutebook.bot.features import FEATURES
gone = [name for name, needs in FEATURES.items() if {name, *needs} & set(sys.argv[1:])]
for name in gone:
    del FEATURES[name]
    sys.modules[f"minutebook.bot.features.{name}"] = None  # Importing it now fails.
from minutebook.adapters.cli.main import main
sys.argv[1:] = ["chat"]
main()
"""
STORY = "/propose We deploy on Tuesdays.\n/as bob\n/approve P1\n@Alex when do we deploy?\n/minutebook forget me\n"


def chat_without(home, *features, path=(), lines=STORY):
    paths = os.pathsep.join(map(str, [ROOT / "src", *path]))
    environment = {"PATH": os.environ["PATH"], "MINUTEBOOK_HOME": str(home / "home"), "PYTHONPATH": paths}
    command = [sys.executable, "-c", CHAT, *features]
    return subprocess.run(command, input=lines, cwd=home, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "features", [list(FEATURES), *(pytest.param([name], marks=pytest.mark.slow) for name in FEATURES)], ids="+".join
)
def test_the_bot_runs_without_features(tmp_path, features):
    done = chat_without(tmp_path, *features)
    assert (done.returncode, done.stderr) == (0, "")
    assert "The pack is now r1" in done.stdout
    assert "went wrong" not in done.stdout


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("features", [list(FEATURES), *([name] for name in FEATURES)], ids="+".join)
def test_the_cores_tests_pass_without_a_feature(features):
    """They all run with every feature off. Those which that skips then run with each feature off by itself."""
    chosen = [*(f"--without={name}" for name in features), *(["-m", "needs"] if len(features) == 1 else [])]
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *chosen, *CORE]
    environment = {name: value for name, value in os.environ.items() if name not in ("CI", "SLOW", "TEST_POSTGRES_URL")}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]


def install(folder, source):
    (folder / "guest-1.dist-info").mkdir()
    (folder / "guest-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: guest\nVersion: 1\n")
    (folder / "guest-1.dist-info/entry_points.txt").write_text(f"[{hooks.ENTRY_POINTS}]\nguest = guest\n")
    (folder / "guest.py").write_text(source)


@pytest.mark.slow
def test_the_manuals_feature_joins_from_another_package(tmp_path):
    from tests.docs.test_examples import examples

    (block,) = examples(
        lambda b: (b.page, b.heading, b.language) == ("docs/architecture.md", "Adding a feature", "python")
    )
    install(tmp_path, block.text)
    lines = "@Alex motto: Ship small.\n@Alex digest\n/minutebook forget me\n@Alex digest\n"
    before, _, after = chat_without(tmp_path, path=[tmp_path], lines=lines).stdout.partition("forget me")
    assert "Motto: Ship small." in before
    assert "Ship small" not in after


@pytest.mark.slow
def test_a_feature_that_cannot_be_loaded_stops_the_start(tmp_path):
    install(tmp_path, "import nothing_of_that_name")
    done = chat_without(tmp_path, path=[tmp_path])
    assert done.returncode == 1
    assert done.stderr.startswith("The feature guest cannot be loaded (ModuleNotFoundError")


def test_two_jobs_cannot_share_a_name():
    with pytest.raises(TypeError, match="has a job named Tidy already"):

        @dataclass(frozen=True)
        class Tidy(Job):
            pass


def test_old_paths_give_the_same_objects():
    def find(path):
        module, _, name = path.partition(":")
        found = importlib.import_module(f"minutebook.{module}")
        return getattr(found, name) if name else found

    assert [old for old, new in MOVED.items() if find(old) is not find(new)] == []


WRITES = {
    "add",
    "add_past",
    "append",
    "cancel",
    "delete",
    "finish",
    "link",
    "set",
    "skip_ids",
    "update",
    "update_where",
}


def writes_in(source):
    """The lines that call something like `tx.votes.add`."""
    calls = (node.func for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return [
        call.lineno
        for call in calls
        if isinstance(call, ast.Attribute)
        and call.attr in WRITES
        and isinstance(call.value, ast.Attribute)
        and ast.unparse(call.value.value).split(".")[-1] == "tx"
    ]


def test_only_actions_write():
    assert writes_in("call.tx.votes.add(vote)\ntx.votes.find(id=1)\nseen.add(1)") == [1]
    files = (file.relative_to(ROOT) for top in ("bot", "adapters") for file in (ROOT / top).rglob("*.py"))
    # `check` fills a scratch database, and `doctor` tries whether the real one can be written to.
    exempt = ("adapters/check/", "adapters/cli/diagnosis.py")
    others = (f for f in files if "actions" not in f.with_suffix("").parts and not f.as_posix().startswith(exempt))
    assert [f"{file}:{line}" for file in others for line in writes_in((ROOT / file).read_text(encoding="utf-8"))] == []
