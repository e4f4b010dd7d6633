"""Daemons, the commands that they run, and the notes that they keep."""

import re
from collections.abc import Sequence

from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.text import bullets, paragraphs, plain, typed
from minutebook.storage.records.daemons import Daemon, Outcome, Run

_TICKS = re.compile("`+")
_OUTCOMES = {
    Outcome.EXITED: "ended with exit status {status}.",
    Outcome.TIMED_OUT: "passed your daemon's time limit, and was stopped. `--timeout` sets that limit.",
    Outcome.STOPPED: "was stopped.",
    Outcome.DECLINED: "was declined at your daemon's terminal. Nothing ran.",
    Outcome.UNCONFIRMED: "did not run: it is not on your allow-list, and nobody confirmed it at the terminal.",
    Outcome.NOT_STARTED: "was never started, and will not be. Ask again if you still want it.",
    Outcome.UNKNOWN: "may have run in whole or in part: your daemon went away. I will not send it again.",
}


def _code(text: str) -> str:
    fence = "`" * max(3, *(len(ticks) + 1 for ticks in _TICKS.findall(text)), 0)
    return f"{fence}\n{text}\n{fence}" if text else ""


def switched(branch: str) -> Reply:
    return Reply(f"You are on the branch {plain(branch)} now, so this is a fresh session.")


def status(daemons: Sequence[tuple[Daemon, str, bool]]) -> Reply:
    """Each daemon with its name, and whether it is connected."""
    if not daemons:
        return Reply(f"You have no daemon. To run commands on your own machine, say {typed('daemon pair')} privately.")
    lines = (
        f"{plain(name)} (token {daemon.token_id}): {'connected' if connected else 'not connected'}"
        + (f", on {plain(daemon.branch)}" if daemon.branch else "")
        + (", keeps your notes" if daemon.keeps_notes else "")
        for daemon, name, connected in daemons
    )
    return Reply(f"**Your daemons**\n{bullets(lines)}")


def offered(run: Run) -> Reply:
    how = f"If you want it, say {typed(f'run {run.id}')}. Read it first: what others wrote can sway what I suggest."
    return Reply(
        paragraphs("I can send this to your daemon:", _code(run.command), how),
        (Button("Send to my daemon", f"run {run.id}", Style.PRIMARY),),
    )


def sent(run: Run, name: str) -> Reply:
    return Reply(
        f"Run {run.id} goes to your daemon ({plain(name)}). Confirm it at that terminal, unless your allow-list "
        f"has it. {typed(f'run stop {run.id}')} stops it."
    )


def ended(run: Run) -> Reply:
    assert run.outcome
    head = f"Run {run.id} {_OUTCOMES[run.outcome].format(status=run.status)}"
    shown = _code(run.command and f"$ {run.command}\n{run.output}".rstrip())
    if not (run.command and run.output):
        return Reply(paragraphs(head, shown))
    how = f"Only you see this. {typed(f'run share {run.id}')} adds it to the conversation, where I can read it too."
    return Reply(paragraphs(head, shown, how), (Button("Share", f"run share {run.id}"),))


def shared(name: str, run: Run, command: str, output: str) -> Reply:
    how = f"exit status {run.status}" if run.outcome is Outcome.EXITED else str(run.outcome)
    return Reply(paragraphs(f"{plain(name)} ran this on their machine ({how}):", _code(f"$ {command}\n{output}")))


def read_here(run: Run) -> Reply:
    return Reply(f"I can now read the output of run {run.id} here.")


def stopping(run: Run) -> Reply:
    return Reply(f"I am telling your daemon to stop run {run.id}.")


def no_daemon() -> Reply:
    return Reply(
        "Commands run only on your own machine, and you have no daemon for this project. "
        f"Say {typed('daemon pair')} to me in a direct message."
    )


def not_connected() -> Reply:
    return Reply(
        "Your daemon is not connected, so nothing ran. Start `minutebook daemon` in your checkout, and ask again."
    )


def too_late() -> Reply:
    return Reply("That reached me too long after you asked, so nothing ran. Ask again if you still want it.")


def no_command() -> Reply:
    return Reply(f"Say what to run, as in {typed('run: pytest -q')}.")


def command_too_long(limit: int) -> Reply:
    return Reply(f"A command holds {limit:,} characters. Put a longer one in a script, and run that.")


def too_many_runs(limit: int) -> Reply:
    return Reply(f"Your daemon has {limit} unfinished runs, which is the most. Wait for one, or stop it.")


def no_such_run(number: int) -> Reply:
    return Reply(f"You have no run {number}. To start one, say {typed('run: COMMAND')}.")


def taken_already(run: Run) -> Reply:
    return Reply(f"Run {run.id} has been sent already. To run it again, say {typed('run: COMMAND')}.")


def not_running(run: Run) -> Reply:
    return Reply(f"Run {run.id} is not running.")


def nothing_to_share(run: Run) -> Reply:
    return Reply(f"I have no output of run {run.id}. I keep it for a day after a run ends.")


def shared_already(run: Run) -> Reply:
    return Reply(f"You have shared run {run.id} already.")


def left_the_channel() -> Reply:
    return Reply("One of us is no longer in the channel where you asked for that run, so I cannot share it there.")


def notes_out_of_reach() -> str:
    return "_I answered without some of your notes, since the daemon that keeps them is out of reach._"
