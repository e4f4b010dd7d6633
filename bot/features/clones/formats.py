"""A request for work in the background, and the options that it names."""

import re
from dataclasses import dataclass

from minutebook.bot.formats.text import one_line

_LONGEST_SUBJECT = 300
_COMMAND = re.compile(r"[`\"“]?/?(?:minutebook\s+)?clones\s+start\b[:：]?(?P<rest>.*?)[`”]?", re.I | re.S)
_POLITE = (
    r"(?:(?:ok(?:ay)?|so|now|please|thanks|hey|(?:can|could|would|will) you|i['’]d like you to|go(?: and)?),? ){0,4}"
)
_VERB = (
    r"(?:(?:take|have) a look at|look (?:into|at)|dig into|check out|read up on|think (?:about|through)"
    r"|investigate|research|explore|compare|evaluate|assess|analy[sz]e|study|weigh(?: up)?)"
)
_BEHIND = r"in (?:the )?background"
_AFTERWARDS = r"(?:,? (?:please|for (?:me|us)|(?:and|while|then) [^:：.!?\n]{0,100})){0,2}"
_START = rf"(?:^|(?<=[.!?] )){_POLITE}"
_REQUESTS = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"{_START}{_VERB} (?P<named>[^\n]{{1,600}}?),? {_BEHIND}{_AFTERWARDS}(?= ?(?:[:：.!?(]|[-–—] |$))",
        rf"{_START}{_BEHIND},? {_POLITE}{_VERB}(?P<named>(?: [^:：\n]{{1,600}})?)",
        r"^[请請帮幫我你麻烦]{0,5}在?[后後]台[帮幫我]{0,2}(?:研究|调研|调查|調查|比较|比較|评估|評估|看看|看)(?:一下)?"
        r"(?P<named>[^:：。\n]{0,300})",
    )
]
# "Look into why the job hangs in the background" is about the job.
_A_CLAUSE = re.compile(
    r"^(?:why|how|what|whether|if|who|which)\b|\b(?:runs?|running|happens?|happening|playing|is|are)$", re.IGNORECASE
)
_POINTS_BACK = re.compile(
    r"\b(?:these|those|them|both|above|below|following)\b|^(?:this|that|it|each|all)$|[这這那]|以上|上面|以下"
    r"|^(?:\w+['’]s |the |all |our |your |each ){0,2}(?:\w+ )?(?:options?|alternatives|ideas|approaches|candidates)$",
    re.IGNORECASE,
)
_COUNTS = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "两": 2, "三": 3, "四": 4, "五": 5}
_COUNT = re.compile(r"\b(both|two|three|four|five|six|[2-9])\b|([两三四五2-9])[个個种種]", re.IGNORECASE)
_ITEM = re.compile(r"^( {0,8})(?:[-*+•] |(?:\d{1,2}|[A-Za-z])[.)] |\d、|option \w ?[:：.)]) ?(\S.*)", re.I | re.M)
_NUMBERED = re.compile(r"(?:^|(?<=\s))(?:\(?[1-9a-fA-F]\)|[1-9]\.) ")
_OUTSIDE_BRACKETS = r"(?![^()]{0,200}\))"
_SEMICOLON = re.compile(rf"[;；\n]{_OUTSIDE_BRACKETS}")
_COMMA = re.compile(rf"(?:,(?!\d{{3}})|[，、]){_OUTSIDE_BRACKETS}")
_JOINER = re.compile(rf"(?: (?:and|or|vs\.?|versus) |和|或者?|还是){_OUTSIDE_BRACKETS}", re.IGNORECASE)
_CANCEL = re.compile(
    r"(?:please )?(?:(?:cancel|stop|abort)(?: (?:that|it|them|looking|the (?:clones|research|background \w+)))?"
    r"|never ?mind|取消|停止)(?:,? please)?[.!。！]?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Wish:
    # Empty if they are to be found earlier in the thread.
    subjects: tuple[str, ...]
    # How many there are said to be.
    count: int | None = None


def read_wish(text: str) -> Wish | None:
    if command := _COMMAND.fullmatch(text):
        named, rest = command["rest"].strip(), ""
        if not (_POINTS_BACK.search(named) and len(named) < 40):
            return Wish(listed_in(named) or _split(named))
    elif re.search("background|[后後]台", text, re.IGNORECASE):
        found = next(filter(None, (each.search(text[:4000]) for each in _REQUESTS)), None)
        if found is None or _A_CLAUSE.search(found["named"].strip()):
            return None
        named, rest = found["named"].strip(" .!?"), text[found.end() :]
    else:
        return None
    return _wish(named, rest, text)


def _wish(named: str, rest: str, text: str) -> Wish:
    """`named` is what is to be looked into, and `rest` is what follows the request."""
    named, _, within = re.sub(r"^both (?=.* and )", "", named).partition(": ")
    rest = f":{within}" if within else rest.strip()
    if subjects := listed_in(rest):
        return Wish(subjects)
    points_back = not named or _POINTS_BACK.search(named)
    said = _COUNT.search(named) if points_back else None
    word = (said[1] or said[2]).lower() if said else None
    count = (_COUNTS.get(word) or int(word)) if word else None
    given = _split(rest[1:]) if rest.startswith(tuple(":：-–—")) else ()
    if len(given) > 1 or (given and points_back and not count):
        return Wish(given)
    if not points_back:
        return Wish(_split(named))
    bracketed = re.search(r"\(([^()]+)\)", f"{named} {rest[:1000]}")
    guesses = (_split(bracketed[1]) if bracketed else (), _split(rest.lstrip(".!。")))
    return Wish(options_in(text, count) or next((each for each in guesses if len(each) == count), ()), count)


def options_in(text: str, count: int | None) -> tuple[str, ...]:
    """Those that a message plainly lists, if they are as many as were asked for."""
    introduced = re.search(r"(?:: |：)(.{1,1000}?)(?:[.?!](?:\s|$)|[。？]|$)", text[:4000], re.MULTILINE)
    found = listed_in(text) or (_split(introduced[1]) if introduced else ())
    return found if len(found) == (count or max(len(found), 2)) else ()


def listed_in(text: str) -> tuple[str, ...]:
    """The outermost items of a list with bullets or numbers, on several lines or on one."""
    items = _ITEM.findall(text)
    if len(items) > 1:
        least = min(len(indent) for indent, _ in items)
        return _tidy([item for indent, item in items if len(indent) == least])
    numbered = _NUMBERED.split(text)[1:]
    return _tidy([each.partition("\n")[0] for each in numbered]) if len(numbered) > 1 else ()


def _split(text: str) -> tuple[str, ...]:
    text = re.split(r"(?<!vs)[.?!] (?=[A-Z])", text.strip()[:4000])[0]
    if len(pieces := _SEMICOLON.split(text)) > 1:
        return _tidy(pieces)
    *first, last = _COMMA.split(text)
    # In "A, B and C, and D", only the commas part the options.
    closed = first and re.match(r" ?(?:and|or) ", last)
    return _tidy([*first, *([last] if closed else _JOINER.split(last))])


def _tidy(pieces: list[str]) -> tuple[str, ...]:
    bare = (re.sub(r"^(?:and|or) |,? (?:and|or)$|\*\*", "", one_line(each, _LONGEST_SUBJECT)) for each in pieces)
    stripped = (each.rstrip(" ,;.!?。；？").strip() for each in bare)
    first: dict[str, str] = {}
    for each in filter(None, stripped):
        first.setdefault(each.casefold(), each)
    return tuple(first.values())


def calls_it_off(text: str) -> bool:
    return bool(_CANCEL.fullmatch(text))
