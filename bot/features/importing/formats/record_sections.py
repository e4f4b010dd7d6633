"""The sections of a decision record, under the names that the common templates give them."""

import re
from dataclasses import replace

from minutebook.bot.features.importing.formats.outline import UNMARKED, Line, read_field, words

STATUS = re.compile(
    r"(?:current |decision |adr )?(?:status|state)|statut|[ée]tat|estado|estatus|situação|stato|zustand|статус"
    r"|状[态態]|狀態|ステータス|상태"
)
DECISION = re.compile(
    r"(?:the |our |final )?(?:decision(?: outcome| made"
    r"| and \w+)?|outcome|resolution|chosen (?:option|solution))"
    r"|entscheidung(?:sergebnis)?|ergebnis der entscheidung|beschluss|besluit|beslissing|(?:принятое )?решение"
    r"|(?:r[ée]sultat de la |resultado d(?:e la|a) |esito della )?(?:décision|decisi[óo]n|decisão|decisione)"
    r"(?: prise| tomada| presa)?|(?:option|solution) (?:retenue|choisie)"
    r"|[决決][策定议議](?:[结結]果|[内內]容|事項)?|[结結][论論]|결정(?: ?사항)?"
)
LESSER_DECISION = re.compile(r"decisions|décisions|(?:proposed )?solution|proposal|summary")
CONTEXT = re.compile(
    r"context.*|background|problem.*|(?:considered )?(?:options|alternatives).*|背景|上下文"
    r"|kontext.*|hintergrund|contesto.*|achtergrond|контекст.*|コンテキスト|文脈|배경|맥락"
)
AFTERMATH = re.compile(
    r"(?:\w+ )?consequences|confirmation|validation|pros and cons.*"
    r"|more information|links|references|[后後]果|影[响響]|結果|결과|последствия|liens"
    r"|(?:\w+ )?(?:conséquences|konsequenzen|consecuencias|consequências|conseguenze|gevolgen)(?: \w+tiv\w+)?"
)


def labelled(line: Line) -> Line:
    """A section's name on a line of its own is a heading, marked or not."""
    if line.level or line.code or len(line.text) > 40 or not line.text[:1].isalpha() or line.text.endswith("."):
        return line
    label = words(line.text)
    known = any(pattern.fullmatch(label) for pattern in (STATUS, DECISION, AFTERMATH)) or label == "context"
    return replace(line, level=UNMARKED) if known and not re.search(r"[:：].", line.text) else line


def is_section(line: Line) -> bool:
    label = read_field(line.text)[0] or words(line.text)
    patterns = (STATUS, CONTEXT, DECISION, AFTERMATH)
    return bool(line.level) and any(pattern.fullmatch(label) for pattern in patterns)


def section_lines(lines: list[Line], name: re.Pattern[str]) -> list[Line]:
    for index, heading in enumerate(lines):
        if heading.level and name.fullmatch(words(heading.text)):
            end = next((at for at in range(index + 1, len(lines)) if _ends(heading, lines[at])), len(lines))
            if any(line.text for line in lines[index + 1 : end]):
                return lines[index + 1 : end]
    return []


def _ends(heading: Line, line: Line) -> bool:
    return 0 < line.level <= heading.level or (is_section(line) and not DECISION.fullmatch(words(line.text)))
