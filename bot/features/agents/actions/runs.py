"""Commands for a person's own daemon. The server only carries them: it runs none, and the daemon may refuse any."""

from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.posting import new_key, post, whisper
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.features.agents import wording
from minutebook.bot.features.agents.formats import LONGEST_COMMAND, read_output
from minutebook.bot.features.agents.jobs import CheckRun, Ring
from minutebook.bot.features.agents.reads import access_daemon, access_run, daemons_of, reachable_daemon
from minutebook.bot.features.agents.rules import is_connected
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.tokens import HIDDEN
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Person, System
from minutebook.bot.wording.memory import credential_refused
from minutebook.storage.records.daemons import Daemon, Outcome, Run, Stage
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

MOST_AT_ONCE, LONGEST_OUTPUT = 5, 30_000
# Nobody expects a command to start long after they asked for it.
STALE = timedelta(minutes=5)
_CHECK, _GIVE_UP = timedelta(minutes=1), timedelta(minutes=30)
_OFFER_KEPT, _OUTPUT_KEPT = timedelta(hours=1), timedelta(hours=24)
_UNDER_WAY = (Stage.QUEUED, Stage.SENT, Stage.STOPPING)


def ask_to_run(tx: Tx, person: Person, origin: Origin, command: str) -> None:
    if not command:
        raise Refused(wording.no_command())
    if HIDDEN in command:
        raise Refused(credential_refused())
    if len(command) > LONGEST_COMMAND:
        raise Refused(wording.command_too_long(LONGEST_COMMAND))
    _dispatch(tx, person, origin, _add(tx, person, origin, command))


def offer_run(tx: Tx, person: Person, origin: Origin, command: str) -> None:
    """All that the model's words can lead to. Only the asker sees the offer, and only they can take it."""
    run = tx.runs.update(_add(tx, person, origin, command), suggested=True)
    _check_after(tx, run, _OFFER_KEPT)
    _tell(tx, run, wording.offered(run))


def take_offer(tx: Tx, person: Person, origin: Origin, number: int) -> None:
    run = access_run(tx, person, number)
    if run.stage is not Stage.OFFERED:
        raise Refused(wording.taken_already(run))
    _dispatch(tx, person, origin, run)


def _add(tx: Tx, person: Person, origin: Origin, command: str) -> Run:
    place = origin.channel.id, origin.reply_thread, origin.message
    return tx.runs.add(Run(new_key(), person.account.id, *place, command, Stage.OFFERED, tx.now))


def _dispatch(tx: Tx, person: Person, origin: Origin, run: Run) -> None:
    if tx.now - origin.at > STALE:
        raise Refused(wording.too_late())
    project_id = project_id_of(tx, tx.channels.get(run.channel_id), person)
    daemon = reachable_daemon(tx, person, project_id)
    if daemon is None:
        raise Refused(wording.not_connected() if daemons_of(tx, person, project_id) else wording.no_daemon())
    if len(under_way(tx, daemon)) >= MOST_AT_ONCE:
        raise Refused(wording.too_many_runs(MOST_AT_ONCE))
    run = tx.runs.update(run, stage=Stage.QUEUED, daemon_id=daemon.id, at=tx.now)
    log(tx, person, "RunAsked", project_id, run=run.id, daemon=daemon.id, suggested=int(run.suggested))
    _check_after(tx, run, _CHECK)
    whisper(tx, origin, person.account, wording.sent(run, tx.tokens.get(daemon.token_id).label))
    queue(tx, Ring(daemon.account_id))


def under_way(tx: Tx, daemon: Daemon) -> list[Run]:
    runs = (run for stage in _UNDER_WAY for run in tx.runs.where(daemon_id=daemon.id, stage=stage))
    return sorted(runs, key=lambda run: (run.at, run.id))


def collect_runs(tx: Tx, daemon_id: int, connection: str) -> list[Run]:
    """A daemon's unfinished runs, as they stood. Each is found `QUEUED` by one call only, whose caller sends it."""
    daemon = tx.daemons.update(access_daemon(tx, daemon_id, connection), seen_at=tx.now)
    for run in under_way(tx, daemon):
        if run.stage is Stage.QUEUED and tx.now - run.at > STALE:
            _end(tx, run, Outcome.NOT_STARTED)
    runs = under_way(tx, daemon)
    tx.runs.update_where({"daemon_id": daemon.id, "stage": Stage.QUEUED}, stage=Stage.SENT)
    return runs


def record_result(
    tx: Tx, daemon_id: int, connection: str, key: str, outcome: Outcome, status: int | None, output: str
) -> None:
    """A daemon can answer only for its own runs, and only once."""
    run = tx.runs.find(key=key, daemon_id=access_daemon(tx, daemon_id, connection).id)
    if run and run.stage in (Stage.SENT, Stage.STOPPING):
        _end(tx, run, outcome, status, read_output(output[:LONGEST_OUTPUT]))


def stop_run(tx: Tx, person: Person, origin: Origin, number: int) -> None:
    run = access_run(tx, person, number)
    if run.stage not in _UNDER_WAY:
        raise Refused(wording.not_running(run))
    log(tx, person, "RunCancelled", run=run.id)
    if not _stop(tx, run):
        whisper(tx, origin, person.account, wording.stopping(run))


def _stop(tx: Tx, run: Run) -> bool:
    """Whether it has ended already, never having been sent."""
    assert run.daemon_id
    if run.stage is Stage.QUEUED:
        _end(tx, run, Outcome.NOT_STARTED)
        return True
    tx.runs.update(run, stage=Stage.STOPPING)
    queue(tx, Ring(tx.daemons.get(run.daemon_id).account_id))
    return False


def share_run(tx: Tx, person: Person, number: int) -> None:
    """It goes to the thread that asked, as its owner's words: the model may then read it there."""
    run = access_run(tx, person, number)
    channel = tx.channels.get(run.channel_id)
    if run.shared:
        raise Refused(wording.shared_already(run))
    if not (run.output and run.command):
        raise Refused(wording.nothing_to_share(run))
    if not (channel.present and tx.memberships.find(channel_id=channel.id, account_id=run.account_id)):
        raise Refused(wording.left_the_channel())
    tx.runs.update(run, shared=True)
    reply = wording.shared(person.name, run, redact(run.command), redact(run.output))
    post(tx, channel, run.thread, wording.read_here(run) if channel.direct else reply)
    if thread := tx.threads.find(channel_id=channel.id, external_id="" if channel.direct else run.thread):
        tx.messages.add(Message(channel.id, thread.id, _source(run), run.account_id, person.name, reply.text, tx.now))
    log(tx, person, "RunShared", run=run.id, channel=channel.id)


def _source(run: Run) -> str:
    return f"run:{run.key}"


def check_run(tx: Tx, run_id: int) -> None:
    run = tx.runs.find(id=run_id)
    if run is None:
        return
    if run.stage is Stage.OFFERED:
        tx.runs.delete(id=run.id)
    elif run.stage is Stage.ENDED:
        tx.runs.update(run, output="")
        tx.scrub = True
    elif run.stage is Stage.QUEUED:
        _end(tx, run, Outcome.NOT_STARTED)
    elif run.daemon_id:
        daemon = tx.daemons.get(run.daemon_id)
        if is_connected(daemon, tx.now) or tx.now - (daemon.seen_at or run.at) < _GIVE_UP:
            _check_after(tx, run, _CHECK)
        else:
            _end(tx, run, Outcome.UNKNOWN)


def abandon_runs(tx: Tx, daemon: Daemon) -> None:
    for run in under_way(tx, daemon):
        _end(tx, run, Outcome.NOT_STARTED if run.stage is Stage.QUEUED else Outcome.UNKNOWN)
    tx.runs.update_where({"daemon_id": daemon.id}, daemon_id=None)


@hooks.command_erased
def retract_runs(tx: Tx, origin: Origin) -> None:
    """The message that asked was edited or deleted: its command stops, and its text goes. An edit starts nothing."""
    for run in tx.runs.where(channel_id=origin.channel.id, message=origin.message):
        if run.stage is Stage.OFFERED:
            tx.runs.delete(id=run.id)
            continue
        if run.stage in _UNDER_WAY:
            _stop(tx, run)
        tx.runs.update(run, command="", output="")
        tx.messages.delete(channel_id=run.channel_id, external_id=_source(run))
        tx.scrub = True


def _end(tx: Tx, run: Run, outcome: Outcome, status: int | None = None, output: str = "") -> None:
    run = tx.runs.update(run, stage=Stage.ENDED, outcome=outcome, status=status, output=output)
    log(tx, System(), "RunEnded", run=run.id, outcome=outcome.value, status=status)
    _check_after(tx, run, _OUTPUT_KEPT)
    _tell(tx, run, wording.ended(run))


def _tell(tx: Tx, run: Run, reply: Reply) -> None:
    # A private notice in a thread that has no replies may never be seen.
    thread = run.thread if run.suggested or run.thread != run.message else None
    origin = Origin(tx.channels.get(run.channel_id), tx.now, thread)
    whisper(tx, origin, tx.accounts.get(run.account_id), reply)


def _check_after(tx: Tx, run: Run, pause: timedelta) -> None:
    set_timer(tx, f"run:{run.id}", tx.now + pause, CheckRun(run.id))


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.runs.skip_ids()
