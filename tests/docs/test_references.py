"""Whatever the manual names exists: pages, anchors, settings, commands, flags, make targets, modules and files."""

import re
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest
from typer.main import get_command

from minutebook.adapters import mcp
from minutebook.adapters.cli.main import app
from minutebook.adapters.cli.settings import Settings, variable
from tests.docs.manual import PAGES, ROOT, anchors, links, shell_lines, spans

CLI = get_command(app)
# Flags of Docker's, which the manual names by themselves.
OTHERS_FLAGS = {"--build-arg", "--env-file"}


def flags_of(command):
    return {"--help", *(flag for each in command.params for flag in (*each.opts, *each.secondary_opts))}


def all_flags(command):
    return flags_of(command).union(*map(all_flags, getattr(command, "commands", {}).values()))


def unknown_in(arguments):
    """The first command or flag of a `minutebook` line that there is not."""
    command, words = CLI, iter(arguments.split())
    for word in words:
        if word.startswith("--"):
            if word not in flags_of(command):
                return word
            if command is CLI:
                next(words, None)
        elif hasattr(command, "commands") and word.islower():
            if word not in command.commands:
                return word
            command = command.commands[word]
    return None


def everywhere(read, pattern=r".+"):
    found = [(page, each) for page in PAGES for text in read(page) for each in re.findall(pattern, text)]
    assert found
    return found


def test_links_and_anchors_resolve():
    def resolves(page, link):
        address = urlsplit(link)
        if address.scheme:
            return True
        target = ((ROOT / page).parent / address.path).resolve() if address.path else ROOT / page
        return target.exists() and (not address.fragment or address.fragment in anchors(target))

    assert [found for found in everywhere(links) if not resolves(*found)] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {"README.md", *links("README.md")} == set()


def test_settings_exist():
    known = {*map(variable, Settings.model_fields), mcp.URL, mcp.TOKEN}
    pattern = r"\b(?:MINUTEBOOK|SLACK|DISCORD|MATRIX|OPENAI)_[A-Z_]+"
    named = everywhere(lambda page: [(ROOT / page).read_text(encoding="utf-8")], pattern)
    assert [(page, name) for page, name in named if name not in known] == []


def test_commands_take_the_flags_that_they_are_shown_with():
    lines = everywhere(shell_lines, r"(?:^|[|&] |bin/|exec \w+ )minutebook ([^|&>]+)")
    assert [(page, line, word) for page, line in lines if (word := unknown_in(line))] == []


def test_flags_named_alone_exist():
    known = all_flags(CLI) | OTHERS_FLAGS
    assert [found for found in everywhere(spans, r"(?:^|\.\.\. )(--[a-z-]+)") if found[1] not in known] == []


def test_make_targets_exist():
    targets = re.findall(r"(?m)^(\w+):", (ROOT / "Makefile").read_text(encoding="utf-8"))
    assert [found for found in everywhere(shell_lines, r"\bmake ([a-z]+)") if found[1] not in targets] == []


def test_modules_exist():
    modules = everywhere(shell_lines, r"python -m ([a-z_.]+)(?:\s|$)")
    assert [found for found in modules if not find_spec(found[1])] == []


def test_source_files_exist():
    paths = everywhere(spans, r"^(?:adapters|benchmarks|bot|deploy|storage|tests|\.ci)/\w[\w./]*$")
    assert [found for found in paths if not (ROOT / found[1]).exists()] == []


@pytest.mark.parametrize(
    ("arguments", "unknown"),
    [("--home data pack --json", None), ("pakc", "pakc"), ("project lst", "lst"), ("pack --adopt", "--adopt")],
)
def test_a_wrong_command_line_is_noticed(arguments, unknown):
    assert unknown_in(arguments) == unknown
