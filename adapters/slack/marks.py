"""Slack's marks and emoji names, as Markdown and Unicode."""

import re
from functools import cache

_PIECE = re.compile(
    r"(?P<kept>```.+?```|`[^`\n]+`|<[^<>\n]+>|https?://\S+)"
    # Slack sees a mark only at a word's edge, and within a line.
    r"|(?<![^\W_])(?<![\\/])(?P<mark>(?<!\*)\*|(?<!~)~)(?!\s)"
    r"(?P<inside>(?:`[^`\n]+`|<[^<>\n]+>|(?!(?P=mark))[^\n]){1,1000}+)(?<!\s)(?P=mark)(?![^\W_]|(?P=mark))"
    r"|(?<![A-Za-z0-9:])(?P<names>(?::[a-z0-9_+-]{1,80}:){1,100})(?![A-Za-z0-9])",
    re.DOTALL,
)
_NAME = re.compile(r":([^:]+):(?::skin-tone-([2-6]):)?")
_FLAG = re.compile(r"flag-([a-z]{2})")
_SLACKS_OWN = {"simple_smile": "slightly_smiling_face", "face_palm": "facepalm", "the_horns": "metal"}


def as_markdown(text: str) -> str:
    """Code, tags and addresses stay as they are. So does `_this_`, which means the same in both."""
    return _PIECE.sub(_converted, text)


def _converted(piece: re.Match[str]) -> str:
    if mark := piece["mark"]:
        return 2 * mark + as_markdown(piece["inside"]) + 2 * mark
    return piece["kept"] or _NAME.sub(_emoji, piece["names"])


def _emoji(found: re.Match[str]) -> str:
    """A workspace's own emoji keeps its name."""
    if flag := _FLAG.fullmatch(found[1]):
        return "".join(chr(ord("🇦") + ord(letter) - ord("a")) for letter in flag[1])
    name = found[1].replace("-", "_")
    sign = _by_name().get(name) or _by_name().get(_SLACKS_OWN.get(name) or name.removeprefix("large_"))
    if sign and found[2]:
        return sign[0] + chr(ord("🏻") + int(found[2]) - 2) + sign[1:].removeprefix("\ufe0f")
    return sign or found[0]


@cache
def _by_name() -> dict[str, str]:
    import emoji

    whole = {sign: data for sign, data in emoji.EMOJI_DATA.items() if data["status"] <= emoji.STATUS["fully_qualified"]}
    names = {data["en"]: sign for sign, data in whole.items()}
    # Where the two differ, Slack's name is the alias.
    names |= {alias: sign for sign, data in whole.items() for alias in data.get("alias", ())}
    return {name.strip(":").lower().replace("-", "_"): sign for name, sign in names.items()}
