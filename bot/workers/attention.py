"""Where the blackboard is used: in a turn's prompt, and in the digest."""

from minutebook.bot import hooks
from minutebook.bot.formats.text import one_line, terms
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.layers import Section
from minutebook.bot.reads.blackboard import is_suggestion, visible
from minutebook.bot.reads.digest import Edition
from minutebook.bot.rules.blackboard import noticed_at
from minutebook.bot.rules.topics import closeness
from minutebook.bot.wording import listening as wording
from minutebook.storage.records.blackboard import Finding, Source, Type
from minutebook.storage.tx import Tx

_HEADING = (
    "Notes on recent talk and commits. They may be wrong, and none of it is agreed: call it talk, not a decision."
)
_CONSIDERED, _MOST_SHARED, _MOST_OWN = 200, 4, 6
_CLOSE_ENOUGH = 0.3


@hooks.contributes
def noticed(tx: Tx, context: Context) -> Section | None:
    session, channel = context.session, context.channel
    findings = tx.findings.newest(session.project_id, session.thread_id, _CONSIDERED) if session.project_id else []
    if not findings:
        return None
    words = terms(context.message.text[:2000])
    own, scored = [], []
    for each in findings:
        # After `new`, nothing said before it comes back, even as a note.
        cleared = session.floor and each.channel_id == channel.id and each.since <= session.floor
        if cleared or each.branch not in ("", session.branch):
            continue
        if each.source is Source.SESSION:
            own.append(each)
        elif each.thread_id != session.thread_id:
            asked_about = f"{each.text} commit" if each.commits else each.text
            if (score := closeness(words, asked_about)) >= _CLOSE_ENOUGH:
                scored.append((score * each.confidence, each))
    ranked = [each for _, each in sorted(scored, key=lambda pair: -pair[0])]
    chosen = visible(tx, ranked, channel, context.speaker)[:_MOST_SHARED] + own[:_MOST_OWN]
    sources = {message_id for each in chosen for message_id in tx.citations.of(each)}
    return Section(_HEADING, [_line(tx, each) for each in chosen], share=0.08, sources=tuple(sorted(sources)))


def _line(tx: Tx, finding: Finding) -> str:
    where = "earlier in this conversation" if finding.source is Source.SESSION else _channel_name(tx, finding)
    where = f"#{where}" if finding.source is Source.CHANNEL else where or "Git"
    against = f", goes against D{finding.against}" if finding.against else ""
    return f"- ({where}, {finding.since:%Y-%m-%d}{against}) {one_line(finding.text)}"


def _channel_name(tx: Tx, finding: Finding) -> str:
    return tx.channels.get(finding.channel_id).name if finding.channel_id else ""


@hooks.digest_section
def suggestions(tx: Tx, edition: Edition) -> str:
    project = edition.project
    fresh = [
        finding
        for kind in (Type.CONFLICT, Type.CANDIDATE)
        for finding in tx.findings.where(project_id=project.id, type=kind, offered=False, branch="")
        if edition.since is None or noticed_at(finding) > edition.since
    ]
    shown = [each for each in visible(tx, fresh, edition.channel) if is_suggestion(tx, each, project)]
    shown.sort(key=lambda each: (each.type is Type.CANDIDATE, -each.confidence))
    return wording.in_digest([(each, _channel_name(tx, each)) for each in shown])
