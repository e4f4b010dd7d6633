"""What the bot says about tokens, daemons and runs."""

import re
from collections.abc import Sequence
from datetime import timedelta

from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.text import bullets, day, paragraphs, plain, span, typed
from minutebook.storage.records.daemons import Daemon, Outcome, Run
from minutebook.storage.records.projects import Project
from minutebook.storage.records.tokens import Token, Use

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
_USES = {Use.PAIRING: "a pairing code, not used yet", Use.DAEMON: "daemon", Use.MCP: "MCP"}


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
    return Reply.of(
        "I can send this to your daemon:",
        _code(run.command),
        "Read it first: what others wrote can sway what I suggest.",
        how(f"If you want it, say {typed(f'run {run.id}')}."),
        buttons=[Button("Send to my daemon", f"run {run.id}", Style.PRIMARY)],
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
    share = f"run share {run.id}"
    return Reply.of(
        head,
        shown,
        "Only you see this. Sharing adds it to the conversation, where I can read it too.",
        how(f"To share it, say {typed(share)}."),
        buttons=[Button("Share", share)],
    )


def shared(name: str, run: Run, command: str, output: str) -> Reply:
    ending = f"exit status {run.status}" if run.outcome is Outcome.EXITED else str(run.outcome)
    return Reply(paragraphs(f"{plain(name)} ran this on their machine ({ending}):", _code(f"$ {command}\n{output}")))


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


def handed(token: Token, secret: str, url: str, pairing_time: timedelta) -> Reply:
    if token.use is Use.PAIRING:
        lead = f"Run this in your checkout. The code works once, within {span(pairing_time)}."
        line = f"minutebook daemon --server {url} --code {secret}"
    else:
        lead = f"This token lets a coding agent act for you at `{url}/mcp`. It can never approve. Copy it now."
        line = secret
    after = f"It is your token {token.id}, and {typed(f'revoke {token.id}')} ends it. Do not paste it into a chat."
    return Reply(paragraphs(lead, f"```\n{line}\n```", after))


def paired(token: Token, project: Project) -> Reply:
    return Reply(
        f"Your daemon ({plain(token.label)}) is paired, for {plain(project.title)}. Try {typed('run: git status')}. "
        f"If that was not you, say {typed(f'revoke {token.id}')}."
    )


def listed(tokens: Sequence[Token]) -> Reply:
    if not tokens:
        return Reply(f"You have no tokens. In a direct message, say {typed('daemon pair')} or {typed('token mcp')}.")
    lines = bullets(
        f"**{token.id}** {_USES[token.use]}{token.label and f' ({plain(token.label)})'}, "
        f"since {day(token.created_at.date())}"
        for token in tokens
    )
    return Reply(paragraphs(f"**Your tokens**\n{lines}", f"{typed(f'revoke {tokens[0].id}')} ends one at once."))


def revoked(number: int) -> Reply:
    return Reply(f"Your token {number} is revoked.")


def pasted(token: Token) -> Reply:
    again = typed("token mcp" if token.use is Use.MCP else "daemon pair")
    return Reply(f"Your token {token.id} was pasted into the chat, so I have revoked it. Say {again} for a new one.")


def no_such_token(number: int) -> Reply:
    return Reply(f"You have no token {number}. Say {typed('tokens')} to see yours.")


def too_many(limit: int) -> Reply:
    return Reply(f"You have {limit} tokens, which is the most. Say {typed('tokens')}, and revoke one.")


def direct_only(command: str) -> Reply:
    return Reply(f"I give tokens only in a direct message. Say `{command}` to me there.")


def no_server() -> Reply:
    return Reply("Nothing can connect to me yet. Whoever runs me can turn that on with `MINUTEBOOK_LISTEN`.")


def agent_drafted(token: Token) -> Reply:
    label = f", {plain(token.label)}" if token.label else ""
    return Reply(f"Your coding agent (token {token.id}{label}) has a draft for you to check.")


def too_many_drafts(name: str, most: int) -> Reply:
    return Reply(f"{most} drafts already wait for {plain(name)}. Ask them to submit or discard those first.")


def no_direct_message(name: str) -> Reply:
    return Reply(
        f"The chat in which {plain(name)} got this token is no longer a direct message, so no draft can go there. "
        f"Ask them to say {typed('token mcp')} in a new one."
    )
