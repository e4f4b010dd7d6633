"""What people type when they mean a command and do not know its form."""

import re
from functools import cache, cached_property

from minutebook.bot.formats.text import narrow

_P, _Q, _W, _R, _H, _F = (rf"#?(?P<id>{letter}\d{{1,9}})" for letter in "PQWRHF")
_ITEM = r"#?(?P<id>[DQB]\d{1,9})"
_END = r"[.!。]*"
_ASKED = r"[.!?。]*"
_POLITE = r"(?:(?:ok|okay|yes|so|now|please|pls|I|I['’]ll|let['’]s|(?:can|could|would|will) you|请|我),? ?){0,3}"
_SHOW = r"(?:please )?(?:show|list|view)"
_FOR = r"approved?|accept(?:ed)?|agreed?|ok|okay|yes|lgtm|\+1|👍|✅|:\+1:|:white_check_mark:|批[准準]|同意|通过|赞成"
_AGAINST = r"reject(?:ed)?|decline|deny|veto|object|block|disagree|disapprove|no|-1|👎|❌|:-1:|:x:|拒绝|反[对對]|不同意"
_TAKE_BACK = r"withdraw|cancel|delete|remove|drop|retract|close|撤回"
# What the person wrote for TEXT or REASON.
_OWN = r"(?P<own>.*)"
# What sets a reason off from the id before it.
_THEN = r"(?: ?[:,;.。—–]| - |(?= because | since |因为))"
_ON = r"(?: (?:to|on|with|for))?[:,]? ?"

# These only show something, so they are done at once.
_SAME = (
    (rf"{_SHOW} (?:me )?(?:the )?pack", "pack"),
    (rf"(?:{_SHOW} (?:me )?(?:the |all )?)?(?:open |pending |waiting )?proposals", "proposals"),
    (rf"(?:{_SHOW}|please) (?P<word>questions|facts|skills|changes|policy|digest|memory|work|handoffs)", "{word}"),
    (r"(?P<word>pack|questions|facts|changes|policy|digest|help),? (?:please|pls)", "{word}"),
    (r"open questions", "questions"),
    (r"projects|project list", "project"),
    (rf"(?:{_SHOW} )?commands|what can you do|帮助|幫助", "help"),
    (r"(?P<word>search|revert|amend|remember|fact|skill)", "help {word}"),
    (rf"{_SHOW} (?:me )?{_P}", "proposal {id}"),
    (rf"(?:{_SHOW}(?: me)?|question) {_ITEM}", "why {id}"),
    (rf"(?:{_SHOW}(?: me)?|work show) {_W}", "work {id}"),
    (rf"{_SHOW} (?:me )?{_R}", "pack {id}"),
    (rf"{_SHOW} (?:me )?{_H}", "handoff {id}"),
    (rf"(?:{_SHOW}|why) {_F}", "facts"),
)
# These would change something, so they get a card, or are told what to type.
_MEANT = (
    (rf"{_POLITE}(?:{_FOR}){_ON}{_P}{_END}", "approve {id}"),
    (rf"{_POLITE}approve {_P}\b.*", "approve {id}"),
    (rf"{_P}[:,]? ?(?:{_FOR}|looks good(?: to me)?){_END}", "approve {id}"),
    (rf"{_POLITE}(?:unapprove|unvote|unblock) {_P}{_END}", "abstain {id}"),
    (rf"{_POLITE}(?:{_AGAINST}){_ON}{_P}{_END}", "reject {id} REASON"),
    (rf"{_POLITE}reject {_P}\b{_OWN}", "reject {id} REASON"),
    # With a reason, "no, P4: the other one" corrects an id, and a question wants an answer.
    (rf"{_POLITE}(?!no\b)(?:{_AGAINST}){_ON}{_P}{_THEN}(?P<own>[^?]+)", "reject {id} REASON"),
    (rf"{_POLITE}反[对對][:,] ?{_P}{_OWN}", "reject {id} REASON"),
    (rf"(?:{_POLITE}反[对對]|I object)(?:[:,!。]{_OWN}|{_END})", "reject P… REASON"),
    (rf"{_P}[:,]? ?(?:{_AGAINST}){_END}", "reject {id} REASON"),
    (r"(?P<word>approve|reject|withdraw) (?:P |no\.? ?|number )(?P<id>\d{1,9})[.!]?", "{word} P{id}"),
    (r"withdraw (?:it|this|that|my proposal)[.!]?", "withdraw P…"),
    (rf"reject(?:(?::| because\b){_OWN}| (?:it|this|that)[.!]?)", "reject P… REASON"),
    (rf"{_POLITE}(?:{_TAKE_BACK}) ?{_P}(?:{_ASKED}|,? because\b.*)", "withdraw {id}"),
    (rf"{_POLITE}(?:change|edit|update|reword|修改) ?{_P}(?:(?: ?:| to ){_OWN})?", "amend {id}: TEXT"),
    (rf"{_POLITE}(?:nudge|remind) @[^\s,]+ (?:(?:about|of|on) )?{_P}{_ASKED}", "nudge {id}"),
    (rf"(?P<word>suggest|concern|reason) (?:(?:for|on|about|with) )?{_P} ?:{_OWN}", "{word} {id}: TEXT"),
    # The capital begins a new text, where "suggest P99 latency alerts" asks for some.
    (rf"suggest {_P},? (?P<own>(?-i:[A-Z][a-z])[^?]+)", "suggest {id}: TEXT"),
    (rf"amend ?:{_OWN}", "amend P…: TEXT"),
    (rf"{_POLITE}(?:undo|roll ?back|revert) {_R}{_ASKED}", "revert {id}"),
    (rf"{_POLITE}(?:remove|delete|drop|删除) ?{_ITEM}{_ASKED}", "propose remove {id}"),
    (
        rf"{_POLITE}(?:change|edit|update|reword|amend|修改) ?{_ITEM}(?:(?: ?:| to ){_OWN})?",
        "propose change {id}: TEXT",
    ),
    (rf"{_POLITE}replace {_ITEM}(?: ?:| with )(?! ?#?[PD]\d)(?P<own>[^?]+)", "propose change {id}: TEXT"),
    (rf"{_POLITE}(?:(?:close|resolve) |answer (?=\S+ ?:)){_Q}(?: ?:{_OWN}|{_END})", "propose answer {id}: TEXT"),
    (
        rf"{_POLITE}(?P<word>assign|reassign|postpone) {_Q}(?: (?:to|until) {_OWN})?",
        "question {id} owner @kim by friday",
    ),
    (r"(?:set (?:the )?|policy )?quorum (?:to )?(?P<word>\d{1,3})", "propose policy quorum {word}"),
    (
        r"policy (?P<word>approvers?|parties|wait|owners?|review) (?P<own>(?:@|\d|each|every|off).*)",
        "propose policy {word} …",
    ),
    (r"(?:(?:proposal|decision|提议|提案) ?:|propose[,;])(?P<own>[^?]+)", "propose TEXT"),
    (r"(?P<word>boundary|purpose) ?:(?P<own>[^?]+)", "propose {word}: TEXT"),
    (rf"{_POLITE}(?:done|close|finish(?:ed)?|complete) {_W}{_END}", "work done {id}"),
    (rf"{_W}:? (?:is )?(?:done|finished){_END}", "work done {id}"),
    (
        rf"(?:work )?{_W}:? (?P<word>next|progress|waiting|deadline|owner|title|log)\b(?P<own>[^?]+)",
        "work {id} {word}: TEXT",
    ),
    (rf"{_POLITE}(?P<word>accept|decline|done|withdraw) {_H}{_END}", "handoff {word} {id}"),
    (rf"{_POLITE}(?:remove|delete|forget) (?:fact )?{_F}{_END}", "fact remove {id}"),
    (r"forget (?:all|everything) about me|forget (?:all )?my notes", "forget me"),
    (r"(?:stop|disable|cancel) (?:the )?digest|digest stop", "digest off"),
    (r"stop listening", "listen off"),
)
_FLAGS = re.IGNORECASE | re.DOTALL
_LONG_NAME = 6
_SHORT_NAME = 4


class _Table:
    """Compiled when first needed, and as one pattern, so that an ordinary sentence costs a single miss."""

    def __init__(self, rows: tuple[tuple[str, str], ...], end: str = "") -> None:
        self._rows = [(f"(?:{pattern}){end}", command) for pattern, command in rows]

    @cached_property
    def _any(self) -> re.Pattern[str]:
        unnamed = (re.sub(r"\(\?P<\w+>", "(?:", pattern) for pattern, _ in self._rows)
        return re.compile("|".join(f"({each})" for each in unnamed), _FLAGS)

    def match(self, text: str) -> tuple[re.Match[str], str] | None:
        if (row := self._any.fullmatch(text)) is None:
            return None
        pattern, command = self._rows[(row.lastindex or 0) - 1]
        found = re.fullmatch(pattern, text, _FLAGS)
        assert found is not None
        return found, command

    def look_up(self, text: str) -> str | None:
        if (row := self.match(text)) is None:
            return None
        parts, command = row[0].groupdict(), row[1]
        return command.format(id=parts.get("id", "").upper().replace("R", "r"), word=parts.get("word", "").lower())


# From words that ask to see something, to the command that shows it.
same_as = _Table(_SAME, _ASKED).look_up
# From words that ask for a change and are no command, to what to type.
_CHANGING = _Table(_MEANT, r"(?:,? (?:please|pls|thanks)[.!]?)?")
meant = _CHANGING.look_up


def misspelt(word: str, names: frozenset[str]) -> str | None:
    """The name that this would be, but for two letters swapped, or one dropped from or added to a long name.

    Other differences too often make a real word: "purpose", "proposed", "park", "eject".
    """
    if len(word) < _SHORT_NAME or word == "quite":
        return None
    if name := _slips(names).get(word):
        return name
    shorter = (word[:at] + word[at + 1 :] for at in range(1, len(word) - 1))
    return next((name for name in shorter if len(name) >= _LONG_NAME and name in names), None)


@cache
def _slips(names: frozenset[str]) -> dict[str, str]:
    slips = {}
    for name in sorted(names):
        for at in range(1, len(name) - 1):
            slips[name[:at] + name[at + 1] + name[at] + name[at + 2 :]] = name
            if len(name) >= _LONG_NAME:
                slips[name[:at] + name[at + 1 :]] = name
    return slips


def filled(meant: str, text: str) -> str | None:
    """What `meant` gives, with the words of the text in place of TEXT or REASON. None if more is missing."""
    text = text.removeprefix("/")
    if (row := _CHANGING.match(narrow(text))) is None:
        return None
    found, parts = row[0], row[0].groupdict()
    words = text[slice(*found.span("own"))].lstrip(":：,， ").strip() if parts.get("own") else ""
    if "@kim" in meant:
        detail = "by" if parts["word"].lower() == "postpone" else "owner"
        return f"question {parts['id'].upper()} {detail} {words}" if words else None
    command, _, last = meant.replace("P…", "P?").rpartition(" ")
    if last == "REASON":
        return f"{command} {words}".strip()
    if last in ("TEXT", "…"):
        return f"{command} {words}" if words else None
    return f"{command} {last}".strip()
