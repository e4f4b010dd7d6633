"""What the daemon decides for itself."""

import asyncio
import os
from contextlib import suppress

import psutil
import pytest

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.daemon.allowing import allowed_as, read_allow_list
from minutebook.adapters.daemon.checkout import Checkout
from minutebook.adapters.daemon.dialling import check_server
from minutebook.adapters.daemon.process import Limits, execute
from minutebook.adapters.daemon.protocol import Start
from minutebook.adapters.daemon.runner import Runner
from minutebook.adapters.daemon.terminal import visible
from minutebook.storage.records.daemons import Outcome
from tests.kit.daemons import git, new_checkout

LIMITS = Limits(30, 400)


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("make lint && make test", "make lint && make test"),
        ("git status", "git status"),
        ("pytest", ["pytest"]),
        ("pytest -k 'a or b' tests/a.py::test[1]", ["pytest", "-k", "a or b", "tests/a.py::test[1]"]),
        ("git status -s", None),
        ("pytest-other", None),
        ("A=1 pytest", None),
        ("pytest 'unclosed", None),
        ("pytest *", None),
        *((f"pytest -q{joint}date", None) for joint in ("; ", " && ", " | ", "\n", " > ", " $", " `")),
    ],
)
def test_the_allow_list_matches_whole_words_and_gives_no_shell(command, allowed):
    assert allowed_as(command, ["make lint && make test", "git status", "pytest *", "*", " *"]) == allowed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_allow_list_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "allow").write_bytes("pytest *\r\n# a comment\r\n\r\n  git status \r\n".encode(encoding))
    assert read_allow_list(tmp_path / "allow") == ["pytest *", "git status"]


@pytest.mark.parametrize(
    "server", ["http://bot.example", "ws://192.0.2.1:80", "http://127.0.0.1.example", "http://0.0.0.0"]
)
def test_an_unencrypted_server_is_refused(server):
    with pytest.raises(Problem, match="would not be encrypted"):
        check_server(server)


@pytest.mark.parametrize("server", ["bot.example", "http://localhost@bot.example", "https://bot.example:99999", ""])
def test_a_bad_server_is_explained(server):
    with pytest.raises(Problem, match="must be a URL"):
        check_server(server)


@pytest.mark.parametrize("server", ["https://bot.example/bot", "http://localhost:1", "http://[::1]:1"])
def test_loopback_and_tls_are_taken(server):
    assert check_server(server + "/") == server


def test_the_terminal_shows_what_would_hide_part_of_a_command():
    assert visible("ls\r\x1b[2K\u202e\u00a0é\n") == r"ls\r\x1b[2K\u202e\xa0é\n"


def test_only_a_settled_head_is_a_branch(tmp_path):
    top = new_checkout(tmp_path / "top")
    (top / "deep").mkdir()
    git(top, "worktree", "add", "-b", "side/ä", tmp_path / "side")
    checkout, linked = Checkout.around(top / "deep"), Checkout.around(tmp_path / "side")
    assert (checkout.top, checkout.branch(), linked.branch()) == (top, "main", "side/ä")

    git(top, "checkout", "--detach")
    assert checkout.branch() is None
    git(top, "checkout", "main")
    git(top, "commit", "--allow-empty", "-m", "More")
    git(top, "rebase", "--exec", "git checkout -b passing && false", "HEAD~", check=False)
    assert git(top, "branch", "--show-current") == "passing\n"
    assert checkout.branch() is None
    git(top, "rebase", "--abort")
    assert checkout.branch() == "main"


async def test_long_output_keeps_its_start_and_its_end(tmp_path):
    outcome, status, output = await execute("seq 200000; echo verdict >&2; exit 3", tmp_path, LIMITS, asyncio.Event())

    assert (outcome, status) == (Outcome.EXITED, 3)
    assert output.startswith("1\n2\n")
    assert output.endswith("200000\nverdict\n")
    assert "bytes left out" in output
    assert len(output) < 450


@pytest.mark.parametrize(("tail", "ending"), [("wait", Outcome.TIMED_OUT), ("true", Outcome.EXITED)])
async def test_what_a_command_started_ends_with_it(tmp_path, tail, ending):
    limits = Limits(0.5 if ending is Outcome.TIMED_OUT else 30, 400)
    outcome, _, output = await execute(f"sleep 100 & echo $!; {tail}", tmp_path, limits, asyncio.Event())

    assert outcome is ending
    with suppress(psutil.NoSuchProcess):
        assert not psutil.Process(int(output)).cmdline()


async def test_a_missing_program_is_an_ordinary_failure(tmp_path):
    assert (await execute([str(tmp_path / "absent")], tmp_path, LIMITS, asyncio.Event()))[:2] == (Outcome.EXITED, 127)


async def results_of(runner, *starts):
    results = asyncio.Queue()
    working = asyncio.create_task(runner.work(results.put))
    try:
        return [runner.take(start) or await results.get() for start in starts]
    finally:
        working.cancel()


async def test_a_run_sent_twice_runs_once_even_across_a_restart(tmp_path):
    start = Start(key="ab", number=1, command="echo x >> count", suggested=False)
    results = []
    for _ in range(2):
        results += await results_of(Runner(tmp_path, tmp_path, [start.command], LIMITS), start, start)

    assert [result.outcome for result in results] == [Outcome.EXITED] * 4
    assert (tmp_path / "count").read_text() == "x\n"


async def test_a_pipe_confirms_nothing(tmp_path, monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"y\n")
    os.close(writing)
    with os.fdopen(reading) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        start = Start(key="ab", number=1, command="touch ran", suggested=False)
        (result,) = await results_of(Runner(tmp_path, tmp_path, [], LIMITS), start)

    assert result.outcome is Outcome.UNCONFIRMED
    assert not (tmp_path / "ran").exists()


async def test_a_running_command_can_be_stopped(tmp_path):
    runner = Runner(tmp_path, tmp_path, ["cat gate"], LIMITS)
    os.mkfifo(tmp_path / "gate")
    running = asyncio.create_task(results_of(runner, Start(key="ab", number=1, command="cat gate", suggested=False)))
    with await asyncio.to_thread((tmp_path / "gate").open, "w"):
        runner.stop("ab")
        assert (await running)[0].outcome is Outcome.STOPPED
