"""Telling a command from a sentence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from minutebook.bot import commands
from minutebook.bot.commands import near_misses
from minutebook.bot.commands.assent import ASSENT
from minutebook.bot.commands.declare import Declared, Form
from minutebook.bot.commands.spelling import spellings, unformatted
from minutebook.bot.formats.text import narrow, unquoted
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.wording import help as wording

# Chinese has no spaces, so a Chinese name is a command only where something other than more Chinese follows it.
_HEAD = re.compile(
    r"(?P<slash>/)?(?P<word>[A-Za-z]{1,30}(?=$|[\s:.!?。“「]|[\u3040-\u9fff])"
    r"|[\u4e00-\u9fff]{2,4}(?=$|[\s:.!。“「]|#?[PpQq]\d))"
)
_UMBRELLA = re.compile(r"/minutebook(?:\s+|$)", re.IGNORECASE)
# Words before a command that leave no doubt. "Please approve P4" may be said to a colleague, so it is not here.
_LEAD_IN = re.compile(
    r"(?:(?:ok|so|please|I|I['’]d like to|I want to),? ){1,3}(?=propose(?: ?:| that | we ))"
    r"|I (?=(?:approve|withdraw) #?P\d|reject #?P\d{1,9}(?:[.!]?$| ?:|,? because ))"
    r"|我(?=(?:批[准準]|反[对對]) ?#?P\d|提[议議]:)",
    re.IGNORECASE,
)
_ONLY_IDS = re.compile(r"#?[PDQBr]\d{1,9}(?:(?:,? and |, ?| )#?[PDQBr]\d{1,9}){0,9}[.!]?", re.IGNORECASE)
# The arguments that hold someone's own words, which are kept as typed.
_OWN_WORDS = ("text", "name", "place")
_MOST_FORMS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Parsed:
    name: str
    form: Form
    arguments: Mapping[str, str | None]
    explicit: bool


class NearMiss(Refused):
    """It can only be a mistyped command. `command` is the one meant, with the person's own words kept."""

    def __init__(self, reply: Reply, command: str | None) -> None:
        super().__init__(reply)
        self.command = command


@cache
def _by_word() -> dict[str, Declared]:
    return {word: each for each in commands.declared() for word in (each.name, *each.aliases)}


@cache
def _words() -> frozenset[str]:
    return frozenset(_by_word())


@cache
def _phrases() -> list[tuple[str, Form, re.Pattern[str]]]:
    forms = ((each.name, form) for each in commands.declared() for form in each.forms)
    return [(name, form, re.compile(each, re.IGNORECASE | re.DOTALL)) for name, form in forms for each in form.phrases]


def find(word: str) -> Declared | None:
    return _by_word().get(word.lower())


def nearest(word: str) -> str | None:
    return next(iter(get_close_matches(word.lower(), _by_word(), n=1, cutoff=0.75)), None)


def usage(command: Declared) -> list[wording.Form]:
    return [(form.example, form.summary) for form in command.forms]


def parse(text: str, *, explicit: bool = False) -> Parsed | None:
    """None for conversation. Raises `Refused` for what can only be a mistyped command."""
    text = unformatted(unquoted(text.strip()))
    plain = narrow(text)
    if lead := _UMBRELLA.match(plain) or _LEAD_IN.match(plain):
        text, plain, explicit = text[lead.end() :], plain[lead.end() :], explicit or lead.re is _UMBRELLA
    if explicit and not text:
        text = plain = "help"
    head = _HEAD.match(plain)
    command, rest = (find(head["word"]), text[head.end() :].strip()) if head else (None, "")
    slashed = bool(head and head["slash"])
    if command and (parsed := _fitting(command, rest, explicit or slashed)):
        return parsed
    for name, form, phrase in _phrases():
        if found := phrase.fullmatch(plain):
            return Parsed(name, form, _arguments(found, text), explicit)
    plain = plain.removeprefix("/")
    if same := near_misses.same_as(plain):
        return parse(same, explicit=explicit or slashed)
    if meant := near_misses.meant(plain):
        raise NearMiss(wording.did_you_mean(meant), near_misses.filled(meant, text))
    if not (explicit or slashed) and (found := ASSENT.strict.fullmatch(plain)):
        return Parsed("assent", ASSENT, found.groupdict(), False)
    if command and (explicit or slashed or _ONLY_IDS.fullmatch(narrow(rest))):
        raise Refused(_misused(command, plain))
    if head and not command and head["word"].isascii():
        _refuse_if_mistyped(head["word"], rest, explicit=explicit, slashed=slashed)
    elif explicit:
        raise Refused(wording.unknown(text.split()[0], None))
    return None


def _fitting(command: Declared, rest: str, explicit: bool) -> Parsed | None:
    for spelling, typed in spellings(rest):
        for form in command.forms:
            if found := (form.loose if explicit else form.strict).fullmatch(spelling):
                return Parsed(command.name, form, _arguments(found, typed), explicit)
    return None


def _arguments(found: re.Match[str], typed: str) -> dict[str, str | None]:
    return {
        name: typed[slice(*found.span(name))] if value and name in _OWN_WORDS else value
        for name, value in found.groupdict().items()
    }


def _closest(command: Declared, text: str) -> list[wording.Form]:
    forms = dict(usage(command))
    closest = get_close_matches(text[:60].lower(), forms, n=_MOST_FORMS_SHOWN, cutoff=0)
    return [form for form in forms.items() if form[0] in closest]


def _misused(command: Declared, text: str) -> Reply:
    shown = _closest(command, text)
    return wording.misused(command.name, shown, more=len(command.forms) > len(shown))


def hint_for(text: str) -> str:
    """For conversation that begins with a command's name, where there is no model to read it."""
    plain = narrow(unformatted(unquoted(text.strip())))
    command = find(head["word"]) if (head := _HEAD.match(plain)) else None
    return wording.if_meant(command.name, _closest(command, plain)) if command else ""


def _refuse_if_mistyped(word: str, rest: str, *, explicit: bool, slashed: bool) -> None:
    if explicit or slashed or _ONLY_IDS.fullmatch(narrow(rest)):
        guess = nearest(word)
    else:
        guess = near_misses.misspelt(word.lower(), _words())
        guess = guess if guess and _fitting(_by_word()[guess], rest, False) else None
    # "/var is full again" is about a folder.
    if explicit or guess or (slashed and len(rest.split()) < 2):
        raise NearMiss(
            wording.unknown(word, guess, rest),
            guess and f"{guess}{'' if rest.startswith((':', '：')) else ' '}{rest}".strip(),
        )


def intended(text: str) -> tuple[str | None, Mapping[str, str | None]]:
    """The name and arguments of the command that the text is, or plainly was meant to be."""
    try:
        parsed = parse(text)
    except Refused:
        meant = near_misses.meant(narrow(text))
        return intended(meant.removesuffix(" REASON").removesuffix(" P…")) if meant and meant != text else (None, {})
    return (parsed.name, parsed.arguments) if parsed else (None, {})


def is_command(text: str) -> bool:
    try:
        parsed = parse(text)
    except Refused:
        return True
    return parsed is not None and parsed.form is not ASSENT
