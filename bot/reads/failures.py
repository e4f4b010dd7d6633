"""The faults on record, for `doctor` and for owners."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from minutebook.storage.tx import Tx

# In place of an installation, among the marks. A mark's name is the subject.
FAILURES = "failures"
# Long enough for a daily job to have come round again.
REPORTED_FOR = timedelta(hours=25)


@dataclass(frozen=True, slots=True)
class Fault:
    # What failed, as an operator would name it: "the job Tidy".
    subject: str
    since: datetime
    last_at: datetime
    # Never anyone's words, since no erasure reaches it.
    cause: str

    def dump(self) -> str:
        return f"{self.since.isoformat()} {self.last_at.isoformat()} {self.cause}"


def recorded_failures(tx: Tx) -> list[Fault]:
    """What has failed lately, and is not known to have worked since."""
    faults = (_load(mark.name, mark.value) for mark in tx.marks.where(installation=FAILURES))
    return [fault for fault in faults if tx.now - fault.last_at < REPORTED_FOR]


def failure_of(tx: Tx, subject: str) -> Fault | None:
    value = tx.marks.value(FAILURES, subject)
    fault = _load(subject, value) if value else None
    return fault if fault and tx.now - fault.last_at < REPORTED_FOR else None


def _load(subject: str, value: str) -> Fault:
    since, last_at, cause = value.split(" ", 2)
    return Fault(subject, datetime.fromisoformat(since), datetime.fromisoformat(last_at), cause)
