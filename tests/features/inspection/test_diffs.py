import subprocess

import pytest

from minutebook.bot.features.inspection.formats import diffs
from minutebook.bot.features.inspection.formats.diffs import DiffError, Line, read_diff


def added(path, *lines):
    head = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
    return head + f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def test_what_git_writes_reads_the_same_however_it_is_set_up(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout.decode()

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content)
        git("add", "-A")

    git("init")
    write({"a/old name.py": b"kept\n" * 9, "gone.py": b"bye\n", "a b/c.txt": b"one\r\n-- two\r\n", "logo.png": b"\0a"})
    git("commit", "-m", "First")
    git("mv", "a/old name.py", "né w.py")
    git("rm", "gone.py")
    write({"a b/c.txt": b"one\r\n++ three\x0c!", "logo.png": b"\0b", 'b/决定 "x".md': b"", "uv.lock": b"redis\n"})

    plain = git("diff", "--cached", "-M")
    for text in (
        plain,
        "\ufeff" + plain.replace("\r\n", "\n").replace("\n", "\r\n"),
        git("diff", "--cached", "-M", "--no-prefix", "--binary"),
        git("-c", "core.quotePath=false", "-c", "diff.mnemonicPrefix=true", "diff", "--cached", "-M", "--color=always"),
    ):
        diff = read_diff(text)
        assert {(f.old, f.new): (f.changed, f.binary, f.generated) for f in diff.files} == {
            ("a/old name.py", "né w.py"): ([], False, False),
            ("gone.py", ""): ([Line("-", 1, "bye")], False, False),
            ("a b/c.txt", "a b/c.txt"): ([Line("-", 2, "-- two"), Line("+", 2, "++ three\x0c!")], False, False),
            ("logo.png", "logo.png"): ([], True, False),
            ("", 'b/决定 "x".md'): ([], False, False),
            ("", "uv.lock"): ([], False, True),
        }
        assert not diff.unread


@pytest.mark.parametrize("head", ["@@ -1 +1,2 @@", "@@ -1 +1 @@", "@@"])
def test_a_diff_written_by_hand_loses_no_line(head):
    text = f"--- old/x.py\t2026-01-01\n+++ new/x.py\t2026-01-02\n{head}\n-a\n+b\n+c\n"
    text += "--- a/y\n+++ b/y\n@@ -1 +1 @@\n-d\n+e\n-- \n2.43"
    found = {file.path: [line.text for line in file.changed] for file in read_diff(text).files}
    assert found == {"x.py": ["a", "b", "c"], "y": ["d", "e"]}


def test_what_is_not_read_is_named_and_padding_hides_no_other_file(monkeypatch):
    monkeypatch.setattr(diffs, "MOST_CHARACTERS", 100)
    cut_by_the_host = added("c.py", "one", "two").removesuffix("+two\n")
    diff = read_diff(added("a.txt", *["padding"] * 50) + added("b.py", "import redis") + cut_by_the_host)
    assert diff.unread == ("a.txt", "c.py")
    assert diff.files[1].lines == (Line("+", 1, "import redis"),)
    assert sum(len(line.text) for file in diff.files for line in file.lines) <= 100


def test_nothing_is_an_empty_change_and_other_text_is_refused():
    assert read_diff("\n").files == ()
    with pytest.raises(DiffError, match="git diff"):
        read_diff("<html>Sign in</html>")
