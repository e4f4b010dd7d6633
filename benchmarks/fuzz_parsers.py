"""The parsers that the fuzzer tries."""

import atexit
import re
import subprocess
from collections.abc import Callable, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from benchmarks import fuzz_samples as samples
from minutebook.adapters.cli import editor_events
from minutebook.adapters.discord import layout as discord
from minutebook.adapters.git_hosts import naming
from minutebook.adapters.matrix import render as matrix
from minutebook.adapters.mcp.arguments import Arguments
from minutebook.adapters.model import written_calls
from minutebook.adapters.pages import pages
from minutebook.adapters.slack import layout as slack
from minutebook.adapters.slack import marks as slack_marks
from minutebook.bot.commands import declared, grammar
from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.features.capture.formats.marks import read_marks
from minutebook.bot.features.capture.rules import quoting
from minutebook.bot.features.choices import formats as choices
from minutebook.bot.features.importing.formats import (
    decision_records,
    handwritten,
    outline,
    own_decisions,
    record_items,
)
from minutebook.bot.features.importing.formats.minutes import looks_like_minutes
from minutebook.bot.features.inspection.formats import diffs
from minutebook.bot.features.inspection.rules import findings, paths
from minutebook.bot.features.inspection.rules.evidence import evidence_in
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
from minutebook.bot.formats.documents.passages import Passage, Unreadable
from minutebook.bot.formats.documents.reading import parse_document
from minutebook.bot.persona import usable
from minutebook.bot.ports.model import Completion, ModelFailed, Request
from minutebook.bot.reply import Button, Refused, Reply
from minutebook.bot.rules import excerpts, relevance
from minutebook.bot.wording.blocks import field, lead, row
from minutebook.bot.wording.forms import new_proposal
from minutebook.storage.git import address
from minutebook.storage.records.pack import Record
from tests.kit.documents import as_docx, as_pdf

MESSAGE, FILE = 40_000, 1_000_000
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


def _document(name, *sound, saved=str.encode):
    return Parser(lambda text: marked(parse_document(name, saved(text), FILE)), sound, FILE, (Unreadable,))


def _as_bytes(text):
    return text.encode("latin-1", "replace")


def _word():
    """Its markup is mutated inside a sound archive, since the archive's checksums would stop nearly every mutant."""
    with ZipFile(BytesIO(as_docx(samples.MINUTES.splitlines()))) as archive:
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
    record_lines.end_in(text, samples.TODAY)
    found = (record_lines.labelled(piece) for line in text.split("\n") for piece in record_lines.unfolded(line))
    record_lines.read_record(tuple(filter(None, found)), Record(), samples.TODAY, 2000)


def _choice(text):
    choices.as_a_list(text, samples.TODAY)
    choices.readings(text, ("Lisbon", "", "北京"))
    choices.options_in(choices.as_criteria(choices.read_choice(text, samples.TODAY).options, text))


def _diff(text):
    diffs.without_generated_hunks(text)
    findings.candidates(samples.RECORD_PACK, diff := diffs.read_diff(text), samples.TODAY)
    evidence_in(diff, "src/queue/jobs.py", "+import redis")


def _imported(read, name, text):
    if isinstance(record := read(name, text), decision_records.Record):
        record_items.take_record(record, name, 2000, [record_items.as_superseded(record, name)])


def _written_calls(text):
    written_calls.words_so_far(text)
    written_calls.read(Completion(text), Request((), 100))


class _Listed(Arguments):
    paths: list[str] | None = None


def _quotation(text):
    quoting.Source([Passage(text, "Kim")]).find("we take Google … a day")
    quoting.Source([Passage(samples.TALK, "Kim")]).find(text)


def _relevance(text):
    relevance._read.cache_clear()
    relevance.ranked(text, [samples.TALK, samples.DECISION.text])


def _excerpts(text):
    excerpts.bearing_on(excerpts.as_file("a.txt", text), ["cafe", "周二"], 4000, fill=True)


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
    file.write_text(pack.write_pack(samples.RECORD_PACK), encoding="utf-8")
    return folder.name


def _event(text):
    with chdir(_checkout()):
        said = editor_events.answer(text.encode())
    assert "D7" in said or text not in samples.EVENTS, "a sound event does not reach its decision"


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
            partial(questions.read_question, today=samples.TODAY), asked, MESSAGE, (dates.NotADate, dates.Ambiguous)
        ),
        "schedules": Parser(
            schedules.read_schedule, ["weekdays 9:00 Europe/Berlin", "0 9 * * 1-5"], MESSAGE, (ValueError,)
        ),
        "pack": Parser(pack.read_pack, [samples.PACK], FILE, (pack.PackError,)),
        "edited-pack": Parser(partial(pack.read_pack, for_review=True), [samples.PACK], FILE, (pack.PackError,)),
        "handwritten": Parser(
            partial(handwritten.read_handwritten, "pack.md", today=samples.TODAY), [samples.HANDWRITTEN], FILE, too_long
        ),
        "records": Parser(
            partial(_imported, decision_records.read_record, "0007-use-postgres.md"), [samples.RECORD], FILE, too_long
        ),
        "own-records": Parser(
            partial(_imported, own_decisions.read_own_decision, "D7.md"), [samples.DECISION_FILE], FILE
        ),
        "minutes": _document("a.md", samples.MINUTES),
        "notes": _document("a.txt", samples.NOTES),
        "webvtt": _document("a.vtt", samples.WEBVTT),
        "srt": _document("a.srt", samples.SRT),
        "docx": _word(),
        "pdf": _document("a.pdf", as_pdf(samples.MINUTES.splitlines(), height=8).decode("latin-1"), saved=_as_bytes),
        "encodings": Parser(
            lambda text: decoding.decode(_as_bytes(text)),
            ["caf\xe9\r\n\x1b[0m", "\xff\xfea\0b\0"],
            FILE,
            (decoding.NotText,),
        ),
        "marks": Parser(read_marks, marks, MESSAGE),
        "is-minutes": Parser(
            partial(looks_like_minutes, "2027-01-04.md"), [samples.MINUTES, samples.RECORD], FILE, too_long
        ),
        "record-lines": Parser(_record_lines, samples.RECORD_LINES, MESSAGE, (record_lines.BadField,)),
        "record-pack": Parser(
            partial(pack.read_pack, for_review=True), [pack.write_pack(samples.RECORD_PACK)], FILE, (pack.PackError,)
        ),
        "decision-files": Parser(
            decision_file.read_decision, [samples.DECISION_FILE], FILE, (decision_file.DecisionError,)
        ),
        "revisions": Parser(
            partial(revision.read_revision, project_id=1), [samples.REVISION], FILE, (revision.RevisionError,)
        ),
        "keeper": Parser(
            lambda text: keeper.read_keeper(text.encode()), [keeper.write_keeper(keeper.Keeper(("ab",), True))], FILE
        ),
        "choices": Parser(_choice, samples.CHOICES, MESSAGE, (dates.Ambiguous,)),
        "reminders": Parser(
            partial(reminders.read_wish, now=samples.NOW),
            samples.REMINDERS,
            MESSAGE,
            (reminders.BadTime, dates.Ambiguous),
        ),
        "dates": Parser(partial(dates.read_date, today=samples.TODAY), samples.DATES, MESSAGE, no_date),
        "past-dates": Parser(
            partial(dates.read_past_date, today=samples.TODAY, since=True), samples.PAST_DATES, MESSAGE, no_date
        ),
        "digest-replies": Parser(partial(digest_replies.read_reply, mentions=["@Kim Lee"]), replies, MESSAGE),
        "diffs": Parser(_diff, [samples.DIFF], FILE, (diffs.DiffError,)),
        "paths": Parser(lambda text: paths.matcher([text])("src/queue/a.py"), ["src/**/[a-z]*.py", "!/a?/\\#"], 2000),
        "watched": Parser(naming.read_watched, [samples.WATCHED], MESSAGE, (ValueError,)),
        "watch-tokens": Parser(
            naming.read_tokens, ["github.com/acme=abc, git.example.org = def"], MESSAGE, (ValueError,)
        ),
        "addresses": Parser(_address, samples.ADDRESSES, MESSAGE, (ValueError,)),
        # Past their caches, which would make a repeat look free.
        "work-items": Parser(partial(items.read_item.__wrapped__, 1), [samples.WORK_ITEM], FILE, unreadable),
        "cards": Parser(handoffs.read_handoff.__wrapped__, [samples.CARD], FILE, unreadable),
        "claims": Parser(claims.read_claims, [samples.CLAIMS], FILE, unreadable),
        "facts": Parser(facts.read_facts, [samples.FACTS], FILE),
        "skills": Parser(partial(skills.read_skill, "deploy"), [samples.SKILL], FILE),
        "splitting": Parser(_split, [samples.ANSWER], MESSAGE),
        "slack-parts": Parser(lambda text: slack.parts(Reply(text)), [samples.ANSWER], MESSAGE),
        "discord-parts": Parser(lambda text: discord.parts(Reply(text)), [samples.ANSWER], MESSAGE),
        "matrix-parts": Parser(partial(split.split, fits=matrix.fits), [samples.ANSWER], MESSAGE),
        "slack-cards": Parser(lambda text: slack.parts(_card(text)), [samples.ANSWER], MESSAGE),
        "discord-cards": Parser(lambda text: discord.parts(_card(text)), [samples.ANSWER], MESSAGE),
        "matrix-cards": Parser(_matrix_card, [samples.ANSWER], MESSAGE),
        "report-prose": Parser(_prose, [samples.ANSWER, samples.PROSE], MESSAGE),
        # The hook logs these, for what is not JSON or cannot be a path, and lets the edit go on.
        "editor-events": Parser(_event, samples.EVENTS, MESSAGE, (ValueError, OSError)),
        "forms": Parser(_form, samples.RECORD_LINES, MESSAGE),
        "slack-marks": Parser(slack_marks.as_markdown, [samples.SLACK_TEXT], MESSAGE),
        "written-calls": Parser(_written_calls, samples.WRITTEN_CALLS, MESSAGE),
        "model-fields": Parser(
            lambda text: usable.fields(Completion(text), say=str), samples.WRITTEN_CALLS, MESSAGE, (ModelFailed,)
        ),
        "tool-arguments": Parser(lambda text: _Listed(paths=text), samples.TOOL_ARGUMENTS, MESSAGE, (ValueError,)),
        "quotations": Parser(_quotation, [samples.TALK], MESSAGE),
        "excerpts": Parser(_excerpts, [samples.TALK, samples.MINUTES], FILE),
        "relevance": Parser(_relevance, [samples.TALK], MESSAGE),
        "credentials": Parser(credentials.redact, samples.SECRETS, FILE),
    }
