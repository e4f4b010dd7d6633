"""The guided set-up. Each step's answers are tried, and saved as soon as they work."""

import asyncio
import getpass
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from typer import echo

from minutebook.adapters.cli import dotenv_file, editors, flags, signposts
from minutebook.adapters.cli.build import build_model, start_logs
from minutebook.adapters.cli.fields import is_secret
from minutebook.adapters.cli.init import Editor
from minutebook.adapters.cli.logs import set_up_logs
from minutebook.adapters.cli.model_checks import try_answer
from minutebook.adapters.cli.platforms import Step, declared
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings, variable
from minutebook.adapters.cli.sources import DOTENV, TOML, Given, gather, validated
from minutebook.bot.formats import layout
from minutebook.bot.formats.durations import write_duration
from minutebook.bot.options import Options
from minutebook.bot.ports.model import ModelFailed

_ANSWER = "your answer"


async def check_model(settings: Settings, field: str = "model") -> list[str]:
    if model := build_model(settings, field):
        try:
            await try_answer(model)
        except ModelFailed as error:
            return [str(error)]
        finally:
            await model.close()
    return []


_MODEL = Step(
    name="Model",
    introduce=lambda name: f"Any OpenAI-compatible server will do. Without one, {name} only takes commands.",
    questions={
        "model": "Model name",
        "openai_base_url": "Server URL (Enter for OpenAI; Ollama's is http://localhost:11434/v1)",
        "openai_api_key": "API key (a local server may need none)",
    },
    check=check_model,
)
STEPS: tuple[Step[Any], ...] = (*declared(), _MODEL)


def guide() -> None:
    set_up_logs()
    given = gather(flags.given)
    name = str(entry.value) if (entry := given.get(variable("name"))) else Options().name
    echo(f"Settings are saved in {DOTENV.absolute()}. Enter skips a step, or keeps what is set.")
    failed = []
    for step in STEPS:
        echo(f"\n== {step.name} ==\n{step.introduce(name)}\n")
        if not _take(step, given):
            failed.append(step.name)
    if not _offer_pointers():
        failed.append("Coding agents")
    # These come last, so that answers piped in for the steps above still meet their questions.
    if "Model" not in failed:
        _offer_listener(gather(flags.given), name)
    if not _offer_editors():
        failed.append("Claude Code and Cursor")
    if failed:
        raise Problem(
            f"\nNot set up: {', '.join(failed)}. Mend what is named above, and run `{as_typed('init')}` again."
        )
    echo(f"\n== What do you have? ==\n{_ways_in(name)}")
    echo(f"\n{_what_next(gather(flags.given), name)}")


def as_typed(command: str) -> str:
    """One of minutebook's commands, in a form that works even if its venv is not on the PATH."""
    return shlex.join(["minutebook" if shutil.which("minutebook") else sys.argv[0], command])


def _ways_in(name: str) -> str:
    take = f"{as_typed('import')} team"
    ways = {
        "Notes, minutes or transcripts": f"{take} FILE_OR_FOLDER",
        "Decision records": f"{take} docs/adr",
        "A Slack export": f"{take} export.zip --capture",
        "Nothing written down": f"say `@{name} propose` under a thread that settled something",
    }
    lines = "\n".join(f"  {what:<31}{how}" for what, how in ways.items())
    return f"Start the pack from your team's own decisions, now or later. Nothing is agreed until approved.\n\n{lines}"


def _what_next(given: Mapping[str, Given], name: str) -> str:
    run = as_typed("run")
    if not (ready := [platform for platform in declared() if variable(platform.switch) in given]):
        return f"Done. No platform is set up, so `{run}` opens the practice chat."
    then = "".join(f", then {platform.then.format(name=name)}" for platform in ready if platform.then)
    return f"Done. Start the bot from this folder with `{run}`{then}."


def _offer_pointers() -> bool:
    """Only in a team's checkout, and only for the files that lack the line."""
    root = signposts.checkout_root(Path.cwd())
    if not root or signposts.is_our_source(root) or not (lacking := signposts.lacking(root)):
        return True
    echo(f"\n== Coding agents ==\nOne line in {root} leads any coding agent to what the team has agreed:\n")
    echo(f"{layout.POINTER}\n")
    if not _ask(f"Add it to {', '.join(lacking)}? [y/N]").lower().startswith("y"):
        echo("Skipped.")
        return True
    problems = [problem for name in lacking if (problem := signposts.add_pointer(root, name))]
    echo("\n".join(problems) or "Added. Commit the change. The file that it names comes with the bot's first push.")
    return not problems


def _offer_editors() -> bool:
    root = signposts.checkout_root(Path.cwd())
    if not root or signposts.is_our_source(root) or not (lacking := editors.lacking(root)):
        return True
    echo(
        "\n== Claude Code and Cursor ==\nAn MCP entry lets them search the decisions and ask the team. "
        "A hook shows them the decisions\nfor a file that they open. It never blocks or permits an edit.\n"
    )
    answer = _ask(f"Add these to {', '.join(lacking)}? [y/N, or claude, or cursor]").lower()
    if not (wanted := [each for each in Editor if answer.startswith(("y", each))]):
        echo(f"Skipped. `{as_typed('init')} --agents` does it later, in any clone.")
        return True
    return editors.set_up(root, wanted, echo)


def _offer_listener(given: Mapping[str, Given], name: str) -> None:
    try:
        settings = validated(given)
    except Problem:
        # A step that failed has named it, or `run` will.
        return
    if not (model := settings.small_model or settings.model):
        return
    on = bool(settings.small_model) if settings.listener is None else settings.listener
    echo(
        f"\n== Listener ==\n{name} can notice when a conversation settles something, and offer a draft unasked.\n"
        f"For that, what people say in its channels goes to {model}: one call of about 1,000 tokens\n"
        f"for each conversation with new talk, every {write_duration(settings.listen_every)}, and one more to compare "
        "a find with the pack.\n"
        "A hundred such calls a day come to about 3 million tokens a month.\n"
        + ("" if settings.small_model else f"{variable('small_model')} can name a cheaper model for it.\n")
    )
    answer = _ask(f"Switch it on? {'[Y/n]' if on else '[y/N]'}").lower()
    wanted = {"y": True, "yes": True, "on": True, "n": False, "no": False, "off": False}.get(answer, on)
    echo(f"The listener is {'on' if wanted else 'off'}.")
    if wanted != on:
        _save({variable("listener"): "on" if wanted else "off"}, given)


def _take(step: Step[Any], given: Mapping[str, Given]) -> bool:
    own = {variable(field) for field in step.questions}
    # Another step's settings may be half done or wrong: they are what this command is for.
    others = {variable(field) for each in STEPS for field in each.questions} - own
    # No step tries these, and they cannot stand without the Model step's server.
    others |= {variable("small_model"), variable("embedding_model")}
    values = {name: entry for name, entry in given.items() if name not in others}
    while True:
        for field, words in step.questions.items():
            name = variable(field)
            keeps = " [Enter keeps it]" if name in values else ""
            if answer := _ask(words + keeps, name, hidden=is_secret(Settings.model_fields[field])):
                values[name] = Given(name, answer, _ANSWER)
            elif field == step.switch and name not in values:
                echo("Skipped.")
                return True
        if not (problems := _try(step, values)):
            break
        echo("\n".join(problems))
        # Piped answers must line up with the questions, so they are asked only once.
        if not sys.stdin.isatty() or _ask("Try again? [Y/n]").lower().startswith("n"):
            return False
    answers = {name: str(entry.value) for name, entry in values.items() if entry.source == _ANSWER}
    if answers:
        _save(answers, given)
    echo("It works, and is saved." if answers else "It works.")
    return True


def _save(answers: Mapping[str, str], given: Mapping[str, Given]) -> None:
    dotenv_file.save(answers)
    for name, value in answers.items():
        old = given.get(name)
        if old and not old.source.startswith((str(DOTENV), str(TOML))) and old.value != value:
            echo(f"{name} is also set in {old.source}, which wins over {DOTENV}. Unset it there.")


def _try(step: Step[Any], values: Mapping[str, Given]) -> list[str]:
    try:
        settings = validated(values)
    except Problem as problem:
        return [str(problem)]
    start_logs(settings, service=False)
    return asyncio.run(step.check(settings))


def _ask(words: str, name: str = "", *, hidden: bool = False) -> str:
    if not sys.stdin.isatty():
        echo(f"{words}: ")
        answer = sys.stdin.readline()
    elif hidden:
        answer = getpass.getpass(f"{words}, hidden as you type: ")
    else:
        answer = input(f"{words}: ")
    # People paste a whole line of a settings file, quotes and all.
    return answer.strip("\ufeff \t\r\n").removeprefix(f"{name}=").strip("\"'“”")
