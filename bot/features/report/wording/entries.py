"""The report's entries: one for each item, proposal and revision."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from minutebook.bot.features.report.rules import awaited_review
from minutebook.bot.features.report.wording.changes import day, names, show_changes
from minutebook.bot.features.report.wording.markup import Html, html, tag
from minutebook.bot.features.report.wording.prose import gist, prose
from minutebook.bot.formats.decision_file import status_of
from minutebook.bot.formats.decision_folder import Decisions, item_of
from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Pending, Revision


def facts(*each: str) -> str:
    return tag("p.facts", *(html([tag("span", fact), " "]) for fact in each if fact)) if any(each) else ""


def warning(text: str) -> Html:
    return tag("strong.warning", text)


def dated(label: str, when: date, today: date) -> str:
    return warning(f"{label} {day(when)}, overdue") if when < today else f"{label} {day(when)}"


def end(until: date, today: date) -> str:
    return warning(f"Ended {day(until)}") if until < today else f"Holds until {day(until)}"


def summary(item: Item) -> str:
    return gist(item.record.title or item.text)


def topic_key(topic: str) -> str:
    """What the page's filter knows a topic by. It is never empty, even for the decisions without one."""
    return f"#{topic.casefold()}"


def _entry(label: str, *content: str, topics: Sequence[str] = ()) -> Html:
    keys = "\n".join(dict.fromkeys(map(topic_key, topics)))
    parts = tag("a.id", label, href=f"#{label}"), " ", tag("div", *content)
    return Html(tag("article", *parts, id=label, data_topics=keys) + "\n")


def _topics(changed: Pending | Revision) -> list[str]:
    items = (change.item for change in changed.changes if isinstance(change, ItemChange))
    return [item.record.topic for item in items if item.kind is Kind.DECISION]


@dataclass(frozen=True, slots=True)
class Entries:
    """What an entry takes from the rest of the report."""

    decisions: Decisions
    # By an item's id: the revision that last changed it.
    latest: Mapping[str, Revision]
    today: date
    noted: Container[str]

    def item(self, item: Item) -> Html:
        record, revision = item.record, self.latest.get(item.id)
        review = awaited_review(item, self.today, self.noted)
        line = facts(
            f"Owner: {item.owner.name}" if item.owner else "",
            dated("Due", item.due, self.today) if item.due else "",
            _decided(item),
            end(record.until, self.today) if record.until else "",
            dated("Review", review, self.today) if review else "",
            *(_last_change(item, revision) if revision else ()),
        )
        return _entry(item.id, *self._content(item), line, topics=[record.topic] if item.kind is Kind.DECISION else [])

    def former(self, former: Former) -> Html:
        item = former.item
        left = f"{status_of(former).capitalize()} {day(former.left)}, in r{former.revision}"
        successors = [tag("p.successor", self._link(number, "Replaced by ")) for number in former.successors]
        line = facts(item.record.topic, _decided(item), tag("a", left, href=f"#r{former.revision}"))
        return _entry(item.id, *self._content(item, *successors), line, topics=[item.record.topic])

    def proposal(self, pending: Pending, *, blocked: bool) -> Html:
        awaiting = f"Awaiting {pending.awaiting}"
        line = facts("Not agreed", f"Proposed by {pending.proposer}", warning(awaiting) if blocked else awaiting)
        shown = (
            html([tag("p.what", "Would add a new decision "), *self._content(change.item)])
            if isinstance(change, ItemChange) and not change.before and change.item.kind is Kind.DECISION
            else show_changes([change], published=False)
            for change in pending.changes
        )
        return _entry(f"P{pending.number}", *(tag("div.change", each) for each in shown), line, topics=_topics(pending))

    def _content(self, item: Item, *after_text: str) -> Iterator[str]:
        record = item.record
        fields: dict[str, str] = {
            "Why": record.why and prose(record.why),
            "Instead of": html(map(prose, record.instead_of)),
            "Replaces": html(tag("p", self._link(number)) for number in record.replaces),
            "Criteria": item.criteria and prose(item.criteria),
            "Paths": html(html([tag("code", path), " "]) for path in record.paths),
            "Source": record.source and prose(record.source),
        }
        if not item.number:
            # A proposal's line of facts is about the proposal.
            dates = {"Decided": record.decided, "Until": record.until, "Review": record.review}
            fields |= {"Topic": record.topic} | {label: day(when) for label, when in dates.items() if when}
        if record.title:
            yield tag("p.title", record.title, " ", dir="auto")
        yield tag("div.lead", prose(item.text))
        yield from after_text
        if rows := [html([tag("dt", label), " ", tag("dd", value), " "]) for label, value in fields.items() if value]:
            yield tag("dl", *rows)
        if record.context:
            yield tag("details", tag("summary", "Context"), " ", prose(record.context))

    def _link(self, number: int, before: str = "") -> Html:
        if (other := self.decisions.get(number)) is None:
            return html([f"{before}D{number}"])
        return html(
            [tag("a", f"{before}D{number}", href=f"#D{number}"), ": ", tag("bdi", summary(item_of(other))), " "]
        )


def _decided(item: Item) -> str:
    return f"Decided {day(item.decided)}" if item.kind is Kind.DECISION and item.decided else ""


def _last_change(item: Item, revision: Revision) -> Iterator[str]:
    """With its day, if the day of the decision would otherwise pass for that of this wording."""
    # Under a question, it would read as though the matter were settled.
    if revision.approvers and item.kind is not Kind.QUESTION:
        yield f"Approved by {names(revision.approvers)}"
    changed = item.added is not None and item.added < revision.at.date()
    label = f"Changed {day(revision.at)}, in" if changed else "Since"
    yield tag("a", f"{label} r{revision.number}", href=f"#r{revision.number}")


def revision_entry(revision: Revision) -> Html:
    when = tag("time", f"{day(revision.at)}, {revision.at:%H:%M}", datetime=revision.at.isoformat(timespec="minutes"))
    approved = f"Approved by {names(revision.approvers)}" if revision.approvers else ""
    changes = show_changes(revision.changes, published=True) or tag("p.note", "The text of the pack did not change.")
    line = facts(when, f"Proposed by {revision.proposer.name}", approved)
    return _entry(f"r{revision.number}", line, changes, topics=_topics(revision))
