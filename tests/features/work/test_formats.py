from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minutebook.bot.features.work.formats.board import FILE_BYTES, FOLDER, STATUS_FILE, Board, write_status
from minutebook.bot.features.work.formats.items import Field, Stretch, last_stretch, log_entries, read_item
from minutebook.bot.features.work.formats.labelled import Unreadable, is_nothing
from minutebook.bot.features.work.formats.permissions import Permissions, read_permissions
from minutebook.bot.features.work.rules.deciding import decide
from minutebook.bot.features.work.rules.hands import Hand
from minutebook.bot.features.work.rules.requests import GiveCard, OpenItem, UpdateItem
from minutebook.bot.formats import layout
from minutebook.bot.formats.commonmark import parser
from minutebook.bot.formats.text import clean
from minutebook.storage.git.checkout import read_files, write_files
from minutebook.storage.records.pack import Who

NOW = datetime(2030, 1, 1, tzinfo=UTC)
PIECES = [
    *("\n", "\n", "\n\n", " ", "    ", "\t", "a", "é", "\\", "`", "```", "~~~", "|", ">", "**", "&amp;", "·", "---"),
    *("===", "# ", "## Notes", "## 2031-01-01", "- ", "Deadline: 2031-01-01", "State: done", "Permissions: write **"),
    *("<!--", "<b>", "<<<<<<< x", "![a](b)", "Done: no", " id x"),
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map(lambda parts: clean("".join(parts)))


def outline(text):
    """The headings and top-level list entries, and any HTML or image."""
    tokens = parser().parse(text)
    tokens += [child for token in tokens for child in token.children or () if child.type == "image"]
    return [
        t.type for t in tokens if t.type in ("heading_open", "image") or (t.type == "list_item_open" and t.level < 2)
    ]


def everything(text):
    board, hand = Board({}), Hand(Who(" ".join(text.split()), "slack:T/U"))
    card = {"to": "Lee", "task": text, "basis": text, "done criteria": text, "deadline": "2030-02-01"}
    for request in (
        OpenItem({Field.TITLE: text, Field.NEXT: text, Field.PROGRESS: text}),
        UpdateItem(1, stretch=Stretch(text, text, text)),
        GiveCard(card | {"permissions": "read docs"}),
    ):
        board = board.changed(decide(board, hand, request, NOW).files)
    return Board.of({path: each.encode() for path, each in board.files.items()})


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(TEXTS.filter(lambda text: not is_nothing(text)))
def test_text_stays_text_in_every_file(text):
    board, tame = everything(text), everything("tame")
    item, terms = board.items[1], board.cards["H1"].terms
    assert (item[Field.NEXT], item[Field.PROGRESS], item.title) == (text, text, " ".join(text.split()))
    assert (item.deadline, item.done, item.notes, item.owner.handle) == (None, False, "", "slack:T/U")
    assert (terms.task, terms.basis, terms.done_criteria, terms.permissions) == (
        text,
        text,
        text,
        Permissions(("docs",)),
    )
    assert (last_stretch(board.log(1)), len(log_entries(board.log(1)))) == (Stretch(text, text, text), 2)
    for path in board.files:
        assert outline(board.files[path]) == outline(tame.files[path])
    assert outline(write_status(board)) == outline(write_status(tame))


@pytest.mark.parametrize(
    "text",
    [
        "# W1: Café\n\n* **Next step:** ask Kim\n* **Deadline**: 1 March 2030\n* Priority: high\n",
        "Café\n====\n\nNEXT STEP ： ask Kim\n\nDue: March 1, 2030\n",
        "# W7 – Café\n\n## Status\n\n### Next steps\n\nask Kim\n\n### Deadline\n2030/03/01\n\n## Links\n\nthe wiki\n",
        "# Café\n\n| Field | Value |\n|---|---|\n| Next step | ask Kim |\n| Deadline | 01.03.2030 |\n",
        "---\ntitle: Café\nnext_step: 'ask Kim'\ndeadline: 2030-03-01\nwaiting_on: null\n---\n\nSome words.\n",
        "# Café\n\n**Next step**\n\nask Kim\n\n**Deadline:**\n\n2030-03-01\n",
        "# Café\n<!--\nNext step: an example\n-->\n1. Nxt step: ask Kim\n2. Dealine: 2030-03-01\n",
        "\x1b[1m# Café\x1b[0m\n\n-\u00a0Next\u00a0step: ask\u00a0Kim\n- Deadline: 2030-03-01\n",
        "# Café\n\n- Status:\n  - Next step: ask Kim\n  - Deadline: 2030-03-01\n",
    ],
    ids=["bold", "plain", "headings", "table", "front matter", "bold lines", "slips", "pasted", "nested"],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_item_reads_the_same_however_it_is_written(text, encoding):
    data = text.replace("：", ":" if encoding == "cp1252" else "：").replace("\n", "\r\n").encode(encoding)
    item = Board.of({"work/W1/item.md": data}).items[1]
    assert (item.title, item[Field.NEXT], item[Field.WAITING], item.deadline) == (
        "Café",
        "ask Kim",
        "",
        date(2030, 3, 1),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Deadline: friday", "not a whole date"),
        ("Deadline: 03/04/2030", "2030-03-04 or 2030-04-03"),
        ("Next: a\nNext step: b", "twice"),
        ("<<<<<<< HEAD\nNext: a\n=======\n>>>>>>> x", "conflict marks"),
        ("Next: a\nState: nearly", "Write open or done"),
        ("", "none of progress"),
    ],
)
def test_an_item_that_could_be_misread_is_refused(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read_item(1, text)


@pytest.mark.parametrize(
    "text",
    [
        "read docs/, `my notes`; write ./src/**; actions Work, write tests",
        '- **Read:** docs\n- "my notes"\n- **Write:**\n  - src\\\n- **Actions:** work, write tests.',
        '{read: [docs, "my notes"], write: [src], actions: [work, write tests]}',
    ],
)
def test_permissions_read_the_same_however_they_are_written(text):
    assert read_permissions(text) == Permissions(("docs", "my notes"), ("src",), ("work", "write tests"))


@pytest.mark.parametrize("text", ["everything", "read all but keys", "write /etc", "read a\\..\\..", "write !keys"])
def test_permissions_that_could_be_misread_are_refused(text):
    with pytest.raises(Unreadable):
        read_permissions(text)


def test_work_goes_on_in_a_plain_clone(tmp_path):
    folder = layout.folder("team")
    for request in (OpenItem({Field.TITLE: "Move the shop"}), UpdateItem(1, {Field.NEXT: "pack"})):
        board = Board.of(read_files(tmp_path / folder, FOLDER, FILE_BYTES))
        files = decide(board, Hand(Who("Kim")), request, NOW).files
        files = {**files, STATUS_FILE: write_status(board.changed(files))}
        write_files(tmp_path, {f"{folder}/{path}": text for path, text in files.items()})
    assert "- Next step: pack" in (tmp_path / folder / STATUS_FILE).read_text()

    (tmp_path / folder / "work/W1/log.md").symlink_to(tmp_path / "secret")
    assert "It is a link" in Board.of(read_files(tmp_path / folder, FOLDER, FILE_BYTES)).problems["work/W1/log.md"]
    with pytest.raises(OSError, match="is a link"):
        write_files(tmp_path, {f"{folder}/work/W1/log.md": "x"})
