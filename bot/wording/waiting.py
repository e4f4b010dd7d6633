"""Lists of what waits, in a project or for one person. Their buttons are labelled by id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from minutebook.bot.formats.text import one_line
from minutebook.bot.reply import MOST_BUTTONS, Block, Button, Reply, Style
from minutebook.bot.rules.parts import parts_in
from minutebook.bot.rules.review import Tally
from minutebook.bot.rules.upkeep import seal
from minutebook.bot.wording.blocks import how, row, small, title, together, without_buttons
from minutebook.bot.wording.cards import awaiting, exact_id, object_button
from minutebook.bot.wording.changes import PAGE as CHANGES_A_PAGE
from minutebook.bot.wording.changes import details, in_brief, in_full, item_line, record_lines
from minutebook.bot.wording.text import counted, paragraphs, plain, span, typed
from minutebook.storage.records.pack import Item, ItemChange, Kind
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State

PAGE = 10
_MOST_LINES, _MOST_QUESTIONS = 5, 10
_LONGEST_IN_A_LINE, _GIST = 160, 80
# Of all the proposals that a page gives in full, so that none is cut off from its buttons.
_ROOM_IN_FULL = 3000

Tallied = tuple[Proposal, Tally]


@dataclass(frozen=True, slots=True)
class Desk:
    """What waits for one person in one project."""

    project: Project
    to_vote: Sequence[Tallied]
    objected: Sequence[Tallied]
    own: Sequence[Tallied]
    questions: Sequence[Item]
    # What features add.
    others: Sequence[Reply]
    # Its buttons work where the page is shown.
    at_hand: bool
    # There is a command to remind others of a proposal.
    can_nudge: bool = False

    @property
    def needs_them(self) -> bool:
        return bool(self.to_vote or self.objected or self.questions or self.others)


def _fits_a_line(proposal: Proposal) -> bool:
    """Whether its line has all that an approval would publish."""
    match proposal.changes:
        case [ItemChange(None, Item(kind=Kind.DECISION) as item)] if not (details(item) or record_lines(item)):
            return one_line(item.text, _LONGEST_IN_A_LINE) == item.text
    return False


def _takes_a_vote(proposal: Proposal, tally: Tally) -> bool:
    """An objection, or the readers whom a joining side brings, must be read first."""
    return not (tally.objections or tally.passed or proposal.joining_id or tally.lockout)


def vote_buttons(project: Project, proposal: Proposal) -> tuple[Button, Button]:
    name, exact = f"P{proposal.number}", exact_id(project, proposal)
    return Button(f"Approve {name}", f"approve {exact}"), Button(f"Reject {name}", f"reject {exact}")


def _open(project: Project, proposal: Proposal) -> Button:
    """It names no version, so it shows the text as it stands when pressed."""
    return Button(f"Open P{proposal.number}", f"proposal {project.slug}/P{proposal.number}")


def proposal_line(proposal: Proposal, tally: Tally, now: datetime, *, by: bool = False) -> str:
    text = in_brief(proposal.changes, _LONGEST_IN_A_LINE if _fits_a_line(proposal) else _GIST)
    proposer = f"from {plain(proposal.proposer_name)}, " * by
    state = f"{span(now - proposal.created_at)} old, awaiting {plain(awaiting(proposal, tally))}"
    return f"**P{proposal.number}** {text} ({proposer}{state})"


def line_buttons(project: Project, proposal: Proposal, tally: Tally) -> tuple[Button, ...]:
    """Nobody should approve what they cannot read whole."""
    whole = _fits_a_line(proposal) and _takes_a_vote(proposal, tally)
    return vote_buttons(project, proposal) if whole else (_open(project, proposal),)


def page_buttons(project: Project, proposal: Proposal, page: int) -> tuple[Button, ...]:
    """For a proposal that is being read in full. The votes come after its last page."""
    page = max(1, page)
    one = object_button(project, proposal, page=page) if proposal.state is State.WAITING else []
    if page * CHANGES_A_PAGE < len(parts_in(proposal.changes)):
        return (Button("Next page", f"proposal {project.slug}/P{proposal.number} {page + 1}"), *one)
    if proposal.state is not State.WAITING or proposal.joining_id:
        return ()
    approve, reject = vote_buttons(project, proposal)
    return replace(approve, style=Style.PRIMARY), replace(reject, style=Style.DANGER), *one


def question_button(project: Project, question: Item) -> Button:
    if question.owner is None:
        return Button(f"I'll take {question.id}", f"adopt {project.slug}/{question.id}.{seal(question)}")
    return Button(f"Answer {question.id}", f"questions {project.slug}/{question.id}")


def more(count: int, command: str) -> list[str]:
    return [f"and {count} more: {typed(command)}"] if count > 0 else []


def proposals(project: Project, shown: Sequence[Tallied], count: int, page: int, now: datetime) -> Reply:
    if not shown:
        return Reply(f"No proposal is waiting. Make one with {typed('propose TEXT')}.")
    return Reply.of(
        f"**{counted(count, 'proposal')} waiting**, not agreed" + f" (page {page})" * (page > 1),
        *(row(proposal_line(*each, now, by=True), *line_buttons(project, *each)) for each in shown),
        *map(small, more(count - page * PAGE, f"proposals page {page + 1}")),
        how(_how_to_vote(shown[0][0])),
    )


def _how_to_vote(proposal: Proposal) -> str:
    read, approve, reject = (typed(f"{verb} P{proposal.number}") for verb in ("proposal", "approve", "reject"))
    return f"To read one in full, say {read}. To vote, say {approve} or {reject}."


def one_question(question: Item) -> Reply:
    name = question.id
    return Reply(
        paragraphs(
            item_line(question),
            f"To answer it, say {typed(f'propose answer {name}: TEXT')}. To hand it on, say "
            f"{typed(f'question {name} owner @NAME')}. "
            f"In a reply under the digest, `{name}: TEXT` or `{name} @NAME` will do.",
        )
    )


def no_longer_open(name: str) -> Reply:
    return Reply(f"{name} is no longer open. {typed(f'why {name}')} says what became of it.")


def page_for_one(desks: Sequence[Desk], personal: Sequence[Reply], now: datetime, *, home: bool = False) -> Reply:
    """`personal` is what belongs to no project. On the `home` page, each list is a section of its own."""
    parts, room = list[Reply](), _ROOM_IN_FULL
    if not (personal or any(desk.needs_them for desk in desks)):
        parts.append(Reply("Nothing waits for you." + ("" if desks else f" Send me {typed('help')} to see what I do.")))
    for desk in desks:
        project = desk.project
        votes, room = _to_vote(desk, room)
        if not home or len(desks) > 1:
            parts.append(Reply.of(title(f"{plain(project.title)} · r{project.revision}")))
        lists = _lists(desk, now, title if home and len(desks) == 1 else "{}:".format)
        for part in (votes, *desk.others, *lists) if home else (votes, *lists, *desk.others):
            parts.append(
                _labelled(part, f" in {project.slug}" * (len(desks) > 1)) if desk.at_hand else without_buttons(part)
            )
    if not all(desk.at_hand for desk in desks):
        elsewhere = "To deal with another project's items, go to its channel, or send me `mine` in a direct message."
        parts.append(Reply.of(small(elsewhere)))
    return together([*parts, *personal], MOST_BUTTONS)


def _labelled(reply: Reply, where: str) -> Reply:
    def named(buttons: Sequence[Button]) -> tuple[Button, ...]:
        return tuple(replace(each, label=each.label + where) for each in buttons)

    blocks = (replace(each, buttons=named(each.buttons)) for each in reply.drawn(buttons=False))
    return Reply.of(*blocks, buttons=named(reply.foot))


def _to_vote(desk: Desk, room: int) -> tuple[Reply, int]:
    """With the room that is left."""
    blocks = list[Block]()
    for proposal, tally in desk.to_vote[:_MOST_LINES]:
        heading = f"**P{proposal.number}** from {plain(proposal.proposer_name)} awaits your vote"
        whole = in_full(proposal.changes)
        if len(whole) <= room and _takes_a_vote(proposal, tally):
            room -= len(whole)
            blocks.append(row(f"{heading}.\n{whole}", *vote_buttons(desk.project, proposal)))
        else:
            held = f" (held by {plain(awaiting(proposal, tally))})" if tally.objections else ""
            blocks.append(row(f"{heading}: {in_brief(proposal.changes)}{held}", _open(desk.project, proposal)))
    blocks += map(small, more(len(desk.to_vote) - _MOST_LINES, "proposals"))
    if desk.to_vote and desk.at_hand:
        blocks.append(how(_how_to_vote(desk.to_vote[0][0])))
    return Reply.of(*blocks), room


def _lists(desk: Desk, now: datetime, headed: Callable[[str], Block | str]) -> list[Reply]:
    parts, project = [], desk.project
    if questions := desk.questions[:_MOST_QUESTIONS]:
        rows = [
            row(item_line(each, 200), *[question_button(project, each)] * (at < _MOST_LINES))
            for at, each in enumerate(questions)
        ]
        rest = more(len(desk.questions) - len(questions), "questions")
        parts.append(Reply.of(headed("Your questions"), *rows, *map(small, rest)))
    for heading, those in (("Blocked by your objection", desk.objected), ("Your proposals", desk.own)):
        if shown := those[:_MOST_LINES]:
            rows = [row(proposal_line(*each, now), _next_step(desk, *each)) for each in shown]
            parts.append(Reply.of(headed(heading), *rows, *map(small, more(len(those) - len(shown), "proposals"))))
    return parts


def _next_step(desk: Desk, proposal: Proposal, tally: Tally) -> Button:
    if desk.can_nudge and tally.awaited and _takes_a_vote(proposal, tally):
        return Button(f"Nudge P{proposal.number}", f"nudge {desk.project.slug}/P{proposal.number}")
    return _open(desk.project, proposal)
