"""A bare "lgtm" or "yes". It is never a vote, and whoever meant one must not be left believing that it was."""

from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import END, Form
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.reads.proposals import in_thread, tallied
from minutebook.bot.reply import Refused
from minutebook.bot.wording import drafts, votes

_PATTERN = (
    r"(?:(?P<yes>yes|yep|ok|okay|send(?: it)?|go ahead|do it|好的?|是的?|确认|確認|可以)"
    r"|(?:(?:yes|ok),? )?(?:approved|(?:I )?(?:approve|agree)(?: (?:it|this|that))?|agreed|lgtm|\+1"
    r"|(?:looks|sounds) good(?: to me)?|我?(?:同意|批准|赞成)|👍|✅|:\+1:|:white_check_mark:))"
    rf"(?:,? (?:please|thanks|👍|:\+1:))?{END}"
)


def _remind(call: Call, yes: str | None) -> None:
    tx, origin = call.tx, call.origin
    for draft in reversed(tx.drafts.where(channel_id=origin.channel.id, person_id=call.actor.id, shown=True)):
        if origin.thread in (draft.thread, draft.message) and origin.at - draft.created_at < call.options.follow_up:
            raise Refused(drafts.not_sent(draft))
    # A plain "yes" more likely answers the bot's last question.
    if yes or origin.channel.direct or project_id_of(tx, origin.channel) is None:
        raise OnlyTalk
    waiting = tx.proposals.waiting(call.project.id)
    if origin.thread:
        here = {each.id for each in in_thread(tx, call.project, origin.channel, origin.thread)}
        waiting = [each for each in waiting if each.id in here]
    for proposal, tally in reversed(tallied(tx, call.project, waiting, call.actor.id)):
        if any(voter.person_id == call.actor.id for voter in tally.awaited):
            raise Refused(votes.not_a_vote(proposal))
    raise OnlyTalk


ASSENT = Form("lgtm", "", _PATTERN, _PATTERN, _remind)
