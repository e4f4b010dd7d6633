"""Concerns, suggestions and reasons."""

from collections.abc import Sequence
from dataclasses import dataclass

from minutebook.bot.events import APPROVE, REJECT
from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how, small
from minutebook.bot.wording.cards import LONGEST_REASON
from minutebook.bot.wording.changes import featured, in_full, revised
from minutebook.bot.wording.drafts import Readers, not_shared
from minutebook.bot.wording.projects import Readership, everyone_in
from minutebook.bot.wording.text import gist, mention, paragraphs, plain, quoted, typed
from minutebook.storage.records.pack import Change
from minutebook.storage.records.places import Account
from minutebook.storage.records.remarks import Remark
from minutebook.storage.records.review import Proposal

_MOST_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Said:
    name: str
    # Empty where they may not be shown.
    words: str
    # It was about an earlier version.
    earlier: bool


def _line(lead: str, words: str) -> str:
    return f"{lead}: {gist(words, LONGEST_REASON)}" if words else f"{lead}."


def _few(lines: list[str], what: str) -> list[str]:
    more = len(lines) - _MOST_SHOWN
    return lines[-_MOST_SHOWN:] + [f"And earlier {what} from {more} more."] * (more > 0)


def on_the_card(changed: str, motives: Sequence[Said], objections: Sequence[Said], concerns: Sequence[Said]) -> str:
    lines = [_line(f"{plain(each.name)}'s reason", each.words) for each in motives if each.words]
    lines += _few(
        [_line(f"{plain(each.name)} objected to an earlier version", each.words) for each in objections], "objections"
    )
    lines += _few(
        [
            _line(
                f"💬 {plain(c.name)} {'had a concern about an earlier version' if c.earlier else 'has a concern'}",
                c.words,
            )
            for c in concerns
        ],
        "concerns",
    )
    return paragraphs(changed and f"What changed:\n{quoted(changed)}", "\n".join(lines))


def putting(what: str, proposal: Proposal, text: str) -> str:
    return f"Put this on the card of P{proposal.number}, as your {what}:\n{quoted(plain(text))}"


def putting_concern(proposal: Proposal, text: str) -> str:
    """Someone who is against a proposal must not think that this stops it."""
    name = f"P{proposal.number}"
    return paragraphs(putting("concern", proposal, text), f"A concern does not hold {name} back. Rejecting it does.")


def read_by(side: Readership) -> str:
    return f"It would reach {everyone_in(side)}."


def reason_given(proposal: Proposal) -> Reply:
    return Reply(f"Your reason is on the card of P{proposal.number}.")


def no_objection(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"You have no objection to {name}. To block it, say {typed(f'reject {name} REASON')}. "
        f"To leave a remark that blocks nothing, say {typed(f'concern {name}: TEXT')}."
    )


def concern_left(proposal: Proposal, name: str) -> Reply:
    """Without its words, so that taking them back leaves no copy."""
    number = proposal.number
    return Reply(
        f"{plain(name)} has left a concern on the card of P{number}. "
        f"It blocks nothing, and they can take it back with {typed(f'concern withdraw P{number}')}."
    )


def concern_held(proposal: Proposal, text: str, readers: Readers) -> Reply:
    return not_shared("concern", "concern share", proposal, text, readers)


def concern_shared(proposal: Proposal) -> Reply:
    return Reply(f"Your concern is now on every card of P{proposal.number}.")


def withdrawing_concern(proposal: Proposal) -> str:
    return f"Take your concern off the card of P{proposal.number}."


def concern_withdrawn(proposal: Proposal) -> Reply:
    return Reply(f"Your concern is off the card of P{proposal.number}.")


def no_concern(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(f"You have left no concern on {name}. To leave one, say {typed(f'concern {name}: TEXT')}.")


def suggesting(proposal: Proposal, changes: Sequence[Change]) -> str:
    lead = f"Suggest to {plain(proposal.proposer_name)} that P{proposal.number} should read:"
    return paragraphs(lead, in_full(changes))


def suggestion(proposal: Proposal, remark: Remark, name: str, proposer: Account | None) -> Reply:
    """`proposer` is their account on the platform where this is posted, if they have one."""
    who = mention(proposer.name, proposer.external_id) if proposer else plain(proposal.proposer_name)
    take, decline = f"suggest take {remark.id}", f"suggest decline {remark.id}"
    return Reply.of(
        small(f"**{plain(name)} suggests a change to P{proposal.number}**"),
        *featured(remark.changes),
        f"What would change:\n{quoted(revised(proposal.changes, remark.changes))}",
        small(f"{who}, taking it amends P{proposal.number} and clears its votes."),
        how(f"React {APPROVE} to take it, or {REJECT} to decline."),
        buttons=(Button("Take it", take, Style.PRIMARY), Button("Decline", decline)),
        mentions=(proposer.external_id,) if proposer else (),
        card=True,
        reactions=(APPROVE, REJECT),
    )


def outdated(proposal: Proposal, remark: Remark, name: str) -> Reply:
    number = proposal.number
    return Reply(
        paragraphs(
            f"**{plain(name)}'s suggestion is out of date**, since P{number} has changed. It was:",
            in_full(remark.changes),
            f"If it still applies, say {typed(f'suggest P{number}: TEXT')} again.",
        ),
        card=True,
    )


def suggestion_ended(proposal: Proposal, name: str, how: str) -> Reply:
    return Reply(f"**{plain(name)}'s suggestion for P{proposal.number}** was {how}.", card=True)


def suggestion_sent(proposal: Proposal) -> Reply:
    return Reply(f"Your suggestion is under the card of P{proposal.number}, for {plain(proposal.proposer_name)}.")


def suggestion_is_stale(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"{name} or the pack has changed since that suggestion, so taking it could undo a later change. "
        f"Say {typed(f'amend {name}: TEXT')} with the text that you want."
    )


def no_such_suggestion() -> Reply:
    return Reply(
        "No such suggestion is open: it may have been taken, declined or withdrawn, or its proposal has closed."
    )


def which_suggestion(verb: str, found: Sequence[tuple[Remark, str]]) -> Reply:
    lines = [f"{typed(f'suggest {verb} {remark.id}')} for {plain(name)}'s" for remark, name in found[-_MOST_SHOWN:]]
    return Reply(f"Several suggestions are open. Say {', or '.join(lines)}.")


def only_the_proposer(proposal: Proposal) -> Reply:
    return Reply(f"Only {plain(proposal.proposer_name)}, who proposed P{proposal.number}, can answer that suggestion.")


def declining(proposal: Proposal, name: str) -> str:
    return f"Decline {plain(name)}'s suggestion for P{proposal.number}."


def amend_instead(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(f"{name} is your own, so you can change it yourself. Say {typed(f'amend {name}: TEXT')}.")


def nobody_to_take_it(proposal: Proposal) -> Reply:
    return Reply(
        f"Nobody here can amend P{proposal.number}, so a suggestion could not be taken. "
        f"Say {typed('propose TEXT')} with your own text."
    )


def reverting(proposal: Proposal, changes: Sequence[Change], reason: str) -> str:
    because = reason and f"Your reason, for its card:\n{quoted(plain(reason))}"
    return paragraphs(f"Propose to undo P{proposal.number}, for the team to approve.", in_full(changes), because)


def nothing_to_revert(proposal: Proposal) -> Reply:
    return Reply(f"P{proposal.number} made no revision of the pack, so there is none to undo. See {typed('changes')}.")


def revert_waits(proposal: Proposal, revert: Proposal) -> Reply:
    name = f"P{revert.number}"
    return Reply(
        f"{name} already proposes to undo P{proposal.number}. To support that, say {typed(f'approve {name}')}."
    )
