from pathlib import Path

import pytest

from minutebook.adapters.cli.signposts import FILES, add_pointer, is_our_source
from minutebook.bot.formats.layout import POINTER

NO_SETTINGS = ["", "", "", ""]


def contents():
    return {name: Path(name).read_bytes() for name in FILES if Path(name).exists()}


def test_the_line_is_added_once_and_only_if_wanted(minutebook):
    assert "Coding agents" not in minutebook("init", lines=NO_SETTINGS).out
    Path(".git").mkdir()
    Path("AGENTS.md").write_bytes(b"# Rules\r\nBe kind.")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    before = contents()
    minutebook("init", lines=[*NO_SETTINGS, ""])
    assert contents() == before

    assert minutebook("init", lines=[*NO_SETTINGS, "y"]).code == 0
    after, rules = contents(), f"# Rules\r\nBe kind.\r\n\r\n{POINTER}\r\n".encode()
    assert after == {"AGENTS.md": rules, "CLAUDE.md": rules, ".cursorrules": f"{POINTER}\n".encode()}
    assert "Coding agents" not in minutebook("init", lines=[*NO_SETTINGS, "y"]).out
    assert contents() == after


def test_nothing_is_offered_in_a_clone_of_minutebook_itself(minutebook):
    assert is_our_source(Path(__file__).parents[2])
    Path(".git").mkdir()
    Path("adapters/cli").mkdir(parents=True)
    Path("adapters/cli/signposts.py").touch()
    assert "Coding agents" not in minutebook("init", lines=[*NO_SETTINGS, "y"]).out
    assert contents() == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_keeps_its_encoding(tmp_path, encoding):
    Path("AGENTS.md").write_text("Café rules\n", encoding)
    assert add_pointer(tmp_path, "AGENTS.md") == ""
    assert Path("AGENTS.md").read_text(encoding) == f"Café rules\n\n{POINTER}\n"


def test_a_link_out_of_the_checkout_is_left_alone(tmp_path):
    (root := tmp_path / "checkout").mkdir()
    (root / "CLAUDE.md").symlink_to(tmp_path / "mine.md")
    assert "left alone" in add_pointer(root, "CLAUDE.md")
    assert not (tmp_path / "mine.md").exists()
