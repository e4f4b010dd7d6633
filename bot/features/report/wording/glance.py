"""The top of the report: what is new, due and blocked."""

from collections.abc import Container, Sequence
from datetime import date

from minutebook.bot.features.report import rules
from minutebook.bot.features.report.rules import NEAR, Due, Falls, Happened, News
from minutebook.bot.features.report.wording.changes import day
from minutebook.bot.features.report.wording.entries import dated, end, facts, summary, warning
from minutebook.bot.features.report.wording.markup import Html, html, tag
from minutebook.bot.wording.text import counted
from minutebook.storage.records.pack import ItemChange, Kind, Pack, Pending, PolicyChange, PurposeChange, Revision

# The rest of a list unfolds.
_MOST_SHOWN = 4
_VERBS = {
    (Kind.DECISION, Happened.ADDED): "Agreed",
    (Kind.QUESTION, Happened.ADDED): "Asked",
    (Kind.QUESTION, Happened.REMOVED): "Closed",
}


def glance(
    pack: Pack,
    revisions: Sequence[Revision],
    pending: Sequence[Pending] | None,
    blocked: Container[int],
    today: date,
    noted: Container[str],
) -> Html:
    """With `pending` None, it says nothing of proposals."""
    new = [_news(each) for each in rules.news(revisions, today)]
    due = [_due(each, today) for each in rules.due(pack, today, noted)]
    lists = [
        _list("New", f"In the last {NEAR.days} days", new, "Nothing is new."),
        _list("Due", f"Overdue, or in the next {NEAR.days} days", due, "Nothing is due."),
    ]
    if pending is not None:
        held = [_blocked(each) for each in pending if each.number in blocked]
        others = len(pending) - len(held)
        waiting = tag("p.note", tag("a", f"Waiting, but not blocked: {counted(others, 'proposal')}", href="#proposed"))
        note = "Proposals that cannot pass yet"
        lists.append(_list("Blocked", note, held, "Nothing is blocked.", waiting if others else ""))
    return tag("div", *lists, id="glance")


def _list(name: str, note: str, lines: Sequence[Html], empty: str, foot: str = "") -> Html:
    shown, rest = lines[:_MOST_SHOWN], lines[_MOST_SHOWN:]
    return tag(
        "section",
        tag("h2", name, tag("span.count", f" {len(lines):,}")),
        tag("p.note", note),
        tag("ul", *shown) if shown else tag("p", empty),
        tag("details", tag("summary", f"{len(rest):,} more"), tag("ul", *rest)) if rest else "",
        foot,
        id=name.lower(),
    )


def _line(label: str, text: str, *details: str, target: str = "") -> Html:
    link = tag("a", tag("span.id", label), " ", tag("bdi", text), href=f"#{target or label}")
    return tag("li", link, facts(*details))


def _news(news: News) -> Html:
    item, revision = news.item, news.revision
    verb = _VERBS.get((item.kind, news.happened), news.happened.capitalize())
    replaces = item.record.replaces if news.happened is Happened.ADDED else ()
    # Of what has left the pack, only decisions keep an entry.
    gone = news.happened is Happened.REMOVED and item.kind is not Kind.DECISION
    return _line(
        item.id,
        summary(item),
        f"{verb} {day(revision.at)}",
        "Replaces " + ", ".join(f"D{number}" for number in replaces) if replaces else "",
        target=f"r{revision.number}" if gone else "",
    )


def _due(due: Due, today: date) -> Html:
    item, label = due.item, "Due" if due.falls is Falls.ANSWER else "Review"
    when = end(due.day, today) if due.falls is Falls.END else dated(label, due.day, today)
    return _line(item.id, summary(item), when, f"Owner: {item.owner.name}" if item.owner else "")


def _blocked(pending: Pending) -> Html:
    return _line(f"P{pending.number}", _subject(pending), warning(f"Awaiting {pending.awaiting}"))


def _subject(pending: Pending) -> str:
    match next(iter(pending.changes), None):
        case ItemChange(before=before, after=after) as change:
            verb = "" if not before else f"Change {before.id}: " if after else f"Remove {before.id}: "
            first = verb + summary(change.item)
        case PurposeChange():
            first = "Change the purpose"
        case PolicyChange():
            first = "Change the rules for approval"
        case _:
            first = "Change a fact or a skill"
    more = len(pending.changes) - 1
    return html([first, f" (and {more} more)" if more > 0 else ""])
