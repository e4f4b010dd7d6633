import textwrap
from datetime import date

import pytest

from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.formats.documents.passages import Document, Passage
from minutebook.bot.formats.documents.reading import parse_document
from tests.kit.documents import as_docx, as_pdf


def found_in(text, name="notes.md"):
    return marked(parse_document(name, text.encode() if isinstance(text, str) else text, 100_000))


def texts(candidates):
    """A question begins with ?, and work with !."""
    return [{"decision": "", "question": "?", "work": "!"}[each.sort] + each.text for each in candidates]


MARKED = {
    "scribe": (
        "<kim> PROPOSED: Use Go.\n<lee> +1\n<kim> RESOLVED: Use Rust.\n<lee> ACTION: Di to port it\n\n"
        "Summary of Resolutions\n\n1. Use Rust.\n\nMinutes formatted by a script.",
        ["Use Rust.", "!Di to port it"],
    ),
    "meetbot log": (
        "14:01:02 <kim> #agreed Freeze on Monday\n14:01:09 <kim> #agreed Drop i686\n14:01:12 <kim> #undo\n"
        "14:02:00 <lee> #action di writes the notes\n14:02:10 <di> agreed: sounds good",
        ["Freeze on Monday", "!di writes the notes"],
    ),
    "meetbot summary": (
        "* Freeze  (kim, 14:00:10)\n  * AGREED: The freeze begins on Monday and lasts until the release\n"
        "    (+5, 0, -1)  (kim, 14:01:02)\n  * LINK: https://example.org  (lee, 14:01:30)",
        ["The freeze begins on Monday and lasts until the release (+5, 0, -1)"],
    ),
    "board": (
        "On a motion duly made, it was RESOLVED, that the budget is approved.\n\n"
        "FURTHER RESOLVED that the treasurer may sign it.\n\nMotion: Buy a van. Moved by Kim. Carried.\n\n"
        "Motion: Sell the hall.\n\nMotion failed, 2-5.\n\nMotion: Paint the door.",
        ["The budget is approved.", "The treasurer may sign it.", "Buy a van."],
    ),
    "movers first": (
        "Moved by Kim, seconded by Lee, that the dues stay. Carried.\n\n"
        "Kim moved to sell the hall. Lee seconded. Motion failed.\n\n"
        "Dr. Di Wu moved to buy a van. Lee Park seconded. The motion passed.\n\n"
        "A motion was made by Kim and seconded by Lee to paint the door.\n\n"
        "MOTION by Lee to hire a cook.\n\nMotion carried.\n\nMOTION: To meet in May. CARRIED\n\n"
        "Kim moved to Paris. Approved by her boss.\n\nWe moved to Postgres. Passed the load test.",
        ["The dues stay.", "To buy a van.", "To hire a cook.", "To meet in May."],
    ),
    "other languages": (
        "Beschluss: keiner\n\nBeschluss: Keine Releases am Freitag.\n\nDécision : aucune\n\nDecisión: pendiente\n\n"
        "決定事項\n・Go を使う",
        ["Keine Releases am Freitag.", "Go を使う"],
    ),
    "sections": (
        "## ✅ Decisions\n\nWe agreed the following:\n\n- Use Go\n  - Lee had doubts\n- ~~Use Perl~~\n\n"
        "## Action items\n\n- [ ] Di ports it\n- [x] Kim books a room\n\n"
        "## Open questions\n\n- Which host?\n\n## Notes\n\n- Lunch was late",
        ["Use Go", "!Di ports it", "?Which host?"],
    ),
    "no real headings": (
        "5. Decisions\n* Use Go\n* Host in Bern\n6. Other business\n* Lunch was late\n\nDECISIONS:\n\nShip in May.\n\n"
        "Next meeting\n\nIt is on Friday.",
        ["Use Go", "Host in Bern", "Ship in May."],
    ),
    "a line each": (
        "Decision: use Go\nlunch was late\nWe compared hosts. Decision: host in Bern. Action: Di signs.",
        ["use Go", "host in Bern.", "!Di signs."],
    ),
    "table": (
        "| # | Decision | Status |\n|-|-|-|\n| 1 | Use Go | Agreed |\n| 2 | Use Perl | Rejected |\n| 3 | TBD | |",
        ["Use Go"],
    ),
    "list": ("Decision: We support:\n\n- Linux\n- macOS\n\nThat was all.", ["We support: Linux; macOS"]),
    "rescinded": (
        "Resolution #1: Use Perl.\n\nResolution #2: Use Go.\n\nKim: should we rescind Resolution #2?\n\n"
        "Resolution #1 was rescinded.\n\n## Resolutions\n\n- Resolution #1: Use Perl.\n- Resolution #2: Use Go.",
        ["Use Go."],
    ),
    "chinese": (
        "一、讨论\n决定：数据库用 PostgreSQL。\n决定：待定\n二、会议决议\n1. 每周二发布\n2. 周五不发布\n"
        "三、待办事项\n1. 张三写文档\n四、其他\n1. 午饭晚了",
        ["数据库用 PostgreSQL。", "每周二发布", "周五不发布", "!张三写文档"],
    ),
    "only like a blank": (
        "Decision: No deploys on Fridays.\n\nDecision: None of the logs leave the EU.\n\nDecision: Open the beta.",
        ["No deploys on Fridays.", "None of the logs leave the EU.", "Open the beta."],
    ),
}


@pytest.mark.parametrize("form", MARKED)
def test_what_minutes_mark_is_found_once(form):
    text, expected = MARKED[form]
    found = found_in(text)
    assert texts(found) == expected
    assert texts(found_in(text, "notes.txt")) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(f"Decision: {blank}" for blank in ("none", "Deferred to next week", "TBD", "[what was decided]", "…")),
        "Decision: no decision was reached.",
        "## Decisions\n\n- None this week\n- Decision 1",
        "## Template\n\nDecision: Use Go.",
        "```\nRESOLVED: Use Go.\n```",
        "Write `Decision: Use Go.` to mark one.",
        "Notes\n\n<!--\nDecision: Use Go.\n-->",
        "Proposed resolution: Use Go.",
        "PROPOSED: RESOLVED: Use Go.",
        "## Proposed resolutions\n\nRESOLVED, that the hall be sold.",
        "Decision needed: which host",
        "Decision (draft): Use Go.",
        "RESOLVED: Use Go. (rescinded)",
        "Decision: Use Go.\nStatus: proposed",
        "Screen resolution: 1920 by 1080",
        "The outage was resolved: a cable was loose.",
        "Kim: Use Go?\n\nLee: Agreed\n\nDi: Lunch is here.",
        "Agreed.\n\nLunch is here.",
        "## Agenda\n\n- Decision: which host to use?",
    ],
)
def test_what_is_no_decision(text):
    assert found_in(text) == []


MINUTES = [
    "# Platform sync, 5 March 2027",
    "Present: Kim, Lee",
    "## Hosting",
    "Lee compared three hosts on price and on where they keep the data, and nobody had anything to add to that.",
    "RESOLVED: All customer data moves to the new cluster that we rent in Frankfurt before the end of June, and the "
    "old one is switched off. Backups follow a month later.",
    "Why: the contract ends.",
    "Kim thanked Lee.",
    "## Decisions",
    "- Releases go out on Tuesdays, and never in the week before a public holiday in Germany or in France.",
    "- Logs are kept for 30 days.",
    "## Next meeting",
    "It is on Friday.",
]
_PLAIN = [line.lstrip("# ") for line in MINUTES]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.md", lambda: "\n\n".join(MINUTES)),
        ("a.md", lambda: "\r\n\r\n".join(textwrap.fill(line, 60) for line in MINUTES).encode("utf-16")),
        ("a.txt", lambda: "\n".join(_PLAIN).encode("utf-8-sig")),
        ("a.txt", lambda: "\n".join(textwrap.fill(line, 72) for line in _PLAIN)),
        ("a.docx", lambda: as_docx(MINUTES)),
        ("a.pdf", lambda: as_pdf(MINUTES, height=6)),
    ],
)
def test_minutes_read_the_same_however_they_were_saved(name, save):
    found = found_in(save(), name)
    assert texts(found) == [MINUTES[4].removeprefix("RESOLVED: "), MINUTES[8][2:], MINUTES[9][2:]]
    assert (found[0].quotation, found[0].why) == (MINUTES[4], "the contract ends.")
    assert found[0].passage.day == date(2027, 3, 5)


def test_a_chat_message_may_hold_notes_and_its_heading_ends_with_it():
    said = [
        Passage("*Decisions*\n• Use Go\n• Host in Bern", "Kim", message_id=1),
        Passage("- lunch", "Di", message_id=2),
    ]
    found = marked(Document("thread", tuple(said)))
    assert texts(found) == ["Use Go", "Host in Bern"]
    assert {each.passage for each in found} == {said[0]}


@pytest.mark.parametrize(("written", "day"), [("24.03.2026", date(2026, 3, 24)), ("04.03.2026", None)])
def test_a_date_with_full_stops_counts_if_it_reads_one_way(written, day):
    (found,) = found_in(f"# Protokoll vom {written}\n\nBeschluss: Go.")
    assert found.passage.day == day
