import json
from datetime import date

import pytest
from markdown_it import MarkdownIt

from minutebook.bot.features.inspection.formats.diffs import as_diff, read_diff
from minutebook.bot.features.inspection.persona import examine
from minutebook.bot.features.inspection.rules.findings import Evidence, Finding, Verdict, bearing_on
from minutebook.bot.features.inspection.rules.paths import matcher
from minutebook.bot.features.inspection.wording.findings import markdown
from minutebook.bot.ports.model import Completion, Failure, ModelFailed
from minutebook.storage.records.pack import Item, Kind, Pack, Record
from tests.features.inspection.test_diffs import added

TODAY = date(2026, 3, 2)
DECISIONS = {
    "Background jobs go through RabbitMQ.": Record("We already run it.", ("Redis streams: one more thing to run",)),
    "Invoices are never deleted.": Record(paths=("billing/", "!*.md")),
    "Billing is frozen.": Record(paths=("billing/",), until=date(2026, 3, 1)),
    "Card payments go through Stripe.": Record(instead_of=("Keep a ledger of our own",)),
    "缓存不用 Memcached。": Record(),
}
PACK = Pack("", items=tuple(Item(Kind.DECISION, n, t, record=r) for n, (t, r) in enumerate(DECISIONS.items(), 1)))
MOVED = "diff --git a/billing/x.py b/x.py\nsimilarity index 100%\nrename from billing/x.py\nrename to x.py\n"
BULK = added("other.py", *(f"value_{n} = compute({n})" for n in range(2000)))


def ids(findings):
    return [each.decision.id for each in findings]


class Judge:
    """Claims its conflicts in each request that holds the cue."""

    def __init__(self, *conflicts, cue="", longest=10**6):
        self.conflicts, self.cue, self.longest, self.seen = conflicts, cue, longest, []

    async def complete(self, request, on_text=None):
        text = request.lines[-1].text
        if len(text) > self.longest:
            raise ModelFailed(Failure.TOO_LONG, "Too long.")
        self.seen.append(text)
        claims = [dict(zip(("decision", "file", "line", "why"), each, strict=True)) for each in self.conflicts]
        return Completion(json.dumps({"conflicts": claims if self.cue in text else []}))


@pytest.mark.parametrize(
    ("diff", "told"),
    [
        (added("billing/tax.py", "rate = 2"), ["D2"]),
        (MOVED, ["D2"]),
        (BULK + added("queue.py", "import redis"), ["D1"]),
        (added("package.json", '"memcached": "2",'), ["D5"]),
        (added("billing/notes.md", "rate"), []),
        (added("poetry.lock", 'name = "redis"'), []),
        (added("names.py", "name = typed.strip()", "from .tools import keep"), []),
        (added("tests/test_x.py", 'say("Background jobs go through RabbitMQ.")'), []),
    ],
    ids=range(8),
)
def test_a_person_is_told_by_path_or_by_a_strong_match(diff, told):
    assert ids(bearing_on(PACK, read_diff(diff), TODAY)) == told


def test_a_plan_is_searched_too():
    assert ids(bearing_on(PACK, as_diff("Tidy up. Then use Redis for events.", ["./billing/a.py"]), TODAY)) == [
        "D2",
        "D1",
    ]
    assert bearing_on(PACK, as_diff("Keep the footer as it is, and run the linter."), TODAY) == []


@pytest.mark.parametrize("longest", [10**6, 8000])
async def test_a_conflict_at_the_end_of_a_long_change_is_found_with_its_line(longest):
    model = Judge(("d1", "wrong.py", "+ bus =  streams.open()", "A stream."), cue="streams.open", longest=longest)
    diff = read_diff(BULK + added("q.py", "", "    bus = streams.open()") + added("a.lock", "LOCKED"))
    [found] = await examine(model, PACK, diff, TODAY)
    assert (found.verdict, found.evidence) == (
        Verdict.CONFLICT,
        Evidence("q.py", 2, "bus = streams.open()", "A stream."),
    )
    assert bearing_on(PACK, diff, TODAY) == []
    seen = "".join(model.seen)
    assert len(model.seen) > 1
    assert all(line.text in seen for file in diff.files for line in file.lines)
    assert "We already run it." in seen
    assert "Redis streams" in seen
    assert "LOCKED" not in seen


@pytest.mark.parametrize(
    "claims",
    [[], [("D2", "billing/a.py", "invoice.delete()", "")], [("D2", "", "kept = 1", "")], [("D3", "", "rate = 2", "")]],
    ids=["none", "invented line", "unchanged line", "ended decision"],
)
async def test_an_answer_without_evidence_neither_adds_nor_removes(claims):
    diff = read_diff("--- a/billing/a.py\n+++ b/billing/a.py\n@@ -1 +1,2 @@\n kept = 1\n+rate = 2\n")
    assert await examine(Judge(*claims), PACK, diff, TODAY) == [Finding(PACK.items[1], ("billing/a.py",))]


async def test_a_moved_file_and_a_plan_can_be_evidence():
    [moved] = await examine(Judge(("D2", "x.py", "x.py", "")), PACK, read_diff(MOVED), TODAY)
    assert moved.evidence == Evidence("x.py", 0, MOVED.splitlines()[0])
    [plan] = await examine(Judge(("D1", "", "use Redis streams", "")), PACK, as_diff("We use Redis streams."), TODAY)
    assert plan.evidence == Evidence("", 1, "We use Redis streams.")


@pytest.mark.parametrize(
    "answer",
    [
        Completion(""),
        Completion('{"conflicts": []}', cut=True),
        Completion("Fine."),
        Completion('{"conflicts": ["D2"]}'),
    ],
)
async def test_an_unusable_answer_is_a_failure(answer):
    class Model:
        async def complete(self, request, on_text=None):
            return answer

    with pytest.raises(ModelFailed):
        await examine(Model(), PACK, read_diff(MOVED), TODAY)


def test_no_text_can_write_the_comment():
    text = "x`` @all #12 <img src=x> <!-- m --> [a](http://e.ex) www.e.ex **b**\n/merge\r::error::x ##[error]y"
    item = Item(Kind.DECISION, 1, text, record=Record(text, (text,)))
    findings = [Finding(item, (text,), Verdict.CONFLICT, Evidence(text, 3, text, text)), Finding(item, (text,))]
    written = markdown(findings, 7, [text])
    spans = [span for block in MarkdownIt().parse(written) for span in block.children or ()]
    assert {span.type for span in spans} == {"text", "code_inline", "strong_open", "strong_close"}
    prose = "".join(span.content for span in spans if span.type == "text")
    assert not [live for live in ("@all", "#12", "://", "www.") if live in prose]
    assert not [line for line in written.splitlines() if line.lstrip().startswith(("/", "::"))]
    assert "##[" not in written
    assert "<!--" not in written.replace("\\<", "")
    assert "@all #12 <img src=x> <!-- m --> [a](http://e.ex)" in prose.replace("\u200b", "")
    assert markdown([], 7) == ""
    assert len(markdown(findings * 500, 7)) < 65_536


def test_a_broken_pattern_is_passed_over_and_the_others_hold():
    under = matcher(["[z-a].py", "jobs/"])
    assert (under("jobs/queue.py"), under("a.py")) == (True, False)
