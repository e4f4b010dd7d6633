"""Introductions, sessions, and what goes wrong in conversation."""

from collections.abc import Sequence

from minutebook.bot.ports.model import Failure
from minutebook.bot.reply import Reply
from minutebook.bot.rules.status import Objection
from minutebook.bot.wording.changes import STATUSES, item_line
from minutebook.bot.wording.pack import source
from minutebook.bot.wording.status import of_proposal
from minutebook.bot.wording.text import addressed, bullets, counted, gist, paragraphs, plain, typed
from minutebook.storage.records.pack import Item, Pack
from minutebook.storage.records.review import Proposal
from minutebook.storage.records.talk import Opening, Session

_OPENINGS = {
    Opening.FRESH: "it started fresh",
    Opening.ASKED: "someone asked for a new one",
    Opening.OTHER_PROJECT: "the project changed, so it started fresh",
    Opening.OTHER_BRANCH: "the branch changed, so it started fresh",
    Opening.IDLE: "the thread had gone idle, so it started from a summary and the last messages",
    Opening.MIDWAY: "I was called into a running thread, and read it first",
    Opening.CARRIED: "the same person wrote again soon after, so their context carried over",
}
_FAILURES = {
    Failure.UNAVAILABLE: "I couldn't get an answer from my model. Try again in a moment.",
    Failure.MISCONFIGURED: "My model is not set up properly. Whoever runs me will find the cause in the log.",
    Failure.TOO_LONG: f"That is more than my model can read. Send less, or start afresh with {typed('new')}.",
    Failure.BUDGET: "Today's tokens are spent (`MINUTEBOOK_DAILY_TOKENS`). I can answer again at midnight UTC.",
    Failure.OWN_BUDGET: "Your tokens for today are spent (`MINUTEBOOK_PERSON_DAILY_TOKENS`), until midnight UTC.",
    Failure.REFUSED: "My model would not answer that, so later answers may leave it out. Try putting it another way.",
    Failure.UNUSABLE: "I couldn't get an answer from my model: it was empty, cut short or unreadable. "
    "Try again. Whoever runs me will find the remedy in the log.",
}


def introduction(name: str, *, plain_words: bool = False, offers: bool = False) -> Reply:
    how = (
        "Mention me and talk in plain words: “note that we deploy on Tuesdays”, or “what did I miss?” "
        "I show you each change before I make it, and a decision counts once someone approves it with ✅."
        if plain_words
        else f"Say {typed('propose TEXT')} to suggest a decision; it counts once someone approves it with ✅."
    )
    reads = ", and a model reads it, so that I can offer a draft when you settle something" if offers else ""
    return Reply(
        f"Hi, I'm {plain(name)}. I keep track of what this team has agreed, proposed and left open.\n"
        f"{how}\nI keep what is said here as context{reads}. "
        f"{typed('listen off')} stops that. {typed('help')} has the rest."
    )


def why_opened(session: Session) -> str:
    if session.opening is Opening.FRESH and session.carried:
        return "it started from the message that was replied to"
    return _OPENINGS[session.opening]


def session_shown(session: Session, messages: int, pack: Pack | None, notes: int) -> Reply:
    lines = [f"{counted(messages, 'message')} of this conversation"]
    lines += [f"the pack of {plain(pack.title)}, r{pack.revision}"] if pack else []
    lines += [f"the branch {plain(session.branch)}"] if session.branch else []
    lines += [f"{notes} of your notes"] if notes else []
    return Reply(f"This is session {session.id}: {why_opened(session)}. In use:\n{bullets(lines)}")


def no_session() -> Reply:
    return Reply("No session is open here. Mention me with a question, and one starts.")


def started_afresh() -> Reply:
    return Reply("Starting afresh: nothing said before this comes back. The pack and your notes stay.")


def gone_quiet() -> Reply:
    return Reply("I'll stay out of this thread until someone mentions me.")


def resumed() -> Reply:
    return Reply("I'm listening. Go on.")


def paused(answers: int) -> Reply:
    return Reply(
        f"That makes {answers} answers in a row, and here I can't tell a person from a bot, so I'm pausing. "
        f"Say {typed('resume')}, then ask again."
    )


def always_answering() -> Reply:
    return Reply("In a direct message I answer whatever you send, and nothing else.")


def threads_only(command: str) -> Reply:
    return Reply(f"That is about one thread. Say {typed(command)} inside it.")


def working(text: str, status: str = "") -> Reply:
    """The status goes first, since only the first message's worth of a growing answer is shown."""
    return Reply(paragraphs(status, f"{text} …") if text else "_Thinking…_")


def cut_short() -> str:
    return "_That is as much as fits in one answer. Ask me to go on for the rest._"


def model_failed(failure: Failure) -> Reply:
    return Reply(f"{_FAILURES[failure]} Commands still work.")


def by_hand(failure: Failure, instead: Reply) -> Reply:
    return Reply(paragraphs(_FAILURES[failure], instead.text))


def refused_left_out(messages: int) -> str:
    return f"_I answered without {counted(messages, 'earlier message')} that my model's provider refuses._"


def thread_left_out(failure: Failure) -> str:
    if failure is Failure.TOO_LONG:
        return "_I answered without the earlier talk, which is too long for my model (`MINUTEBOOK_PROMPT_TOKENS`)._"
    return "_I answered without the earlier talk, which my model's provider refused._"


def without_tools() -> str:
    return "_I couldn't search further or prepare a change: my model's server refused the look-ups._"


def no_model(pack: Pack | None, matches: Sequence[Item]) -> str:
    lines = (f"{STATUSES[item.kind]}: {item_line(item)}" for item in matches)
    return paragraphs(
        paragraphs(bullets(lines), source(pack)) if pack and matches else None,
        f"I have no model, so I can only look things up in the pack and take commands: see {typed('help')}. "
        "For free talk, whoever runs me sets `MINUTEBOOK_MODEL` or runs `minutebook init`.",
    )


def proposal_status(proposal: Proposal, objections: Sequence[Objection] = ()) -> str:
    return of_proposal(proposal, objections)


def needs_own_hand() -> Reply:
    return Reply("That came through another app, so it does not count. Press the card's button, or type it yourself.")


def unreadable(name: str, cause: str) -> str:
    return f"_I couldn't read {gist(name, 60)}: {cause}._"


NOT_TEXT = "I read only text files, PDF and DOCX"
NOT_FETCHED = "it could not be downloaded. Paste its text, or ask whoever runs me to check the log"


def too_large(limit: int) -> str:
    return f"it is over {limit:,} bytes (`MINUTEBOOK_ATTACHMENT_BYTES`). Send a part of it"


def unreadable_document(name: str, cause: str) -> str:
    return f"_I couldn't read {gist(name, 60)}. {cause}_"


def partly_unreadable(name: str, warning: str) -> str:
    return f"_In {gist(name, 60)}, {warning}_"


def out_of_steps(limit: int) -> str:
    return f"_I stopped at the limit of {limit} on look-ups (`MINUTEBOOK_TOOL_STEPS`), so I may have missed something._"


def partly_read() -> str:
    return "_That was too long to take in at once, so this is from parts of it._"


def message_too_long(length: int, limit: int) -> Reply:
    return Reply(f"That has {length:,} characters, and I read {limit:,} (`MINUTEBOOK_MESSAGE_CHARACTERS`). Send less.")


def too_late() -> Reply:
    return Reply(
        "I was away for a long time, so I am leaving the questions from then unanswered. "
        "Ask again if you still need one. Proposals and votes have been counted."
    )


def went_wrong() -> Reply:
    return Reply("Something went wrong on my side, and nothing was changed. Try again; the log has the cause.")


def remembered(answer: str) -> str:
    """An answer as later prompts get it."""
    return addressed(Reply(answer), "").text


def too_many_files(limit: int) -> str:
    return f"I read {limit} files a message. Send it in another"
