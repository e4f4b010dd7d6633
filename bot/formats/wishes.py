"""What follows `propose`: one or several changes, as typed and not yet checked against any pack."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum

from minutebook.bot.formats.record_lines import Label, Lines, labelled, unfolded
from minutebook.bot.formats.text import narrow, unquoted

COLON = r"\s*[:：]\s*"


class Verb(StrEnum):
    DECIDE = "decision"
    CHANGE = "change"
    REMOVE = "remove"
    ANSWER = "answer"
    QUESTION = "question"
    BOUNDARY = "boundary"
    PURPOSE = "purpose"
    POLICY = "policy"


@dataclass(frozen=True, slots=True)
class Wish:
    verb: Verb
    text: str = ""
    # The item that it names, such as "D3".
    target: str = ""
    # The labelled lines under a decision.
    lines: Lines = ()


POLICY_RULES = r"quorum|approvers?|parties|wait|owners?|review"
BULLET = re.compile(
    r"(?:[-*+–—·]\s+|[•◦▪‣●・①-⑳]\s*|\d{1,3}[.)]\s+|\d{1,3}[、．）](?!\d)\s*|[(（]\d{1,3}[)）]\s*)(?:\[[ x]?\]\s+)?"
)
# A line that only announces a list.
_PREFACE = re.compile(
    r"\A(?:(?:these|this|the following|a few|some|two|three|four|five|\d)(?: (?:two|three|four|five|\d))?"
    r"(?: (?:things|changes|decisions|items|rules|points))?|以下\w{0,4}|如下)[:：] *\n+",
    re.IGNORECASE,
)
_LAYOUT = re.compile(r"[\s#>|<]|[-=*_]{3}|```|~~~")
_TO = r"(?:(?:to|we) )?"
_REMOVE = r"remove|delete|drop|retire|删除"
_ITEM = r"#?(?P<target>[DQBP]\d{1,9})"
# The reason stays in the message, under which the card stands.
_BECAUSE = r"(?:[.。]?|,? because [^\n]*)"
_SEVERAL_REMOVED = re.compile(
    rf"{_TO}(?:{_REMOVE}) ?(?P<targets>#?[DQBP]\d{{1,9}}(?:(?:,? and |, ?|[ 、和])#?[DQBP]\d{{1,9}})+){_BECAUSE}",
    re.IGNORECASE,
)
_SYNONYMS = {
    **dict.fromkeys(_REMOVE.split("|"), Verb.REMOVE),
    **dict.fromkeys(("edit", "update", "reword", "replace", "amend", "修改"), Verb.CHANGE),
    **dict.fromkeys(("close", "resolve", "回答"), Verb.ANSWER),
    **dict.fromkeys(("quorum", "approvers"), Verb.POLICY),
}
# Only where it cannot be the subject, as it is in "that meeting is weekly".
_THAT = re.compile(r"\Athat (?=(?:we|I|you|they|the|our|an?|all|every\w*|no|nobody)\s)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_IDEOGRAPH = re.compile(r"[\u3040-\u9fff]")
_MOST_IN_A_FRAGMENT = 2
_YES_OR_NO = re.compile(
    r"(?:yes|no|not yet|是的?|不是|不行|可以|对|否)\s*[,.;:!，。！—-](?:\s|(?![a-z]))", re.IGNORECASE
)
_FORMS = tuple(
    re.compile(form, re.IGNORECASE | re.DOTALL)
    for form in (
        rf"(?P<verb>change|answer)\s+#?(?P<target>[DQBP]?\d{{1,9}}){COLON}(?P<text>.*)",
        # "Update Q3 roadmap weekly" is a decision, so the other words for it need more than an id.
        rf"{_TO}(?P<verb>change|answer|edit|update|reword|replace|amend|close|resolve|修改|回答)\s*(?:to )?{_ITEM}"
        r"(?:(?:\s*[:为]|\s+(?:to|with|[-–—=]|->|→)(?::|(?=\s)))\s*(?P<text>.*)|[.。]?)",
        rf"(?P<verb>change|answer)\s+{_ITEM},?\s+(?P<text>.*)",
        r"(?P<verb>remove)\s+#?(?P<target>\d{1,9})[.。]?",
        rf"{_TO}(?P<verb>{_REMOVE})\s*{_ITEM}{_BECAUSE}",
        rf"(?P<verb>decision|question|boundary|purpose){COLON}(?P<text>.*)",
        rf"(?P<verb>policy)(?:{COLON}|\s+)(?P<text>(?:{POLICY_RULES})\b.*)",
        # A number or a mention straight after one word is a rule, even if the word is mistyped.
        r"(?P<verb>policy)\s+(?P<text>[a-z]+\s+(?:\d{1,9}[a-z]?|@.*))",
        r"(?P<text>(?P<verb>quorum(?= \d{1,3}\.?$)|approvers(?=(?: (?:and )?@[^\s,]+,?)+$)).*)",
        r"(?P<verb>policy|decision|question|boundary|purpose|change|remove|answer)",
    )
)


def read_wishes(text: str) -> list[Wish]:
    """A line is a change of its own, unless it reads as part of the one above."""
    text = unquoted(text)
    if all(line.startswith("> ") for line in text.split("\n")):
        text = text[2:].replace("\n> ", "\n")
    if several := _SEVERAL_REMOVED.fullmatch(narrow(text)):
        text = "\n".join(f"remove {target}" for target in re.findall(r"[A-Za-z]\d+", several["targets"]))
    text = _THAT.sub("", _PREFACE.sub("", text))
    blocks: list[_Block] = []
    listed, fenced = bool(BULLET.match(text)), False
    for line in text.split("\n"):
        block = blocks[-1] if blocks else None
        if block and block.recorded and not fenced and labelled(line):
            block.take(line)
            continue
        bullet = BULLET.match(line)
        bare = line[bullet.end() :] if bullet else line
        if block is None:
            begins = True
        elif fenced or not line.strip() or (block.fields and line[0].isspace()):
            begins = False
        elif _named(bare.rstrip()):
            begins = True
        elif bullet:
            begins = listed
        else:
            above = block.last.strip()
            begins = bool(above) and not above.endswith((":", "：", ",", "，")) and not _LAYOUT.match(line)
        if block and begins and not bullet and labelled(line):
            # It is no decision of its own, though this kind of change has no place for it.
            block.take(line)
        elif begins or block is None:
            blocks.append(_Block.beginning(bare))
        else:
            block.go_on(line, literal=fenced)
        fenced ^= bool(_FENCE.match(line)) and line.count("```") < 2
    return [block.wish() for block in blocks if "".join(block.text).strip()]


@dataclass(slots=True)
class _Block:
    """One change's lines."""

    text: list[str]
    # It is about a decision, so labelled lines belong to it.
    recorded: bool
    fields: list[tuple[Label, list[str]]] = field(default_factory=list)
    last: str = ""

    @classmethod
    def beginning(cls, line: str) -> "_Block":
        wish = _named(line.rstrip()) or Wish(Verb.DECIDE)
        changing = wish.verb is Verb.CHANGE and wish.target.startswith("D")
        block = cls([], changing or wish.verb in (Verb.DECIDE, Verb.ANSWER))
        if changing and labelled(wish.text):
            block.text.append(f"change {wish.target}:")
            block.take(wish.text)
        else:
            block.go_on(line)
        return block

    def take(self, line: str) -> None:
        """A line that begins with a label."""
        for piece in unfolded(line):
            if found := labelled(piece):
                self.fields.append((found[0], [found[1]]))
            else:
                self.fields[-1][1].append(piece)
        self.last = line

    def go_on(self, line: str, *, literal: bool = False) -> None:
        first, *others = unfolded(line) if self.recorded and not literal else [line]
        if others and not labelled(others[0]):
            first, others = line, []
        if self.fields:
            self.fields[-1][1].append(first.removeprefix("  "))
        else:
            self.text.append(first)
        if others:
            self.take(line[line.index(others[0], len(first)) :])
        self.last = line

    def wish(self) -> Wish:
        text = "\n".join(self.text).strip()
        lines = tuple((label, "\n".join(value)) for label, value in self.fields)
        return replace(_named(text) or Wish(Verb.DECIDE, unquoted(text)), lines=lines)


def as_decision(question: str, answer: str) -> str:
    """The question leaves the pack when it is answered, so an answer such as "yes" takes it along."""
    words = len(answer.split()) + len(_IDEOGRAPH.findall(answer)) // 2
    if answer.startswith(question) or (words > _MOST_IN_A_FRAGMENT and not _YES_OR_NO.match(answer)):
        return answer
    return f"{question} {answer}" if question.endswith(("?", "？")) else f"{question.rstrip('.。:：')}: {answer}"


def is_one_decision(text: str) -> bool:
    """And no more than that, so that it may have been only a sentence."""
    return [(wish.verb, wish.lines) for wish in read_wishes(text)] == [(Verb.DECIDE, ())]


def _named(block: str) -> Wish | None:
    plain = narrow(block)
    for form in _FORMS:
        # To a pattern that ignores case, the Turkish İ and ı are an i.
        if (found := form.fullmatch(plain)) and (found["verb"].isascii() or found["verb"] in _SYNONYMS):
            parts = found.groupdict("")
            word, target = parts["verb"].lower(), parts.get("target", "").upper()
            verb = _SYNONYMS.get(word) or Verb(word)
            if target.isdigit():
                target = ("Q" if verb is Verb.ANSWER else "D") + target
            text = block[slice(*found.span("text"))] if parts.get("text") else ""
            return Wish(verb, unquoted(text.strip()), target)
    return None
