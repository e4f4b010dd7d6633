"""Writes the commands' page: `python -m minutebook.adapters.cli.commands_page > docs/commands.md`."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from minutebook.adapters.cli.main import app
from minutebook.bot.commands import declared

_PAGE = """\
# Commands

<!-- Made by `python -m minutebook.adapters.cli.commands_page > docs/commands.md`. -->

## In chat

With a model, you can [ask in plain words](conversations.md#plain-words) instead. Commands need no model.

Say a command after a mention (`@Alex approve P4`), bare in a direct message, or after `/minutebook`.
{slash} are also slash commands of their own. On Matrix, `!approve P4` works too.

Ids ignore case and may drop their letter: `P4`, `#p4` and `4` are the same. Without a slash the whole message
must fit one of the forms below, so "new ideas for the logo?" is conversation.

{chat}## On the command line

Add `--help` to any of them for its options.

| Command | Does |
| --- | --- |
{shell}"""


def page() -> str:
    rows: dict[str, str] = {"Deciding": "", "The pack": ""}
    for command in declared():
        topic = command.topic or "Other"
        rows[topic] = rows.get(topic, "") + "".join(_row(form.example, form.summary) for form in command.forms)
    return _PAGE.format(
        slash=", ".join(f"`/{command.name}`" for command in declared() if command.slash),
        chat="".join(f"### {topic}\n\n| Command | Does |\n| --- | --- |\n{table}\n" for topic, table in rows.items()),
        shell="".join(_shell_rows("minutebook", get_command(app))),
    )


def _shell_rows(name: str, command: Any) -> Iterator[str]:
    for word, below in getattr(command, "commands", {}).items():
        yield from _shell_rows(f"{name} {word}", below)
    if not hasattr(command, "commands"):
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = [each.name.upper() if each.required else f"[{each.name.upper()}]" for each in arguments]
        yield _row(" ".join([name, *usage]), " ".join(command.help.partition("\n\n")[0].split()).rstrip("."))


def _row(usage: str, summary: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{usage}`", summary)) + " |\n"


if __name__ == "__main__":
    print(page(), end="")
