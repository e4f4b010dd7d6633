import json

import pytest

from minutebook.adapters.cli import import_dialogue

PACK = "# Launch\n## Agreed\n- Ship on Tuesdays.\n## Proposed\n- Ship daily.\n## Open\n- Who pays? Owner: Kim\n"
RECORDS = {"1-go": "Accepted", "2-perl": "Rejected", "3-git": None, "4-vim": None, "5-zig": "Purple"}


def write_record(folder, name, status):
    stated = f"Status: {status}" if status else ""
    (folder / f"{name}.md").write_text(f"# Use {name[2:]}\n\n{stated}\n\n## Decision\n\nWe will.\n")


@pytest.fixture
def records(tmp_path):
    folder = tmp_path / "docs" / "adr"
    folder.mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    for name, status in RECORDS.items():
        write_record(folder, name, status)
    (folder / "6-broken.md").write_bytes(b"%PDF-1.4")
    (folder / "plan.png").write_bytes(b"")
    return folder


def taken(result):
    assert result.code == 0, result.err
    return [name for name in RECORDS if name in result.out.partition("Not taken")[0].partition("Taken")[2]]


def test_every_file_in_a_folder_is_accounted_for(minutebook, records):
    result = minutebook("import", "acme", str(records), "--dry-run")
    assert taken(result) == ["1-go"]
    assert "We will. / Record: docs/adr/1-go.md" in result.out
    assert "--unstated take" in result.out
    assert all(file.name in result.out for file in records.iterdir())


def test_a_script_can_take_records_with_no_status_but_not_unclear_ones(minutebook, records):
    flags = ["--dry-run", "--unstated", "take", "--link-base", "https://example.com/adr/"]
    result = minutebook("import", "acme", str(records), *flags)
    assert taken(result) == ["1-go", "3-git", "4-vim"]
    assert "Record: https://example.com/adr/3-git.md" in result.out


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["a", "n"], ["1-go", "3-git", "4-vim"]),
        (["what?", "none", "y"], ["1-go", "5-zig"]),
        (["e", "n", "y", ""], ["1-go", "4-vim"]),
    ],
)
def test_a_person_at_a_terminal_is_asked(minutebook, records, monkeypatch, answers, expected):
    monkeypatch.setattr(import_dialogue, "has_terminal", lambda: True)
    assert taken(minutebook("import", "acme", str(records), "--dry-run", lines=answers)) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pack_reads_the_same_however_it_was_saved(minutebook, tmp_path, encoding):
    command = ("import", "acme", "pack.md", "--dry-run")
    (tmp_path / "pack.md").write_text(PACK)
    clean = minutebook(*command)
    assert "pack.md:7  open question: Who pays? (owner Kim)" in clean.out
    (tmp_path / "pack.md").write_text(PACK, encoding, newline="\r\n")
    assert minutebook(*command) == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "There is no pack.md"),
        (b"", "Found nothing"),
        (b"", "pack.md is empty"),
        (b"Hello", "Found nothing"),
        (b"%PDF-", "not a text"),
        pytest.param(b"a\n" * 500_000, "more than 100,000 lines", id="many lines"),
    ],
)
def test_a_bad_file_gets_its_cause(minutebook, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "pack.md").write_bytes(content)
    result = minutebook("import", "acme", "pack.md", "--dry-run")
    assert result.code == 1
    assert cause in result.err


def test_an_import_is_one_proposal_that_people_approve_in_chat(minutebook, tmp_path):
    (tmp_path / "pack.md").write_text(PACK)
    minutebook("chat", lines=["/pack"])
    project = json.loads(minutebook("pack", "--json").out)["project"]

    assert "Proposed as P1" in minutebook("import", project, "pack.md").out
    assert "Already waiting in P1" in minutebook("import", project, "pack.md").out
    assert json.loads(minutebook("pack", "--json").out)["agreed"] == []

    assert "proposed by an import" in minutebook("chat", lines=["/approve P1"]).out
    assert "Nothing new to propose" in minutebook("import", project, "pack.md").out
    pack = json.loads(minutebook("pack", "--json").out)
    assert [(each["id"], each["text"]) for each in pack["agreed"]] == [("D1", "Ship on Tuesdays.")]
    assert pack["proposed"] == []
