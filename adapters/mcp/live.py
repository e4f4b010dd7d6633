"""The tools in the running bot. A call is one transaction, which begins by checking the token and the project.

An agent reads only what every reader of the pack can: no talk and no personal memory. So nothing that it writes
back can carry words to a wider audience than they had. It also sees the questions that other agents wrote for the team.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from zoneinfo import ZoneInfo

from minutebook.adapters.mcp import BAD_TOKEN
from minutebook.adapters.mcp.desk import Published, ToolError
from minutebook.adapters.mcp.tool import Answer, Tool
from minutebook.bot.features.agents.actions.tokens import offer_draft
from minutebook.bot.features.agents.reads import BadToken, Bearer, access_bearer
from minutebook.bot.features.work import reads
from minutebook.bot.features.work.actions import perform
from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.rules.hands import Hand
from minutebook.bot.features.work.rules.requests import Outcome, Request
from minutebook.bot.features.work.rules.today import Today
from minutebook.bot.formats.pack import write_changes
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.changes import Reader
from minutebook.bot.reads.decisions import Found, find_decisions
from minutebook.bot.reads.facts import branch_at, knowledge_of
from minutebook.bot.reads.projects import visible_projects
from minutebook.bot.reads.proposals import pending
from minutebook.bot.reads.search import Meaning
from minutebook.storage.records.facts import Fact
from minutebook.storage.records.pack import ItemChange, Kind, Pack, Revision, Who
from minutebook.storage.records.tokens import Use
from minutebook.storage.store import Store, StoreUnavailable
from minutebook.storage.tx import Tx


async def run_for(
    store: Store,
    options: Options,
    secret: str,
    tool: Tool,
    *,
    embed: Callable[[str], Awaitable[Meaning | None]] | None = None,
) -> Answer:
    meaning = await embed(tool.subject()) if embed and tool.subject() else None

    def call(tx: Tx) -> Answer:
        bearer = access_bearer(tx, secret, Use.MCP)
        if bearer.token.project_id not in visible_projects(tx, bearer.agent.person.id):
            raise ToolError("Your person is no longer in this token's project. They must join one of its channels.")
        return tool.run(BotDesk(tx, bearer, options, meaning))

    try:
        return await (store.write(call) if tool.writes else store.read(call))
    except BadToken:
        raise ToolError(BAD_TOKEN) from None
    except StoreUnavailable:
        raise ToolError("The bot cannot reach its database. Try again shortly.") from None


class BotDesk:
    def __init__(self, tx: Tx, bearer: Bearer, options: Options, meaning: Meaning | None = None) -> None:
        self._tx, self._bearer, self._options, self._meaning = tx, bearer, options, meaning
        self._person, self._project = bearer.agent.person, tx.projects.get(bearer.token.project_id)
        self.now, self.day = tx.now, tx.now.astimezone(ZoneInfo(self._person.zone)).date()

    @cached_property
    def hand(self) -> Hand:
        """It tells whose a card is. The right to write is `perform`'s to check."""
        handles = frozenset(each.handle for each in self._tx.accounts.where(person_id=self._person.id))
        return Hand(Who(self._bearer.agent.name, self._person.account.handle), True, handles)

    @cached_property
    def board(self) -> Board:
        return reads.board_of(self._tx, self._project.id)

    @cached_property
    def _reader(self) -> Reader:
        pack = self._tx.revisions.pack(self._project)
        return Reader(self._tx, self._project, pack, self._person, self._bearer.channel, (), self.day)

    def published(self) -> Published:
        return self._published

    @cached_property
    def _published(self) -> Published:
        return Published(self._reader.pack, pending(self._tx, self._project))

    def pack_at(self, revision: int) -> Pack:
        return self._tx.revisions.pack(self._project, revision)

    def revisions_after(self, revision: int) -> Sequence[Revision]:
        return self._tx.revisions.after(self._project.id, revision)

    def find(self, text: str, limit: int, *, by_meaning: bool = True) -> list[Found]:
        return find_decisions(self._tx, self._project, text, self._meaning if by_meaning else None, limit, past=True)

    def is_close(self, found: Found) -> bool:
        return self._meaning is not None and found.cosine >= self._meaning.close_from

    def facts(self) -> Sequence[Fact]:
        branch = branch_at(self._tx, self._person, Origin(self._bearer.channel, self.now), self._project.id)
        return knowledge_of(self._tx, self._project.id, branch).facts

    def today(self) -> Today:
        return reads.today(self._tx, self._project.id, self.day)

    def person(self, name: str) -> Who:
        if seats := reads.seats_of(self._tx, self._project.id, Who(name)):
            return Who(seats[0].name, seats[0].handle)
        if len(people := self._reader.people(name)) != 1:
            raise ToolError("Name one person, as the team's chat shows them.")
        return people[0]

    def perform(self, request: Request, under: str) -> Outcome:
        result = perform(self._tx, self._bearer.agent, self._project, request, self._options, under=under)
        self.board = result.board
        return result.outcome

    def draft(self, text: str) -> str:
        draft = offer_draft(self._tx, self._bearer, self._project, self._reader.changes(text), self._options)
        return (
            f"Draft {draft.id} is on its way to {self._person.name}'s direct message. It is not proposed until they "
            "submit it, and not agreed until read_pack shows it under Agreed.\n\n" + write_changes(draft.changes)
        )

    def drafted_questions(self) -> Sequence[str]:
        """Another person's only if written to be asked, and only where no privacy boundary parts the project."""
        one_side = len(self._tx.sides.where(project_id=self._project.id)) == 1
        return [
            change.item.text
            for draft in self._tx.drafts.where(project_id=self._project.id, by_model=True)
            if (draft.asking and one_side)
            or (draft.person_id, draft.channel_id, draft.message) == (self._person.id, self._bearer.channel.id, None)
            for change in draft.changes
            if isinstance(change, ItemChange) and change.before is None and change.item.kind is Kind.QUESTION
        ]

    def draft_question(self, text: str) -> str:
        changes = [self._reader.question(text)]
        draft = offer_draft(self._tx, self._bearer, self._project, changes, self._options, asking=True)
        return f"Draft {draft.id} is on its way to {self._person.name}'s direct message. Ask them to submit it."
