"""Reading "tell #backend that …" and the other ways of asking for a message to be carried."""

import re
from dataclasses import dataclass

# A channel's name, or the link to a message in a thread.
PLACE = r"(?P<place>#(?!\d+\b)[^\s,，：「]{1,200}?|https?://\S{1,500}?)"
_GAP = r"(?:[:,.]?\s+|\s*[：，]\s*)"
_WORDS = r"(?:that\s+)?(?P<text>\S.*)"
# "Tell them about this" names a subject, and leaves the words to the bot.
_SUBJECT = r"(?:about|what we|what was|(?:this|that|it)\W*$)"
_THE = r"(?:(?:the )?(?:team|people|folks|everyone) in |the |this thread:? )?"
TELL = rf"{_THE}{PLACE}(?: channel| team)?{_GAP}(?!{_SUBJECT}){_WORDS}"

_POLITE = r"(?:(?:hey|hi|ok|okay|please|also|(?:can|could|would|will) you),? ){0,3}"
_FORMS = tuple(
    re.compile(form, re.IGNORECASE | re.DOTALL)
    for form in (
        rf"{_POLITE}let {_THE}{PLACE}(?: channel| team)? know{_GAP}{_WORDS}",
        rf"{_POLITE}(?:tell|inform|notify|remind|(?P<ask>ask)|(?:post|say|announce|write) (?:in|to)) "
        rf"{_THE}{PLACE}(?: channel| team)?{_GAP}{_WORDS}",
        rf"{_POLITE}(?:post|send|say) [\"“](?P<text>[^\"”]+)[\"”] (?:in|to) {PLACE}[.?!]?",
        rf"(?:请|請|帮我|幫我){{0,2}}(?:告诉|告訴|通知|转告|轉告)\s*{PLACE}{_GAP}(?P<text>\S.*)",
        rf"{PLACE}\s*に\s*「(?P<text>[^」]+)」と(?:伝えて|知らせて)(?:ください)?。?",
    )
)
_A_REQUEST = re.compile(r"(?:(?:hey|hi|ok|okay|please|also),? ){0,3}(?:can|could|would|will) you", re.IGNORECASE)
_ONLY_A_SUBJECT = re.compile(_SUBJECT, re.IGNORECASE)
_YES = re.compile(
    r"(?:(?:yes|yep|ok|okay)\W*)?(?:please\W*)?(?:(?:send|post)(?: it)?|go ahead)?(?:\W*please)?\W*", re.I
)


@dataclass(frozen=True, slots=True)
class Errand:
    place: str
    text: str
    # The text only says what the message should be about.
    to_write: bool


def read_errand(text: str) -> Errand | None:
    if "#" not in text and "://" not in text:
        return None
    for form in _FORMS:
        if found := form.fullmatch(text):
            words, asks = found["text"], found.groupdict().get("ask")
            if _A_REQUEST.match(text) and not asks:
                words = words.removesuffix("?")
            if asks and re.match(r"(?i)(?:if|whether|to|for|about)\b", words):
                words = f"I'm asking {'you ' * words.lower().startswith(('to', 'for'))}{words}"
            return Errand(found["place"], words, _ONLY_A_SUBJECT.match(words) is not None)
    return None


def says_yes(text: str) -> bool:
    return len(text) < 30 and text[:1].isalpha() and _YES.fullmatch(text) is not None
