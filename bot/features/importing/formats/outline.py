"""The lines and headings of a document that only roughly follows Markdown.

A CommonMark parser would not do: it sees no list in "• this", no heading in "##That" or "【这个】", and
code in whatever was pasted with an indent.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from minutebook.bot.formats.comments import ENDS, uncommented, without_anchor

# The level of a heading that is only bold, bracketed or plain: below every marked one.
UNMARKED = 7
# The time goes by the line, not by the byte. The largest pack, wrapped at 80 columns, has half as many.
MOST_LINES = 100_000

BULLET = re.compile(
    r"(?:[-+*–—]\s++|-(?=[^\W\d_])|[•◦▪▫■□●○‣⁃·・►▶➢➤→✓✔☐－＊\uf0a7\uf0b7]\s*+"
    r"|[①-⑳]\s*+|[(（]\d{1,4}[)）]\s*+"
    r"|\d{1,4}(?:[.)．](?:\s++|(?=[^\x00-\x7f\d]))|[、）]\s*+)"
    r"|[a-z][.)]\s++|[一二三四五六七八九十]{1,3}、\s*+|[-+*]\Z)"
)
IMAGE = re.compile(r"!\[[^][]*+\]\([^()]*+\)")
_INVISIBLE = str.maketrans(dict.fromkeys("\ufeff\u200b\u2060\u00ad\f") | dict.fromkeys("\u00a0\u202f", " "))
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")
_MAY_COMMENT = re.compile(r"<!--|\{/\*|\]:")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[^`]*+")
_RULE = re.compile(r"([-=_*~—─])(?: ?\1){2,}+")
_MARKED = re.compile(r"(#{1,6}+)(?!\d)\s*+(.+)|(={1,6}+) (.+)|h([1-6])\. (.+)")
_EMPHASISED = re.compile(r"(?:\*\*([^*]++)\*\*|__([^_]++)__|\*([^*\s][^*]*+)\*|【([^】]++)】|\[([^]]{2,}+)\])[:：]?")
_SENTENCE_END = tuple(".!?。！？;；")
_LINK = re.compile(r"!?\[([^][]*+)\]\(([^()]*+)\)")


class TooManyLines(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it has more than {MOST_LINES:,} lines; import it in parts")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    indent: int
    # Without its indent or a heading's marks. Empty for a blank line or a ruled one.
    text: str
    # 0 unless it is a heading.
    level: int = 0
    code: bool = False
    comment: bool = False


def split_front_matter(text: str) -> tuple[list[Line], list[Line]]:
    """The lines between the `---` marks that open a file, if it has them, and the lines of the rest."""
    written = re.split(r"\r\n?|\n", _COLOUR.sub("", text).translate(_INVISIBLE).rstrip(), maxsplit=MOST_LINES)
    if len(written) > MOST_LINES:
        raise TooManyLines
    lines = []
    for number, raw in enumerate(written, 1):
        line = raw.rstrip()
        content = line.lstrip()
        lines.append(Line(number, len(line[: len(line) - len(content)].expandtabs(4)), content))
    filled = [line for line in lines if line.text]
    if len(filled) > 1 and filled[0].text in ("---", "+++") and re.match(r"[\w\"'-]+ ?[:=]|# ", filled[1].text):
        end = next((line.number for line in filled[1:] if line.text in (filled[0].text, "...")), None)
        if end and not any(line.text.startswith("##") for line in lines[:end]):
            return lines[filled[0].number : end - 1], _marked_up(lines[end:])
    return [], _marked_up(lines)


def _marked_up(lines: list[Line]) -> list[Line]:
    # A fence or comment that is never closed must not swallow the sections below it.
    last_end = {
        mark: max((index for index, line in enumerate(lines) if mark in line.text), default=0)
        for mark in ("```", "~~~", *ENDS.values())
    }
    result: list[Line] = []
    closer = awaited = ""
    for index, written in enumerate(lines):
        line = written
        if not closer and (awaited or _MAY_COMMENT.search(line.text)):
            text, awaited = uncommented(line.text, awaited, {end for end in ENDS.values() if index < last_end[end]})
            line = replace(line, text=text) if text else replace(line, comment=True)
        if line.comment:
            result.append(line)
        elif closer:
            closer = "" if line.text.startswith(closer) and not line.text.strip(closer) else closer
            result.append(replace(line, code=True))
        elif (fence := _FENCE.fullmatch(line.text)) and index < last_end[fence[1][:3]]:
            closer = fence[1]
            result.append(replace(line, code=True))
        elif _RULE.fullmatch(line.text):
            if result and line.text[0] in "=-" and " " not in line.text and _can_be_underlined(result[-2:]):
                level = 1 if line.text[0] == "=" else 2
                result[-1] = replace(result[-1], text=without_anchor(result[-1].text), level=level)
            result.append(replace(line, text=""))
        else:
            result.append(_as_heading(line))
    return result


def _can_be_underlined(lines: list[Line]) -> bool:
    """More often than not, dashes under a sentence or a list are a ruled line."""
    line = lines[-1]
    if line.code or line.comment or 0 < line.level < UNMARKED or line.text.endswith(_SENTENCE_END):
        return False
    if BULLET.match(line.text) and (not line.text[0].isdigit() or (len(lines) > 1 and lines[0].text)):
        return False
    return bool(line.text) and not re.search(r"[:：].", line.text.strip("*_"))


def _as_heading(line: Line) -> Line:
    if marked := _MARKED.fullmatch(line.text):
        mark, text = filter(None, marked.groups())
        text = without_anchor(text)
        bare = text.rstrip("#=")
        text = bare.rstrip() if bare.endswith(" ") else text
        return replace(line, text=text, level=int(mark) if mark.isdigit() else len(mark))
    if emphasised := _EMPHASISED.fullmatch(line.text):
        text = "".join(filter(None, emphasised.groups())).strip()
        if not text.endswith(_SENTENCE_END) and not re.search(r"[:：].", text):
            return replace(line, text=text, level=UNMARKED)
    return line


# A line is asked in turn whether it is each kind of label.
@lru_cache(maxsize=64)
def words(text: str) -> str:
    """Only the words, in lower case: what is left of a label without its numbering, marks and emoji."""
    text = unicodedata.normalize("NFKC", without_links(text)).casefold()
    text = re.sub(r"\A\W*+(?:[ivx]{1,4}|[a-e]|[一二三四五六七八九十]{1,3})[.)、]", "", text)
    return " ".join(re.findall(r"[^\W\d_]+", text))


def without_links(text: str) -> str:
    return _LINK.sub(r"\1", text)


def read_field(text: str) -> tuple[str, str]:
    """The words of the label and the value, in a line such as "- **Owner:** Kim". Else two empty strings."""
    found = re.match(r"([^:：]{1,40}+)[:：](?:[*_]{1,2}+(?=\s|\Z))?", text)
    return (words(found[1]), text[found.end() :].strip()) if found else ("", "")


def cells(line: Line) -> list[str]:
    """The cells of a table's row. None in any other line, or in the row of dashes."""
    if line.code or not line.text.startswith("|") or not line.text.strip("|-: "):
        return []
    row = line.text[1:].removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row)]


def joined(lines: Iterable[Line], margin: int = 0) -> str:
    """The lines as one text, without the breaks that an editor's wrapping put into sentences."""
    parts: list[str] = []
    previous = Line(0, 0, "")
    for line in lines:
        if _continues(previous, line):
            parts.append(line.text if _is_wide(previous.text[-1]) and _is_wide(line.text[0]) else f" {line.text}")
        elif line.text or previous.text or line.code:
            text = f"{line.text.rstrip(':：')}:" if line.level else line.text
            parts.append("\n" + (text and " " * (line.indent - margin) + text))
        previous = line
    return "".join(parts).strip()


def _continues(previous: Line, line: Line) -> bool:
    if not (_is_prose(previous) and _is_prose(line)):
        return False
    return not BULLET.match(line.text) and not re.match(r"[*_]*+\w++[*_]*+(?::[*_]*+ |：)", line.text)


def _is_prose(line: Line) -> bool:
    return bool(line.text) and not (line.code or line.level or line.text[0] in "|>")


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"
