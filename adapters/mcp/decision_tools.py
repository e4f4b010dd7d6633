"""Finding the decisions that bear on a subject or on a change."""

from typing import Any, ClassVar

from pydantic import Field

from minutebook.adapters.mcp.decisions import (
    STANDS,
    about_pack,
    bounded,
    decision_view,
    governing,
    near,
    status_of,
    turned_down,
    with_successors,
)
from minutebook.adapters.mcp.desk import Desk, ToolError
from minutebook.adapters.mcp.tool import Answer, Tool
from minutebook.bot.features.inspection.formats.diffs import Diff, DiffError, as_diff, read_diff
from minutebook.bot.features.inspection.rules.findings import Basis, Verdict, candidates
from minutebook.bot.features.work.formats.permissions import read_pattern
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import clean
from minutebook.bot.reads.decisions import Found

_MOST_NEAR = 5


class SearchDecisions(Tool):
    """Search the team's decisions, with their reasons, the alternatives they rejected, and what replaced what.

    Only the status 'stands' holds today. The best come first, and the last may share no more than a word.
    """

    writes: ClassVar[bool] = False
    query: str = Field(max_length=2000, description="Words, a question, or an id such as D3.")
    limit: int = Field(
        10, ge=1, le=50, description="The most matches to return. A replaced decision comes with its successor."
    )

    def subject(self) -> str:
        return clean(self.query)

    def run(self, desk: Desk) -> Answer:
        if not self.subject():
            raise ToolError("The query is empty. Give some words, or call read_pack for every decision.")
        found = with_successors(desk, desk.find(self.subject(), self.limit))
        return {**about_pack(desk), "decisions": [decision_view(each, desk.day) for each in found]}


class CheckChange(Tool):
    """Find the decisions that bear on a change: give its plan, its paths, its diff, or several of those.

    No model reads it here, so judge each decision against your change yourself.
    `decisions` apply by their paths or by a close match. `nearby` ones only share some words with it.
    """

    writes: ClassVar[bool] = False
    plan: str = Field("", max_length=40_000, description="What you mean to do, with the libraries and services.")
    paths: list[str] = Field([], max_length=500, description="Files or folders, from the repository's root.")
    diff: str = Field("", max_length=500_000, description="As `git diff` prints it. Give a larger one in parts.")

    def subject(self) -> str:
        return redact(clean(self.plan))

    def run(self, desk: Desk) -> Answer:
        plan, paths = self.subject(), [*dict.fromkeys(map(read_pattern, self.paths))]
        try:
            diff = Diff((*as_diff(plan, paths).files, *read_diff(self.diff).files))
        except DiffError as error:
            raise ToolError(f"{error} To describe a change in words, use `plan`.") from None
        if not (diff.files or self.diff.strip()):
            raise ToolError("There is nothing to check. Give a plan, paths or a diff.")
        findings = candidates(desk.published().pack, diff, desk.day)
        bearing = {f.decision.id: (Found(f.decision), [*f.files]) for f in findings if f.basis is not Basis.NEAR}
        for name, (found, met) in governing(desk, paths).items():
            bearing[name] = found, [*dict.fromkeys([*bearing.get(name, (found, []))[1], *met])]
        # A plan is words about a subject, as a draft is, and gets the same warnings.
        for found in near(desk, plan)[:_MOST_NEAR] if plan else ():
            if status_of(found, desk.day) == STANDS:
                bearing.setdefault(found.id, (found, []))

        def view(found: Found, files: list[str]) -> dict[str, Any]:
            named = {"plan_names_rejected": options} if (options := turned_down(found.item, plan)) else {}
            return decision_view(found, desk.day) | {"files": files, "verdict": Verdict.APPLIES.value} | named

        listed = sorted(bearing.values(), key=lambda each: not turned_down(each[0].item, plan))
        return {
            **about_pack(desk),
            **bounded([view(*each) for each in listed]),
            "nearby": [decision_view(Found(f.decision), desk.day) for f in findings if f.decision.id not in bearing],
            **({"not_read_to_the_end": [*diff.unread]} if diff.unread else {}),
        }
