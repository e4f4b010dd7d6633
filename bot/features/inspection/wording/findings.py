"""Findings as Markdown for a Git host. Nothing from a diff, a model or a decision begins a line or takes effect."""

import re
from collections.abc import Callable, Sequence

from minutebook.bot.features.inspection.formats.diffs import MOST_CHARACTERS
from minutebook.bot.features.inspection.rules.findings import Evidence, Finding, Verdict
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.wording.text import bullets, counted, listed, paragraphs, plain

# A host acts on these even when they are escaped: mentions, references, links, emoji and mathematics.
_LIVE = re.compile(r"@(?=\S)|[#!%$^](?=[\w\"])|:(?=[:/]|\w+:)|(?<=www)(?=\.)|(?<=\bGH)(?=-\d)", re.IGNORECASE)
_BREAK = "\u200b"
# GitHub takes 65,536 characters in a comment.
_LONGEST, _TEXT, _LINE = 50_000, 600, 240


def inert(text: str, limit: int = _TEXT) -> str:
    """On one line, showing as it was typed."""
    return plain(_LIVE.sub(rf"\g<0>{_BREAK}", one_line(clean(text), limit)))


def code(text: str, limit: int = _LINE) -> str:
    # A runner obeys `##[…]` anywhere in a line of its log, and the bot knows its own comment by an HTML comment.
    text = one_line(clean(text), limit).replace("##[", f"##{_BREAK}[").replace("<!--", f"<{_BREAK}!--")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def headline(findings: Sequence[Finding]) -> str:
    """Holds only ids, so it is safe anywhere."""
    if broken := [each.decision.id for each in findings if each.verdict is Verdict.CONFLICT]:
        return f"This change seems to conflict with {listed(broken)}."
    if not findings:
        return "No decision bears on this change."
    return f"{counted(len(findings), 'decision')} {'bears' if len(findings) == 1 else 'bear'} on this change."


def markdown(findings: Sequence[Finding], revision: int, unread: Sequence[str] = ()) -> str:
    """Empty if there is nothing to say."""
    if not findings:
        return left_unread(unread)
    blocks, room = [], _LONGEST
    for block in map(_block, findings):
        room -= len(block)
        if room < 0:
            break
        blocks.append(block)
    rest = [each.decision.id for each in findings[len(blocks) :]]
    more = f"Also: {listed(rest, most=50)}." if rest else ""
    return paragraphs(f"**{headline(findings)}**", *blocks, more, left_unread(unread), f"From the pack at r{revision}.")


def left_unread(paths: Sequence[str]) -> str:
    if not paths:
        return ""
    return (
        f"Not read to the end: {listed([code(path or 'the plan') for path in paths])}. "
        f"The diff was cut short, or is over {MOST_CHARACTERS:,} characters."
    )


def _block(finding: Finding) -> str:
    item, record = finding.decision, finding.decision.record
    rows = [f"Why: {inert(record.why)}"] if record.why else []
    if evidence := finding.evidence:
        if record.instead_of:
            rows.append("Instead of: " + inert("; ".join(record.instead_of)))
        rows.append(f"{place(evidence, code)}: {code(evidence.text)}")
        if evidence.note:
            rows.append(f"The model's reading: {code(evidence.note, _TEXT)}")
    elif finding.files:
        rows.append(f"Files: {listed([code(path) for path in finding.files])}")
    label = f"⚠️ **{item.id}, conflict:**" if evidence else f"**{item.id}:**"
    return paragraphs(f"{label} {inert(item.text)}", bullets(rows))


def place(evidence: Evidence, quoted: Callable[[str], str]) -> str:
    if not evidence.file:
        return "In the plan"
    where = quoted(f"{evidence.file}:{evidence.line}" if evidence.line else evidence.file)
    return f"Removed from {where}" if evidence.removed else f"In {where}"
