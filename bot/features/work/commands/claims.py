"""Claims on paths."""

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, READS, TEXT, command
from minutebook.bot.features.work import reads
from minutebook.bot.features.work.commands.items import send
from minutebook.bot.features.work.formats.labelled import Unreadable
from minutebook.bot.features.work.formats.permissions import split_paths
from minutebook.bot.features.work.rules import claims
from minutebook.bot.features.work.rules.requests import CLAIM_LENGTH, ClaimPaths, ReleasePaths
from minutebook.bot.features.work.wording import claims as wording
from minutebook.bot.features.work.wording.items import unreadable
from minutebook.bot.formats.durations import read_duration
from minutebook.bot.reply import Refused

TOPIC = "Work"
_PATHS = r"(?=[^,\s]*[/.*]\S|[^,\s]*[/,]|[`\"])"


@command("work claims", "Show who is working on which paths", rf"claims{ASKED}", effect=READS)
def show_claims(call: Call) -> None:
    standing = claims.standing(reads.board_of(call.tx, call.project.id).claims, call.tx.now)
    call.answer(wording.shown(standing, call.tx.now))


@command(
    "work claim src/api, docs for 2h",
    "Claim paths before you work on them",
    rf"claim\s+(?:{_PATHS}|(?=\S+(?: for .{{1,20}})?$)){TEXT}",
    loose=rf"claim\s+{TEXT}",
    effect=CHANGES,
)
def claim(call: Call, text: str) -> None:
    paths, *length = text.rsplit(" for ", 1) if not text.endswith(("`", '"')) else [text]
    try:
        lasting = read_duration(length[0].rstrip(".")) if length else CLAIM_LENGTH
    except ValueError:
        raise Refused(wording.how_to_claim(claims.LONGEST)) from None
    send(call, ClaimPaths(_paths(paths), lasting))


@command(
    "work release src/api",
    "End your claim on those paths, or all your claims",
    rf"release(?:\s+(?:{_PATHS}|(?=\S+$)){TEXT}|{END})",
    loose=rf"release(?:\s+{TEXT}|{END})",
    effect=CHANGES,
)
def release(call: Call, text: str | None) -> None:
    send(call, ReleasePaths(_paths(text or "")))


def _paths(text: str) -> tuple[str, ...]:
    try:
        return split_paths(text)
    except Unreadable as error:
        raise Refused(unreadable(str(error))) from None
