"""What a prepared change of work would do, for its card."""

from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.formats.handoffs import State
from minutebook.bot.features.work.formats.items import Field, WorkItem
from minutebook.bot.features.work.rules.requests import (
    AnswerCard,
    ClaimPaths,
    GiveCard,
    OpenItem,
    Outcome,
    Request,
    UpdateItem,
)
from minutebook.bot.features.work.wording import handoffs
from minutebook.bot.features.work.wording.items import fields, stretch
from minutebook.bot.wording.text import bullets, counted, paragraphs, plain, quoted, vetted

_ANSWERS = {
    State.ACCEPTED: "Accept this hand-off",
    State.DECLINED: "Decline this hand-off",
    State.DONE: "Mark this hand-off as done, which ends its permissions",
    State.WITHDRAWN: "Take back this hand-off",
}


def of(request: Request, outcome: Outcome, board: Board) -> str:
    """`board` is as it would be afterwards."""
    match request:
        case OpenItem():
            item = board.items[outcome.number or 0]
            names = dict.fromkeys([Field.TITLE, Field.OWNER, *request.values])
            return paragraphs("Open a work item:", fields({name: item[name] for name in names}))
        case UpdateItem():
            return _update(request, board.items[request.number])
        case GiveCard():
            within = f", as part of W{request.number}" if request.number else ""
            lead = f"Offer this hand-off{within}. Its receiver may accept or decline it."
            return paragraphs(lead, handoffs.terms(board.cards[outcome.card]))
        case AnswerCard():
            return paragraphs(
                f"{_ANSWERS[request.state]}{', and open a work item for it' if request.opening else ''}.",
                handoffs.terms(board.cards[outcome.card]),
                request.reason and f"With your words:\n{quoted(plain(request.reason))}",
            )
        case ClaimPaths():
            hours, minutes = divmod(round(request.length.total_seconds() / 60), 60)
            length = " ".join(counted(*part) for part in ((hours, "hour"), (minutes, "minute")) if part[0])
            lead = f"Claim these paths for {length or 'under a minute'}, so that others keep off them:"
            return paragraphs(lead, bullets(map(plain, outcome.paths)))
    return paragraphs("End your claim on these paths:", bullets(map(plain, outcome.paths)))


def _update(request: UpdateItem, item: WorkItem) -> str:
    name = f"{item.id} ({vetted(item.title, 60)})"
    changed = [each for each in (*request.values, *request.taking, *request.keeping) if each is not Field.STATE]
    if Field.STATE in request.values:
        lead = f"Mark {name} as done." if item.done else f"Open {name} again."
    elif request.taking or request.keeping:
        lead = f"Settle the two versions of {name}, so that this stands:"
    else:
        lead = f"Update {name}." if changed or request.stretch else f"Confirm that the status of {name} still stands."
    logged = f"Add to its log:\n{stretch(request.stretch)}" if request.stretch else ""
    return paragraphs(lead, fields({each: item[each] for each in changed}), logged)
