"""Fuzz the project's own parsers: `python -m benchmarks.fuzz [--seconds 60] [--seed 1] [PARSER ...]`.

Each gets sound samples that are mutated, and samples with a short piece repeated until they are long. A finding is
an error that the parser does not declare, a run that does not end, or CPU time that grows faster than the input.
The most suspect long inputs are then tried at the parser's limit. It exits 1 on any finding. It needs Linux or macOS.
"""

import argparse
import gc
import math
import random
import re
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from minutebook.adapters.discord import render as discord
from minutebook.adapters.matrix import render as matrix
from minutebook.adapters.slack import layout as slack
from minutebook.bot.commands import declared, grammar
from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.features.importing.formats import decision_records, handwritten, outline
from minutebook.bot.features.work.formats import claims, handoffs, items, labelled
from minutebook.bot.formats import credentials, dates, facts, pack, questions, schedules, skills, split, wishes
from minutebook.bot.formats.documents.passages import Unreadable
from minutebook.bot.formats.documents.reading import parse_document
from minutebook.bot.reply import Refused, Reply
from minutebook.storage.records.pack import Item, Kind, Pack, Who

MESSAGE, FILE = 40_000, 1_000_000
_TODAY = date(2027, 3, 1)
_MEMORY_BYTES = 1_500_000_000
_HANG_SECONDS = 10
# Below this a timing is mostly noise.
_MEASURABLE_SECONDS = 0.02
# CPU time goes as size to this power: 1 is linear, 2 quadratic.
_WORST_GROWTH = 1.6
_SCREENING_SIZE = 6000
_PIECES = (
    *" \t\n\r*_`~#>|-=[](){}<\\&@:：,，.;/\"'!?0aA中é\u0301\u200d\u00a0\u2028\u3000\x00²٣İ😀",
    *(
        "\n\n",
        " \n",
        "\n ",
        "- ",
        "\n- ",
        "\n  - ",
        "1. ",
        "> ",
        "```",
        "\n```\n",
        "<!--",
        "[a](",
        "![",
        "**",
        "a ",
        "a-",
    ),
    *("\n# ", "\n## ", "|a", "\n|a|b|", "\n---\n", "&#", "@a ", "D1 ", "9" * 20, "0000-00-00", "9999-12-31", "../"),
)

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


@dataclass(frozen=True)
class Parser:
    read: Callable[[str], object]
    samples: Sequence[str]
    limit: int
    # How it refuses bad input.
    refusals: tuple[type[Exception], ...] = ()


@dataclass(frozen=True)
class Shape:
    """An input of any size."""

    before: str
    piece: str
    after: str

    def at(self, size):
        return self.before + self.piece * ((size - len(self.before + self.after)) // len(self.piece)) + self.after


class Hang(BaseException):
    pass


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


def _document(name, *samples):
    """DOCX and PDF are left to their libraries, in a process with caps."""
    return Parser(lambda text: marked(parse_document(name, text.encode(), FILE)), samples, FILE, (Unreadable,))


def parsers():
    examples = [form.example for command in declared() for form in command.forms]
    changes = ["change D3: We deploy\n- remove D2\nanswer Q2 to this", "policy approvers @kim @lee", "a:\n```\nb\n```"]
    asked = ["Which host? owner @kim by friday criteria cost", "When? due 5 March 2027", "Who? by in 3 days"]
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
        "credentials": Parser(credentials.redact, _SECRETS, FILE),
    }


def cost(parser, text):
    """CPU seconds."""
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
    try:
        parser.read(text)
    except parser.refusals:
        pass
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def excess(parser, shape):
    """The time beyond what linear growth would explain. Ranking by time alone would find only the many-lined."""
    return cost(parser, shape.at(_SCREENING_SIZE)) - 8 * cost(parser, shape.at(_SCREENING_SIZE // 8))


def growth(parser, shape, size):
    """The power of the size that time goes as, from a quarter of `size`. None if it is too quick to tell."""
    large = cost(parser, shape.at(size))
    if large < _MEASURABLE_SECONDS:
        return None
    small = cost(parser, shape.at(size // 4))
    if large > small * 4**_WORST_GROWTH:
        # A busy machine only ever adds time.
        large = min(large, cost(parser, shape.at(size)))
    return math.log(large / max(small, 1e-6), 4)


def _piece(sample, chance):
    start = chance.randrange(len(sample))
    if chance.random() < 0.3:
        return sample[start : start + chance.choice((2, 5, 12, 40))]
    return "".join(chance.choices(_PIECES, k=chance.choice((1, 1, 2))))


def mutant(sample, chance):
    text = sample
    for _ in range(chance.randint(1, 5)):
        at = chance.randint(0, len(text))
        text = text[:at] + _piece(sample, chance) * chance.choice((0, 1, 1, 3)) + text[at + chance.choice((0, 1, 8)) :]
    return text


def shape_of(sample, chance):
    at = chance.choice([found.start() for found in re.finditer(r"\b|$|\n", sample)])
    # Runs of blanks are where patterns most often overlap.
    piece = chance.choice(" \n") if chance.random() < 0.25 else _piece(sample, chance)
    return Shape(sample[:at], piece, chance.choice(("", "\x01", "x\ny")) + chance.choice((sample[at:], "")))


@dataclass
class Trial:
    parser: Parser
    inputs: int = 0
    growth: float = 0

    def __post_init__(self):
        # One for each place that fails.
        self.findings = {}

    def run(self, seconds, chance):
        parser, costs = self.parser, {}
        # A parser's first call loads libraries and compiles patterns.
        for sample in parser.samples:
            self._try(sample, cost, parser, sample)
        end = time.process_time() + seconds
        while time.process_time() < end:
            sample = chance.choice(parser.samples)
            for text in (mutant(sample, chance) for _ in range(3)):
                self._try(text, cost, parser, text)
            shape = shape_of(sample, chance)
            costs[shape] = self._try(shape, excess, parser, shape) or 0
        # One of each piece, so that a single slow spot does not hide the next.
        costliest = {}
        for shape in sorted(costs, key=costs.get, reverse=True):
            costliest.setdefault(shape.piece, shape)
        linear = []
        for shape in list(costliest.values())[:5]:
            linear += [shape] if self._is_linear(shape, MESSAGE) else []
            if time.process_time() > end + 2 * seconds:
                break
        if linear and parser.limit > MESSAGE:
            self._is_linear(linear[0], parser.limit)

    def _is_linear(self, shape, size):
        known = len(self.findings)
        power = self._try(shape, growth, self.parser, shape, size) or 0
        self.growth = max(self.growth, power)
        if power > _WORST_GROWTH:
            self.findings[f"time goes as size^{power:.1f} with {shape.piece!r}"] = shape
        return len(self.findings) == known

    def _try(self, case, measure, *arguments):
        self.inputs += 1
        try:
            return measure(*arguments)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = next((each for each in reversed(frames) if "/bot/" in each.filename), frames[-1])
            self.findings.setdefault(f"{type(error).__name__} at {last.filename.split('/')[-1]}:{last.lineno}", case)
            return None


def _hang(*_):
    raise Hang


def main():
    known = parsers()
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("names", nargs="*", metavar="PARSER", help=", ".join(known))
    flags.add_argument("--seconds", type=float, default=60, help="CPU time for searching, shared by the parsers")
    flags.add_argument("--seed", type=int, default=1)
    given = flags.parse_args()
    if unknown := set(given.names) - set(known):
        flags.error(f"no parser is named {', '.join(unknown)}")
    names, failed = given.names or list(known), False
    signal.signal(signal.SIGVTALRM, _hang)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    # Only a long input sets off a full collection, and passing over every loaded library would look like growth.
    gc.freeze()
    # A repeated piece gives equal parts, which Slack's cache would render once.
    slack.render = slack.render.__wrapped__
    print(f"{'parser':14} {'inputs':>7} {'limit':>8}  worst growth")
    for name in names:
        trial = Trial(known[name])
        trial.run(given.seconds / len(names), random.Random(f"{given.seed}:{name}"))
        worst = f"{trial.growth:.2f}" if trial.growth else "too quick to time"
        print(f"{name:14} {trial.inputs:7} {trial.parser.limit:8}  {worst}", flush=True)
        for finding, case in trial.findings.items():
            shown = replace(case, before=case.before[-60:], after=case.after[:30]) if isinstance(case, Shape) else case
            print(f"    {finding}: {shown!r}", flush=True)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
