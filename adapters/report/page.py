"""The report: one page that needs no script, font or network."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from importlib.resources import files
from itertools import groupby

from minutebook.adapters.report.changes import day, details, names, record_lines, rules, show_changes
from minutebook.adapters.report.markup import Html, html, tag
from minutebook.bot.formats.calendar_words import MONTHS
from minutebook.bot.formats.decision_file import status_of
from minutebook.bot.formats.decision_folder import decisions_after
from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Pack, Pending, Revision

_CODE = re.compile(r"^```[\w+-]*+\n([^`]++)^```$", re.MULTILINE)
_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def write_report(pack: Pack, revisions: Sequence[Revision], pending: Sequence[Pending] | None, today: date) -> str:
    """`revisions` are oldest first. With `pending` None, the page has no Proposed section."""
    latest = {c.item.id: r.number for r in revisions for c in r.changes if isinstance(c, ItemChange)}

    def items(kind: Kind) -> list[Html]:
        ordered = sorted(pack.section(kind), key=lambda item: (item.record.topic.lower(), item.record.topic))
        return [
            html([tag("h3", topic, dir="auto") if topic and not place else "", _item(item, latest.get(item.id), today)])
            for topic, group in groupby(ordered, lambda item: item.record.topic)
            for place, item in enumerate(group)
        ]

    sections = [
        ("Agreed", "", items(Kind.DECISION)),
        (
            "Proposed",
            "These wait for approval. None of them is agreed.",
            [_proposal(p) for p in pending or ()],
        ),
        ("Open", "Questions that are not decided yet.", items(Kind.QUESTION)),
        ("Privacy boundaries", "Kinds of information that must not be disclosed.", items(Kind.BOUNDARY)),
    ]
    if pending is None:
        del sections[1]
    if former := [_former(each) for each in decisions_after(revisions).values() if isinstance(each, Former)]:
        sections.append(("Former decisions", "These have left the pack. None of them holds.", former))
    links = [_link(name, len(entries)) for name, _, entries in sections]
    body = [
        _header(pack, today),
        tag("nav", *links, _link("Change rule"), _link("Timeline", len(revisions))),
        *(
            _section(name, _note(note), *entries) if entries else _section(name, _note("None."))
            for name, note, entries in sections
        ),
        _section("Change rule", tag("ul", *(tag("li", rule) for rule in rules(pack.policy)))),
        _section("Timeline", *_timeline(revisions)),
        tag(
            "footer",
            f"A copy of revision {pack.revision}, made by minutebook on {day(today)}. Times are in UTC.",
        ),
    ]
    style = Html(files(__package__).joinpath("report.css").read_text("utf-8"))
    head = tag("head", _HEAD, tag("title", f"{pack.title}: Context Pack r{pack.revision}"), tag("style", style))
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body', tag('main', *body)), lang='en')}\n"


def _header(pack: Pack, today: date) -> Html:
    facts = [
        f"Revision {pack.revision}, published {day(pack.published)}" if pack.published else "Nothing is published yet"
    ]
    if pack.owner:
        facts.append(f"Owner: {pack.owner}")
    if pack.review_by:
        facts.append(html([f"Review by {day(pack.review_by)}", _overdue(pack.review_by, today)]))
    return tag(
        "header",
        tag("p.what", "Context Pack"),
        tag("h1", pack.title, dir="auto"),
        tag("p.text purpose", pack.purpose, dir="auto") if pack.purpose else "",
        _facts(facts),
    )


def _anchor(name: str) -> str:
    return name.lower().replace(" ", "-")


def _link(name: str, count: int | None = None) -> Html:
    return tag("a", name, "" if count is None else tag("span.count", f" ({count:,})"), href=f"#{_anchor(name)}")


def _section(name: str, *content: str) -> Html:
    return tag("section", tag("h2", name), *content, id=_anchor(name))


def _note(*text: str) -> str:
    return tag("p.note", *text) if any(text) else ""


def _facts(facts: Sequence[str]) -> str:
    return tag("p.facts", *(html([tag("span", fact), " "]) for fact in facts)) if facts else ""


def _overdue(due: date | None, today: date) -> str:
    return tag("strong.overdue", " overdue") if due and due < today else ""


def _entry(style: str, label: str, *content: str) -> Html:
    return Html(tag(f"article.{style}", tag("a.id", label, href=f"#{label}"), tag("div", *content), id=label) + "\n")


def _item(item: Item, revision: int | None, today: date) -> Html:
    facts: list[str] = [
        html([fact, _overdue(item.due, today) if fact.startswith("Due") else ""]) for fact in details(item)
    ]
    if item.kind is Kind.DECISION and item.decided:
        facts.append(f"Decided {day(item.decided)}")
    if until := item.record.until:
        facts.append(tag("strong.overdue", f"Ended {day(until)}") if item.has_ended(today) else f"Until {day(until)}")
    if revision:
        facts.append(tag("a", f"Since r{revision}", href=f"#r{revision}"))
    return _entry("item", item.id, *_prose_and_code(item.text), *_record(item), _facts(facts))


def _record(item: Item) -> list[Html]:
    """What neither the topic's heading nor the line of facts says."""
    rest = replace(item.record, topic="", decided=None, until=None, context="")
    parts = [tag("p.text record", line, dir="auto") for line in record_lines(rest)]
    if context := item.record.context:
        parts.append(tag("details.record", tag("summary", "Context"), *_prose_and_code(context)))
    return parts


def _former(former: Former) -> Html:
    item = former.item
    facts: list[str] = [f"Decided {day(item.decided)}"] if item.decided else []
    facts.append(tag("a", f"{status_of(former).capitalize()} in r{former.revision}", href=f"#r{former.revision}"))
    facts += [tag("a", f"Replaced by D{number}", href=f"#D{number}") for number in former.successors]
    return _entry("item", item.id, *_prose_and_code(item.text), *_record(item), _facts(facts))


def _prose_and_code(text: str) -> list[Html]:
    parts = enumerate(_CODE.split(text))
    return [tag("pre", part) if at % 2 else tag("p.text", part.strip("\n"), dir="auto") for at, part in parts if part]


def _proposal(pending: Pending) -> Html:
    facts = ["Not agreed", f"Proposed by {pending.proposer}", f"Awaiting {pending.awaiting}"]
    return _entry("item", f"P{pending.number}", show_changes(pending.changes, published=False), _facts(facts))


def _timeline(revisions: Sequence[Revision]) -> list[str]:
    if not revisions:
        return [_note("Nothing has been approved yet.")]
    months = [(key, list(run)) for key, run in groupby(reversed(revisions), lambda r: (r.at.year, r.at.month))]
    parts = [_note("Newest first. Words are marked as ", tag("del", "removed"), " or ", tag("ins", "added"), ".")]
    if len(months) > 1:
        for year, in_year in groupby(months, lambda month: month[0][0]):
            links = (
                tag(
                    "a",
                    MONTHS[month - 1][:3],
                    tag("span.count", f" ({len(run)})"),
                    href=f"#to-r{run[0].number}",
                )
                for (_, month), run in in_year
            )
            parts.append(tag("nav.months", tag("strong", str(year)), *links))
    for (year, month), run in months:
        parts += [tag("h3", f"{MONTHS[month - 1]} {year}", id=f"to-r{run[0].number}"), *map(_revision, run)]
    return parts


def _revision(revision: Revision) -> Html:
    when = tag("time", f"{day(revision.at)}, {revision.at:%H:%M}", datetime=revision.at.isoformat(timespec="minutes"))
    facts: list[str] = [when, f"Proposed by {revision.proposer.name}"]
    if revision.approvers:
        facts.append(f"Approved by {names(revision.approvers)}")
    changes = show_changes(revision.changes, published=True) or _note("The text of the pack did not change.")
    return _entry("revision", f"r{revision.number}", _facts(facts), changes)
