"""Forking clones, saving their steps, and ending them."""

from dataclasses import replace
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions import answers, sessions
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import log, queue, rank_at, set_timer
from minutebook.bot.events import ChannelChanged
from minutebook.bot.features.clones import persona, wording
from minutebook.bot.features.clones.jobs import CloneStep, ExpireCloneNotes, ForkJob, ForkUnderPost, MergeClones
from minutebook.bot.features.clones.reads import asker_id, in_its_project, may_be_told, running_for
from minutebook.bot.features.clones.rules import cards
from minutebook.bot.features.work.formats.handoffs import read_handoff
from minutebook.bot.jobs import Answer, Received
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.layers import sections_for
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reads.search import drawn_from
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Person, System
from minutebook.storage.records.clones import Clone, Fork, Stage
from minutebook.storage.records.places import Channel, Role
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

NOTES_LIFETIME = timedelta(hours=24)


def announce(tx: Tx, person: Person, origin: Origin, text: str) -> None:
    channel, key = origin.channel, new_key()
    post(tx, channel, origin.thread, wording.asked_by(person.name), key=key)
    place = Place(channel.external_id, origin.thread)
    queue(tx, ForkUnderPost(channel.installation, place, channel.id, person.account.id, key, text))


def ask_under_post(tx: Tx, job: ForkUnderPost, options: Options) -> None:
    posted = tx.posts.find(key=job.key)
    if not (posted and posted.external_id):
        return
    channel, account = tx.channels.get(job.channel_id), tx.accounts.get(job.account_id)
    origin = Origin(channel, tx.now, job.place.thread, posted.external_id)
    thread = sessions.open_thread(tx, origin)
    # The platform may have echoed the post, which was then stored as the bot's own words.
    tx.messages.delete(channel_id=channel.id, external_id=posted.external_id)
    message = Message(channel.id, thread.id, posted.external_id, account.id, account.name, job.text, tx.now)
    sessions.begin_turn(tx, person_in(tx, channel, account), origin, thread, message, options)


def start(tx: Tx, turn: Answer, context: Context, subjects: tuple[str, ...], options: Options) -> None:
    channel, message, memory = context.channel, context.message, context.memory
    forks = running_for(tx, context.speaker.id)
    running = sum(clone.running for each in forks for clone in tx.clones.where(fork_id=each.id))
    if running + len(subjects) > options.clones:
        answers.show(tx, turn, channel, wording.too_many(len(subjects), running, options.clones))
        return
    # Notes that are kept on the asker's own machine are lent for a turn, and a snapshot is stored.
    context = replace(context, notes=tuple(note for note in context.notes if note.text))
    revision, slug = (memory.pack.revision, memory.project.slug) if memory else (None, None)
    branch, project_id = context.session.branch, context.session.project_id
    fork = tx.forks.add(Fork(message.id, channel.id, turn.place.thread, turn.key, project_id, revision or 0, branch))
    turn, behind, seen = replace(turn, attachments=()), set(), tuple(each.id for each in context.earlier)
    for number, subject in enumerate(subjects, 1):
        card = cards.give(context.speaker.who, number, subject, wording.basis(revision, branch), slug, tx.now)
        own = _focused(tx, context, subject)
        behind |= {source for section in own.sections for source in section.sources}
        snapshot = persona.snapshot(own, options, card)
        clone = tx.clones.add(Clone(fork.id, subject, card, snapshot, options.clone_tokens, subject, seen))
        queue(tx, CloneStep(turn, fork.id, clone.id))
    # Storing an answer ties the fork to its sources.
    basis = answers.Basis(project_id, context.earlier, (), sorted(behind), context.notes)
    answers.save_answer(tx, turn, channel, message, _progress(tx, fork), wording.under_way(subjects), basis)
    log(tx, context.speaker, "ClonesForked", project_id, fork=fork.id, clones=len(subjects))


def _focused(tx: Tx, context: Context, subject: str) -> Context:
    """With the memory and skills that bear on the subject, which the request may not name."""
    about = replace(context, message=replace(context.message, text=f"{subject}\n{context.message.text}"))
    return replace(context, sections=sections_for(tx, about)) if context.memory else context


def standing(tx: Tx, job: ForkJob, more: tuple[Message, ...] = ()) -> Fork | None:
    """The fork, if it may go on. One that has lost a source begins again without it."""
    fork, turn = tx.forks.find(id=job.fork_id), job.turn
    channel = tx.channels.get(tx.threads.get(turn.thread_id).channel_id)
    if fork and not in_its_project(tx, fork):
        _stop(tx, fork)
        answers.show(tx, turn, channel, wording.other_project())
        return None
    if fork and may_be_told(tx, fork, more):
        return fork
    _drop_jobs(tx, job.fork_id)
    tx.scrub |= bool(tx.forks.delete(id=job.fork_id))
    if message := tx.messages.find(id=turn.message_id):
        tx.messages.update(message, answer="", note_ids=(), drawn_from=())
        queue(tx, turn, rank=rank_at(tx.now))
    else:
        post(tx, channel, turn.place.thread, None, key=turn.key)
    return None


def save_step(tx: Tx, job: CloneStep, after: Clone, shown: tuple[Message, ...] = ()) -> None:
    """`shown` is the talk that was looked up for this step."""
    if (fork := standing(tx, job, shown)) is None:
        return
    asked, channel = tx.messages.get(fork.message_id), tx.channels.get(fork.channel_id)
    tx.messages.update(asked, drawn_from=tuple(sorted(drawn_from(channel, [asked, *shown]))))
    tx.derivations.link(asked.id, {each.id for each in shown} - {asked.id})
    if after.running and tx.now.date() > read_handoff(after.card).terms.deadline:
        after = replace(after, stage=Stage.REPORTING)
    saved = ("steps", "spent", "query", "seen", "notes", "points", "failure")
    tx.clones.update(after, **{name: getattr(after, name) for name in saved})
    _move(tx, after, after.stage)
    set_timer(tx, f"clone-notes:{after.id}", tx.now + NOTES_LIFETIME, ExpireCloneNotes(after.id))
    if after.running:
        queue(tx, job)
    elif not any(each.running for each in tx.clones.where(fork_id=fork.id)):
        queue(tx, MergeClones(job.turn, fork.id))
    _show_progress(tx, fork)


def ask_who_reads(tx: Tx, channels: set[Channel], step: int) -> bool:
    """False if this step has asked already. A new list can settle a proposal, so the channel's own lane stores it."""
    asked = False
    for channel in channels:
        event = ChannelChanged(key=f"clone-step:{step}:{channel.id}", channel=channel.external_id, at=tx.now)
        asked |= queue(tx, Received.of(channel.installation, event), once=event.key, rank=rank_at(tx.now))
    return asked


def give_up(tx: Tx, job: CloneStep) -> None:
    if clone := tx.clones.find(id=job.clone_id):
        save_step(tx, job, replace(clone, stage=Stage.FAILED))
    else:
        standing(tx, job)


def _move(tx: Tx, clone: Clone, stage: Stage) -> None:
    if replace(clone, stage=stage).running:
        tx.clones.update(clone, stage=stage)
    else:
        tx.clones.update(clone, stage=stage, snapshot=(), query="", card=cards.answered(clone.card, stage, tx.now))


def conclude(tx: Tx, fork: Fork, texts: tuple[str, ...], reply: Reply, remembered: str) -> None:
    fork = tx.forks.update(fork, running=False, merged=texts)
    tx.messages.update_where({"id": fork.message_id}, answer=remembered)
    _show_progress(tx, fork)
    # A new post, since nobody is told of an edit.
    post(tx, tx.channels.get(fork.channel_id), fork.thread, reply, key=f"{fork.key}-merged")
    log(tx, System(), "ClonesMerged", fork.project_id, fork=fork.id, findings=len(texts) - 1)


def cancel(tx: Tx, person: Person, fork: Fork) -> None:
    if not fork.running:
        raise Refused(wording.not_running(fork))
    if asker_id(tx, fork) != person.id and person.role is not Role.ADMIN:
        raise Refused(wording.not_yours(fork))
    _show_progress(tx, _stop(tx, fork))
    log(tx, person, "ClonesCancelled", fork.project_id, fork=fork.id)


def _stop(tx: Tx, fork: Fork) -> Fork:
    _drop_jobs(tx, fork.id)
    for clone in tx.clones.where(fork_id=fork.id):
        if clone.running:
            _move(tx, clone, Stage.CANCELLED)
    tx.messages.update_where({"id": fork.message_id}, answer=wording.called_off())
    return tx.forks.update(fork, running=False)


def _drop_jobs(tx: Tx, fork_id: int) -> None:
    for kind in (CloneStep, MergeClones):
        for entry in tx.inbox.unfinished(kind=kind.__name__):
            job = kind.load(entry.kind, entry.payload or "")
            if isinstance(job, ForkJob) and job.fork_id == fork_id:
                tx.inbox.cancel(entry)


def expire_notes(tx: Tx, clone_id: int) -> None:
    """Its findings are the summary that stays."""
    tx.scrub |= bool(tx.clones.update_where({"id": clone_id}, notes=()))


def _progress(tx: Tx, fork: Fork) -> Reply:
    return wording.progress(fork, tx.clones.where(fork_id=fork.id))


def _show_progress(tx: Tx, fork: Fork) -> None:
    post(tx, tx.channels.get(fork.channel_id), fork.thread, _progress(tx, fork), key=fork.key, update=True)


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.forks.skip_ids()
