"""What becomes of the model's calls to `show` and `prepare`. Neither changes anything."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from minutebook.bot import commands
from minutebook.bot.actions import errands
from minutebook.bot.actions.cards import post_card
from minutebook.bot.commands import grammar, rehearsal
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import CHANGES, PERSONAL
from minutebook.bot.commands.references import proposal_named
from minutebook.bot.commands.rehearsal import NoSuchForm, Preview
from minutebook.bot.origin import Origin
from minutebook.bot.persona import hands
from minutebook.bot.persona.context import Context
from minutebook.bot.reads.errands import with_ids
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reads.proposals import require_waiting
from minutebook.bot.reply import Refused, Reply, Unclear
from minutebook.bot.rules.parts import is_divisible
from minutebook.bot.services import Services
from minutebook.bot.wording import errands as wording
from minutebook.bot.wording.cues import own_words
from minutebook.bot.wording.parts import yours_to_say
from minutebook.bot.wording.text import addressed
from minutebook.bot.wording.votes import confirm_your_objection
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx

_VOTES = ("approve", "reject", "object")
# Such as "pick Q1 A B". With anything else in it, the model's command is not fit to be given to someone to type.
_ONLY_IDS = re.compile(r"[a-z]+ [PQ]\d{1,9}(?:,? [A-Z]){0,10}")
_NAMED = re.compile(r"(?<![\w./-])#?P?\d+", re.IGNORECASE)
_WHISPERED = (
    "This is private, so it went straight to them, and you cannot see it. "
    "Do not explain that or offer help. If they asked nothing else, say only that you have sent it."
)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What ends a turn in place of the model's answer: a card to confirm, or code's own words."""

    preview: Preview | None = None
    reply: Reply | None = None
    # Its ordinary card is shown, for them to vote on.
    proposal: Proposal | None = None
    # The same, if they spoke of several.
    others: tuple[Proposal, ...] = ()
    # Their objection, in their own words, for them to confirm.
    objection: Preview | None = None
    # Whether a card that only they see can be pressed here.
    private: bool = False


def asked_at(tx: Tx, context: Context) -> Origin:
    channel, message, thread = tx.channels.get(context.channel.id), context.message, context.thread.external_id
    return Origin(channel, message.at, None if thread in ("", message.external_id) else thread, message.external_id)


def _call(tx: Tx, services: Services, context: Context) -> Call:
    origin = asked_at(tx, context)
    actor = person_in(tx, origin.channel, context.speaker.account)
    return Call(tx, services.options, actor, origin, "", (), True, services.link)


def _filled(call: Call, context: Context, text: str) -> str:
    if context.memory is None:
        return text
    return with_ids(call.tx, context.memory.project, call.actor, call.origin, (*context.earlier, context.message), text)


def show(tx: Tx, services: Services, context: Context, text: str) -> str:
    """For the model: what the command says in the open."""
    call = _call(tx, services, context)
    if asked := re.fullmatch(r"help\b\s*(\w*).*", text, re.IGNORECASE | re.DOTALL):
        return _help(asked[1])
    try:
        seen = rehearsal.look(call, _filled(call, context, text))
    except NoSuchForm:
        return _misused(text)
    except Refused as refusal:
        return addressed(refusal.reply, "").text
    for reply in seen.whispered:
        call.whisper(reply)
    told = [_WHISPERED] * bool(seen.whispered)
    if seen.afterwards and not (seen.said or told):
        return "I am checking who may read that. It will be posted here, and you cannot see it."
    return "\n\n".join([*(addressed(reply, "").text for reply in seen.said), *told]) or "It showed nothing."


def prepare(tx: Tx, services: Services, context: Context, texts: Sequence[str]) -> Outcome | str:
    """A text is for the model, which got something wrong and may try again."""
    if not 0 < len(texts) <= hands.MOST_COMMANDS:
        return f'Give one to {hands.MOST_COMMANDS} commands, as {{"commands": ["propose TEXT"]}}.'
    call = _call(tx, services, context)
    try:
        texts = [_filled(call, context, text) for text in texts]
        found = [rehearsal.parsed(text) for text in texts]
        changing = [text for text, each in zip(texts, found, strict=True) if each.form.effect is CHANGES]
        personal = next((each for each in found if each.form.effect is PERSONAL), None)
        if not (changing or personal):
            raise NoSuchForm(texts[0])
        preview = rehearsal.preview(call, changing, by_model=True) if changing else None
        if personal is None:
            return Outcome(preview)
        if personal.name not in _VOTES:
            text = texts[found.index(personal)]
            return Outcome(preview, wording.yours_alone(text if _ONLY_IDS.fullmatch(text) else personal.form.example))
        proposal, *others = _voted_on(call, [each for each in found if each.name in _VOTES])
        alone = personal.name == "reject" and len(found) == 1 and not others
        if alone and (objection := _objection(call, context, proposal, personal.arguments.get("text") or "")):
            platform = services.platforms.get(context.channel.installation)
            private = bool(platform and platform.capabilities.buttons) and not context.channel.direct
            return Outcome(reply=confirm_your_objection(proposal), objection=objection, private=private)
        in_part = personal.name == "object" and is_divisible(proposal) and not others
        reply = yours_to_say(proposal) if in_part else wording.vote_on_the_card(proposal, *others)
        return Outcome(preview, reply, proposal, tuple(others))
    except NoSuchForm as error:
        return _misused(str(error))
    except Refused as refusal:
        return Outcome(reply=Reply(refusal.question if isinstance(refusal, Unclear) else refusal.reply.text))


def _objection(call: Call, context: Context, proposal: Proposal, reason: str) -> Preview | None:
    """None if they cannot object. The model may pick the reason out of their message, but not word it."""
    said = context.message.text
    if reason.casefold() not in said.casefold():
        reason = said
    command = ": ".join(filter(None, [f"reject P{proposal.number}", reason]))
    try:
        return rehearsal.preview(call, [command], by_model=False)
    except (Refused, NoSuchForm):
        return None


def _voted_on(call: Call, votes: Sequence[grammar.Parsed]) -> list[Proposal]:
    named = (
        proposal_named(call, ref or None, vote.name)
        for vote in votes
        for ref in _NAMED.findall(vote.arguments.get("ref") or "") or [""]
    )
    proposals = list({each.id: each for each in named}.values())[: hands.MOST_COMMANDS]
    for each in proposals:
        require_waiting(each)
    return proposals


def put_up(tx: Tx, context: Context, outcome: Outcome, key: str | None) -> None:
    """After the answer. `key` is that of its post, if the card takes the answer's place."""
    origin = asked_at(tx, context)
    if outcome.preview:
        errands.offer(tx, context.speaker, origin, outcome.preview, by_model=True, key=key)
    if outcome.objection:
        worded = partial(own_words, lead="", label="Object", unsure=False)
        errands.offer(tx, context.speaker, origin, outcome.objection, private=outcome.private, worded=worded)
    for proposal in filter(None, (outcome.proposal, *outcome.others)):
        post_card(tx, tx.proposals.get(proposal.id), origin.channel, origin.reply_thread)


def _help(word: str) -> str:
    if command := grammar.find(word):
        # `facts` only lists what `fact` changes, and the model may ask for either.
        name = command.name
        return hands.forms_of(c for c in commands.declared() if c.name.startswith(name) or name.startswith(c.name))
    return "They can ask for any of this in plain words.\n" + "\n".join(
        f"{each.name}: {each.summary.partition('. ')[0]}" for each in commands.declared()
    )


def _misused(text: str) -> str:
    command = grammar.find(re.split(r"[\s:]", text, maxsplit=1)[0])
    forms = hands.forms_of([command]) if command else "`help` lists the commands."
    return f"Nothing was done: that is not a form which this tool takes.\n{forms}"
