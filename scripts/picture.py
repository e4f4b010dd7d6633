"""Draws the README's picture from a run of the terminal chat: `python -m scripts.picture docs/chat.svg`."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table
from rich.terminal_theme import TerminalTheme
from rich.text import Text

TYPED = (
    "/say Friday's deploy broke checkout again.",
    "/as bob",
    "@Alex propose We deploy on Tuesdays. Why: nobody is here at weekends",
    "/as carol",
    "/press approve",
)
_WIDTH, _GAP = 54, 4
# The two columns start at the lines that hold these. The commit's long diff is left off the end.
_FIRST, _SECOND, _END = "] alice · #general", f"› {TYPED[3]}", "r1 is commit"

_COLOURS = ["484f58", "ff7b72", "3fb950", "d29922", "58a6ff", "d2a8ff", "56d4dd", "e6edf3"]
_THEME = TerminalTheme((22, 27, 34), (230, 237, 243), [tuple(bytes.fromhex(colour)) for colour in _COLOURS])
# Rich's own template fetches a font.
_TEMPLATE = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" xml:space="preserve">
<title>Talk becomes a proposal, and one press makes it a decision, in minutebook's terminal chat</title>
<style>
text {{ font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; font-size: {char_height}px; white-space: pre }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}{matrix}</g>
</svg>
"""


def chat() -> list[Text]:
    """What the chat writes to a colour terminal, with none of the caller's settings or data."""
    with TemporaryDirectory() as folder:
        terminal = {"FORCE_COLOR": "1", "TTY_INTERACTIVE": "0", "TERM": "xterm", "COLUMNS": str(_WIDTH)}
        done = subprocess.run(
            [Path(sys.executable).with_name("minutebook"), "chat", "--home", folder],
            input="".join(f"{line}\n" for line in TYPED),
            stdout=subprocess.PIPE,
            encoding="utf-8",
            cwd=folder,
            env={"PATH": os.environ["PATH"], "PYTHONIOENCODING": "utf-8", **terminal},
            check=True,
        )
    return list(Text.from_ansi(re.sub(r"\x1b\[\?25[hl]", "", done.stdout)).split("\n"))


def picture() -> str:
    lines = chat()

    def at(words: str) -> int:
        found = [index for index, line in enumerate(lines) if words in line.plain]
        if not found:
            sys.exit(f"The chat never said {words!r}:\n" + "\n".join(line.plain for line in lines))
        return found[0]

    grid = Table.grid()
    grid.add_column(width=_WIDTH + _GAP)
    grid.add_column(width=_WIDTH)
    grid.add_row(
        *(Text("\n").join(lines[at(start) : at(end) - 1]) for start, end in ((_FIRST, _SECOND), (_SECOND, _END)))
    )
    console = Console(record=True, file=io.StringIO(), width=2 * _WIDTH + _GAP)
    console.print(grid)
    return console.export_svg(title="minutebook chat", theme=_THEME, code_format=_TEMPLATE, unique_id="chat")


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(picture(), encoding="utf-8")
