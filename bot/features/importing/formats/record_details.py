"""All that a decision record says besides its title and status. What is not understood is kept as context."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise

from minutebook.bot.features.importing.formats.outline import IMAGE, UNMARKED, Line, cells, read_field, words
from minutebook.bot.features.importing.formats.record_options import Option, chosen_among, prose, read_options
from minutebook.bot.features.importing.formats.record_sections import DECISION, STATUS, is_section
from minutebook.bot.formats.dates import read_date

_DATE = re.compile(r"(?:decision )?date|decided(?: on)?|datum|fecha|data|дата|日期|日付|날짜")
_REASONS = re.compile(
    r"(?:decision )?(?:drivers|rationale)|reasons?|reasoning|justification|motivation|why|begründung|raisons?"
    r"|justificación|justificativa|motivazione|обоснование|理由|原因|이유|근거"
)
_CONSEQUENCES = re.compile(
    r"(?:\w+ )?(?:cons[eé]quences|konsequenzen|consecuencias|consequências|conseguenze|gevolgen)(?: \w+tiv\w+)?"
    r"|последствия|[后後]果|影[响響]|結果|결과"
)
# A list of alternatives leaves out what was chosen. A list of options has it.
_ALTERNATIVES = re.compile(
    r"(?:\w+ )?(?:alternati(?:ves?|ven|vas)|alternatieven|альтернативы)(?: \w+)?|(?:other|rejected) options(?: \w+)?"
    r"|[备備][选選]方案|替代方案|代替案|대안"
)
_OPTIONS = re.compile(
    r"(?:\w+ )?(?:options|optionen|opciones|opções|opzioni|opties|варианты)(?: \w+)?|pros and cons.*"
    r"|.{0,4}(?:[选選][项項]|[选選]方案|選択肢)|선택지"
)
_CHOSEN = re.compile(r"[*_]*+chosen (?:option|solution)s?[*_]*+:[*_]*+\s*+", re.IGNORECASE)
_BECAUSE = re.compile(r'"[^"\n]*+"|“[^“”\n]*+”|(?P<because>,?(?<!\s)\s++because\b:?)')
_ARGUMENT = re.compile(r"[-*+] (?:good|bad|neutral), because", re.IGNORECASE)
_BELOW = re.compile(r" ?\((?:see|as shown|details) below\)|[,;] see below(?=\.?$)", re.IGNORECASE | re.MULTILINE)
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?!\d)")


@dataclass(frozen=True, slots=True)
class Details:
    decision: str = ""
    why: str = ""
    instead_of: tuple[str, ...] = ()
    context: str = ""
    decided: date | None = None


@dataclass(slots=True, eq=False)
class _Part:
    heading: Line
    lines: list[Line] = field(default_factory=list)

    def named(self, *names: re.Pattern[str]) -> bool:
        return any(name.fullmatch(words(self.heading.text)) for name in names)

    @property
    def labelled(self) -> str:
        body = prose(self.lines)
        return paragraphs(f"{self.heading.text.rstrip(':：')}:", body) if body and self.heading.text else body


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def read_details(name: str, front: list[Line], lines: list[Line], decision: list[Line], status: list[Line]) -> Details:
    """`lines` is the body without its title. `decision` and `status` are the lines that say those."""
    parts = _parts(lines)
    decided, dated = _date(name, front, parts, status)
    weighing = [part for part in parts if part.named(_OPTIONS, _ALTERNATIVES)]
    reasons = [part for part in parts if part.named(_REASONS, _CONSEQUENCES)]
    apart = {line.number for part in (*weighing, *reasons) for line in (part.heading, *part.lines)}
    apart |= {line.number for line in decision if not line.code and IMAGE.fullmatch(line.text)}
    decision = [line for line in decision if line.number not in apart]
    said, because = _split_choice(prose(decision))
    used = {line.number for line in (*decision, *status)} - apart | {dated}
    for part in parts:
        part.lines = [line for line in part.lines if line.number not in used]

    options, remarks = read_options([part.lines for part in weighing])
    only_others = all(part.named(_ALTERNATIVES) for part in weighing)
    chosen = chosen_among(options, said, named=because is not None) if because is not None or not only_others else []
    if not (chosen or only_others):
        # To call them all rejected would be false of one.
        options, remarks, weighing = [], [], []
    elif only_others and not options:
        options, remarks = [Option(remark) for remark in remarks], []
    placed = {*weighing, *reasons}
    rest = [part for part in parts if part not in placed]
    return Details(
        _BELOW.sub("", said),
        _BELOW.sub("", paragraphs(because or "", *_merits(chosen, said), *(part.labelled for part in reasons))),
        tuple(option.text for option in options if option not in chosen),
        paragraphs(*(prose(p.lines) if _is_context(p) else p.labelled for p in rest), *remarks),
        decided,
    )


def _is_context(part: _Part) -> bool:
    return words(part.heading.text).startswith(("context", "kontext", "background", "背景"))


def _merits(chosen: Sequence[Option], said: str) -> Iterator[str]:
    for option in chosen:
        if len(chosen) == 1 and words(option.name) in words(said):
            yield option.notes
        else:
            yield option.text


def _parts(lines: list[Line]) -> list[_Part]:
    parts = [_Part(Line(0, 0, "", UNMARKED))]
    for index, line in enumerate(lines):
        above, part = parts[-1], _Part(line)
        known = is_section(line) or part.named(_REASONS, _OPTIONS, _ALTERNATIVES, _DATE)
        # An option may have consequences of its own.
        nested = above.named(_OPTIONS, _ALTERNATIVES) and not part.named(DECISION, _OPTIONS, _ALTERNATIVES)
        is_peer = line.level <= above.heading.level and (line.level < UNMARKED or known)
        if line.level and is_peer and nested and not known and _opens_with_argument(lines, index + 1):
            # An option's heading, with one mark too few.
            above.lines.append(replace(line, level=above.heading.level + 1))
        elif line.level and (is_peer or (known and not nested)):
            parts.append(part)
        else:
            above.lines.append(line)
    return parts


def _opens_with_argument(lines: list[Line], start: int) -> bool:
    return any(_ARGUMENT.match(line.text) for line in lines[start : start + 2])


def _split_choice(decision: str) -> tuple[str, str | None]:
    """MADR's 'Chosen option: "X", because Y' as X and Y. In any other form there is no Y."""
    if not (label := _CHOSEN.match(decision)):
        return decision, None
    first, *later = decision[label.end() :].split("\n\n")
    because = next((found for found in _BECAUSE.finditer(first) if found["because"]), None)
    choice, reason = (first[: because.start()], first[because.end() :].strip()) if because else (first, "")
    if because and not reason and later:
        reason = later.pop(0)
    if quoted := re.fullmatch(r'["“]([^"“”]+?),?["”]\.?', choice.strip()):
        choice = quoted[1]
    return paragraphs(choice, *later), reason


def _date(name: str, front: list[Line], parts: list[_Part], status: list[Line]) -> tuple[date | None, int]:
    """The record's date, and the number of the line that says no more than that."""
    top = [*front, *parts[0].lines, *(line for part in parts if part.named(STATUS) for line in part.lines)]
    written = [(line.text, line.number) for part in parts if part.named(_DATE) for line in part.lines]
    for line in top:
        pieces = re.split(r" [·•|] ", re.sub(r"\Adate ?=", "date:", line.text))
        fields = map(read_field, pieces)
        written += [(value, line.number * (len(pieces) == 1)) for label, value in fields if _DATE.fullmatch(label)]
    for row, below in pairwise([*filter(None, map(cells, top)), []]):
        for column in (column for column, cell in enumerate(row) if _DATE.fullmatch(words(cell))):
            written += [(cell, 0) for cell in (*row[column + 1 : column + 2], *below[column : column + 1])]
    for text, number in written:
        with suppress(ValueError):
            # With no year, or no day, any date would be made up.
            if re.search(r"\d{4}", text) and len(re.findall(r"\d+", text)) > 1:
                return read_date(text, date.min), number
    for text in (*(text for text, _ in written), *(line.text for line in reversed(status)), name):
        with suppress(ValueError):
            if found := _DAY.search(re.sub(r"\]\([^()]*+\)", "", text)):
                return date(*map(int, found.groups())), 0
    return None, 0
