"""One pull request: from its diff to its comment and its status. Nothing of it is checked out or run."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import structlog

from minutebook.bot.features.inspection import persona
from minutebook.bot.features.inspection.formats.diffs import Diff, DiffError, read_diff
from minutebook.bot.features.inspection.rules import findings
from minutebook.bot.features.inspection.rules.findings import Basis, Evidence, Finding
from minutebook.bot.features.inspection.wording.findings import markdown
from minutebook.bot.features.pulls import actions, rules, wording
from minutebook.bot.features.pulls.jobs import PollPulls
from minutebook.bot.features.pulls.rules import Trouble
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.persona.drafting import broken_boundaries
from minutebook.bot.ports.git_host import DiffTooLarge, HostError, Missing, PullRequest, RateLimited, Watched
from minutebook.bot.ports.model import Failure, Model, ModelFailed
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.pack import Item, Kind, Pack
from minutebook.storage.records.pulls import Pull, Verdict

logger = structlog.get_logger()
# In place of a comment's seal.
_NO_COMMENT = "none"
_LONGEST_LINE, _MOST_FILES = 300, 200


@dataclass(frozen=True, slots=True)
class Shortfall:
    trouble: Trouble
    # For the operator.
    cause: str

    @classmethod
    def of(cls, error: ModelFailed) -> "Shortfall":
        return cls(Trouble.BUDGET if error.failure is Failure.BUDGET else Trouble.MODEL, str(error))


@dataclass(frozen=True, slots=True)
class Inspector:
    """Of a host's errors only `RateLimited` gets out, so that one pull request's trouble holds up no other."""

    work: Attempt
    job: PollPulls
    watched: Watched
    pack: Pack

    @property
    def _model(self) -> Model | None:
        return self.work.services.model or self.work.services.small_model

    @property
    def _today(self) -> date:
        return self.work.services.clock.now().date()

    async def fetch(self, listed: PullRequest) -> str | Shortfall:
        """The diff, or "" if there is no need of it."""
        if not rules.in_force(self.pack, self._today):
            return ""
        try:
            return await self.watched.host.diff(listed.number)
        except RateLimited:
            raise
        except HostError as error:
            return Shortfall(Trouble.TOO_LARGE if isinstance(error, DiffTooLarge) else Trouble.HOST, str(error))

    async def inspect(self, pull: Pull, listed: PullRequest, diff: str | Shortfall, basis: str) -> Pull:
        if rules.moved(pull, listed):
            pull = replace(pull, head=listed.head, base=listed.base, verdicts=(), failures=0)
        known = [verdict for _, verdict in rules.standing(pull.verdicts, self.pack, self._today)]
        verdicts, short = (known, diff) if isinstance(diff, Shortfall) else await self._judge(diff, pull.title, known)
        pull = replace(pull, verdicts=tuple(verdicts))
        found, unchecked = await self._quotable(pull)
        short = short or unchecked
        pull = replace(pull, trouble=short.trouble if short else "", failures=pull.failures + bool(short))
        # Before the host is written to, so that its failure costs no second call of the model.
        twins = await self.work.write(actions.save_verdicts, pull)
        cause = short.cause if short else ""
        try:
            pull = await self._comment(pull, found)
        except HostError as error:
            pull, cause = replace(pull, comment=""), _unless_limited(error)
        try:
            pull = await self._status(pull, twins)
        except HostError as error:
            pull, cause = replace(pull, status=""), _unless_limited(error)
        failures = pull.failures + (not short) if cause else 0
        await self.work.write(actions.conclude, self.job, replace(pull, seal=basis, failures=failures), cause)
        return pull

    async def close(self, pull: Pull, basis: str) -> None:
        """Its status stays, since a pass would let it be reopened and merged before the next poll."""
        cause = ""
        if rules.conflicts(pull) or pull.trouble:
            try:
                pull = await self._comment(pull, (await self._quotable(pull))[0])
            except Missing:
                pull = replace(pull, comment="")
            except HostError as error:
                pull, cause = replace(pull, comment=""), _unless_limited(error)
        failures = pull.failures + 1
        pull, cause = replace(pull, seal=basis, failures=failures), cause if failures < rules.PATIENCE else ""
        await self.work.write(actions.conclude, self.job, pull, cause)

    async def _judge(self, text: str, title: str, known: Sequence[Verdict]) -> tuple[list[Verdict], Shortfall | None]:
        """The model is asked only about decisions that it has not held this head against."""
        verdicts, short = {each.decision: each for each in known}, None
        try:
            diff, found = await asyncio.to_thread(self._candidates, text, title)
        except DiffError as error:
            return list(known), Shortfall(Trouble.UNREADABLE, str(error))
        except Exception as error:
            # Anyone can write a diff, and a fault that one brings out must not stop the check of the others.
            logger.exception("a diff could not be searched")
            return list(known), Shortfall(Trouble.UNREADABLE, f"{type(error).__name__}; the log has the traceback")
        if diff and diff.unread:
            short = Shortfall(Trouble.TOO_LARGE, "its diff is cut short, or too large to be read to the end.")
        judged = {each.decision for each in known if each.judged}
        fresh = [each for each in found if each.decision.number not in judged]
        verdicts |= {each.decision.number: _verdict(each, judged=False) for each in fresh}
        if diff and fresh and self._model:
            try:
                answers = await persona.judge(self._model, fresh, diff)
                verdicts |= {each.decision.number: _verdict(each, judged=True) for each in (*fresh, *answers)}
            except ModelFailed as error:
                logger.error("the model failed", cause=str(error))
                short = Shortfall.of(error)
        return sorted(verdicts.values(), key=lambda each: not each.conflict), short

    def _candidates(self, text: str, title: str) -> tuple[Diff | None, list[Finding]]:
        if not text:
            return None, []
        diff = read_diff(text)
        return diff, findings.candidates(self.pack, diff, self._today, title)

    async def _quotable(self, pull: Pull) -> tuple[list[Finding], Shortfall | None]:
        """What the comment may say. A decision that could not be checked is left out, like one that fails."""
        found, short = [], None
        for decision, verdict in rules.standing(rules.worth_telling(pull), self.pack, self._today):
            try:
                allowed = short is None and await self._may_quote(decision)
            except ModelFailed as error:
                allowed, short = False, Shortfall.of(error)
            shown = (decision, verdict) if allowed else (wording.withheld(decision), replace(verdict, note=""))
            found.append(_finding(*shown))
        return found, short

    async def _may_quote(self, decision: Item) -> bool:
        if not (self._model and (boundaries := self.pack.section(Kind.BOUNDARY))):
            return True
        seal = rules.seal(rules.seal_of(decision), [each.text for each in boundaries])
        if known := await self.work.services.store.read(lambda tx: tx.marks.value(actions.QUOTABLE, seal)):
            return known == "yes"
        words = "\n".join((decision.text, decision.record.why, *decision.record.instead_of))
        allowed = not await broken_boundaries(self._model, words, boundaries)
        await self.work.write(actions.note_quotable, seal, allowed)
        return allowed

    async def _comment(self, pull: Pull, found: Sequence[Finding]) -> Pull:
        host, strict = self.watched.host, self.watched.strict
        wanted = bool(found or rules.has_lasted(pull)) and not pull.closed_at
        # A revision that changes nothing here is no reason for an edit.
        seal = rules.seal(wording.comment(pull, markdown(found, 0), strict=strict))
        if pull.comment == seal or (pull.comment == _NO_COMMENT and not wanted):
            return pull
        text = wording.comment(pull, markdown(found, self.pack.revision), strict=strict)
        there = await host.find_comment(pull.number)
        if there is None and not wanted:
            return replace(pull, comment=_NO_COMMENT)
        await self.work.write(actions.doubt, pull, "comment")
        self.work.fence()
        if there is None:
            await host.create_comment(pull.number, text)
        elif there.text != text:
            await host.edit_comment(pull.number, there.id, text)
        return replace(pull, comment=seal)

    async def _status(self, pull: Pull, twins: Sequence[Pull]) -> Pull:
        strict = self.watched.strict
        worst = rules.worst([pull, *twins], strict=strict)
        status = pull.head, rules.state_of(worst, strict=strict), wording.description(worst, strict=strict), worst.url
        if twins or pull.status != rules.seal(*status):
            await self.work.write(actions.doubt, pull, "status")
            self.work.fence()
            await self.watched.host.set_status(*status)
        return replace(pull, status=rules.seal(*status))


def _unless_limited(error: HostError) -> str:
    if isinstance(error, RateLimited):
        raise error
    logger.warning("cannot write to a pull request; will retry", cause=str(error))
    return str(error)


def _verdict(finding: Finding, *, judged: bool) -> Verdict:
    decision, near = finding.decision, finding.basis is Basis.NEAR
    verdict = Verdict(decision.number, rules.seal_of(decision), finding.files[:_MOST_FILES], judged, near)
    if (evidence := finding.evidence) is None:
        return verdict
    line = one_line(clean(evidence.text), _LONGEST_LINE)
    verdict = replace(verdict, file=evidence.file, line_number=evidence.line, removed=evidence.removed)
    return replace(verdict, conflict=True, line=line, note=clean(evidence.note))


def _finding(decision: Item, verdict: Verdict) -> Finding:
    if not verdict.conflict:
        return Finding(decision, verdict.files)
    evidence = Evidence(verdict.file, verdict.line_number, verdict.line, verdict.note, verdict.removed)
    return Finding(decision, verdict.files, findings.Verdict.CONFLICT, evidence)
