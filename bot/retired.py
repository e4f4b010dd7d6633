"""Released names that the product no longer needs. `minutebook._old_paths` serves them from their old paths."""

import re
from collections.abc import Awaitable, Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from minutebook.bot import hooks
from minutebook.bot.features.agents.workers import Loan, with_loan
from minutebook.bot.formats.record_lines import Label
from minutebook.bot.formats.text import clean, terms
from minutebook.bot.jobs import Answer
from minutebook.bot.persona import layers, prompt
from minutebook.bot.persona.context import Context, Memory, Prepared
from minutebook.bot.reads import digest
from minutebook.bot.reply import Button, Reply
from minutebook.bot.rules.status import _NO_TOPIC
from minutebook.bot.rules.topics import closeness, ids_in, matching, text_of
from minutebook.bot.wording.cards import exact_id
from minutebook.bot.wording.changes import in_brief, in_full, item_line
from minutebook.bot.wording.digest import MOST_LINES
from minutebook.bot.wording.history import with_its_record
from minutebook.bot.wording.pack import source
from minutebook.bot.wording.talk import proposal_status
from minutebook.bot.wording.text import bullets, gist, paragraphs, plain, typed
from minutebook.bot.wording.waiting import more
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.repository_parts import Repository
from minutebook.bot.workers.turns import finish_answer
from minutebook.storage.git.clone import Tree
from minutebook.storage.records.git import Commit, NewCommit
from minutebook.storage.records.pack import Change, Former, Item, ItemChange, Kind, Pack
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

# Words that are about a team's agreement wherever they stand.
_AGREEMENT = re.compile(
    r"\b(?:agreed|approved|approval|decided|ratified|adopted|signed[ -]?off|sign-?off|green ?-?li\w+|locked in"
    r"|go-ahead|done deal|thumbs[ -]up|okayed|voted|did we (?:agree|decide|approve)"
    r"|beschlossen|genehmigt|vereinbart|abgesegnet|(?:approuv|décid|valid|adopt)ée?s?"
    r"|(?:aprob|aprov|acord)ad[oa]s?|decidid[oa]s?|approvat[oa]|goedgekeurd|одобрен\w*|утвержд\w+)\b"
    r"|批准|已通过|同意了|已同意|决定|敲定|承認|決定|合意|승인",
    re.IGNORECASE,
)
# Words that are only when the talk is about a proposal: tests pass too, and scores are final.
_MAYBE = re.compile(
    r"\b(?:agreements?|approve|decisions?|settled|accepted|confirm(?:ed)?|official\w*|final(?:i[sz]ed)?|published|passed"
    r"|binding|policy|status|in (?:effect|force|place)|(?:went|gone|go) through)\b|通过|生效",
    re.IGNORECASE,
)
# Which of the two would mislead depends on how the question was put, so neither is left to the model.
_YES_OR_NO = re.compile(
    r"\W*(?:yes|yep|no|nope|true|false|correct|right|indeed|exactly|that['’]s (?:right|correct)"
    r"|ja|nein|oui|non|sí|是的|对)"
    r"\s*(?:[,.!，。！]|$)",
    re.IGNORECASE,
)
_HEDGED = re.compile(r"\b(?:if|would|could|might|may|should|whether|propos\w+|suggest\w*)\b|[?？]", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。！？\n])")
_MOST_SHOWN = 3
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+){1,4}\b")


def abbreviates(text: str, other: str) -> bool:
    """People shorten names: "Google Cloud Platform" is "GCP" in the next message."""
    initials = {"".join(word[0] for word in name.split()) for name in _NAME.findall(other)}
    return bool(initials) and not initials.isdisjoint(re.findall(r"\b[A-Z]{2,5}\b", text))


@dataclass(frozen=True, slots=True)
class Bearing:
    """What the talk touches that is not agreed."""

    proposals: tuple[Proposal, ...] = ()
    questions: tuple[Item, ...] = ()
    # The talk is about agreement and fits no proposal well, so these may not be what it means.
    guessed: bool = False


def speaks_of_status(text: str) -> bool:
    return bool(_AGREEMENT.search(text) or _MAYBE.search(text))


def claims_the_unknown(answer: str, pack: Pack) -> bool:
    """Whether the answer speaks of an agreement, and matches no decision."""
    return bool(_AGREEMENT.search(answer)) and not matching(answer, pack.section(Kind.DECISION), 0.3)


def bearing(text: str, earlier: str, pack: Pack, proposals: Sequence[Proposal], here: frozenset[int]) -> Bearing:
    """`earlier` is the talk before it, and `here` has the ids of the proposals made in this thread."""
    touched, guessed = _touched(text, proposals), False
    about_a_decision = not touched and proposals and matching(text, pack.section(Kind.DECISION), 0.3)
    if not (touched or about_a_decision):
        # "So that's settled?" names nothing, and means what was being discussed.
        if _AGREEMENT.search(text) or (len(text) < 200 and not terms(_MAYBE.sub("", text)) - _NO_TOPIC):
            touched = _touched(earlier, proposals) or [each for each in proposals if each.id in here]
        if not touched and _AGREEMENT.search(text):
            touched, guessed = list(reversed(proposals)), True
        elif not touched and _MAYBE.search(text):
            words = terms(text)
            touched, guessed = [each for each in proposals if closeness(words, text_of(each.changes))], True
    questions = matching(text, pack.section(Kind.QUESTION), 0.5)
    return Bearing(tuple(touched[:_MOST_SHOWN]), tuple(questions[:_MOST_SHOWN]), guessed)


def _touched(text: str, proposals: Sequence[Proposal]) -> list[Proposal]:
    words, ids = terms(text), ids_in(text)
    if named := [proposal for proposal in proposals if f"P{proposal.number}" in ids]:
        return named
    # One shared word is enough once the talk is about what has been agreed.
    least = 0.01 if _AGREEMENT.search(text) else 0.3
    texts = [(text_of(proposal.changes), proposal) for proposal in proposals]
    scored = [(closeness(words, other) + abbreviates(text, other), proposal) for other, proposal in texts]
    return [proposal for score, proposal in sorted(scored, key=lambda pair: -pair[0]) if score >= least]


def without_claims(answer: str, pack: Pack, unsettled: Bearing) -> str:
    """The answer, less each sentence that gives a status to something that is not agreed."""
    texts = [text_of(proposal.changes) for proposal in unsettled.proposals]
    texts += [question.text for question in unsettled.questions]
    if not texts:
        return answer
    decisions = pack.section(Kind.DECISION)
    proposed = [terms(text) for text in texts[: len(unsettled.proposals)]]

    def claims(sentence: str) -> bool:
        if any(name[0] == "D" and not pack.find(Kind.DECISION, int(name[1:])) for name in ids_in(sentence)):
            return True
        words = terms(sentence)
        restates = not _HEDGED.search(sentence) and any(len(words & each) > max(1, len(each) / 2) for each in proposed)
        if not (speaks_of_status(sentence) or restates or (proposed and _YES_OR_NO.match(sentence))):
            return False
        agreed = max((closeness(words, item.text) for item in decisions), default=0.0)
        names_unsettled = any(name[0] in "PQ" for name in ids_in(sentence))
        return names_unsettled or agreed <= max(closeness(words, text) for text in texts)

    # Every second piece is code, which is left alone.
    pieces = answer.split("```")
    pieces[::2] = ["".join(s for s in _SENTENCE_END.split(prose) if not claims(s)) for prose in pieces[::2]]
    return "```".join(pieces).strip()


OUTRANKS = "That is from the record, which outranks anything below."


def not_in_the_pack(pack: Pack) -> str:
    return f"ℹ️ **I find no such decision in the pack (r{pack.revision})**, and only what is there is agreed."


def question_status(question: Item) -> str:
    return f"❓ **{question.id} is still open**: {gist(question.text, 160)}"


def what_holds(decisions: Sequence[Item], waiting: Proposal | None) -> str:
    agreed = "What is agreed:\n" + bullets(item_line(item, 300) for item in decisions) if decisions else None
    if waiting is None:
        return agreed or ""
    how = f"Nothing changes until approvers say {typed(f'approve P{waiting.number}')} or react ✅ on its card."
    return paragraphs(how, agreed)


def bearing_in(memory: Memory, text: str, earlier: Sequence[Message]) -> Bearing:
    if not (memory.proposals or memory.pack.section(Kind.QUESTION)):
        return Bearing()
    before = " ".join(f"{message.text[:1000]} {message.answer[:1000]}" for message in earlier[-2:])
    return bearing(text, before, memory.pack, memory.proposals, memory.here)


def true_status(touched: Bearing) -> str:
    return "\n".join([*map(proposal_status, touched.proposals), *map(question_status, touched.questions)])


def framed(memory: Memory | None, text: str, earlier: Sequence[Message], words: str, name: str) -> tuple[str, str]:
    """The answer with the true status ahead of it, and the line that names the revision if it drew on one."""
    words = re.sub(rf"\A\W{{0,2}}{re.escape(name)}\W{{0,2}}:\W{{0,2}}\s", "", clean(words))
    if memory is None:
        return words, ""
    asked = bearing_in(memory, text, earlier)
    said = bearing(words, text, memory.pack, memory.waiting, memory.here) if words else Bearing()
    touched = Bearing(asked.proposals or said.proposals, asked.questions or said.questions)
    unsettled = tuple(each for each in touched.proposals if each.state is not State.PUBLISHED)
    said_something = bool(words)
    words = without_claims(words, memory.pack, Bearing(unsettled, touched.questions))
    items = memory.pack.items
    drew = touched.questions or matching(words, items, 0.4) or (ids_in(text) and matching(text, items, 2))
    drew = drew or (matching(text, items, 0.3) and matching(words, items, 0.01))
    # Small models copy the prompt's labels, with ids of their own making.
    words = re.sub(r"\bD\d+ AGREED: ", "", words)
    unfounded = speaks_of_status(text) and claims_the_unknown(words, memory.pack)
    caution = f"\n{OUTRANKS}" if words and unsettled else ""
    if said_something and not words:
        words = what_holds((), next((each for each in unsettled if each.state is State.WAITING), None))
    ahead = true_status(touched) + caution or (not_in_the_pack(memory.pack) if unfounded else "")
    return paragraphs(ahead, words), source(memory.pack) if drew else ""


Shortcut = Callable[[Attempt, Answer, Context], Awaitable[None]]


async def finish_turn(work: Attempt, turn: Answer, loan: Loan, answer: str, save: Callable[[Tx, str], None]) -> None:
    await finish_answer(work, turn, with_loan(work, Prepared(loan.context), loan), answer, save)


Contributor = Callable[[Repository, Tree], Awaitable[Sequence[NewCommit]]]
Listener = Callable[[Repository, str, Sequence[Commit]], Awaitable[None]]


def at_start(action: Callable[[Tx], None]) -> Callable[[Tx], None]:
    return hooks.at_start(action)


def shortcut(handler: Shortcut) -> Shortcut:
    return hooks.shortcut(handler)


def contributes(contributor: layers.Contributor) -> layers.Contributor:
    return hooks.contributes(contributor)


def digest_section(section: digest.Section) -> digest.Section:
    digest._SECTIONS.append(section)
    return section


def contributor(drafts: Contributor) -> Contributor:
    return hooks.contributor(drafts)


def listener(hear: Listener) -> Listener:
    return hooks.hears_commits(hear)


def related(pack: Pack, changes: Iterable[Change]) -> list[Item]:
    """The decisions that a proposal may affect or repeat, besides those that it changes outright."""
    changes = [change for change in changes if isinstance(change, ItemChange)]
    changed = {change.before for change in changes}
    others = [item for item in pack.section(Kind.DECISION) if item not in changed]
    found: dict[Item, None] = {}
    for change in changes:
        if len(found) >= 3:
            break
        found |= dict.fromkeys(matching(text_of([change]), others, 0.5))
    return list(found)[:3]


def home(waiting: Sequence[tuple[Project, Sequence[Proposal], Sequence[Item]]]) -> Reply:
    blocks, buttons = [], list[Button]()
    for project, proposals, questions in waiting:
        blocks.append(f"**{plain(project.title)} · r{project.revision}**")
        for each in proposals[:MOST_LINES]:
            heading = f"**P{each.number}** from {plain(each.proposer_name)} awaits your vote"
            # Nobody should approve what they cannot read whole, so a long one is left to its card.
            if len(each.changes) > 2 or len(buttons) >= MOST_LINES:
                blocks.append(f"{heading} on its card: {in_brief(each.changes)}")
                continue
            blocks.append(f"{heading}.\n{in_full(each.changes)}")
            label = f"Approve P{each.number}" + (f" in {project.slug}" if len(waiting) > 1 else "")
            buttons.append(Button(label, f"approve {exact_id(project, each)}"))
        blocks += more(max(0, len(proposals) - MOST_LINES), "pack")
        if questions:
            lines = [item_line(question, 200) for question in questions[:10]]
            blocks.append("Your questions:\n" + bullets(lines + more(len(questions) - len(lines), "questions")))
    text = paragraphs(*blocks) or f"Nothing waits for you. Send me {typed('help')} to see what I do."
    return Reply(text, tuple(buttons))


def standing(item: Item, former: Former | None, related: Mapping[int, Item], gone: Container[int], today: date) -> str:
    return Reply.of(*with_its_record(item, former, related, gone, today)).text


def from_a_form(text: str, values: Mapping[str, str | None]) -> str:
    """What typing the same would be. `values` are by the names of a record's fields."""
    given = ((label, (values.get(label.field) or "").strip()) for label in Label)
    return "\n".join([text, *(f"{label}: " + value.replace("\n", "\n  ") for label, value in given if value)])


def project_layer(memory: Memory, topic: str, budget: int) -> str:
    """All that a prompt holds of the project. What bears on the `topic` is already in `memory`."""
    unsettled = prompt._unsettled_layer(memory, int(budget * prompt._UNSETTLED_SHARE))
    relevant = prompt._relevant_layer(memory, int(budget * prompt._RELEVANT_SHARE))
    return "\n\n".join(filter(None, [prompt._pack_layer(memory, budget)[0], unsettled, relevant]))
