"""What the bot says about votes."""

from minutebook.bot.reply import Reply
from minutebook.bot.rules.review import Tally
from minutebook.bot.rules.rights import Roster
from minutebook.bot.wording.cards import LONGEST_REASON, needs
from minutebook.bot.wording.changes import in_brief
from minutebook.bot.wording.text import gist, listed, plain, typed
from minutebook.storage.records.pack import Pack
from minutebook.storage.records.review import Proposal


def vote_counted(proposal: Proposal, tally: Tally, pack: Pack) -> Reply:
    return Reply(f"Your approval of P{proposal.number} is counted. {needs(proposal, tally, pack)}")


def objected(proposal: Proposal, name: str, reason: str) -> Reply:
    number = proposal.number
    return Reply(
        f"{plain(name)} objects to P{number}{f': {gist(reason, LONGEST_REASON)}' if reason else '.'}\n"
        f"It is blocked until they lift that with {typed(f'approve P{number}')} or "
        f"{typed(f'abstain P{number}')}, or it is amended."
    )


def objection_stands(proposal: Proposal) -> Reply:
    return Reply(f"Your objection to P{proposal.number} stands.")


def later_vote_stands(proposal: Proposal) -> Reply:
    return Reply(f"That approval of P{proposal.number} reached me after a later vote of yours, which stands.")


def not_a_vote(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"No vote is counted yet. {name} waits for yours: {in_brief(proposal.changes)}\n"
        f"To approve it, say {typed(f'approve {name}')} or react ✅ on its card."
    )


def no_reason(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(f"You have given no reason against {name}. Say {typed(f'reject {name} REASON')}.")


def reason_shared(proposal: Proposal) -> Reply:
    return Reply(f"Your reason is now on every card of P{proposal.number}.")


def abstained(proposal: Proposal) -> Reply:
    return Reply(f"You have no vote on P{proposal.number} now.")


def not_an_approver(proposal: Proposal, roster: Roster) -> Reply:
    names = listed([plain(voter.who.name) for voter in roster.approvers], "or") or "an owner"
    return Reply(
        f"Only approvers can vote on P{proposal.number}, and you are not one. Ask {names}, or see {typed('policy')}."
    )


def own_proposal(proposal: Proposal, tally: Tally) -> Reply:
    names = listed([plain(voter.who.name) for voter in tally.awaited], "or") or "another approver"
    name = f"P{proposal.number}"
    return Reply(f"{name} is your own, so it needs someone else. Ask {names} to say {typed(f'approve {name}')}.")
