"""People's text on its way in, and the words in it that carry meaning."""

import re
import unicodedata

from minutebook.bot.formats.tokens import without_secrets
from minutebook.storage.search.words import words

# Control characters, lone surrogates, direction overrides and noncharacters. None is ever meant as
# text, and each breaks or disguises something further on: a database, a terminal, a card.
_UNWANTED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufdd0-\ufdef]")
# Letters and signs that draw nothing. Between two Braille cells, the blank one is a space.
_BLANKS = re.compile("(?P<braille>(?<=[\u2801-\u28ff])\u2800(?=[\u2801-\u28ff]))|[\u115f\u1160\u2800\u3164\uffa0]+")
# Unicode's other default-ignorable characters. A run of them can spell anything.
_IGNORABLE = (
    "\xad\u034f\u061c\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060-\u206f\ufe00-\ufe0f\ufeff\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_FLAGS = "|".join("".join(chr(0xE0000 + ord(each)) for each in f"gb{land}\x7f") for land in ("eng", "sct", "wls"))
# What real writing needs: a flag's tags, a keycap, and one joiner, selector or mark after a letter or an emoji.
_UNSEEN = re.compile(
    f"(?=[{_IGNORABLE}])(?P<kept>(?<=\U0001f3f4)(?:{_FLAGS})|(?<=[0-9#*©®])\ufe0f|(?<=[^\x00-\u02ff\\s])"
    "(?:\ufe0f\u200d|[\u034f\u061c\u180b-\u180f\u200b-\u200f\ufe00-\ufe0f]|(?<=[\u3400-\U0003ffff])[\U000e0100-\U000e011f]))?"
    f"[{_IGNORABLE}]*"
)
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# What a Chinese or Japanese keyboard gives for letters, digits and signs, and the spaces that come with pasted text.
_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys((0xA0, 0x202F, 0x3000), 0x20)
_LETTERS = {code: plain for code, plain in _SIGNS.items() if chr(plain).isalnum() or chr(plain) in " #"}
_QUOTES = {'"': '"', "“": "”", "„": "“", "‘": "’", "«": "»", "「": "」", "『": "』"}


def clean(text: str) -> str:
    text = _UNWANTED.sub("", _LINE_END.sub("\n", text))
    return without_secrets(text if text.isascii() else _visible(text)).strip()


def _visible(text: str) -> str:
    """Without what no card can show, and so no voter can read."""
    text = _BLANKS.sub(lambda found: found["braille"] or " ", text)
    return _UNSEEN.sub(lambda found: found["kept"] or "", text)


def one_line(text: str, limit: int = 0) -> str:
    text = " ".join(text.split())
    return text[: limit - 1].rstrip() + "…" if 0 < limit < len(text) else text


def narrow(text: str, *, signs: bool = True) -> str:
    """In ASCII's forms, character for character, so a match in it has the same place in the text as typed."""
    return text if text.isascii() else text.translate(_SIGNS if signs else _LETTERS)


def unquoted(text: str) -> str:
    """Without the quotation marks that stand around the whole."""
    closing, inside = _QUOTES.get(text[:1]), text[1:-1]
    if closing and text.endswith(closing) and inside.strip() and text[0] not in inside and closing not in inside:
        return inside.strip()
    return text


def terms(text: str) -> frozenset[str]:
    """Roughly stemmed content words. Chinese, Japanese and Korean give pairs of characters instead."""
    return frozenset(words(text))


def slug(name: str) -> str:
    """Safe in a path and in a Git ref. Other scripts are spelt in Latin letters. Empty if it has no letter or digit."""
    from slugify import slugify

    # Signs are settled first, so that a name in plain or accented letters gives the slug that its folder has.
    letters = unicodedata.normalize("NFKC", name.casefold())
    letters = "".join(
        each if each.isalnum() or unicodedata.category(each)[0] == "M" else " " * (each.isascii() or each.isspace())
        for each in letters
    )
    return slugify(letters, max_length=36, backend="text-unidecode")
