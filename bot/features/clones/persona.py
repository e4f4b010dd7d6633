"""What a clone is asked, how its answers are read, and the one answer that they become."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from minutebook.bot.features.clones import wording
from minutebook.bot.features.clones.formats import listed_in
from minutebook.bot.features.clones.reads import citable
from minutebook.bot.features.clones.rules.merging import Finding, Merged, Pair, gathered, merge
from minutebook.bot.features.work.formats.handoffs import read_handoff
from minutebook.bot.formats.text import clean, one_line, terms
from minutebook.bot.options import Options
from minutebook.bot.persona import framing, prompt
from minutebook.bot.persona.context import Context, with_status
from minutebook.bot.ports.model import Completion, Line, Request
from minutebook.bot.reads.search import hits_for
from minutebook.bot.reply import Reply
from minutebook.bot.rules.status import sought_in
from minutebook.bot.wording.search import Link, from_talk
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.clones import Clone, Fork, Point, Stage
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

MOST_LOOKS = 3
_MOST_POINTS, _LONGEST_POINT, _LONGEST_CONCLUSION = 5, 400, 900
_ANSWER_TOKENS = 600
# Of a prompt: for the clone's own notes, and for what it has just looked up.
_NOTES_SHARE, _FOUND_SHARE = 0.2, 0.15
# This many words in common show where a finding came from, if it does not say.
_TELLING_WORDS = 3
_LIST = "List the options that the last message refers to, each on a line that starts with '- '. If none, reply NONE."
_BRIEF = "Others look into the rest. Your part:\nTask: {task}\nBasis: {basis}\nDone when: {done}"
_STEPS = {
    Stage.LOOKING: "Write brief working notes, for yourself alone: what speaks for it and against it, with the id of "
    "each source. To look something up in the pack and the team's talk, end with a line: SEARCH: some words",
    Stage.REPORTING: f"Now report at most {_MOST_POINTS} findings, each on a line that starts with '- '. Each is one "
    "sentence that names what it is about, and ends with the id of its source, if it has one, in square brackets.",
}
_MERGE = (
    "These are your findings:\n{findings}\n"
    "Conclude from them in at most three sentences, as yourself, without their numbers. Then, if some say the same "
    "thing, add a line such as 'SAME: 1, 4', and if two contradict each other, a line such as 'DISAGREE: 2, 5'."
)
_SEARCH = re.compile(r"^\W{0,4}SEARCH\W{0,2}[:：](.*)", re.IGNORECASE | re.MULTILINE)
_PRIVATE = re.compile(r"\W{0,4}(?:SEARCH|(?:private |working )?NOTES?)\W{0,2}[:：]", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_CITATION = re.compile(r" ?[\[(](?:[DQBFm]\d{1,9}[,; ]{0,2}){1,8}[\])]| ?\bm\d{1,9}\b(?=\W*$)")
_HINT = re.compile(r"^\W{0,4}(SAME|DISAGREE)\W{0,2}[:：](.*)", re.IGNORECASE | re.MULTILINE)
# What a reply may take whatever the settings say.
FEWEST_MESSAGES = 2


@dataclass(frozen=True, slots=True)
class Advice:
    """The model's part in a merge."""

    conclusion: str = ""
    same: frozenset[Pair] = frozenset()
    opposed: frozenset[Pair] = frozenset()
    failed: bool = False


def listing(context: Context, options: Options) -> Request:
    return Request(prompt.build(context, options, _LIST).lines, min(options.answer_tokens, _ANSWER_TOKENS))


def read_listing(completion: Completion) -> tuple[str, ...]:
    return () if completion.cut else listed_in(clean(completion.text))


def snapshot(context: Context, options: Options, card: str) -> tuple[tuple[str, str], ...]:
    terms_, window = read_handoff(card).terms, _window(options.clone_tokens, options)
    brief = _BRIEF.format(task=terms_.task, basis=terms_.basis, done=terms_.done_criteria)
    reserved = int(window * (_NOTES_SHARE + _FOUND_SHARE)) + max(map(prompt.tokens, _STEPS.values()))
    built = prompt.build(context, options.model_copy(update={"prompt_tokens": window}), brief, reserved=reserved)
    return tuple((line.role, line.text) for line in built.lines)


def _window(budget: int, options: Options) -> int:
    """The size of a prompt, such that there are tokens for at least a look and a report."""
    return min(options.prompt_tokens, budget // 2 - _ANSWER_TOKENS)


def room_for_found(clone: Clone, options: Options) -> int:
    return int(_window(clone.budget, options) * _FOUND_SHARE)


def next_step(clone: Clone, found: str, options: Options) -> tuple[Stage, Request] | None:
    """It looks only while that leaves enough for the report. None if not even the report is within its budget."""
    window, left = _window(clone.budget, options), clone.budget - clone.spent
    lines = (line for note in clone.notes[::-1] for line in note.split("\n")[::-1])
    notes = "\n".join(prompt.within(lines, int(window * _NOTES_SHARE))[::-1])
    *before, (_, last) = clone.snapshot
    start = [Line("system" if r == "system" else "user" if r == "user" else "assistant", text) for r, text in before]
    for stage in dict.fromkeys((clone.stage, Stage.REPORTING)):
        parts = (last, notes and f"Your notes so far:\n{notes}", found and f"Looked up for you:\n{found}")
        asked = Line("user", "\n\n".join(filter(None, (*parts, _STEPS[stage]))))
        request = Request((*start, asked), min(options.answer_tokens, _ANSWER_TOKENS))
        kept_back = window + _ANSWER_TOKENS if stage is Stage.LOOKING else 0
        if _size(request) + request.max_tokens + kept_back <= left:
            return stage, request
    return None


def _size(request: Request) -> int:
    return sum(map(prompt.line_tokens, request.lines))


def cost(request: Request, completion: Completion) -> int:
    return (completion.prompt_tokens or _size(request)) + (completion.answer_tokens or prompt.tokens(completion.text))


def after_looking(clone: Clone, completion: Completion) -> Clone:
    text = clean(completion.text)
    asked = _SEARCH.search(text)
    query = one_line(asked[1].strip("*` "), 200) if asked else ""
    query = "" if query.casefold().rstrip(".") in ("none", clone.query.casefold()) else query
    stage = Stage.LOOKING if query and clone.steps + 1 < MOST_LOOKS else Stage.REPORTING
    return replace(clone, stage=stage, query=query or clone.query, notes=(*clone.notes, _SEARCH.sub("", text).strip()))


def after_reporting(clone: Clone, completion: Completion, items: Mapping[str, str], seen: Sequence[Message]) -> Clone:
    lines = [line for line in clean(completion.text).split("\n") if line.strip() and not _PRIVATE.match(line)]
    lines = lines[:-1] if completion.cut and len(lines) > 1 else lines
    listed = [line[bullet.end() :] for line in lines if (bullet := _BULLET.match(line))] or lines
    points = (_point(line, items, seen) for line in listed[:_MOST_POINTS])
    return replace(clone, stage=Stage.DONE, points=tuple(point for point in points if point.text))


def _point(line: str, items: Mapping[str, str], seen: Sequence[Message]) -> Point:
    """An id counts only if it is of something that the clone was shown, and that has a word in common with it."""
    line = one_line(line, 2 * _LONGEST_POINT)
    text = one_line(_CITATION.sub("", line).replace("**", ""), _LONGEST_POINT)
    words, cited = terms(text), set(re.findall(r"\b[DQBFm]\d{1,9}\b", line))

    def rests_on(name: str, source: str) -> bool:
        shared = len(words & terms(source[:4000]))
        return shared >= (1 if name in cited else max(_TELLING_WORDS, len(words) // 2))

    of_pack = [name for name, source in items.items() if rests_on(name, source)]
    of_talk = [message.id for message in seen if rests_on(f"m{message.id}", message.text)]
    return Point(text, tuple(of_pack[:3]), tuple(of_talk[:2]))


def merging(context: Context, options: Options, findings: Sequence[Finding]) -> Request:
    """It has the findings, and never a clone's notes."""
    lines = (f"{at}. ({one_line(f.subjects[0], 60)}) {f.point.text}" for at, f in enumerate(findings, 1))
    instruction = _MERGE.format(findings="\n".join(prompt.within(lines, options.prompt_tokens // 2)))
    bare = replace(context, earlier=(), notes=(), sections=())
    return Request(prompt.build(bare, options, instruction).lines, min(options.answer_tokens, _ANSWER_TOKENS))


def read_advice(completion: Completion) -> Advice:
    text = clean(completion.text)
    pairs: dict[str, set[Pair]] = {"SAME": set(), "DISAGREE": set()}
    for kind, groups in _HINT.findall(text):
        for group in groups.split(";")[:20]:
            pairs[kind.upper()].update(combinations(sorted({int(n) - 1 for n in re.findall(r"\d\d?", group)}), 2))
    conclusion = "" if completion.cut else one_line(_HINT.sub("", text).replace("**", ""), _LONGEST_CONCLUSION)
    return Advice(conclusion, frozenset(pairs["SAME"]), frozenset(pairs["DISAGREE"]))


@dataclass(frozen=True, slots=True)
class Composed:
    reply: Reply
    # The reply without its status lines and closing hints, for later prompts.
    words: str
    # The conclusion, and then each finding.
    texts: tuple[str, ...]


def compose(
    tx: Tx, context: Context, fork: Fork, advice: Advice, link: Link, most_messages: int = FEWEST_MESSAGES
) -> Composed:
    clones = tx.clones.where(fork_id=fork.id)
    merged, conclusion = merge(gathered(clones), advice.same, advice.opposed), advice.conclusion
    texts, beneath = (conclusion, *(each.point.text for each in merged.findings)), ""
    if memory := context.memory:
        merged = _still_cited(merged, set(citable(tx, fork.id, at_the_fork=False)))
        said = "\n".join([*texts, *(name for each in merged.findings for name in each.point.items)])
        shown = [
            *memory.bearing,
            *(name for clone in clones for name in sought_in(clone.subject, memory.unsettled)),
            *prompt.set_out_in(text for each in context.earlier for text in (each.text, each.answer)),
        ]
        ids = framing.touched(memory, context.message.text, said, shown)
        beneath = framing.status_of(with_status(tx, memory, context.channel, ids), ids, "\n".join(texts))

    def sources(finding: Finding) -> str:
        return from_talk(hits_for(tx, tx.index.among(finding.point.messages)), link, tx.now)

    words = wording.findings(conclusion, merged, clones, sources)
    whole = paragraphs(
        framing.ahead(words, beneath, most_messages), words, wording.not_weighed() if advice.failed else "", beneath
    )
    reply = wording.answer(fork, whole, merged, memory.pack.revision if memory else None)
    return Composed(reply, words, texts)


def _still_cited(merged: Merged, held: set[str]) -> Merged:
    """An item that has left the pack since the fork is no longer a source."""

    def kept(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        sources = ((each, tuple(filter(held.__contains__, each.point.items))) for each in findings)
        return tuple(replace(each, point=replace(each.point, items=items)) for each, items in sources)

    return Merged(tuple(map(kept, merged.disputes)), kept(merged.others))
