"""A person sends changes to the pack."""

from collections.abc import Sequence
from dataclasses import replace

from minutebook.bot.actions.drafts import add_draft, ask_first, discard
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.proposals import amend, new_proposal, open_proposal
from minutebook.bot.actions.publishing import record
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.reads.drafts import rehearsed, wider_readers
from minutebook.bot.reads.projects import approves_by_act, reads_project
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.changes import stale
from minutebook.bot.rules.facts import branch_change
from minutebook.bot.wording import drafts, proposals
from minutebook.storage.records.pack import Change
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Draft, Proposal
from minutebook.storage.tx import Tx


def send_changes(
    tx: Tx,
    actor: Person,
    project: Project,
    changes: Sequence[Change],
    origin: Origin,
    options: Options,
    *,
    amends: Proposal | None = None,
    bare: bool = False,
    asking: bool = False,
) -> None:
    """`asking` marks the `question` and `fact` commands, which an approver's own act approves."""
    check_changes(tx, project, changes, options)
    if tx.rehearsing:
        raise rehearsed(tx, actor, project, changes, origin, asking=asking, amends=amends)
    asking = asking and not origin.through_app
    if origin.previewed:
        # The message only asked for these words, so editing it must not reword them.
        made_in = replace(origin, thread=origin.reply_thread, message=None)
        _send(tx, actor, project, changes, made_in, options, amends, bare=False, asking=asking)
    elif readers := wider_readers(tx, project, origin.channel):
        draft = add_draft(tx, actor.id, project, changes, origin)
        draft = tx.drafts.update(draft, amends_id=amends.id if amends else None, asking=asking)
        ask_first(tx, actor, draft, origin, readers)
    else:
        _send(tx, actor, project, changes, origin, options, amends, bare=bare, asking=asking)


def submit_draft(tx: Tx, actor: Person, draft: Draft, origin: Origin, options: Options) -> None:
    made_in = Origin(tx.channels.get(draft.channel_id), origin.at, draft.thread, draft.message)
    project = tx.projects.get(draft.project_id)
    # A change of policy may have brought in readers whom the author was never shown.
    since = tx.revisions.since(project.id, draft.created_at)
    pack = tx.revisions.pack(project)
    rules_moved = since and tx.revisions.pack(project, since[0].number - 1).policy != pack.policy
    if rules_moved or not reads_project(tx, made_in.channel, project.id) or stale(pack, draft.changes):
        raise Refused(drafts.out_of_date())
    check_changes(tx, project, draft.changes, options)
    discard(tx, draft)
    amends = tx.proposals.get(draft.amends_id) if draft.amends_id else None
    if draft.by_model:
        # The words are the model's, so the message that asked for them is not their source.
        made_in = replace(made_in, thread=made_in.reply_thread, message=None)
    _send(tx, actor, project, draft.changes, made_in, options, amends, bare=False, asking=draft.asking)


def _send(
    tx: Tx,
    actor: Person,
    project: Project,
    changes: Sequence[Change],
    origin: Origin,
    options: Options,
    amends: Proposal | None,
    *,
    bare: bool,
    asking: bool,
) -> None:
    if amends:
        amend(tx, actor, amends, changes, origin)
    elif asking and approves_by_act(tx, actor, project):
        record(tx, actor, project, changes, origin)
    else:
        open_proposal(tx, actor, replace(new_proposal(tx, actor, project, changes, origin), bare=bare))
    items = len(tx.revisions.pack(project).items)
    grows = any(change.before is None for change in changes) and not branch_change(changes)
    told = f"crowded:{project.id}"
    if items >= options.pack_warning_items and grows and not tx.marks.value("", told):
        tx.marks.set("", told, "yes")
        whisper(tx, origin, actor.account, proposals.crowded(items))
