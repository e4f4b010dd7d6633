"""What the bot says about votes."""

from collections.abc import Sequence

from minutebook.bot.reply import Button, Reply
from minutebook.bot.rules.review import Tally
from minutebook.bot.rules.rights import Roster
from minutebook.bot.wording.blocks import how, row
from minutebook.bot.wording.cards import LONGEST_REASON, exact_id, needs, some_of
from minutebook.bot.wording.changes import in_brief
from minutebook.bot.wording.text import gist, listed, plain, typed
from minutebook.storage.records.pack import Pack
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal

_MOST_LISTED = 5


def vote_counted(proposal: Proposal, tally: Tally, pack: Pack) -> Reply:
    return Reply(f"Your approval of P{proposal.number} is counted. {needs(proposal, tally, pack)}")


def objected(proposal: Proposal, name: str, reason: str) -> Reply:
    number = proposal.number
    return Reply(
        f"{plain(name)} objects to P{number}{f': {gist(reason, LONGEST_REASON)}' if reason else '.'}\n"
        f"P{number} is blocked until it is amended, or {plain(name)} says "
        f"{typed(f'approve P{number}')} or {typed(f'abstain P{number}')}."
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
    names = some_of([plain(voter.who.name) for voter in roster.approvers], "or", roster.partial) or "an owner"
    return Reply(
        f"Only approvers can vote on P{proposal.number}, and you are not one. Ask {names}, or see {typed('policy')}."
    )


def own_proposal(proposal: Proposal, tally: Tally) -> Reply:
    names = some_of([plain(voter.who.name) for voter in tally.awaited], "or", tally.partial) or "another approver"
    name = f"P{proposal.number}"
    return Reply(f"{name} is your own, so it needs someone else. Ask {names} to say {typed(f'approve {name}')}.")


def objection_overtaken(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"That objection to {name} reached me after a later vote of yours, which stands. "
        f"To object after all, say {typed(f'reject {name} REASON')}."
    )


def unseen(proposal: Proposal, *, lost: bool) -> Reply:
    name = f"P{proposal.number}"
    if lost:
        cause = f"I was restored from a backup, and the proposal of any earlier card in this thread is gone. {name} is"
    elif proposal.version > 1:
        cause = f"{name} has changed since the card that you could see. It is now"
    else:
        cause = f"No card had shown you {name} when you voted. It is"
    return Reply(f"Your vote is not counted. {cause}: {in_brief(proposal.changes)}\nRead its card, then vote again.")


def card_is_lost() -> Reply:
    return Reply(
        "Nothing is counted: I have no record of that post, so any proposal or draft on it is gone. "
        f"That happens when I am restored from a backup. {typed('pack')} shows what is agreed and what waits."
    )


def left_the_project(proposal: Proposal) -> Reply:
    return Reply(f"Your vote is not counted: P{proposal.number} belongs to a project that this channel has left.")


def tick_may_be_old(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"Your ✅ on {name} is not counted: I was restored from a backup, and cannot tell how old it is. "
        f"If you still approve, say {typed(f'approve {name}')}."
    )


def message_changed(proposal: Proposal, tally: Tally, person_id: int) -> Reply:
    name = f"P{proposal.number}"
    if tally.objects(person_id):
        stands = f"You now object to {name}. To lift that, say {typed(f'abstain {name}')}."
    elif tally.approves(person_id):
        stands = f"Your other approval of {name} still stands. To take it back, say {typed(f'abstain {name}')}."
    else:
        stands = (
            f"You have no vote on {name} now. "
            f"To vote, say {typed(f'approve {name}')} or {typed(f'reject {name} REASON')}."
        )
    return Reply(f"The message with your vote was edited or deleted. {stands}")


def edit_is_no_vote() -> Reply:
    return Reply("No vote is counted: an edit cannot cast one. Send it as a new message.")


def which_project(verb: str, found: Sequence[tuple[Project, Proposal]]) -> Reply:
    """In a direct message, where a number alone may be any project's."""
    shown = found[:_MOST_LISTED]
    rows = (
        row(
            f"**P{each.number}** in {plain(project.title)}: {in_brief(each.changes)}",
            Button(f"{verb.title()} {project.slug}/P{each.number}", f"{verb} {exact_id(project, each)}"),
        )
        for project, each in shown
    )
    ways = listed([typed(f"{verb} {project.slug}/P{each.number}") for project, each in shown], "or", _MOST_LISTED)
    return Reply.of("Nothing is done yet. Which do you mean?", *rows, how(f"Say {ways}."))


def confirm_your_objection(proposal: Proposal) -> Reply:
    return Reply(
        f"Only you can cast your vote, so none is counted yet. Confirm your objection to P{proposal.number} "
        "on the card that I am sending you."
    )
