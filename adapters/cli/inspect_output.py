"""What `minutebook inspect` prints. Nothing from a diff, a model or a decision begins a line or drives the terminal."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

from minutebook.adapters.cli.inspect_packs import Found
from minutebook.bot.features.inspection.rules.findings import Finding
from minutebook.bot.features.inspection.wording.findings import left_unread, markdown, place
from minutebook.bot.formats.text import one_line
from minutebook.bot.wording.text import listed, paragraphs

# Controls, the marks that reorder a line, and the stand-ins for bytes that were no text.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_TEXT, _LINE = 2000, 240


@dataclass(frozen=True, slots=True)
class Report:
    projects: Sequence[tuple[Found, Sequence[Finding]]]
    # The files that were not read to their end.
    unread: Sequence[str]
    # Whether a model read the change.
    judged: bool
    strict: bool

    def __iter__(self) -> Iterator[tuple[Found, str, Finding]]:
        """Conflicts first. Each has its id, with its project's name if there are several."""
        rows = [(found, finding) for found, findings in self.projects for finding in findings]
        for found, finding in sorted(rows, key=lambda row: not row[1].evidence):
            yield found, f"{found.slug}/" * (len(self.projects) > 1) + finding.decision.id, finding


def printable(text: str) -> str:
    # A CI runner obeys `##[…]` anywhere in a line of its log.
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text).replace("##[", "## [")


def _lines(name: str, finding: Finding) -> list[str]:
    item, evidence = finding.decision, finding.evidence
    lines = [f"{name} {'seems to be in conflict' if evidence else 'applies'}: {one_line(item.text, _TEXT)}"]
    if item.record.why:
        lines.append(f"Why: {one_line(item.record.why, _TEXT)}")
    if evidence:
        if item.record.instead_of:
            lines.append(f"Instead of: {one_line('; '.join(item.record.instead_of), _TEXT)}")
        lines.append(f"{place(evidence, one_line)}: {one_line(evidence.text, _LINE)}")
        if evidence.note:
            lines.append(f"The model's reading: {one_line(evidence.note)}")
    elif finding.files:
        lines.append(f"Files: {listed([one_line(path) for path in finding.files])}")
    return lines


def _text(report: Report) -> str:
    blocks = ("\n  ".join(_lines(name, finding)) for _, name, finding in report)
    return printable(paragraphs(*blocks, left_unread(report.unread)))


def _markdown(report: Report) -> str:
    blocks = (
        paragraphs(f"### {found.slug}" * (len(report.projects) > 1), markdown(findings, found.pack.revision))
        for found, findings in report.projects
        if findings
    )
    return printable(paragraphs(*blocks, left_unread(report.unread)))


def _json(report: Report) -> str:
    decisions = [
        {
            "id": finding.decision.id,
            "project": found.slug,
            "text": finding.decision.text,
            "why": finding.decision.record.why,
            "files": finding.files,
            "verdict": finding.verdict,
            "evidence": finding.evidence and asdict(finding.evidence),
        }
        for found, _, finding in report
    ]
    revisions = {found.slug: found.pack.revision for found, _ in report.projects}
    result = {"revision": max(revisions.values()), "revisions": revisions, "decisions": decisions}
    # In ASCII, so every control character is escaped.
    text = json.dumps(result | {"judged": report.judged, "unread": report.unread}, indent=2)
    return text.replace("##[", "##\\u005b")


def _github(report: Report) -> str:
    """Workflow commands, which GitHub shows beside the lines of the pull request."""
    commands = []
    for _, name, finding in report:
        evidence = finding.evidence
        where = {"file": evidence.file if evidence else next(iter(finding.files), "")}
        # A removed line has no place in the new file.
        if evidence and evidence.line and not evidence.removed:
            where["line"] = str(evidence.line)
        about = ",".join(f"{key}={_property(value)}" for key, value in {**where, "title": name}.items() if value)
        level = "notice" if not evidence else "error" if report.strict else "warning"
        commands.append(f"::{level} {about}::{_data(chr(10).join(_lines(name, finding)))}")
    if report.unread:
        commands.append(f"::warning::{_data(left_unread(report.unread))}")
    return "\n".join(commands)


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


WRITERS: dict[str, Callable[[Report], str]] = {"text": _text, "json": _json, "markdown": _markdown, "github": _github}
