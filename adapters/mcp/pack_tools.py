"""Reading what is settled, and drafting a change to it."""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, ClassVar

from pydantic import Field

from minutebook.adapters.mcp.arguments import AS_REVISION
from minutebook.adapters.mcp.decisions import near, turned_down, warning_line, with_successors
from minutebook.adapters.mcp.desk import Desk, ToolError
from minutebook.adapters.mcp.tool import Answer, Tool, Under, refuse_credentials, require
from minutebook.bot.features.work.rules.permissions import Act
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.decision_file import write_decision
from minutebook.bot.formats.decision_folder import decisions_after
from minutebook.bot.formats.pack import write_changes, write_pack
from minutebook.bot.formats.pack_text import write_line
from minutebook.bot.formats.record_lines import BadField, Label, Lines, Problem, read_record
from minutebook.bot.formats.text import clean, terms
from minutebook.bot.formats.wishes import Verb, Wish, read_wishes
from minutebook.bot.rules.topics import ids_in, item_terms
from minutebook.bot.wording.record import cause
from minutebook.storage.records.facts import Fact
from minutebook.storage.records.pack import Item, Kind, Pack, Record, Revision

_LATEST_REVISIONS, _MOST_REVISIONS = 10, 50
_MOST_COMPARED, _MOST_NEAR = 20, 3


def _require_revision(number: int, latest: int) -> None:
    if number > latest:
        raise ToolError(f"There is no r{number} here. The pack is at r{latest}.")


class ReadPack(Tool):
    """Read the team's Context Pack: what is agreed, proposed and open, and what must never be disclosed.

    Only what stands under Agreed, and has not Ended, is decided.
    When you rely on it, name the id and the version: "D3, r7".
    """

    writes: ClassVar[bool] = False
    revision: Annotated[int | None, AS_REVISION] = Field(
        None, ge=0, description="An earlier version, such as 3 for r3. Default: the latest."
    )
    decision: str = Field(
        "", max_length=20, description="An id, such as D7: that decision's whole record, even if it has left the pack."
    )

    def run(self, desk: Desk) -> Answer:
        found = desk.published()
        if self.decision:
            return self._record(desk, found.pack.revision)
        if self.revision is None or self.revision == found.pack.revision:
            whole = write_pack(_without_contexts(found.pack), found.pending, today=desk.now.date())
            return f"{found.warning}\n\n{whole}".lstrip()
        _require_revision(self.revision, found.pack.revision)
        old = write_pack(_without_contexts(desk.pack_at(self.revision)), today=desk.now.date())
        return f"This is an old version. The pack is at r{found.pack.revision}.\n\n{old}"

    def _record(self, desk: Desk, latest: int) -> str:
        at = latest if self.revision is None else self.revision
        _require_revision(at, latest)
        decisions = {f"D{number}": each for number, each in decisions_after(desk.revisions_after(0)[:at]).items()}
        if not (found := decisions.get(self.decision.strip().upper())):
            raise ToolError(f"There is no such decision up to r{at}. Give an id such as D7: read_pack shows them.")
        notes = [f"This is an old version. The pack is at r{latest}."] if at < latest else []
        if isinstance(found, Item) and found.has_ended(desk.now.date()):
            notes.append(f"{found.id} has ended, and no longer holds.")
        return "\n\n".join([*notes, write_decision(found)])


def _without_contexts(pack: Pack) -> Pack:
    """An imported record's context may run to pages, and an agent's room is scarce."""

    def brief(item: Item) -> Item:
        pointer = f"read_pack gives it with decision={item.id}"
        return replace(item, record=replace(item.record, context=pointer)) if item.record.context else item

    return replace(pack, items=tuple(map(brief, pack.items)))


class ReadChanges(Tool):
    """Read what has changed in the pack, with who proposed and who approved each revision."""

    writes: ClassVar[bool] = False
    since: Annotated[int | None, AS_REVISION] = Field(
        None, ge=0, description="The last version that you read. Default: the last ten changes."
    )

    def run(self, desk: Desk) -> Answer:
        latest = desk.published().pack.revision
        since = max(latest - _LATEST_REVISIONS, 0) if self.since is None else self.since
        _require_revision(since, latest)
        revisions = desk.revisions_after(since)[:_MOST_REVISIONS]
        blocks = [f"The pack is at r{latest}. {'Since' if revisions else 'Nothing has changed since'} r{since}"]
        blocks[0] += ":" if revisions else "."
        blocks += map(_revision, revisions)
        if revisions and revisions[-1].number < latest:
            blocks.append(f"For the rest, ask again with since={revisions[-1].number}.")
        return "\n\n".join(blocks)


def _revision(revision: Revision) -> str:
    approvers = ", ".join(write_line(who.name) for who in revision.approvers)
    return (
        f"## r{revision.number}, {revision.at.astimezone(UTC):%Y-%m-%d}\n\n"
        f"P{revision.proposal}, proposed by {write_line(revision.proposer.name)}, approved by {approvers}.\n\n"
        + write_changes(revision.changes)
    )


class SearchFacts(Tool):
    """Search the project's facts, each with its source. A fact is not a decision: search_decisions finds those."""

    writes: ClassVar[bool] = False
    query: str = Field("", max_length=2000, description="Words, or an id such as F3. Leave it out to list the newest.")
    limit: int = Field(20, ge=1, le=200, description="The most facts to return.")
    under: Under = ""

    def run(self, desk: Desk) -> Answer:
        require(desk, self.under, Act.SEARCH)
        query = clean(self.query).casefold()
        words = terms(query)

        def score(fact: Fact) -> int:
            exact = query == fact.id.casefold() or query in fact.text.casefold()
            return exact + len(words & item_terms(fact.text))

        found = sorted(filter(score, reversed(desk.facts())), key=score, reverse=True)
        shown = [
            {"id": fact.id, "text": fact.text, "source": fact.source, "confirmed_by": fact.confirmed_by}
            for fact in found[: self.limit]
        ]
        return {"facts": shown, "matches": len(found)}


def _check_lines(lines: Lines, ids: Container[str]) -> None:
    """The bot reads them again, by its own limit and its person's time zone."""
    try:
        for number in read_record(lines, Record(), datetime.now(UTC).date(), 40_000).replaces:
            if f"D{number}" not in ids:
                raise BadField(Label.REPLACES, Problem.UNKNOWN_ID, f"D{number}")
    except BadField as error:
        raise ToolError(cause(error)) from None


class DraftProposal(Tool):
    """Draft a change to the pack. It decides nothing: your person must submit it, and people must approve it.

    You are told of the decisions that bear on it.
    """

    text: str = Field(
        max_length=40_000,
        description="One change a line, so do not wrap lines. A plain sentence is a new decision. Otherwise: "
        "'change D3: TEXT', 'remove D3', 'answer Q2: TEXT', 'question: TEXT', 'boundary: TEXT' or 'purpose: TEXT'. "
        "Lines under a decision fill its record: 'why: TEXT', 'instead of: A; B', 'topic: NAME', "
        "'paths: src/**, a.yml', 'replaces: D3', 'until: DATE', 'review: DATE', 'date: DATE', 'source: LINK'.",
    )
    under: Under = ""

    def subject(self) -> str:
        return "" if has_credential(self.text) else clean(self.text)

    def run(self, desk: Desk) -> Answer:
        require(desk, self.under, Act.PROPOSE)
        refuse_credentials([self.text])
        text, pack = clean(self.text), desk.published().pack
        if not (wishes := read_wishes(text)):
            raise ToolError("The draft is empty. Say what should be decided.")
        ids = {item.id: item.kind for item in pack.items}
        for wish in wishes:
            if wish.verb is Verb.POLICY:
                raise ToolError("Only a person can propose a change to the rules of approval, in chat.")
            if wish.target and wish.target not in ids:
                raise ToolError(f"There is no {wish.target} in r{pack.revision}. read_pack shows the ids.")
            if wish.verb is Verb.ANSWER and ids.get(wish.target) is not Kind.QUESTION:
                raise ToolError("Only an open question can be answered. Write 'answer Q2: TEXT'.")
            _check_lines(wish.lines, ids)
            if not (wish.text or (wish.target and (wish.lines or wish.verb is Verb.REMOVE))):
                raise ToolError(f"The line '{wish.verb}' lacks its id or its text. Write, say, 'change D3: TEXT'.")
        return "\n\n".join(filter(None, [desk.draft(text), _bearing(desk, wishes)]))


def _bearing(desk: Desk, wishes: Sequence[Wish]) -> str:
    """Apart from what the draft replaces, and what it rewords without bringing back a rejected alternative."""
    lines: dict[str, str] = {}
    for wish in [each for each in wishes if each.text][:_MOST_COMPARED]:
        replaced = ids_in(" ".join(value for label, value in wish.lines if label is Label.REPLACES))
        for found in with_successors(desk, near(desk, wish.text)[:_MOST_NEAR]):
            if found.id not in replaced and (found.id != wish.target or turned_down(found.item, wish.text)):
                line = warning_line(found, wish.text, desk.day)
                lines[found.id] = max(line, lines.get(found.id, ""), key=len)
    if not lines:
        return ""
    step = "If the draft goes against one that stands, tell your person, and draft it again with a 'replaces:' line."
    return "\n".join(["These decisions may bear on the draft:", *lines.values(), step])
