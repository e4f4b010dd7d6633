"""Finding the decisions that bear on a subject or on a change."""

from typing import ClassVar

from pydantic import Field

from minutebook.adapters.mcp.decisions import about_pack, decision_view, with_successors
from minutebook.adapters.mcp.desk import Desk, ToolError
from minutebook.adapters.mcp.tool import Answer, Tool
from minutebook.bot.formats.text import clean


class SearchDecisions(Tool):
    """Search the team's decisions, with their reasons, the alternatives they rejected, and what replaced what.

    Only the status 'stands' holds today. The best come first, and the last may share no more than a word.
    """

    writes: ClassVar[bool] = False
    query: str = Field(max_length=2000, description="Words, a question, or an id such as D3.")
    limit: int = Field(10, ge=1, le=50, description="The most matches. What replaced one comes with it.")

    def subject(self) -> str:
        return clean(self.query)

    def run(self, desk: Desk) -> Answer:
        if not self.subject():
            raise ToolError("The query is empty. Give some words, or call read_pack for every decision.")
        found = with_successors(desk, desk.find(self.subject(), self.limit))
        return {**about_pack(desk), "decisions": [decision_view(each, desk.day) for each in found]}
