"""A branch's facts, skills and rules."""

from minutebook.bot.formats.skills import LONGEST_SKILL
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.sessions import branch_of_message
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.facts import applied, rebased, shelf_name
from minutebook.bot.wording import facts as wording
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.facts import BranchChange, Fact, Knowledge, Skill
from minutebook.storage.tx import Tx


def knowledge_of(tx: Tx, project_id: int, branch: str) -> Knowledge:
    """Its files, and what is approved and not in them yet. A branch that Git lacks starts from the team's."""
    teams = tx.shelves.find(project_id=project_id, branch="")
    if teams is None:
        return Knowledge()
    branch = branch_named(tx, project_id, branch)
    shelf = (tx.shelves.find(project_id=project_id, branch=branch) if branch else None) or teams
    changes = (receipt.approved.change for receipt in tx.receipts.in_order(project_id, waiting=True))
    return applied(shelf.knowledge, (change for change in changes if change.branch in (branch, shelf.branch)))


def branch_named(tx: Tx, project_id: int, branch: str) -> str:
    return branch and shelf_name(branch, upstream_of(tx, project_id).branch)


def branch_at(tx: Tx, person: Person, origin: Origin, project_id: int) -> str:
    """The branch that this person's next message here would be on. Empty for the team's."""
    key = origin.thread_key
    thread = None if key is None else tx.threads.find(channel_id=origin.channel.id, external_id=key)
    session = tx.sessions.get(thread.session_id) if thread and thread.session_id else None
    return branch_named(tx, project_id, branch_of_message(tx, person, origin.channel, project_id, session)[0])


def access_fact(knowledge: Knowledge, number: int, branch: str) -> Fact:
    """Of two with one id, the later."""
    for fact in reversed(knowledge.facts):
        if number and fact.number == number:
            return fact
    raise Refused(wording.no_such_fact(number, branch))


def check_branch_change(tx: Tx, project_id: int, change: BranchChange, options: Options) -> None:
    knowledge = knowledge_of(tx, project_id, change.branch)
    if rebased(knowledge, change) is None:
        raise Refused(wording.so_already(change))
    if after := change.after:
        limit = LONGEST_SKILL if isinstance(after, Skill) else options.item_characters
        if len(after.text) > limit:
            raise Refused(wording.too_long(after, limit))
        if not change.before and len(knowledge.facts) + len(knowledge.skills) >= options.pack_items:
            raise Refused(wording.full(options.pack_items))
