"""The parsers that the fuzzer tries, each with sound samples."""

import atexit
import re
import subprocess
from collections.abc import Callable, Sequence
from contextlib import chdir
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile
from zoneinfo import ZoneInfo

from minutebook.adapters.cli import editor_events
from minutebook.adapters.discord import layout as discord
from minutebook.adapters.git_hosts import naming
from minutebook.adapters.matrix import render as matrix
from minutebook.adapters.pages import pages
from minutebook.adapters.slack import layout as slack
from minutebook.bot.commands import declared, grammar
from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.features.capture.formats.marks import read_marks
from minutebook.bot.features.choices import formats as choices
from minutebook.bot.features.importing.formats import decision_records, handwritten, outline
from minutebook.bot.features.importing.formats.minutes import looks_like_minutes
from minutebook.bot.features.inspection.formats import diffs
from minutebook.bot.features.inspection.rules import findings, paths
from minutebook.bot.features.reminders import formats as reminders
from minutebook.bot.features.report.wording import prose
from minutebook.bot.features.work.formats import claims, handoffs, items, labelled
from minutebook.bot.formats import (
    credentials,
    dates,
    decision_file,
    decoding,
    digest_replies,
    facts,
    keeper,
    layout,
    pack,
    questions,
    record_lines,
    revision,
    schedules,
    skills,
    split,
    wishes,
)
from minutebook.bot.formats.documents.passages import Unreadable
from minutebook.bot.formats.documents.reading import parse_document
from minutebook.bot.reply import Button, Refused, Reply
from minutebook.bot.wording.blocks import field, lead, row
from minutebook.bot.wording.forms import new_proposal
from minutebook.storage.git import address
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Policy, Record, Revision, Who
from tests.kit.documents import as_docx, as_pdf

MESSAGE, FILE = 40_000, 1_000_000
_TODAY = date(2027, 3, 1)
_NOW = datetime(2027, 3, 1, 10, tzinfo=ZoneInfo("Europe/Berlin"))

_PACK = pack.write_pack(
    Pack(
        "Team",
        3,
        _TODAY,
        "Ship it.",
        "Kim",
        (
            Item(Kind.DECISION, 1, "We deploy on *Tuesdays*.\nNever on Fridays."),
            Item(Kind.QUESTION, 2, "Which host?", Who("Kim", "chat:T1/U1"), _TODAY, "Cost"),
            Item(Kind.BOUNDARY, 1, "Salaries"),
        ),
    )
)
_HANDWRITTEN = """# Context Pack: Launch
Version: 3
Owner: Kim

## Agreed
- **D1** We deploy on Tuesdays ([notes](https://example.org/a)).
1. Billing uses Postgres. (approved 2027-01-04)

## Open questions
| Question | Owner | Due |
| --- | --- | --- |
| Which host? | Lee | 5 March |
- Which region? Owner: Kim, by friday

## Privacy boundaries
- Salaries
"""
_RECORD = """---
status: accepted
date: 2027-01-04
---
# 7. Use Postgres

## Status
Accepted. Supersedes [ADR-0003](0003-use-files.md)

## Context
We need a database.

## Decision Outcome
Chosen option: "Postgres", because **we know it**.
"""
_WORK_ITEM = """# W1: Move the billing

- Owner: Kim (chat:T1/U1)
- State: open
- Progress: Half done
- Next step: Copy the *rows*
- Waiting on: Q2
- Deadline: 2027-03-05
- Updated: 2027-03-01 10:00 UTC

Notes.
"""
_CARD = """# Hand-off H1

- Id: H1
- From: Kim
- To: Lee
- Task: Copy the rows
- Basis: D1
- Done criteria: Counts match
- Deadline: 2027-03-05
- Permissions:
  - read: src/**, docs/*.md
  - write: src/billing/
- State: offered
"""
_CLAIMS = "# Claims\n\n- `src/api` until 2027-03-31 17:00 UTC, by Kim · id chat:T1/U1\n"
_FACTS = "# Facts\n\n- **F1** Staging is *heron*.\n  - Source: Kim\n  - Confirmed by: Lee\n2. It has 8 cores.\n"
_SKILL = '---\nname: deploy\ndescription: "How to deploy: all of it"\n---\n\n1. Run `make`.\n'
_ANSWER = (
    "# Plan\n\nSee [this](https://example.org).\n\n- one\n  ```py\n  x = 1\n  ```\n\n| a | b |\n| - | - |\n| 1 | 2 |\n"
)
_MINUTES = """---
date: 2027-01-04
---
# Sync, 4 January 2027

14:01:02 <kim> #agreed Freeze on Monday (kim, 14:01:02)
**Resolution #1:** We move to the new cluster before the end of
June. Action: Lee signs. <!-- not yet -->
Motion: Buy a van. Carried.
It was RESOLVED that Resolution #1 is rescinded.

## 2. Decisions
- [x] None yet
  1. 决定：每周二发布。

| Decision | Status |
| --- | --- |
| Use ~~Perl~~ Go | Agreed |
"""
_NOTES = (
    "Sync\n====\n1. Decisions:\n  • We move to the new cluster before the\n    end of June.\nDecision: (draft) TBD\n"
)
_WEBVTT = "WEBVTT\n\na/1\n00:01.000 --> 00:02.000\n<v Kim>We take</v>\n\n00:02.000 --> 00:03.000\nLee: R&amp;D\n"
_SRT = "1\n00:00:01,000 --> 00:00:02,000\nKim: <i>We take</i>\n\n2\n00:00:02,000 --> 00:00:03,000\nKim: it.\n"
_SECRETS = (
    "password for the db is: hunter2x9",
    "token=abc123def456ghi789 and Bearer abc123def456ghi789",
    "postgresql://kim:s3cret9@db/app sk-a eyJabcdefgh.eyJabcdefgh.a xoxb-1-a",
    "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----",
)
_DECISION = Item(
    Kind.DECISION,
    7,
    "We queue jobs in *Postgres*.",
    record=Record("One less system", ("SQS (lock-in)", "Redis"), "infra", ("src/queue/**",), (3,), _TODAY, _TODAY),
)
_RECORD_PACK = Pack("Team", 4, _TODAY, items=(_DECISION,), format=2)
_REVISION = revision.write_revision(
    Revision(1, 4, (ItemChange(None, _DECISION),), "Team", "", "", Policy(), "ab", 2, Who("Kim"), (), _NOW, format=2)
)
_RECORD_LINES = (
    "Use Postgres. Why: one less system. Instead of: SQS (lock-in; cost); Redis. It replaces D3 and D4.",
    "Freeze until 5 January\n- **topic:** infra\npaths: src/queue/**, `deploy/*.yml`\nreview: in 6 months\ndate: 3 May",
    "用Postgres。原因：简单；备选：甲；乙。有效期至：3月5日",
)
_CHOICES = (
    "Which CI? options: Buildkite (hosted, 1,000 a month); CircleCI by friday",
    "Where to? owner @kim\n- Lisbon\n- Porto\nby 5 March",
    "One of these: A) tea, B) coffee or C) water",
    "去哪里？选项：北京、上海还是杭州",
)
_REMINDERS = (
    "tomorrow at 3pm CET to call Kim",
    "in 2 hours and a half that the build is done",
    "to pay the rent on 5 January 2028 at half past nine",
    "2027-03-05 17:30 Europe/Berlin about it",
    "明天下午三点半开会",
    "in 3 weeks to look",
)
_DATES = ("5 March 2027", "this friday", "in 3 weeks", "2027-03-05", "end of the month", "下周三", "25/3")
_PAST_DATES = ("5 January", "last friday", "3 days ago", "2027-01-05", "last month", "上周三", "25/1")
_DIFF = """diff --git a/src/queue/jobs.py b/src/queue/jobs.py
index 1..2 100644
--- a/src/queue/jobs.py
+++ b/src/queue/jobs.py
@@ -1,2 +1,2 @@ def queueJobs():
 import os
-import postgres
+import redis
\\ No newline at end of file
diff --git "a/caf\\303\\251" b/b c
rename from "caf\\303\\251"
rename to b c
diff --git a/uv.lock b/uv.lock
Binary files a/uv.lock and b/uv.lock differ
"""
_WATCHED = "team=https://github.com/acme/shop, ops = gitlab+https://git.example.org:8443/a//b/c.git"
_ADDRESSES = ("https://kim:s3cret@git.example.org/acme/shop.git?a=b", "git@ssh.dev.azure.com:v3/acme/shop/web")
_PROSE = '> **Keep** ~~it~~ `a`, 2*3*4, __init__\n\n3. <https://a.org> https://a.org/(b). [c](https://a.org "d")\n'
# They name no session, so nothing is noted in the user's cache.
_EVENTS = (
    '{"hook_event_name": "PreToolUse", "tool_input": {"file_path": "src/queue/jobs of today.py"}}',
    '{"hook_event_name": "postToolUse", "tool_input": {"path": "src/queue/caf\\u00e9/a.py"}}',
)
_WORD_BODY = "word/document.xml"


@dataclass(frozen=True)
class Parser:
    read: Callable[[str], object]
    samples: Sequence[str]
    limit: int
    # How it refuses bad input.
    refusals: tuple[type[Exception], ...] = ()


def _command(text):
    """Every form of the command, though `parse` stops at the first that fits."""
    word = re.match(r"[a-z]*", text)[0]
    rest = text[len(word) :].strip()
    for form in command.forms if (command := grammar.find(word)) else ():
        form.strict.fullmatch(rest)
        form.loose.fullmatch(rest)
    grammar.is_command(text)
    grammar.parse(text, explicit=True)


def _split(text):
    parts = split.split(text, lambda part: len(part) <= 2000)
    assert all(len(part) <= 2000 for part in parts), "a part does not fit"


def _document(name, *samples, saved=str.encode):
    return Parser(lambda text: marked(parse_document(name, saved(text), FILE)), samples, FILE, (Unreadable,))


def _as_bytes(text):
    return text.encode("latin-1", "replace")


def _word():
    """Its markup is mutated inside a sound archive, since the archive's checksums would stop nearly every mutant."""
    with ZipFile(BytesIO(as_docx(_MINUTES.splitlines()))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    # The template's hundreds of styles would take all the time.
    parts["word/styles.xml"] = re.sub(rb'(?s)<w:style w:type="table".*?</w:style>', b"", parts["word/styles.xml"])

    def saved(markup):
        with ZipFile(file := BytesIO(), "w") as archive:
            for name, data in (parts | {_WORD_BODY: markup}).items():
                archive.writestr(name, data)
        return file.getvalue()

    return _document("a.docx", parts[_WORD_BODY].decode(), saved=saved)


def _record_lines(text):
    record_lines.end_in(text, _TODAY)
    found = (record_lines.labelled(piece) for line in text.split("\n") for piece in record_lines.unfolded(line))
    record_lines.read_record(tuple(filter(None, found)), Record(), _TODAY, 2000)


def _choice(text):
    choices.as_a_list(text, _TODAY)
    choices.readings(text, ("Lisbon", "", "北京"))
    choices.options_in(choices.as_criteria(choices.read_choice(text, _TODAY).options, text))


def _diff(text):
    diffs.without_generated_hunks(text)
    findings.candidates(_RECORD_PACK, diffs.read_diff(text), _TODAY)


def _card(text):
    return Reply.of(lead("We ship.", "New decision:"), field("Why", text), row(text[:500], Button("Show", "why D1")))


def _matrix_card(text):
    pages(card := _card(text), card.blocks, matrix.part_fits)


def _address(text):
    address.redacted(text, text)
    address.pull_request_link(address.read_address(text), "a", "b")


def _prose(text):
    prose.gist(text)
    assert "<script" not in prose.prose(f"{text}<script>"), "a tag is not escaped"


@cache
def _checkout():
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    subprocess.run(["git", "init", "--quiet", folder.name], check=True)
    file = Path(folder.name, layout.pack_path("team"))
    file.parent.mkdir(parents=True)
    file.write_text(pack.write_pack(_RECORD_PACK), encoding="utf-8")
    return folder.name


def _event(text):
    with chdir(_checkout()):
        said = editor_events.answer(text.encode())
    assert "D7" in said or text not in _EVENTS, "a sound event does not reach its decision"


def _form(text):
    form = new_proposal("We ship.")
    wishes.read_wishes(form.filled({each.name: text for each in form.inputs}).removeprefix(form.command))


def parsers():
    examples = [form.example for command in declared() for form in command.forms]
    changes = ["change D3: We deploy\n- remove D2\nanswer Q2 to this", "policy approvers @kim @lee", "a:\n```\nb\n```"]
    asked = ["Which host? owner @kim by friday criteria cost", "When? due 5 March 2027", "Who? by in 3 days"]
    replies = ["Q2: we go with Lisbon", "**Q2** to @lee, by friday\nQ3 owner Kim Lee", "question Q2 due 5 March"]
    marks = ["<kim> #agreed Freeze (kim, 14:01:02)", "**Resolution #1:** We move. Action: Lee signs. 决定：周二"]
    no_date = (dates.NotADate, dates.Ambiguous)
    unreadable, too_long = (labelled.Unreadable,), (outline.TooManyLines,)
    return {
        "commands": Parser(_command, examples, MESSAGE, (Refused,)),
        "wishes": Parser(wishes.read_wishes, changes, MESSAGE),
        "questions": Parser(
            partial(questions.read_question, today=_TODAY), asked, MESSAGE, (dates.NotADate, dates.Ambiguous)
        ),
        "schedules": Parser(
            schedules.read_schedule, ["weekdays 9:00 Europe/Berlin", "0 9 * * 1-5"], MESSAGE, (ValueError,)
        ),
        "pack": Parser(pack.read_pack, [_PACK], FILE, (pack.PackError,)),
        "edited-pack": Parser(partial(pack.read_pack, for_review=True), [_PACK], FILE, (pack.PackError,)),
        "handwritten": Parser(
            partial(handwritten.read_handwritten, "pack.md", today=_TODAY), [_HANDWRITTEN], FILE, too_long
        ),
        "records": Parser(partial(decision_records.read_record, "0007-use-postgres.md"), [_RECORD], FILE, too_long),
        "minutes": _document("a.md", _MINUTES),
        "notes": _document("a.txt", _NOTES),
        "webvtt": _document("a.vtt", _WEBVTT),
        "srt": _document("a.srt", _SRT),
        "docx": _word(),
        "pdf": _document("a.pdf", as_pdf(_MINUTES.splitlines(), height=8).decode("latin-1"), saved=_as_bytes),
        "encodings": Parser(
            lambda text: decoding.decode(_as_bytes(text)),
            ["caf\xe9\r\n\x1b[0m", "\xff\xfea\0b\0"],
            FILE,
            (decoding.NotText,),
        ),
        "marks": Parser(read_marks, marks, MESSAGE),
        "is-minutes": Parser(partial(looks_like_minutes, "2027-01-04.md"), [_MINUTES, _RECORD], FILE, too_long),
        "record-lines": Parser(_record_lines, _RECORD_LINES, MESSAGE, (record_lines.BadField,)),
        "record-pack": Parser(
            partial(pack.read_pack, for_review=True), [pack.write_pack(_RECORD_PACK)], FILE, (pack.PackError,)
        ),
        "decision-files": Parser(
            decision_file.read_decision, [decision_file.write_decision(_DECISION)], FILE, (decision_file.DecisionError,)
        ),
        "revisions": Parser(
            partial(revision.read_revision, project_id=1), [_REVISION], FILE, (revision.RevisionError,)
        ),
        "keeper": Parser(
            lambda text: keeper.read_keeper(text.encode()), [keeper.write_keeper(keeper.Keeper(("ab",), True))], FILE
        ),
        "choices": Parser(_choice, _CHOICES, MESSAGE, (dates.Ambiguous,)),
        "reminders": Parser(
            partial(reminders.read_wish, now=_NOW), _REMINDERS, MESSAGE, (reminders.BadTime, dates.Ambiguous)
        ),
        "dates": Parser(partial(dates.read_date, today=_TODAY), _DATES, MESSAGE, no_date),
        "past-dates": Parser(partial(dates.read_past_date, today=_TODAY, since=True), _PAST_DATES, MESSAGE, no_date),
        "digest-replies": Parser(partial(digest_replies.read_reply, mentions=["@Kim Lee"]), replies, MESSAGE),
        "diffs": Parser(_diff, [_DIFF], FILE, (diffs.DiffError,)),
        "paths": Parser(lambda text: paths.matcher([text])("src/queue/a.py"), ["src/**/[a-z]*.py", "!/a?/\\#"], 2000),
        "watched": Parser(naming.read_watched, [_WATCHED], MESSAGE, (ValueError,)),
        "watch-tokens": Parser(
            naming.read_tokens, ["github.com/acme=abc, git.example.org = def"], MESSAGE, (ValueError,)
        ),
        "addresses": Parser(_address, _ADDRESSES, MESSAGE, (ValueError,)),
        # Past their caches, which would make a repeat look free.
        "work-items": Parser(partial(items.read_item.__wrapped__, 1), [_WORK_ITEM], FILE, unreadable),
        "cards": Parser(handoffs.read_handoff.__wrapped__, [_CARD], FILE, unreadable),
        "claims": Parser(claims.read_claims, [_CLAIMS], FILE, unreadable),
        "facts": Parser(facts.read_facts, [_FACTS], FILE),
        "skills": Parser(partial(skills.read_skill, "deploy"), [_SKILL], FILE),
        "splitting": Parser(_split, [_ANSWER], MESSAGE),
        "slack-parts": Parser(lambda text: slack.parts(Reply(text)), [_ANSWER], MESSAGE),
        "discord-parts": Parser(lambda text: discord.parts(Reply(text)), [_ANSWER], MESSAGE),
        "matrix-parts": Parser(partial(split.split, fits=matrix.fits), [_ANSWER], MESSAGE),
        "slack-cards": Parser(lambda text: slack.parts(_card(text)), [_ANSWER], MESSAGE),
        "discord-cards": Parser(lambda text: discord.parts(_card(text)), [_ANSWER], MESSAGE),
        "matrix-cards": Parser(_matrix_card, [_ANSWER], MESSAGE),
        "report-prose": Parser(_prose, [_ANSWER, _PROSE], MESSAGE),
        # The hook logs these, for what is not JSON or cannot be a path, and lets the edit go on.
        "editor-events": Parser(_event, _EVENTS, MESSAGE, (ValueError, OSError)),
        "forms": Parser(_form, _RECORD_LINES, MESSAGE),
        "credentials": Parser(credentials.redact, _SECRETS, FILE),
    }
