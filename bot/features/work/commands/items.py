"""Work items and the morning list."""

import re
from collections.abc import Mapping

from minutebook.bot import hooks
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, NUMBER, PERSONAL, READS, STATING, TEXT, command
from minutebook.bot.features.work import actions, reads
from minutebook.bot.features.work.formats.board import item_path
from minutebook.bot.features.work.formats.items import DONE, FIELDS, OPEN, Field, Stretch, last_stretch
from minutebook.bot.features.work.formats.labelled import Repeated, is_nothing, read_fields
from minutebook.bot.features.work.rules.deciding import access_item
from minutebook.bot.features.work.rules.requests import OpenItem, Request, UpdateItem
from minutebook.bot.features.work.wording import items as wording
from minutebook.bot.formats.dates import Ambiguous, NotADate, read_date
from minutebook.bot.formats.pack_text import write_who
from minutebook.bot.formats.text import unquoted
from minutebook.bot.reply import Refused
from minutebook.storage.tx import Tx

TOPIC = "Work"
_MOST_LINES = 30
_ITEM = rf"#?W?{NUMBER}"
# In chat, `work done` sets the state, and "status" is how far it has got.
_FIELDS = {word: Field.PROGRESS if name is Field.STATE else name for word, name in FIELDS.items()}
_LABELS: dict[str, str] = {**_FIELDS, "log": "log", "did": "log", "why": "why", "unresolved": "unresolved"}
_LABEL = "|".join(_LABELS)
# "Work new hires need laptops" is conversation, and "work new fix the page that is slow" a title.
_NO_SENTENCE = rf"(?!(?-i:[a-z])\S*\s+(?:\S+\s+)?{STATING}\s)(?![^\n;:]*[?？]$)"


def send(call: Call, request: Request) -> None:
    actions.send(call.tx, call.actor, call.project, request, call.origin, call.options)


def typed_fields(text: str, labels: Mapping[str, str], *, anywhere: bool = False) -> tuple[str, dict[str, str]]:
    try:
        return read_fields(text, labels, anywhere=anywhere)
    except Repeated as error:
        raise Refused(wording.said_twice(str(error))) from None


def typed_day(call: Call, text: str) -> str:
    try:
        return "" if is_nothing(text) else str(read_date(re.sub("(?i)^by ", "", text), call.today))
    except (Ambiguous, NotADate) as error:
        raise Refused(wording.bad_deadline(str(error))) from None


def _values(call: Call, typed: Mapping[str, str]) -> dict[Field, str]:
    values = {Field(name): text for name, text in typed.items() if name in _FIELDS}
    if Field.DEADLINE in values:
        values[Field.DEADLINE] = typed_day(call, values[Field.DEADLINE])
    if not is_nothing(values.get(Field.OWNER, "")):
        owners = call.reader.people(values[Field.OWNER])
        if len(owners) != 1:
            raise Refused(wording.one_owner())
        values[Field.OWNER] = write_who(owners[0])
    return values


def _stretch(typed: Mapping[str, str], done: str = "") -> Stretch | None:
    parts = (typed.get("log", done), typed.get("why", ""), typed.get("unresolved", ""))
    return Stretch(*parts) if "log" in typed or any(parts) else None


@command("work", "List the work that is open", rf"(?:list|items)?{ASKED}", effect=READS)
@command("today", "Show the morning list: what is due, and each next step", ASKED, effect=READS)
def today(call: Call) -> None:
    found = reads.today(call.tx, call.project.id, call.today)
    call.answer(wording.todays_list(call.project.title, found, _MOST_LINES))


@command(
    "work new TITLE",
    "Open a work item. Its fields may follow",
    rf"new(?:\s*[:：]\s*|\s++{_NO_SENTENCE}){TEXT}",
    loose=rf"new(?:\s*[:：]\s*|\s+){TEXT}",
    effect=CHANGES,
    means="a task; add `; owner: @kim; deadline: friday`",
    everyday=True,
)
def new(call: Call, text: str) -> None:
    title, typed = typed_fields(text, _FIELDS)
    send(call, OpenItem({Field.TITLE: unquoted(title)} | _values(call, typed)))


@command("work W1", "Show an item, and tie this thread to it", rf"{_ITEM}{ASKED}", effect=READS)
def show(call: Call, number: str) -> None:
    tx, project = call.tx, call.project
    files = tx.work_files.current(project.id)
    board = reads.board_from(files)
    item = access_item(board, int(number))
    later = reads.stale_items(tx, project.id, files, board).get(item.number)
    actions.tie(tx, project, call.origin, item.number)
    problem = board.problems.get(item_path(item.number), "")
    call.answer(wording.shown(item, last_stretch(board.log(item.number)), later, problem))


@command(
    "work W1 log: TEXT; why: TEXT; unresolved: TEXT",
    "Close a stretch of work",
    rf"{_ITEM}[\s:：,;]+(?P<text>(?:owner|deadline|due|waiting on|waiting for)\s+[^\s:：].*)",
    effect=CHANGES,
)
@command(
    "work W1 next: TEXT",
    "Set its next step. Also progress, waiting, deadline, owner and title",
    rf"{_ITEM}[\s:：,;]+(?P<text>(?:[-*•] )?(?:{_LABEL}) ?[:：].*)",
    effect=CHANGES,
)
def update(call: Call, number: str, text: str) -> None:
    lead, typed = typed_fields(text, _LABELS)
    if lead:
        # These read well without their colon.
        _, typed = typed_fields(re.sub(r"(?i)^(waiting \w+|\w+)", r"\1:", text), _LABELS)
    send(call, UpdateItem(int(number), _values(call, typed), _stretch(typed)))


@command("work W1 ok", "Confirm that its status still stands", rf"{_ITEM}\s+(?:ok|okay|stands){END}", effect=CHANGES)
def confirm(call: Call, number: str) -> None:
    send(call, UpdateItem(int(number)))


@command(
    "work W1 keep next",
    "Where two hands changed a field: keep mine, or `take` the one from Git",
    rf"{_ITEM}\s+(?P<verb>keep|take)\s+(?P<word>(?a:{'|'.join(FIELDS)})){END}",
    effect=CHANGES,
)
def settle(call: Call, number: str, verb: str, word: str) -> None:
    names = (FIELDS[word.casefold()],)
    send(
        call,
        UpdateItem(int(number), keeping=names) if verb.lower() == "keep" else UpdateItem(int(number), taking=names),
    )


@command(
    "work done W1",
    "Finish an item. What was done may follow, after a colon",
    rf"(?=done\s|\S+\s+done\b)(?:done\s+)?{_ITEM}(?:\s+done)?(?:\s*[:：;]\s*{TEXT}|{END})",
    effect=CHANGES,
)
def done(call: Call, number: str, text: str | None) -> None:
    what, typed = typed_fields(text or "", {name: name for name in ("why", "unresolved")})
    stretch = _stretch(typed, what or (wording.FINISHED if typed else ""))
    send(call, UpdateItem(int(number), {Field.STATE: DONE}, stretch))


@command("work reopen W1", "Open it again", rf"reopen\s+{_ITEM}{END}", effect=CHANGES)
def reopen(call: Call, number: str) -> None:
    send(call, UpdateItem(int(number), {Field.STATE: OPEN}))


@command(
    "work submit 3", "Send work that you have checked", rf"(?:submit|confirm)(?:\s+{NUMBER})?{END}", effect=PERSONAL
)
def submit(call: Call, number: str | None) -> None:
    draft = actions.access_draft(call.tx, call.actor, call.origin, int(number) if number else None)
    actions.submit(call.tx, call.actor, draft, call.origin, call.options)


@command("work discard 3", "Drop it instead", rf"discard(?:\s+{NUMBER})?{END}", effect=PERSONAL)
def discard(call: Call, number: str | None) -> None:
    draft = actions.access_draft(call.tx, call.actor, call.origin, int(number) if number else None)
    actions.drop_draft(call.tx, draft.id)
    call.tx.scrub = True
    call.whisper(wording.discarded())


@hooks.in_use
def in_help(tx: Tx, project_id: int) -> tuple[str, str] | None:
    return ("work", "list the work that is open") if tx.work_files.count(project_id=project_id) else None
