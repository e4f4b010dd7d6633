"""Work in the background: its progress, its cards, and the one answer that comes of it."""

from collections.abc import Callable, Sequence

from minutebook.bot.features.clones.rules.merging import Finding, Merged
from minutebook.bot.features.work.formats.handoffs import read_handoff
from minutebook.bot.features.work.wording import handoffs
from minutebook.bot.ports.model import Failure
from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.talk import model_failed
from minutebook.bot.wording.text import bullets, counted, gist, listed, paragraphs, plain, quoted, typed
from minutebook.storage.records.clones import Clone, Fork, Stage

DONE_CRITERIA = "The main findings are reported, each with its source."
_EXAMPLE = "clones start Redis; Postgres; SQLite"
_STAGES = {
    Stage.LOOKING: "looking",
    Stage.REPORTING: "writing up",
    Stage.DONE: "done",
    Stage.OUT_OF_TOKENS: "out of tokens",
    Stage.FAILED: "failed",
    Stage.CANCELLED: "cancelled",
}


def clone_name(number: int) -> str:
    return f"Clone {number}"


def task(subject: str) -> str:
    return f"Look into: {subject}"


def basis(revision: int | None, branch: str) -> str:
    pack = "" if revision is None else f", and the pack at r{revision}"
    return f"The conversation so far{pack}" + (f", on the branch {branch}" if branch else "")


def _subjects(subjects: Sequence[str]) -> str:
    return listed([gist(each, 60) for each in subjects], most=8)


def progress(fork: Fork, clones: Sequence[Clone]) -> Reply:
    lines = bullets(
        f"{gist(each.subject)}: {_STAGES[each.stage]}" + (f" (step {each.steps + 1})" if each.running else "")
        for each in clones
    )
    if not fork.running:
        cancelled = any(each.stage is Stage.CANCELLED for each in clones) or not fork.merged
        return Reply(
            paragraphs(f"**Background work {fork.id}** {'was cancelled' if cancelled else 'has ended'}.", lines)
        )
    cancel = f"clones cancel {fork.id}"
    heading = f"**Background work {fork.id}**: I'm on it, and will answer here. We can go on talking meanwhile."
    way = how(f"To stop it, say {typed(cancel)}.")
    return Reply.of(heading, lines, way, buttons=[Button("Cancel", cancel, Style.DANGER)])


def under_way(subjects: Sequence[str]) -> str:
    """What later prompts have as the answer, until there is one."""
    return f"I am looking into {_subjects(subjects)} in the background, and have no findings yet."


def called_off() -> str:
    return "I began to look into that in the background, and it was cancelled."


def findings(conclusion: str, merged: Merged, clones: Sequence[Clone], talk: Callable[[Finding], str]) -> str:
    def line(finding: Finding, *, named: bool = True) -> str:
        point = finding.point
        pack = f"_On record:_ {', '.join(point.items)}" if point.items else ""
        sources = " · ".join(filter(None, (pack, talk(finding)))) or "_No source on record_"
        found_under = f" (under {_subjects(finding.subjects)})" if named else ""
        return f"\\[{merged.findings.index(finding) + 1}\\] {plain(point.text)}{found_under} · {sources}"

    blocks = [f"I looked into {_subjects([each.subject for each in clones])}.", plain(conclusion)]
    blocks += [f"**These disagree**\n{bullets(map(line, dispute))}" for dispute in merged.disputes]
    if shared := [each for each in merged.others if len(each.subjects) > 1]:
        blocks.append(f"**Found more than once**\n{bullets(map(line, shared))}")
    for clone in clones:
        if own := [each for each in merged.others if each.subjects == (clone.subject,)]:
            blocks.append(f"**{gist(clone.subject)}**\n{bullets(line(each, named=False) for each in own)}")
        elif not any(clone.subject in each.subjects for each in merged.findings):
            blocks.append(f"**{gist(clone.subject)}**\n{_why_nothing(clone)}")
    return paragraphs(*blocks)


def not_weighed() -> str:
    return "_My model failed to weigh these findings, so there is no conclusion, and some may disagree._"


def _why_nothing(clone: Clone) -> str:
    if clone.stage is Stage.OUT_OF_TOKENS:
        return f"I ran out of this one's {clone.budget:,} tokens (`MINUTEBOOK_CLONE_TOKENS`)."
    if clone.stage is Stage.FAILED:
        return (
            f"I could not finish this one. {model_failed(Failure(clone.failure)).text if clone.failure else ''}".strip()
        )
    return "I have nothing to report."


def answer(fork: Fork, words: str, merged: Merged, revision_now: int | None) -> Reply:
    moved = f", which is now at r{revision_now}" if revision_now != fork.revision else ""
    started = "" if revision_now is None else f"_I started from r{fork.revision} of the pack{moved}._"
    offer = (
        f"These are findings, not decisions. To draft a proposal from one, say {typed(f'clones draft {fork.id}.1')}."
    )
    return Reply(paragraphs(words, offer if merged.findings and fork.project_id else "", started))


def shown(fork: Fork, clones: Sequence[Clone], *, notes: bool) -> Reply:
    blocks = [f"**Background work {fork.id}**"]
    for clone in clones:
        blocks.append(handoffs.terms(read_handoff(clone.card)))
        spent = f"{counted(clone.steps, 'step')}, {clone.spent:,} of {clone.budget:,} tokens"
        blocks.append(f"State: {_STAGES[clone.stage]}, after {spent}.")
        if notes and (written := "\n".join(clone.notes).strip()):
            blocks.append(f"Working notes:\n{quoted(plain(written))}")
    return Reply(paragraphs(*blocks))


def listing(forks: Sequence[tuple[Fork, Sequence[Clone]]]) -> Reply:
    lines = bullets(
        f"**{fork.id}** {_subjects([each.subject for each in clones])}: {'under way' if fork.running else 'ended'}"
        for fork, clones in forks
    )
    return Reply(lines or f"There is no background work here. To start some, say {typed(_EXAMPLE)}.")


def too_many(asked: int, running: int, limit: int) -> Reply:
    already = f", and {running} of yours {'is' if running == 1 else 'are'} at work" if running else ""
    remedy = f"Wait, or say {typed('clones cancel')} where you asked." if asked <= limit else "Name fewer."
    return Reply(
        f"That takes {counted(asked, 'clone')}{already}. "
        f"I run at most {limit} for a person at once (`MINUTEBOOK_CLONES`). {remedy}"
    )


def which_options() -> Reply:
    return Reply(f"I can't tell which options you mean. Name them, as in {typed(_EXAMPLE)}.")


def needs_a_model() -> Reply:
    return Reply("I need a model to work in the background. Whoever runs me sets `MINUTEBOOK_MODEL`.")


def asked_by(name: str) -> Reply:
    return Reply(f"{plain(name)} has asked me to look into something in the background.")


def no_such_fork() -> Reply:
    return Reply(f"I have no such background work here. {typed('clones')} lists it.")


def not_running(fork: Fork) -> Reply:
    return Reply(f"Background work {fork.id} has ended already.")


def not_yours(fork: Fork) -> Reply:
    return Reply(f"Only whoever asked for background work {fork.id}, or an admin, can cancel it.")


def would_start(subjects: Sequence[str]) -> str:
    return f"Look into each of these in the background, and answer once, here:\n{bullets(map(plain, subjects))}"


def would_cancel(fork: Fork, clones: Sequence[Clone]) -> str:
    about = f", on {_subjects([each.subject for each in clones])}" if clones else ""
    return f"Stop background work {fork.id}{about}. It will give no answer."


def cancelled(fork: Fork) -> Reply:
    return Reply(f"I've cancelled background work {fork.id}.")


def no_such_finding(fork: Fork) -> Reply:
    if len(fork.merged) < 2:
        return Reply(f"Background work {fork.id} has no findings to draft from.")
    return Reply(f"Name a finding from 1 to {len(fork.merged) - 1}, as in {typed(f'clones draft {fork.id}.1')}.")


def other_project() -> Reply:
    return Reply("That background work was for another project than the one in use here. Ask again.")
