"""Sound inputs, from which the fuzzer starts."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from minutebook.bot.formats import (
    decision_file,
    pack,
    revision,
)
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Policy, Record, Revision, Who

TODAY = date(2027, 3, 1)
NOW = datetime(2027, 3, 1, 10, tzinfo=ZoneInfo("Europe/Berlin"))

PACK = pack.write_pack(
    Pack(
        "Team",
        3,
        TODAY,
        "Ship it.",
        "Kim",
        (
            Item(Kind.DECISION, 1, "We deploy on *Tuesdays*.\nNever on Fridays."),
            Item(Kind.QUESTION, 2, "Which host?", Who("Kim", "chat:T1/U1"), TODAY, "Cost"),
            Item(Kind.BOUNDARY, 1, "Salaries"),
        ),
    )
)
HANDWRITTEN = """# Context Pack: Launch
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
RECORD = """---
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
WORK_ITEM = """# W1: Move the billing

- Owner: Kim (chat:T1/U1)
- State: open
- Progress: Half done
- Next step: Copy the *rows*
- Waiting on: Q2
- Deadline: 2027-03-05
- Updated: 2027-03-01 10:00 UTC

Notes.
"""
CARD = """# Hand-off H1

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
CLAIMS = "# Claims\n\n- `src/api` until 2027-03-31 17:00 UTC, by Kim · id chat:T1/U1\n"
FACTS = "# Facts\n\n- **F1** Staging is *heron*.\n  - Source: Kim\n  - Confirmed by: Lee\n2. It has 8 cores.\n"
SKILL = '---\nname: deploy\ndescription: "How to deploy: all of it"\n---\n\n1. Run `make`.\n'
ANSWER = (
    "# Plan\n\nSee [this](https://example.org).\n\n- one\n  ```py\n  x = 1\n  ```\n\n| a | b |\n| - | - |\n| 1 | 2 |\n"
)
MINUTES = """---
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
NOTES = (
    "Sync\n====\n1. Decisions:\n  • We move to the new cluster before the\n    end of June.\nDecision: (draft) TBD\n"
)
WEBVTT = "WEBVTT\n\na/1\n00:01.000 --> 00:02.000\n<v Kim>We take</v>\n\n00:02.000 --> 00:03.000\nLee: R&amp;D\n"
SRT = "1\n00:00:01,000 --> 00:00:02,000\nKim: <i>We take</i>\n\n2\n00:00:02,000 --> 00:00:03,000\nKim: it.\n"
SECRETS = (
    "password for the db is: hunter2x9",
    "token=abc123def456ghi789 and Bearer abc123def456ghi789",
    "postgresql://kim:s3cret9@db/app sk-a eyJabcdefgh.eyJabcdefgh.a xoxb-1-a",
    "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----",
)
DECISION = Item(
    Kind.DECISION,
    7,
    "We queue jobs in *Postgres*.",
    record=Record("One less system", ("SQS (lock-in)", "Redis"), "infra", ("src/queue/**",), (3,), TODAY, TODAY),
)
DECISION_FILE = decision_file.write_decision(DECISION)
RECORD_PACK = Pack("Team", 4, TODAY, items=(DECISION,), format=2)
REVISION = revision.write_revision(
    Revision(1, 4, (ItemChange(None, DECISION),), "Team", "", "", Policy(), "ab", 2, Who("Kim"), (), NOW, format=2)
)
RECORD_LINES = (
    "Use Postgres. Why: one less system. Instead of: SQS (lock-in; cost); Redis. It replaces D3 and D4.",
    "Freeze until 5 January\n- **topic:** infra\npaths: src/queue/**, `deploy/*.yml`\nreview: in 6 months\ndate: 3 May",
    "用Postgres。原因：简单；备选：甲；乙。有效期至：3月5日",
)
CHOICES = (
    "Which CI? options: Buildkite (hosted, 1,000 a month); CircleCI by friday",
    "Where to? owner @kim\n- Lisbon\n- Porto\nby 5 March",
    "One of these: A) tea, B) coffee or C) water",
    "去哪里？选项：北京、上海还是杭州",
)
REMINDERS = (
    "tomorrow at 3pm CET to call Kim",
    "in 2 hours and a half that the build is done",
    "to pay the rent on 5 January 2028 at half past nine",
    "2027-03-05 17:30 Europe/Berlin about it",
    "明天下午三点半开会",
    "in 3 weeks to look",
)
DATES = ("5 March 2027", "this friday", "in 3 weeks", "2027-03-05", "end of the month", "下周三", "25/3")
PAST_DATES = ("5 January", "last friday", "3 days ago", "2027-01-05", "last month", "上周三", "25/1")
DIFF = """diff --git a/src/queue/jobs.py b/src/queue/jobs.py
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
WATCHED = "team=https://github.com/acme/shop, ops = gitlab+https://git.example.org:8443/a//b/c.git"
ADDRESSES = ("https://kim:s3cret@git.example.org/acme/shop.git?a=b", "git@ssh.dev.azure.com:v3/acme/shop/web")
PROSE = '> **Keep** ~~it~~ `a`, 2*3*4, __init__\n\n3. <https://a.org> https://a.org/(b). [c](https://a.org "d")\n'
# They name no session, so nothing is noted in the user's cache.
EVENTS = (
    '{"hook_event_name": "PreToolUse", "tool_input": {"file_path": "src/queue/jobs of today.py"}}',
    '{"hook_event_name": "postToolUse", "tool_input": {"path": "src/queue/caf\\u00e9/a.py"}}',
)
WRITTEN_CALLS = (
    '```json\n{"calls": [{"tool": "look", "arguments": {"command": "why D1"}}], "say": "\\u00e9 \\ud83d\\ude00"}\n```',
    '{"say": "We deploy\\non Tuesdays."}',
)
TOOL_ARGUMENTS = ('["src/**", "docs"]', "['a', None]", "src/*.{py,md}, docs\nb")
SLACK_TEXT = "*Keep* ~it `a*b`~ <https://a.org/*b*|c> :+1::skin-tone-2: :flag-de: 10:30:00\n```\n*x*\n```"
TALK = "So, um, we we take Google Cloud Platform … for $5.50 a day. GCP2 is café-grade.\n我们周二发布。"
