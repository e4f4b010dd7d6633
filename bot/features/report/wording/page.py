"""The report: one page that needs no font or network. Its one script adds the search and the filter."""

from base64 import b64encode
from collections.abc import Container, Iterable, Sequence
from datetime import date
from hashlib import sha256
from importlib.resources import files
from itertools import groupby

from minutebook.bot.features.report.wording.changes import day, rules
from minutebook.bot.features.report.wording.entries import Entries, dated, facts, revision_entry, topic_key
from minutebook.bot.features.report.wording.glance import glance
from minutebook.bot.features.report.wording.markup import Html, html, opening, tag
from minutebook.bot.features.report.wording.prose import prose
from minutebook.bot.formats.calendar_words import MONTHS
from minutebook.bot.formats.decision_folder import decisions_after
from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Pack, Pending, Revision

_NO_TOPIC = "No topic"


def write_report(
    pack: Pack,
    revisions: Sequence[Revision],
    pending: Sequence[Pending] | None,
    today: date,
    *,
    blocked: Container[int] = (),
    noted: Container[str] = (),
) -> str:
    """`revisions` are oldest first. With `pending` None, the page says nothing of proposals.

    `blocked` has the numbers of those that cannot pass, and `noted` the upkeep's notes, such as of answered reviews.
    """
    decisions = decisions_after(revisions)
    latest = {c.item.id: r for r in revisions for c in r.changes if isinstance(c, ItemChange)}
    entries, agreed = Entries(decisions, latest, today, noted), pack.section(Kind.DECISION)
    former = sorted((each for each in decisions.values() if isinstance(each, Former)), key=lambda each: -each.revision)
    questions = sorted(pack.section(Kind.QUESTION), key=lambda item: item.due or date.max)
    proposals = [entries.proposal(each, blocked=each.number in blocked) for each in pending or ()]
    lists = {
        "Proposed": ("These wait for approval. None of them is agreed.", proposals),
        "Open": ("Questions that are not decided yet.", list(map(entries.item, questions))),
        "Privacy boundaries": (
            "Kinds of information that must not be disclosed.",
            list(map(entries.item, pack.section(Kind.BOUNDARY))),
        ),
        "Former decisions": (
            "These decisions were replaced or removed, and no longer apply.",
            list(map(entries.former, former)),
        ),
    }
    if pending is None:
        del lists["Proposed"]
    if not former:
        del lists["Former decisions"]
    counts = {"Agreed": len(agreed)} | {name: len(each) for name, (_, each) in lists.items()}
    counts["Timeline"] = len(revisions)
    content = [
        glance(pack, revisions, pending, blocked, today, noted),
        _search(counts, _topics([*agreed, *(each.item for each in former)])),
        _section("Agreed", *_by_topic(agreed, entries)),
        *(_section(name, _note(note if each else "None."), *each) for name, (note, each) in lists.items()),
        _section("Change rule", tag("ul", *(tag("li", rule) for rule in rules(pack.policy)))),
        _section("Timeline", *_timeline(revisions)),
    ]
    footer = tag("footer", f"A copy of revision {pack.revision}, made by minutebook on {day(today)}. Times are in UTC.")
    return _document(
        f"{pack.title}: decisions, {day(today)}", _header(pack, today, counts), tag("main", *content), footer
    )


def _document(title: str, *body: Html) -> str:
    style, script = (Html(files(__package__).joinpath(f"report.{kind}").read_text("utf-8")) for kind in ("css", "js"))
    # Should anything get past the escaping, the browser still runs no other script and fetches nothing.
    policy = (
        "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
        f"script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    )
    head = tag(
        "head",
        opening("meta", charset="utf-8"),
        opening("meta", http_equiv="Content-Security-Policy", content=policy),
        opening("meta", http_equiv="X-DNS-Prefetch-Control", content="off"),
        Html('<meta name="referrer" content="no-referrer">'),
        Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        tag("title", title),
        tag("style", style),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body', *body, tag('script', script)), lang='en')}\n"


def _header(pack: Pack, today: date, counts: dict[str, int]) -> Html:
    return tag(
        "header",
        tag("p.what", f"Decisions as of {day(today)}"),
        tag("h1", pack.title, dir="auto"),
        tag("div.purpose", prose(pack.purpose)) if pack.purpose else "",
        facts(
            f"Revision {pack.revision}, published {day(pack.published)}"
            if pack.published
            else "Nothing is published yet",
            f"Owner: {pack.owner}" if pack.owner else "",
            dated("Review by", pack.review_by, today) if pack.review_by else "",
        ),
        tag("nav", *(_link(name, count, _anchor(name)) for name, count in counts.items()), aria_label="Sections"),
    )


def _search(sections: Iterable[str], topics: dict[str, str]) -> Html:
    """It is hidden until the script shows it."""

    def choice(name: str, everything: str, options: dict[str, str]) -> Html:
        listed = (tag("option", label, value=value) for value, label in options.items())
        first = tag("option", everything, value="all")
        return tag("label", tag("span", name), tag("select", first, *listed, id=name.lower(), autocomplete="off"))

    return tag(
        "div",
        tag("label.words", tag("span", "Search"), opening("input", type="search", id="words", autocomplete="off")),
        choice("Topic", "All topics", topics),
        choice("Show", "All sections", {_anchor(name): name for name in sections}),
        tag("p.note", id="found", role="status"),
        id="search",
        role="search",
        hidden="hidden",
    )


def _topics(decisions: Iterable[Item]) -> dict[str, str]:
    """Their names by their keys, in the alphabet's order, with the decisions that have none last."""
    names = sorted({each.record.topic for each in decisions}, key=lambda name: (not name, name.casefold(), name))
    return {topic_key(name): name or _NO_TOPIC for name in names}


def _by_topic(decisions: Sequence[Item], entries: Entries) -> list[str]:
    if not decisions:
        return [_note("Nothing is agreed yet.")]
    topics = _topics(decisions)
    groups: dict[str, list[Html]] = {key: [] for key in topics}
    for each in sorted(decisions, key=lambda item: (item.decided or date.min, item.number), reverse=True):
        groups[topic_key(each.record.topic)].append(entries.item(each))
    if list(topics) == [topic_key("")]:
        return [_note("Newest first."), *groups[topic_key("")]]
    numbered = [(f"topic-{at}", topics[key], group) for at, (key, group) in enumerate(groups.items(), 1)]
    return [
        _note("By topic, newest first."),
        tag("nav", *(_link(name, len(group), anchor) for anchor, name, group in numbered), aria_label="Topics"),
        *(tag("div.group", tag("h3", name, id=anchor, dir="auto"), *group) for anchor, name, group in numbered),
    ]


def _anchor(name: str) -> str:
    return name.lower().replace(" ", "-")


def _link(name: str, count: int, anchor: str) -> Html:
    return html([tag("a", tag("bdi", name), tag("span.count", f" {count:,}"), href=f"#{anchor}"), " "])


def _section(name: str, *content: str) -> Html:
    return tag("section", tag("h2", name), *content, id=_anchor(name))


def _note(*text: str) -> Html:
    return tag("p.note", *text)


def _timeline(revisions: Sequence[Revision]) -> list[str]:
    if not revisions:
        return [_note("Nothing has been approved yet.")]
    months = [
        (f"{MONTHS[month - 1]} {year}", list(run))
        for (year, month), run in groupby(reversed(revisions), lambda r: (r.at.year, r.at.month))
    ]
    links = (_link(name, len(run), f"to-r{run[0].number}") for name, run in months)
    return [
        _note(
            "Every change, newest first. Words are marked as ", tag("del", "removed"), " or ", tag("ins", "added"), "."
        ),
        tag("nav", *links, aria_label="Months") if len(months) > 1 else "",
        *(
            tag("div.group", tag("h3", name, id=f"to-r{run[0].number}"), *map(revision_entry, run))
            for name, run in months
        ),
    ]
