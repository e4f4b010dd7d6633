"""The options that a decision record weighed, each with its pros and cons, and which of them it chose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from minutebook.bot.features.importing.formats.outline import BULLET, Line, joined, without_links

# Authors seldom spell an option alike in its list, its heading and the outcome.
_ALIKE = 0.55
# Each is compared with each.
_MOST_OPTIONS = 50
_NAME_CHARACTERS = 200


@dataclass(slots=True, eq=False)
class Option:
    name: str
    notes: str = ""

    @property
    def text(self) -> str:
        return f"{self.name}\n\n{self.notes}".strip()


def prose(lines: Sequence[Line]) -> str:
    return joined(lines, next((line.indent for line in lines if line.text), 0))


def read_options(sections: Sequence[list[Line]]) -> tuple[list[Option], list[str]]:
    """The options of all these sections, each once, and what else the sections say."""
    options: list[Option] = []
    remarks: list[str] = []
    count = 0
    for lines in sections:
        remark, found = _entries(lines)
        remarks += filter(None, [remark])
        count += len(found)
        few = count <= 2 * _MOST_OPTIONS
        pairs = [(_likeness(old.name, new.name), old, new) for old in options for new in found] if few else []
        unmatched = list(options) if few else []
        for likeness, old, new in sorted(pairs, key=lambda pair: -pair[0]):
            if likeness >= _ALIKE and old in unmatched and new in found:
                said = new.notes if _plain(new.name) in _plain(old.name) else new.text
                old.notes = f"{old.notes}\n\n{said}".strip()
                unmatched.remove(old)
                found.remove(new)
        options += found
    return options, remarks


def chosen_among(options: Sequence[Option], decision: str, *, named: bool) -> list[Option]:
    """`named`: the decision's first line is an option's name. Otherwise it must mention just one."""
    line = decision.partition("\n")[0]
    if not named:
        said = _plain(line)
        mentioned = [option for option in options if _plain(option.name) in said]
        return mentioned if len(mentioned) == 1 else []
    for names in ([line], re.findall(r'["“]([^"“”]++)["”]', line)):
        wanted = set(map(_plain, names))
        if same := [option for option in options if _plain(option.name) in wanted]:
            return same
    likeness = {option: _likeness(option.name, line) for option in options[:_MOST_OPTIONS]}
    best = [option for option, value in likeness.items() if value == max(likeness.values()) and value >= _ALIKE]
    return best if len(best) == 1 else []


def _entries(lines: list[Line]) -> tuple[str, list[Option]]:
    """What stands before the first option, and the options: subheadings, or else the outermost bullets."""
    if level := min((line.level for line in lines if line.level), default=0):
        starts = [at for at, line in enumerate(lines) if line.level == level]
    else:
        bullets = [at for at, line in enumerate(lines) if not line.code and BULLET.match(line.text)]
        starts = [at for at in bullets if lines[at].indent <= lines[bullets[0]].indent]
    options = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        first, *rest = lines[start:end]
        if level:
            options.append(Option(first.text, prose(rest)))
        else:
            text = BULLET.sub("", first.text, count=1)
            margin = next((line.indent for line in rest if line.text), 0)
            name, _, notes = joined([replace(first, text=text), *rest], margin).partition("\n")
            options.append(Option(name, notes.strip()))
    return prose(lines[: starts[0]] if starts else lines), [option for option in options if option.text]


def _plain(name: str) -> str:
    """With a space at each end, so that one is found in another only as whole words."""
    return " " + " ".join(re.findall(r"[^\W_]+[+#]*", without_links(name).casefold())) + " "


def _likeness(one: str, other: str) -> float:
    short, long = sorted((_plain(name[:_NAME_CHARACTERS]) for name in (one, other)), key=len)
    ratio = SequenceMatcher(None, short, long, autojunk=False).ratio()
    return max(ratio, 0.8 + ratio / 5) if short in long else ratio
