"""What is said of a pull request: at its host, and in chat."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import quote, urlsplit

from minutebook.bot.features.pulls import rules
from minutebook.bot.features.pulls.rules import Trouble
from minutebook.bot.formats.text import clean
from minutebook.bot.reply import Block, Button, Reply
from minutebook.bot.wording.blocks import field, how, lead, row, small
from minutebook.bot.wording.changes import item_line
from minutebook.bot.wording.text import bullets, counted, fenced, formatted, gist, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import Item, Record
from minutebook.storage.records.pulls import Pull, Verdict

Conflicting = Sequence[tuple[Pull, Sequence[Item]]]
_MOST_IN_A_NOTICE, _MOST_IN_A_DIGEST, _MOST_LISTED = 3, 5, 30
_CAUSES = {
    Trouble.MODEL: "the model failed",
    Trouble.BUDGET: "today's tokens for the model are spent",
    Trouble.HOST: "its diff could not be fetched",
    Trouble.TOO_LARGE: "its diff is too large",
    Trouble.UNREADABLE: "its diff could not be read",
}


def _ids(numbers: Sequence[int]) -> str:
    return listed([f"D{number}" for number in numbers])


# At the host


def description(pull: Pull, *, strict: bool) -> str:
    if broken := rules.conflicts(pull):
        return f"{'Seems' if strict else 'Warning: seems'} to break {_ids(broken)}"
    if pull.trouble:
        return f"Not checked{'' if rules.has_lasted(pull) else ' yet'}: {_CAUSES[Trouble(pull.trouble)]}"
    if not (verdicts := rules.worth_telling(pull)):
        return "No decision applies"
    judged = "No conflict found with" if all(each.judged for each in verdicts) else "For a reviewer to check:"
    return f"{judged} {_ids([each.decision for each in verdicts])}"


def comment(pull: Pull, findings: str, *, strict: bool) -> str:
    """`findings` is Markdown, or "" if there are none."""
    unchecked = way_out = ""
    if pull.trouble:
        then = "Split it, to have it checked." if pull.trouble == Trouble.TOO_LARGE else "It will be tried again."
        cause = _CAUSES[Trouble(pull.trouble)]
        unchecked = f"⚠️ **Not fully checked against the team's decisions:** {cause}. {'' if pull.closed_at else then}"
    if pull.closed_at:
        way_out = "This pull request is closed, so the check no longer follows it or the decisions."
    elif rules.conflicts(pull):
        weight = "The check fails until the code or the decision changes." if strict else "This is only a warning."
        way_out = f"{weight} If the team changes the decision in chat, this comment follows, with no new push."
    return paragraphs(unchecked, findings, way_out).strip() or "No decision applies to this pull request any more."


def withheld(decision: Item) -> Item:
    text = "Its words are left out here, as they may cross a privacy boundary. Read it in the team's chat."
    return replace(decision, text=text, record=Record())


def no_such_project(slug: str) -> str:
    return f"there is no project named {slug}. `minutebook project list` shows the names for MINUTEBOOK_WATCH."


# In chat


def _link(pull: Pull) -> str:
    name = plain(f"{urlsplit(pull.repository).path.strip('/')}#{pull.number}")
    return f"[{name}](<{quote(pull.url, safe=':/%#?=&@[]')}>)"


def _draft_command(pull: Pull, decision: int, *, exact: bool = False) -> str:
    return f"pulls draft {pull.number}{f'.{pull.id}' if exact else ''} D{decision}"


def notice(pull: Pull, found: Sequence[tuple[Item, Verdict]], *, quoting: bool) -> Reply:
    """Without `quoting`, nothing of the pull request shows but its address."""
    shown, title = found[:_MOST_IN_A_NOTICE], f": {gist(pull.title)}" if quoting and pull.title else "."
    broken = _ids([item.number for item, _ in found])
    blocks: list[Block | str] = [f"⚠️ **A pull request seems to break {broken}.** {_link(pull)}{title}"]
    buttons = [Button(f"Draft a change to {i.id}", _draft_command(pull, i.number, exact=True)) for i, _ in shown]
    for (item, verdict), button in zip(shown, buttons, strict=True):
        line, why = item_line(item, 300), formatted(item.record.why, 300)
        blocks += [row(line + (why and f"\n**Why:** {why}"), button)] if shown[1:] else [lead(line), field("Why", why)]
        if quoting:
            where = f"{'Removed from' if verdict.removed else 'In'} {gist(clean(verdict.file), 200)}"
            where += f", line {verdict.line_number}" if verdict.line_number else ""
            blocks.append(f"{where}:\n{fenced(verdict.line)}")
    if not quoting:
        blocks.append(small("The line is in my comment there. Not everyone here may be able to read the code."))
    way = f"If it is the decision that should change, say {typed(_draft_command(pull, found[0][0].number))}."
    return Reply.of(*blocks, how(way), buttons=() if shown[1:] else buttons)


def settled(pull: Pull) -> Reply:
    return Reply(f"✅ {_link(pull)} no longer conflicts with {_ids(pull.told)}.")


def closed(pull: Pull) -> Reply:
    return Reply(f"{_link(pull)} was closed or merged while it seemed to break {_ids(rules.conflicts(pull))}.")


def told_anew(pull: Pull) -> Reply:
    return Reply(f"{_link(pull)} seemed to break {_ids(pull.told)}. I have posted about it again since.")


def no_longer_watched(pull: Pull) -> Reply:
    return Reply(f"{_link(pull)} seemed to break {_ids(pull.told)}. I no longer watch that repository.")


def there_are_more() -> Reply:
    return Reply(f"More pull requests seem to break a decision. Each has my comment, and {typed('pulls')} lists them.")


def _lines(found: Conflicting, most: int) -> str:
    lines = [f"{_link(pull)}: {_ids([item.number for item in items])}" for pull, items in found[:most]]
    return bullets([*lines, *([f"and {len(found) - most} older"] if len(found) > most else [])])


def listing(found: Conflicting) -> Reply:
    pull, items = found[0]
    advice = f"To draft a change to a decision, say {typed(_draft_command(pull, items[0].number))}."
    return Reply(paragraphs(f"**Pull requests that seem to break a decision**\n{_lines(found, _MOST_LISTED)}", advice))


def none_known() -> Reply:
    return Reply("I know of no open pull request that breaks a decision. I look only where my operator has told me to.")


def in_digest(found: Conflicting, faults: Mapping[str, str], unchecked: int) -> str:
    """`faults` are causes, by what has failed."""
    return paragraphs(
        f"**Pull requests that seem to break a decision**\n{_lines(found, _MOST_IN_A_DIGEST)}" if found else "",
        f"⚠️ {counted(unchecked, 'pull request')} could not be checked against the decisions." if unchecked else "",
        *(f"⚠️ I have trouble {plain(subject)}: {gist(cause, 500)}" for subject, cause in faults.items()),
    )


def no_such_conflict(number: int, decision: int) -> Reply:
    return Reply(f"I know of no open pull request {number} that breaks D{decision}. {typed('pulls')} lists any.")


def which_repository(pulls: Sequence[Pull], decision: int) -> Reply:
    lines = (f"{_link(pull)}: {typed(_draft_command(pull, decision, exact=True))}" for pull in pulls)
    return Reply(f"Which one?\n{bullets(lines)}")


def _in_own_words(decision: int) -> str:
    return f"Say {typed(f'propose change D{decision}: TEXT')} in your own words."


def not_for_guests(decision: int) -> Reply:
    return Reply(f"The draft would draw on the code, which you may not be able to read. {_in_own_words(decision)}")


def cannot_draft(decision: int) -> Reply:
    return Reply(f"I could not write that draft. {_in_own_words(decision)}")
