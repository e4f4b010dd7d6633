"""What capture says besides its cards."""

from collections.abc import Sequence
from datetime import date

from minutebook.bot.ports.model import Failure
from minutebook.bot.reply import Button, Form, Input, Reply
from minutebook.bot.wording import talk
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.text import bullets, counted, day, listed, mention, paragraphs, plain, quoted, typed
from minutebook.storage.records.captures import Capture, Listed
from minutebook.storage.records.places import Account, Channel

THIS_THREAD = "this thread"
THIS_TALK = "this conversation"
NOT_FETCHED = "It could not be downloaded. Attach it again."
PART_REFUSED = "My model would not read part of the source. From that part I took only what is marked."
THREAD_UNREAD = "I could not fetch the earlier messages, so I read only those that I had kept, and no files."
WITHOUT_A_MODEL = (
    "I looked only for marks such as `Decision:` or `RESOLVED:`. A model would also find what was settled in talk."
)
_WAYS = bullets(
    [
        f"In a thread, say {typed('capture')}.",
        f"Attach notes, minutes or a transcript, and say {typed('capture')} with the file or in a reply to it.",
        f"For this channel's talk, say {typed('capture since monday')}.",
        "For one message, react to it with 📌.",
    ]
)


def _place(channel: Channel) -> str:
    return THIS_TALK if channel.direct else f"#{channel.name.removeprefix('#')}"


def pin_name(channel: Channel) -> str:
    return f"the message that you pinned in {_place(channel)}"


def span_name(channel: Channel, since: date) -> str:
    return f"{_place(channel)} since {day(since)}"


def source_name(asked: str, files: Sequence[str]) -> str:
    if files and asked in ("", THIS_TALK):
        return listed(files)
    return listed([asked, *files]) if asked == THIS_THREAD else asked or "what you attached"


def preview(name: str) -> str:
    return f"Read {plain(name)} for decisions, and list them here to be ticked. Nothing is proposed yet."


def from_what() -> Reply:
    return Reply(paragraphs("What shall I capture from?", _WAYS))


def nothing_to_read(capture: Capture) -> Reply:
    if capture.notices:
        return Reply(capture.notices)
    if capture.pinned:
        return Reply(f"I have no text of {plain(capture.name)}. Say {typed('capture')} in its thread instead.")
    return Reply(paragraphs(f"I have nothing to read in {plain(capture.name)}.", _WAYS))


def unreadable(name: str, cause: str) -> str:
    return f"I couldn't read {plain(name)}. {cause}"


def partly_read(name: str, warning: str) -> str:
    return f"{plain(name)}: {warning}"


def too_many_files(most: int) -> str:
    return f"I read only the first {most} files. Attach the others to another message."


def thread_cut(most: int) -> str:
    return f"I can fetch only a thread's last {most:,} messages. Of earlier ones I read those that I had kept."


def too_many(running: Sequence[Capture]) -> Reply:
    cancelling = typed(f"capture {running[0].id} cancel")
    return Reply(f"I am still reading {len(running)} sources for you. Wait for one, or say {cancelling}.")


def not_listening(channel: Channel) -> Reply:
    return Reply(f"I keep no talk from {plain(_place(channel))}. {typed('listen on')} there changes that from now on.")


def since_when(channel: str | None) -> Reply:
    command = f"capture #{channel} since" if channel and "`" not in channel else "capture since"
    return Reply(f"Since when? Say {typed(f'{command} monday')} or {typed(f'{command} 2026-01-31')}.")


def no_such_channel(name: str) -> Reply:
    return Reply(f"I know no #{plain(name)} in this project that everyone here can read. Ask me in that channel.")


def no_such_checklist() -> Reply:
    return Reply(
        f"You have no such checklist here: it was finished, cancelled or erased. {typed('capture')} makes one."
    )


def not_ready(capture: Capture) -> Reply:
    return Reply(f"Checklist {capture.id} is not ready: I have yet to read all of {plain(capture.name)}.")


def not_waiting(capture: Capture) -> Reply:
    return Reply(f"Capture {capture.id} has been started already.")


def not_listed(capture: Capture, what: str) -> Reply:
    return Reply(f"Checklist {capture.id} has no {plain(what)}. {typed(f'capture {capture.id}')} shows what is left.")


def none_ticked(capture: Capture) -> Reply:
    return Reply(f"Nothing is ticked. Tick what should go for review first: {typed(f'capture {capture.id} tick 1 2')}.")


def holds_a_credential(capture: Capture, number: int) -> Reply:
    return _must_be_reworded(capture, number, "seems to have held a credential. If that is real, replace it")


def too_long(capture: Capture, number: int, most: int) -> Reply:
    return _must_be_reworded(capture, number, f"is longer than the {most:,} characters that an item may have")


def _must_be_reworded(capture: Capture, number: int, cause: str) -> Reply:
    edit, untick = typed(f"capture {capture.id} edit {number}: TEXT"), typed(f"capture {capture.id} untick {number}")
    return Reply(f"Nothing was sent: candidate {number} {cause}. Say {edit} or {untick}, then submit again.")


def would(verb: str, capture: Capture, numbers: Sequence[int]) -> str:
    """By number alone, since a card with their words would outlast the erasure of their source."""
    return f"{verb} {listed([*map(str, numbers)], most=len(numbers)) or 'nothing'} on checklist {capture.id}."


def would_reword(capture: Capture, number: int, text: str) -> str:
    return paragraphs(would("Reword and tick", capture, [number]), quoted(plain(text)))


def would_keep(capture: Capture, old: int) -> str:
    return f"Keep D{old} beside what would replace it on checklist {capture.id}."


def would_cancel(capture: Capture) -> str:
    return f"Cancel capture {capture.id}. You can capture its remaining items again."


def how_to_answer(capture: Capture, first: int) -> str:
    command = f"capture {capture.id}"
    return f"For checklist {capture.id}, say {typed(f'{command} tick {first}')} or {typed(f'{command} submit')}."


def looks_the_same(capture: Capture) -> Reply:
    return Reply(f"Checklist {capture.id} now stands as you asked. {typed(f'capture {capture.id}')} shows it again.")


def changed_meanwhile() -> Reply:
    return Reply("The checklist, or who would read it, has changed. Nothing was sent. Look at it again, then submit.")


def rewording(row: Listed) -> Form:
    inputs = Input("", "Text", row.text, required=True, multiline=True), Input("why", "Why", row.why)
    return Form(f"Edit candidate {row.number}", f"capture {row.capture_id} edit {row.number}:", inputs)


def how_to_edit(capture: Capture, number: int, text: str) -> Reply:
    command = typed(f"capture {capture.id} edit {number}: TEXT")
    return Reply(paragraphs(f"Say {command}, with `why: REASON` at the end if you like. It now reads:", plain(text)))


def cannot_write_to(account: Account) -> Reply:
    text = f"{mention(account.name, account.external_id)}, I could not send you a draft by direct message."
    return Reply(f"{text} Say {typed('capture')} here for one in the open.", mentions=(account.external_id,))


def has_a_checklist(twin: Capture) -> Reply:
    command = f"capture {twin.id}"
    way = how(f"{typed(command)} shows it again.")
    return Reply.of(f"This is capture {twin.id} already.", way, buttons=[Button("Show it", command)])


def captured_before(capture: Capture) -> Reply:
    return Reply(f"Nothing new in {plain(capture.name)}: all that I found there has been submitted or dropped.")


def left_out(capture: Capture) -> str:
    return f"I left out {capture.known:,} already submitted, dropped or on another checklist." if capture.known else ""


def none_found(capture: Capture) -> Reply:
    if capture.pinned and capture.known:
        return Reply(f"What is in {plain(capture.name)} has been submitted already.")
    found = "Nothing new" if capture.known else "I found no decisions"
    head = f"{found} in {plain(capture.name)}. {left_out(capture)}".strip()
    return Reply(paragraphs(head, capture.notices, None if capture.with_model or capture.known else WITHOUT_A_MODEL))


def stopped_by(failure: Failure) -> str:
    return talk.by_hand(failure, Reply("")).text


def opened(numbers: Sequence[int]) -> Reply:
    names = listed([f"W{number}" for number in numbers], most=12)
    return Reply(f"Opened {names} from the checklist. {typed('work')} lists what is open.")


def finished(capture: Capture) -> Reply:
    outcome = f"{counted(capture.submitted, 'candidate')} submitted" if capture.submitted else "nothing submitted"
    return Reply(f"Finished with {plain(capture.name)}: {outcome}. {left_out(capture)}".strip())


def cancelled(capture: Capture, name: str) -> Reply:
    return Reply(f"{plain(name)} cancelled capture {capture.id}. You can capture its remaining items again.")


def expired(capture: Capture) -> Reply:
    return Reply(f"Checklist {capture.id} has expired. You can capture its remaining items again.")


def went_wrong(capture: Capture) -> Reply:
    return Reply(f"Capture {capture.id} has stopped. {talk.went_wrong().text}")
