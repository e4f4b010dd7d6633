"""A choice as it is typed, and as the pack holds it."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from minutebook.bot.events import NUMBERS
from minutebook.bot.formats.dates import Ambiguous, NoSuchDay, NotADate
from minutebook.bot.formats.questions import read_question
from minutebook.bot.formats.record_lines import labelled
from minutebook.bot.formats.text import narrow, one_line, unquoted
from minutebook.bot.formats.wishes import BULLET

LETTERS = "ABCDEFGHIJ"
FEWEST, MOST, LONGEST = 2, len(LETTERS), 150

_LABEL = re.compile(r"(?:(?<![a-z])(?:options|choices)|[选選][项項]) ?:", re.IGNORECASE)
_END_OF_HEAD = re.compile(r"\?(?!\w*=)|:(?!//|\d)")
_OR = r",? or |,?(?:或者|或是|或|[还還]是)"
# Not inside brackets, nor inside a number.
_OUTSIDE = r"(?![^()]{0,150}\))"
_STRONG = re.compile(rf";{_OUTSIDE}")
_WEAK = re.compile(rf"(?:{_OR}|(?<!\d),|,(?!\d{{3}})|、| [|/] ){_OUTSIDE}", re.IGNORECASE)
_ONE_OF = re.compile(r"\b(?:one|either|which) of(?: \w+){0,4} ?:|(?:[选選]一[个個]?|之一):", re.IGNORECASE)
_IN_THE_PACK = "one of A) "
_BETWEEN_NAMES = re.compile(r"[,;、&+和]| and ", re.IGNORECASE)
# Stands before an option while its details are read, so that a mention in it is not taken for the owner.
_LEAD = "… "
_LONGEST_HEADING = 40
_LETTERS_ALONE = re.compile(r"[A-J](?:(?:\s*[,;、&+和]\s*|,? and |\s+)[A-J]){0,9}[.!。]?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Typed:
    # Empty if only options were given.
    question: str
    options: tuple[str, ...]
    # What followed the options, such as "by friday".
    details: str = ""


def read_choice(text: str, today: date) -> Typed:
    """Raises `Ambiguous` for a date with two readings."""
    head, body = _apart(text)
    lines = [line.strip() for line in body.split("\n") if line.strip()]
    options, details = _without_details(lines, today) if len(lines) > 1 else (lines, "")
    if len(options) == 1:
        options, more = _without_details(_split(_STRONG, options[0]), today)
        details = f"{more} {details}".strip()
    if len(options) == 1:
        options = _split(_WEAK, options[0].rstrip("?？"))
    bare = [unquoted(one_line(_unlisted(each, at)).rstrip(";；,，.。")) for at, each in enumerate(options)]
    return Typed(one_line(head).rstrip(":：,，;； "), tuple(filter(None, bare)), details)


def _apart(text: str) -> tuple[str, str]:
    plain = narrow(text)
    if label := _LABEL.search(plain):
        return text[: label.start()], text[label.end() :]
    if BULLET.match(text):
        return "", text
    if "\n" in text:
        head, _, body = text.partition("\n")
        return head, body
    end = _END_OF_HEAD.search(plain.rstrip("?"))
    return (text[: end.end()], text[end.end() :]) if end else ("", text)


def _split(separator: re.Pattern[str], text: str) -> list[str]:
    cuts = [found.span() for found in separator.finditer(narrow(text))]
    spans = zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)], strict=True)
    return [piece for start, end in spans if (piece := text[start:end].strip())]


def _unlisted(option: str, place: int) -> str:
    """Without the bullet, the number or the letter that its author gave it."""
    letter = LETTERS[place : place + 1] or "-"
    mark = BULLET.match(option) or re.match(rf"(?i:\(?{letter}[.):] +|or +)", narrow(option))
    return option[mark.end() :] if mark else option


def _without_details(pieces: Sequence[str], today: date) -> tuple[list[str], str]:
    options, details = list(pieces), ""
    while options and len(pieces) - len(options) < 4:
        last = options[-1]
        words = _words(last, today)
        # In "ship by monday; ship by friday" the dates are the options.
        if words == last or (words and any(_is_dated(each, today) for each in options[:-1][:MOST])):
            break
        details = f"{last[len(words) :].lstrip(' ,，')} {details}"
        options[-1:] = [words] if words else []
        if words:
            break
    return options, details.strip()


def _words(piece: str, today: date) -> str:
    with suppress(NotADate):
        return read_question(_LEAD + piece, today).text[len(_LEAD) :]
    return piece


def _is_dated(piece: str, today: date) -> bool:
    with suppress(Ambiguous):
        return _words(piece, today) != piece
    return True


def is_misdated(option: str, today: date) -> bool:
    """A closing date that the calendar lacks is left in the last option."""
    try:
        read_question(_LEAD + option, today)
    except (NotADate, Ambiguous) as error:
        return isinstance(error, NoSuchDay)
    return False


def as_a_list(text: str, today: date) -> Typed | None:
    """A proposal that asks a question or says "one of", and then only lists."""
    head, body = _apart(text)
    lead = narrow(text[: len(text) - len(body)]).strip()
    asks = narrow(head).strip().endswith("?")
    if not (asks or _ONE_OF.search(lead) or _LABEL.fullmatch(lead)):
        return None
    # "Do we ship on Fridays? No, never." has its answer.
    if asks and "\n" not in body and not (_LABEL.search(lead) or re.search(f";|{_OR}", narrow(body))):
        return None
    try:
        typed = read_choice(text, today)
    except Ambiguous:
        return None
    if not FEWEST <= len(typed.options) <= MOST or any(map(labelled, typed.options)):
        return None
    # "One of these" says nothing of its own.
    return Typed("", typed.options, typed.details) if _ONE_OF.fullmatch(lead) else typed


def question_for(options: Sequence[str]) -> str:
    """For options that came without one."""
    return f"{', '.join(options[:-1])} or {options[-1]}?"


def as_decision(question: str, published: Sequence[str], winner: str) -> str:
    """The question leaves the pack, so the decision takes its words along, with none of the bot's own.

    The winner leads, since lists and commit subjects show only a text's start. A short heading may stand before it.
    """
    if published and question == question_for(published):
        return winner
    words, wide = question.rstrip(".。:："), unicodedata.east_asian_width(question[-1]) in "WF"
    if len(words) <= _LONGEST_HEADING and not any("QUESTION MARK" in unicodedata.name(each, "") for each in words):
        return f"{words}：{winner}" if wide else f"{words}: {winner}"
    # Brackets beside or inside other brackets are hard to read.
    if "(" in narrow(winner + words):
        return f"{winner}——{words}" if wide else f"{winner} — {words}"
    return f"{winner}（{words}）" if wide else f"{winner} ({words})"


def decides_for(decision: str, option: str) -> bool:
    """Proposals that have been stored may also have the winner after the question."""
    leads = decision == option or decision.startswith(tuple(option + mark for mark in (" (", "（", " — ", "——")))
    return leads or decision.endswith((f" {option}", f"：{option}"))


def as_criteria(options: Sequence[str], criteria: str) -> str:
    """The options go into the question itself, and so are previewed, reviewed and kept in Git with it."""
    listing = "; ".join(f"{letter}) {text}" for letter, text in zip(LETTERS, options, strict=False))
    return f"{criteria}; one of {listing}" if criteria else f"one of {listing}"


def options_in(criteria: str) -> tuple[str, ...]:
    """Empty for an ordinary question."""
    rest, options = f"; {criteria}".partition(f"; {_IN_THE_PACK}")[2], []
    for letter in LETTERS[1:]:
        option, found, rest = rest.partition(f"; {letter}) ")
        options.append(option)
        if not found:
            break
    else:
        options.append(rest)
    return tuple(options) if len(options) >= FEWEST and all(options) else ()


def folded(text: str) -> str:
    """Two options are the same if this is."""
    return one_line(narrow(unquoted(text.strip()))).casefold().rstrip(".。")


def is_only_letters(text: str) -> bool:
    """Such as "B", or "a and c"."""
    return bool(_LETTERS_ALONE.fullmatch(narrow(text)))


def named_exactly(text: str, options: Sequence[str]) -> list[int]:
    """The places, if the text is nothing but options' letters, numbers or whole names, and each can mean only one."""
    # "+1" agrees with someone.
    if _BETWEEN_NAMES.match(narrow(text)):
        return []
    places: list[int] = []
    for name, fits in readings(text, options):
        if len(fits) != 1 or fits != _called(folded(name).rstrip("!"), options):
            return []
        places += fits
    return list(dict.fromkeys(places))


def readings(text: str, options: Sequence[str]) -> list[tuple[str, set[int]]]:
    """Each thing that the text names, with the places that it could mean. An empty option has been taken out."""
    for names in ([text], _split(_BETWEEN_NAMES, text), _BETWEEN_NAMES.sub(" ", narrow(text)).split()):
        found = [(name, _places(folded(name).rstrip("!"), options)) for name in names[: 3 * MOST]]
        if found and all(places for _, places in found):
            return found
    return [(name, _places(folded(name), options)) for name in _split(_BETWEEN_NAMES, text)[: 3 * MOST] or [text]]


def _called(name: str, options: Sequence[str]) -> set[int]:
    return {
        place
        for place, text in enumerate(map(folded, options))
        if text and name in (text, text.rstrip("!"), LETTERS[place].lower(), str(place + 1), NUMBERS[place])
    }


def _places(name: str, options: Sequence[str]) -> set[int]:
    exact = _called(name, options)
    # One letter or a number is never a part of a name: it may be meant for an option that is not there.
    if exact or len(name) < 2 or name.isdecimal():
        return exact
    part = re.compile(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])")
    return {place for place, text in enumerate(options) if part.search(folded(text))}
