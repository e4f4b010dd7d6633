"""A bare "lgtm" or "yes". It is never a vote, and whoever meant one must not be left believing that it was."""

from minutebook.bot.actions.cues import offer_approval
from minutebook.bot.commands import near_misses
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import END, Form
from minutebook.bot.events import Said
from minutebook.bot.formats.text import narrow
from minutebook.bot.origin import Origin
from minutebook.bot.reads.assent import answered, could_approve, is_a_voter, just_offered, pointed_to, requested
from minutebook.bot.reads.cues import was_asked
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.reads.proposals import card_at, roster_for, tally
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import drafts, votes
from minutebook.storage.records.remarks import CueKind
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx

_PATTERN = (
    r"(?:(?P<yes>yes|yep|ok|okay|send(?: it)?|go ahead|do it|好的?|是的?|确认|確認|可以)"
    r"|(?:(?:yes|ok),? )?(?:approved|(?:I )?(?:approve|agree)(?: (?:it|this|that))?|agreed|lgtm|\+1"
    r"|(?:looks|sounds) good(?: to me)?|我?(?:同意|批准|赞成)|[👍✔✅][🏻-🏿\ufe0f]?|:\+1:|:white_check_mark:))"
    rf"(?:,? (?:please|thanks|👍|:\+1:))?{END}"
)
_LONGEST = 50


def _remind(call: Call, yes: str | None) -> None:
    tx, origin = call.tx, call.origin
    for draft in reversed(tx.drafts.where(channel_id=origin.channel.id, person_id=call.actor.id, shown=True)):
        if origin.thread in (draft.thread, draft.message) and origin.at - draft.created_at < call.options.follow_up:
            raise Refused(drafts.not_sent(draft))
    if origin.through_app:
        raise OnlyTalk
    direct, on_a_card = origin.channel.direct, call.reply_to and card_at(tx, origin.channel, call.reply_to.id)
    talking = not on_a_card and _is_talking(call)
    if direct and not (on_a_card or talking) and (shown := just_offered(tx, call.actor, call.options.follow_up)):
        raise Refused(votes.not_a_vote(shown))
    # A plain "yes" more likely answers the bot's last question. In a direct message, that may be a request.
    if yes and not on_a_card and (talking or not direct):
        raise OnlyTalk
    meant = near = answered(tx, origin, call.reply_to)
    if direct and not (on_a_card or (near and origin.thread)):
        meant = [*near, *(asked := requested(tx, call.actor))]
        if asked[1:] and not talking:
            raise Refused(votes.which_project("approve", [(tx.projects.get(each.project_id), each) for each in asked]))
    if not (near or origin.thread or direct) and project_id_of(tx, origin.channel):
        meant = tx.proposals.waiting(call.project.id)[::-1]
    if proposal := next((each for each in meant if could_approve(tx, call.actor, each)), None):
        # "Sounds good" may as well be about the talk, so it is interrupted only once.
        if not (direct and talking and was_asked(tx, call.actor, proposal, CueKind.APPROVAL)):
            offer_approval(tx, call.actor, proposal, origin, buttons=call.buttons)
            return
    elif near and not (direct or talking):
        _say_why_not(call, near[0])
    raise OnlyTalk


def _is_talking(call: Call) -> bool:
    thread = call.tx.threads.find(channel_id=call.origin.channel.id, external_id=call.origin.thread_key)
    return bool(thread and thread.session_id and call.origin.at - thread.last_at < call.options.idle)


def _say_why_not(call: Call, proposal: Proposal) -> None:
    """They said it to the bot, under the card, and so may believe that they have voted."""
    voters = roster_for(call.tx, call.project, [proposal])
    if not is_a_voter(call.tx, call.actor, proposal):
        raise Refused(votes.not_an_approver(proposal, voters))
    if not (standing := tally(call.tx, proposal, voters)).approves(call.actor.id):
        raise Refused(votes.own_proposal(proposal, standing))


ASSENT = Form("lgtm", "", _PATTERN, _PATTERN, _remind)


def overhear(tx: Tx, person: Person, origin: Origin, said: Said, *, buttons: bool) -> None:
    """For talk that is not for the bot. Nearly all of it is ruled out by its text, before anything is read."""
    if not (said.thread or said.reply_to) or len(said.text) > _LONGEST or said.through_app:
        return
    found = ASSENT.strict.fullmatch(text := narrow(said.text.strip()))
    # "Approve P4" and "P4 lgtm", from someone who did not think to mention the bot.
    verb, _, named = ("" if found else near_misses.meant(text) or "").partition(" ")
    if verb != "approve" and (found is None or (found["yes"] and not said.reply_to)):
        return
    # A "+1" in reply to a colleague is about what the colleague said.
    if (to := said.reply_to) and not (card_at(tx, origin.channel, to.id) or pointed_to(tx, origin.channel, to.id)):
        return
    meant = (each for each in answered(tx, origin, said.reply_to) if named in ("", f"P{each.number}"))
    proposal = next((each for each in meant if could_approve(tx, person, each)), None)
    if proposal and not was_asked(tx, person, proposal, CueKind.APPROVAL):
        offer_approval(tx, person, proposal, origin, buttons=buttons)
