"""What the listeners have to say, and switching them off."""

from collections.abc import Sequence

from minutebook.bot.reply import Reply
from minutebook.bot.wording.blocks import around, small
from minutebook.bot.wording.text import bullets, counted, gist, plain, typed
from minutebook.storage.records.blackboard import Finding
from minutebook.storage.records.pack import Item

_MOST_LINES = 3


def offered(draft: Reply, against: Item | None) -> Reply:
    if against:
        lead = f"This talk seems to go against {against.id}, which stands until a change is approved."
    else:
        lead = "This talk seems to have settled something. I may be wrong, and it is not agreed until it is approved."
    return around(draft, above=[small(lead)])


def in_digest(suggestions: Sequence[tuple[Finding, str]]) -> str:
    """Each comes with the name of its channel."""
    if not suggestions:
        return ""
    lines = [_suggestion(finding, channel) for finding, channel in suggestions[:_MOST_LINES]]
    if rest := len(suggestions) - len(lines):
        lines.append(f"and {counted(rest, 'less likely one')}")
    return f"**Noticed, not agreed**\n{bullets(lines)}"


def _suggestion(finding: Finding, channel: str) -> str:
    text = gist(finding.text, 160)
    if finding.commits:
        change = typed(f"propose change D{finding.against}: TEXT")
        return f"`{finding.commits[0][:7]}` may go against D{finding.against}: {text} (if so, {change})"
    seems = f"may go against D{finding.against}" if finding.against else "seems to have settled"
    return f"Talk in {plain('#' + channel)} {seems}: {text} ({typed(f'suggestion {finding.id}')} drafts it)"


def no_such_suggestion(number: int) -> Reply:
    return Reply(
        f"There is no suggestion {number} here: it has been dealt with, or has expired. "
        f"Say {typed('propose TEXT')} in your own words."
    )
