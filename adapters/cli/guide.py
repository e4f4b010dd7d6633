"""The guided set-up. Each step's answers are tried, and saved as soon as they work."""

import asyncio
import getpass
import shlex
import shutil
import sys
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typer import echo

from minutebook.adapters.cli import dotenv_file, flags, signposts
from minutebook.adapters.cli.build import build_model, start_logs
from minutebook.adapters.cli.logs import set_up_logs
from minutebook.adapters.cli.platforms import NO_MATRIX
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings, variable
from minutebook.adapters.cli.sources import DOTENV, TOML, Given, gather, validated
from minutebook.bot.formats import layout
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Line, ModelFailed, Request
from minutebook.bot.ports.platform import PlatformError

_ANSWER = "your answer"


@dataclass(frozen=True, slots=True)
class Step:
    title: str
    introduce: Callable[[str], str]
    # Each setting's field, with the words that ask for it. With the first left empty, the step is skipped.
    questions: Mapping[str, str]
    # What is wrong, if anything.
    check: Callable[[Settings], Coroutine[Any, Any, list[str]]]


def _introduce_slack(name: str) -> str:
    from minutebook.adapters.slack.manifest import create_link

    return (
        f"1. Create the app with this link:\n\n{create_link(name)}\n\n"
        "2. Under Install App, install it, and copy the Bot User OAuth Token.\n"
        "3. Under Basic Information > App-Level Tokens, make one with the scope connections:write."
    )


async def _check_slack(settings: Settings) -> list[str]:
    from minutebook.adapters.slack.manifest import check

    tokens = settings.slack_bot_token, settings.slack_app_token
    return list(map(str, await check(*tokens, settings.slack_api_url, over_http=settings.slack_over_http)))


def _introduce_discord(name: str) -> str:
    return (
        f"Make an application named {name} at https://discord.com/developers/applications. Under Bot,\n"
        "switch on the Server Members and Message Content intents, and copy the token."
    )


async def _check_discord(settings: Settings) -> list[str]:
    from minutebook.adapters.discord.setup import check

    checked = await check(settings.discord_token)
    if checked.invite_link:
        echo(f"Add {checked.name} to a server with this link:\n{checked.invite_link}")
    for note in checked.notes:
        echo(note)
    return list(checked.problems)


async def _check_matrix(settings: Settings) -> list[str]:
    try:
        from minutebook.adapters.matrix.platform import check

        echo(f"Signed in as {await check(settings.matrix_homeserver, settings.matrix_access_token)}.")
    except ModuleNotFoundError:
        return [NO_MATRIX]
    except PlatformError as error:
        return [str(error)]
    return []


async def check_model(settings: Settings, field: str = "model") -> list[str]:
    if model := build_model(settings, field):
        try:
            await model.complete(Request((Line("user", "Say OK."),), max_tokens=16))
        except ModelFailed as error:
            return [str(error)]
        finally:
            await model.close()
    return []


STEPS = (
    Step(
        "Slack",
        _introduce_slack,
        {"slack_bot_token": "Bot token (xoxb-...)", "slack_app_token": "App-level token (xapp-...)"},
        _check_slack,
    ),
    Step("Discord", _introduce_discord, {"discord_token": "Bot token"}, _check_discord),
    Step(
        "Matrix",
        lambda name: f"Make an account for {name}, and get an access token as docs/matrix.md describes.",
        {"matrix_homeserver": "Homeserver URL", "matrix_access_token": "Access token"},
        _check_matrix,
    ),
    Step(
        "Model",
        lambda name: f"Any OpenAI-compatible server will do. Without one, {name} only takes commands.",
        {
            "model": "Model name",
            "openai_base_url": "Server URL (Enter for OpenAI; Ollama's is http://localhost:11434/v1)",
            "openai_api_key": "API key (a local server may need none)",
        },
        check_model,
    ),
)


def guide() -> None:
    set_up_logs()
    given = gather(flags.given)
    name = str(entry.value) if (entry := given.get(variable("name"))) else Options().name
    echo(f"Settings are saved in {DOTENV.absolute()}. Enter skips a step, or keeps what is set.")
    failed = []
    for step in STEPS:
        echo(f"\n== {step.title} ==\n{step.introduce(name)}\n")
        if not _take(step, given):
            failed.append(step.title)
    if not _offer_pointers():
        failed.append("Coding agents")
    if failed:
        raise Problem(
            f"\nNot set up: {', '.join(failed)}. Mend what is named above, and run `{as_typed('init')}` again."
        )
    echo(f"\n{_what_next(gather(flags.given), name)}")


def as_typed(command: str) -> str:
    """One of minutebook's commands, in a form that works even if its venv is not on the PATH."""
    return shlex.join(["minutebook" if shutil.which("minutebook") else sys.argv[0], command])


def _what_next(given: Mapping[str, Given], name: str) -> str:
    run = as_typed("run")
    if variable("slack_bot_token") in given:
        return f"Done. Start the bot from this folder with `{run}`, then type `/invite @{name}` in a Slack channel."
    if variable("discord_token") in given or variable("matrix_access_token") in given:
        return f"Done. Start the bot from this folder with `{run}`."
    return f"Done. No platform is set up, so `{run}` opens the practice chat."


def _offer_pointers() -> bool:
    """Only in a team's checkout, and only for the files that lack the line."""
    root = signposts.checkout_root(Path.cwd())
    if not root or signposts.is_our_source(root) or not (lacking := signposts.lacking(root)):
        return True
    echo(f"\n== Coding agents ==\nOne line in {root} leads any coding agent to what the team has agreed:\n")
    echo(f"{layout.POINTER}\n")
    if not _ask("", f"Add it to {', '.join(lacking)}? [y/N]").lower().startswith("y"):
        echo("Skipped.")
        return True
    problems = [problem for name in lacking if (problem := signposts.add_pointer(root, name))]
    echo("\n".join(problems) or "Added. Commit the change. The file that it names comes with the bot's first push.")
    return not problems


def _take(step: Step, given: Mapping[str, Given]) -> bool:
    own = {variable(field) for field in step.questions}
    # Another step's settings may be half done or wrong: they are what this command is for.
    others = {variable(field) for each in STEPS for field in each.questions} - own
    values = {name: entry for name, entry in given.items() if name not in others | {variable("small_model")}}
    while True:
        for index, (field, words) in enumerate(step.questions.items()):
            name = variable(field)
            if answer := _ask(name, words + (" [Enter keeps it]" if name in values else "")):
                values[name] = Given(name, answer, _ANSWER)
            elif not index and name not in values:
                echo("Skipped.")
                return True
        if not (problems := _try(step, values)):
            break
        echo("\n".join(problems))
        # Piped answers must line up with the questions, so they are asked only once.
        if not sys.stdin.isatty() or _ask("", "Try again? [Y/n]").lower().startswith("n"):
            return False
    answers = {name: str(entry.value) for name, entry in values.items() if entry.source == _ANSWER}
    if answers:
        dotenv_file.save(answers)
    echo("It works, and is saved." if answers else "It works.")
    for name, value in answers.items():
        old = given.get(name)
        if old and not old.source.startswith((str(DOTENV), str(TOML))) and old.value != value:
            echo(f"{name} is also set in {old.source}, which wins over {DOTENV}. Unset it there.")
    return True


def _try(step: Step, values: Mapping[str, Given]) -> list[str]:
    try:
        settings = validated(values)
    except Problem as problem:
        return [str(problem)]
    start_logs(settings, service=False)
    return asyncio.run(step.check(settings))


def _ask(name: str, words: str) -> str:
    if not sys.stdin.isatty():
        echo(f"{words}: ")
        answer = sys.stdin.readline()
    elif name.endswith(("_TOKEN", "_KEY")):
        answer = getpass.getpass(f"{words}, hidden as you type: ")
    else:
        answer = input(f"{words}: ")
    # People paste a whole line of a settings file, quotes and all.
    return answer.strip("\ufeff \t\r\n").removeprefix(f"{name}=").strip("\"'“”")
