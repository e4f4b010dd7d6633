"""What owners hear of trouble that lasts. A notice may itself be held up, so each says when the trouble began."""

from datetime import UTC, datetime

from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import counted, day, mention, paragraphs, plain, quoted
from minutebook.storage.records.places import Account

_DOCTOR = "Run `minutebook doctor`, which names the cause and the remedy."


def platform_down(name: str, since: datetime, remedy: str) -> str:
    return _notice(f"I lost touch with {plain(name)} {_at(since)}. Once it is back, I read what I missed.", remedy)


def model_failing(name: str, since: datetime, remedy: str) -> str:
    return _notice(f"My {name} began to fail {_at(since)}. Commands still work.", remedy)


def queue_stuck(jobs: int, since: datetime, oldest: str) -> str:
    return paragraphs(
        f"I have {counted(jobs, 'job')} that I can't finish, the oldest queued {_at(since)}. I keep trying.",
        f"For whoever runs me: look for `{oldest}` in the log. If it is not there, restart me; nothing is lost.",
    )


def keeps_failing(subject: str, since: datetime) -> str:
    return _notice(f"Some of my background work, {plain(subject)}, began to fail {_at(since)}. I keep trying.", "")


def section_left_out() -> str:
    return "A part of this digest is missing, because I failed to write it. The log has the cause."


def to_owner(owner: Account | None, notice: str) -> Reply:
    if owner is None:
        return Reply(notice)
    return Reply(f"{mention(owner.name, owner.external_id)}: {notice}", mentions=(owner.external_id,))


def _notice(trouble: str, remedy: str) -> str:
    return paragraphs(f"{trouble} For whoever runs me:", quoted(plain(remedy) if remedy else _DOCTOR))


def _at(time: datetime) -> str:
    time = time.astimezone(UTC)
    return f"on {day(time.date())} at {time:%H:%M} UTC"
