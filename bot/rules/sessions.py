"""When the bot speaks, and which session a message joins."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from minutebook.bot.events import Said
from minutebook.storage.records.places import Thread
from minutebook.storage.records.talk import Opening, Session

# Where bots look like people, two of them could answer each other for ever. This many answers in a
# row to someone who did not begin the thread is all that they get, until anyone else speaks.
LONGEST_STREAK = 5

# It must be a request: "who should make this decision?" and "don't write that up as a proposal" are not.
_DRAFT = re.compile(
    r"(?:^|[.!,;] )(?:(?:ok|okay|so|now|then|and|please|let['’]s|(?:can|could|would|will) you) )*"
    r"(?:(?:write|turn|put|draft|record|capture) (?:up )?(?:that|this|it)"
    r"(?: \w+){0,2} (?:as|into) a (?:proposal|decision)"
    r"|make (?:that|this|it) (?:into )?a (?:proposal|decision)"
    r"|(?:draft|write up) (?:a|the) proposal(?: (?:from|for|of) (?:that|this)(?: thread)?)?)\W*(?:please\W*)?$"
    r"|(?:写成|整理成|起草).{0,4}提案",
    re.IGNORECASE,
)


def is_for_the_bot(said: Said, person_id: int, thread: Thread, *, direct: bool) -> bool:
    if said.from_bot:
        return False
    if said.addressed:
        return True
    if thread.quiet:
        return False
    parent = said.reply_to
    to_a_colleague = said.mentions or (parent and not parent.own and parent.sender != said.sender)
    return direct or (thread.answering_id == person_id and not to_a_colleague)


def may_be_a_loop(person_id: int, thread: Thread, session: Session) -> bool:
    return session.starter_id != person_id == thread.answering_id and thread.streak >= LONGEST_STREAK


def asks_for_a_draft(text: str) -> bool:
    return len(text) < 120 and bool(_DRAFT.search(text))


@dataclass(frozen=True, slots=True)
class Situation:
    at: datetime
    thread: Thread
    project_id: int | None
    branch: str
    in_thread: bool
    # The thread's session, and the last one that the speaker began in this channel.
    current: Session | None = None
    recent: Session | None = None


def opening(situation: Situation, *, idle: timedelta, follow_up: timedelta) -> Opening | None:
    """Why the message needs a new session, or None if it joins its thread's. The first row that fits."""
    current, recent = situation.current, situation.recent
    if current:
        if current.project_id != situation.project_id:
            return Opening.OTHER_PROJECT
        if current.branch != situation.branch:
            return Opening.OTHER_BRANCH
        return Opening.IDLE if situation.at - situation.thread.last_at > idle else None
    if situation.in_thread:
        return Opening.MIDWAY
    if (
        recent
        and recent.starter_spoke_at
        and (recent.project_id, recent.branch) == (situation.project_id, situation.branch)
        and follow_up
        and situation.at - recent.starter_spoke_at <= follow_up
    ):
        return Opening.CARRIED
    return Opening.FRESH
