"""The manual's examples, read from its pages and run. CONTRIBUTING.md says how to write one."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from minutebook.bot import commands
from minutebook.bot.commands import grammar
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import READS, command
from minutebook.bot.features.tell import formats
from minutebook.bot.features.work.formats import items
from minutebook.bot.formats import decision_file, facts, pack, skills
from minutebook.bot.hooks import COMMANDS
from minutebook.bot.reply import Reply
from minutebook.storage import migrations
from scripts.picture import picture
from tests.docs.manual import PAGES, ROOT, blocks

BLOCKS = [block for page in PAGES for block in blocks(page)]
CHAT_PROMPT, SHELL_PROMPT = r"\w+ in [^›]+ › ", r"\$ "
# A line of a `sh` block that runs minutebook, alone or at the end of a pipe from printf.
OURS = re.compile(r"(?:printf '%s\\n' (?P<input>.+) \| )?(?:\.venv/bin/)?minutebook (?P<arguments>.+)")


def examples(fits):
    found = [block for block in BLOCKS if fits(block)]
    assert found
    return found


def steps(block, prompt):
    """Each prompt, what is typed at it, and the lines that are shown under it."""
    _, *pieces = re.split(rf"(?m)^({prompt})(.*)\n", block.text)
    return [(pieces[at], pieces[at + 1], pieces[at + 2]) for at in range(0, len(pieces), 3)]


def missing(shown, output):
    """The first shown line that the output lacks, at its place in the order."""
    real = (line.strip() for line in output.splitlines())
    for line in filter(None, map(str.strip, shown.splitlines())):
        pattern = ".*".join(map(re.escape, line.split("…")))
        if not any(re.fullmatch(pattern, each) for each in real):
            return line
    return None


@pytest.mark.parametrize(
    ("shown", "lacking"), [("a 1\n\nc …", None), ("a 2", "a 2"), ("a", "a"), ("b\na 1", "a 1"), ("b\nb", "b")]
)
def test_shown_output_must_be_real_and_in_order(shown, lacking):
    assert missing(shown, "a 1\nb\n  c 3") == lacking


@pytest.fixture
def run(minutebook, monkeypatch, tmp_path):
    """Runs a command line that must succeed, as a user whose home is the working folder. Gives its output."""
    monkeypatch.setenv("HOME", str(tmp_path))
    # Whatever a page shows, Git reaches nothing beyond this machine.
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")

    def run(line, lines=()):
        program, *arguments = map(os.path.expanduser, shlex.split(line, comments=True))
        if program == "minutebook":
            result = minutebook(*arguments, lines=lines)
            code, output = result.code, result.out + result.err
        else:
            done = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8")
            code, output = done.returncode, done.stdout + done.stderr
        assert code == 0, f"{line}\n{output}"
        return output

    return run


def is_transcript(block):
    return block.language == "console" or re.match(CHAT_PROMPT, block.text)


@pytest.mark.parametrize("page", sorted({block.page for block in examples(is_transcript)}))
def test_transcripts_show_what_really_happens(page, run):
    """A page's transcripts follow on from each other."""
    for block in filter(is_transcript, blocks(page)):
        if block.language == "console":
            for _, typed, shown in steps(block, SHELL_PROMPT):
                output = "" if typed == ". .venv/bin/activate" else run(typed)
                assert missing(shown, output) is None, f"{block}\n{output}"
        else:
            said = steps(block, CHAT_PROMPT)
            output = run("minutebook chat", [typed for _, typed, _ in said])
            # The chat repeats each slash command with its prompt, other than the one that ends it.
            echoes = [f"{at}{typed}\n" if typed[0] == "/" and typed != "/quit" else "" for at, typed, _ in said]
            shown = "".join(echo + step[2] for echo, step in zip(echoes, said, strict=True))
            assert missing(shown, output) is None, f"{block}\n{output}"


@pytest.mark.parametrize("block", examples(lambda b: b.language in ("", "text") and b.text[0] == "/"), ids=str)
def test_lines_to_type_are_understood(block, run):
    output = run("minutebook chat", block.text.splitlines())
    assert not re.search(r"(?m)^· (There is no|Type) /", output), output
    assert "/approve" not in block.text or "The pack is now r" in output, output


@pytest.mark.parametrize("block", examples(lambda b: re.match(r"@Alex tell|handoff |question:", b.text)), ids=str)
def test_chat_commands_parse(block):
    for message in [block.text] if block.text.startswith("handoff") else block.text.splitlines():
        message = message.removeprefix("@Alex ").replace("LINK-TO-A-MESSAGE", "https://acme.slack.com/archives/C1/p1")
        assert grammar.parse(message) or formats.read_errand(message), message


def test_shell_examples_succeed(run, home, monkeypatch):
    """Each block has a project named acme, an upgrade's safety copy, and the files that the examples name."""
    run("minutebook chat", ["/project new acme", "/propose We ship on Fridays.", "/as bob", "/approve"])
    run("git init --quiet --bare shop.git")
    shutil.copy(home / "minutebook.db", home / f"minutebook.schema-{migrations.latest()}.db")
    files = {
        "notes/context-pack.md": "# Notes\n\n## Agreed\n\n- Logs are kept for a week.\n",
        "minutes/2026-01-05.md": "We met.\n\nDecision: Backups run nightly.\n",
        "docs/adr/0001-queue.md": "# 1. Queue\n\n## Status\n\nAccepted\n\n## Decision\n\nWe queue in the database.\n",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(text)
    Path("Downloads").mkdir()
    with ZipFile("Downloads/slack-export.zip", "w") as export:
        export.writestr("users.json", json.dumps([{"id": "U1", "name": "kim", "team_id": "T1"}]))
        export.writestr("channels.json", json.dumps([{"id": "C1", "name": "shop", "members": ["U1"]}]))
        said = {"ts": "1767600000.000100", "user": "U1", "text": "Decision: We sell socks."}
        export.writestr("shop/2026-01-05.json", json.dumps([said]))

    for number, block in enumerate(examples(lambda b: b.language == "sh" and OURS.search(b.text))):
        own = home.with_name(f"home-{number}")
        # An example that begins in the chat begins with nothing.
        if "| minutebook chat" not in block.text:
            shutil.copytree(home, own)
        monkeypatch.setenv("MINUTEBOOK_HOME", str(own))
        for line in filter(None, map(OURS.fullmatch, block.text.splitlines())):
            # A daemon would dial the example's server. Its flags are checked with the other references.
            if not line["arguments"].startswith("daemon"):
                arguments = re.sub(r"git@\S+", "shop.git", line["arguments"])
                run(f"minutebook {arguments}", shlex.split(line["input"] or ""))


@pytest.mark.parametrize("block", examples(lambda block: block.language == "markdown"), ids=str)
def test_files_are_shown_as_they_are_written(block):
    text = block.text
    if text.startswith("# Context Pack"):
        written = pack.write_pack(pack.read_pack(text))
    elif text.startswith("# D"):
        written = decision_file.write_decision(decision_file.read_decision(text).item)
    elif text.startswith("- **F"):
        written = "".join(facts.with_fact("", fact) for fact in facts.read_facts(text))
        written = written[written.index("- **F") :]
    elif text.startswith("---"):
        written = skills.write_skill(skills.read_skill(re.search(r"name: (.+)", text)[1], text))
    elif item := re.match(r"# W(\d+)", text):
        written = items.write_item(items.read_item(int(item[1]), text))
    else:
        pytest.fail("No reader is known for this example. Name one here.")
    assert written == text


def test_json_and_toml_parse():
    readers = {"json": json.loads, "toml": tomllib.loads}
    for block in examples(lambda block: block.language in readers):
        readers[block.language](block.text)


@pytest.fixture
def own_commands():
    """Takes back the commands that a test declares."""
    before = {each.name for each in commands.declared()}

    def forget():
        commands.declared.cache_clear()
        grammar._by_word.cache_clear()

    forget()
    yield
    for name in COMMANDS.keys() - before:
        del COMMANDS[name]
    forget()


async def test_adding_a_command(chat, own_commands):
    source = examples(
        lambda b: (b.page, b.heading, b.language) == ("docs/architecture.md", "Adding a command", "python")
    )
    names = {"command": command, "READS": READS, "Call": Call, "Reply": Reply}
    for block in source:
        exec(compile("\n" * block.line + block.text, ROOT / block.page, "exec"), names)
    (test,) = [function for name, function in names.items() if name.startswith("test_")]
    await test(chat)


@pytest.mark.slow
def test_the_picture_shows_what_the_chat_says_today():
    def words(svg):
        texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
        return re.sub(r"\b[0-9a-f]{7}\b", "COMMIT", " ".join(text.text for text in texts)).split()

    drawn = (ROOT / "docs/chat.svg").read_text(encoding="utf-8")
    assert words(drawn) == words(picture()), "Run: make picture"
    assert not re.search(r"url\((?!#)|href|@import", drawn)
