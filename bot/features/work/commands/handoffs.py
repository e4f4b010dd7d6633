"""Hand-off cards."""

import re
from dataclasses import replace

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, READS, TEXT, command
from minutebook.bot.features.work import actions
from minutebook.bot.features.work.commands.items import send, typed_day, typed_fields
from minutebook.bot.features.work.formats.handoffs import ANSWERS, ID, LABELS, REQUIRED
from minutebook.bot.features.work.reads import board_of
from minutebook.bot.features.work.rules.hands import access_card
from minutebook.bot.features.work.rules.requests import AnswerCard, GiveCard
from minutebook.bot.features.work.wording import handoffs as wording
from minutebook.bot.formats.pack_text import write_who
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reply import Refused

TOPIC = "Work"
# A button names the project too. Without a slash, an id needs a digit, or "handoff done well" would be one.
_CARD = rf"(?:(?P<slug>[a-z0-9-]{{1,50}})/)?#?(?P<card>{ID}(?<!\.))"
_WITH_DIGIT = r"(?=\S*\d)"
_REASON = rf"(?:{END}|(?:\s*[:：,，]\s*|\s+){TEXT})"
_LEAD = re.compile(r"(?:#?W(?P<number>\d{1,9})\b[\s:：,]*)?(?:to\b\s*)?(?P<to>.*)", re.IGNORECASE | re.DOTALL)
_AGENT = re.compile(r"\s?['’]s agent$", re.IGNORECASE)


@command("handoff", "List the hand-off cards under way", rf"(?:list)?{ASKED}", aliases=("handoffs",), effect=READS)
def listing(call: Call) -> None:
    call.answer(wording.listing([card for card in board_of(call.tx, call.project.id).cards.values() if card.live]))


def answer(
    call: Call, verb: str, slug: str | None, card: str, text: str | None = None, work: str | None = None
) -> None:
    project = access_project(call.tx, call.origin.channel, call.actor, slug)
    request = AnswerCard(card, ANSWERS[verb.lower()], text or "", opening=bool(work))
    actions.send(call.tx, call.actor, project, request, call.origin, call.options)


for _verb, _rest, _example, _summary in (
    ("accept", rf"(?P<work>\s+as (?:new )?work)?{END}", "H1 as work", "Take a card. “as work” opens an item for it"),
    ("decline", _REASON, "H1 REASON", "Turn a card down, or give it back"),
    ("done", _REASON, "H1 RESULT", "Finish a card, which ends its permissions"),
    ("withdraw", _REASON, "H1", "Take back a card that you gave"),
):
    _strict, _loose = (rf"(?P<verb>(?a:{_verb}))\s+{guard}{_CARD}{_rest}" for guard in (_WITH_DIGIT, ""))
    command(f"handoff {_verb} {_example}", _summary, _strict, loose=_loose, effect=CHANGES)(answer)


@command(
    "handoff W1 to @kim; task: TEXT; basis: TEXT; done: TEXT; deadline: friday; permissions: read docs",
    "Give a card. W1 is optional. Permissions are read PATHS; write PATHS; actions NAMES, or none",
    rf"(?:[:：]\s*)?(?=.*\b(?:{'|'.join(LABELS)})\*{{0,2}} ?[:：]|(?:W\d+|(?:W\d+ )?(?:to )?@\S+)$){TEXT}",
    loose=rf"(?:[:：]\s*)?(?=W\d+$|@|\S+\s){TEXT}",
    effect=CHANGES,
    means="every field is needed",
)
def give(call: Call, text: str) -> None:
    lead, fields = typed_fields(text, LABELS)
    if not fields.keys() >= set(REQUIRED[3:]):
        lead, fields = typed_fields(text, LABELS, anywhere=True)
    found = _LEAD.fullmatch(lead)
    assert found is not None
    if fields.get("from") and call.reader.people(fields["from"])[0].handle != call.actor.account.handle:
        raise Refused(wording.only_your_own())
    if to := fields.get("to") or found["to"].rstrip(":： "):
        people = call.reader.people(_AGENT.sub("", to))
        if len(people) != 1 or people[0].group:
            raise Refused(wording.one_receiver())
        fields["to"] = write_who(
            replace(people[0], name=f"{people[0].name}'s agent") if _AGENT.search(to) else people[0]
        )
    fields["deadline"] = typed_day(call, fields.get("deadline", ""))
    send(call, GiveCard(fields, int(found["number"]) if found["number"] else None))


@command("handoff H1", "Show a card", rf"{_WITH_DIGIT}{_CARD}{ASKED}", loose=rf"{_CARD}{ASKED}", effect=READS)
def show(call: Call, slug: str | None, card: str) -> None:
    project = access_project(call.tx, call.origin.channel, call.actor, slug)
    call.answer(wording.shown(access_card(board_of(call.tx, project.id), card), project.slug))
