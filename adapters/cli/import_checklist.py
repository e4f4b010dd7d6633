"""A capture's checklist in the terminal."""

import re
from collections.abc import Sequence

import typer

from minutebook.adapters.cli.import_project import proposed
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.bot.features.capture.actions import offline, settling
from minutebook.bot.features.capture.reads import listed
from minutebook.bot.features.capture.rules.candidates import Sort
from minutebook.bot.features.capture.rules.checklist import KINDS, PAGE, held_a_credential, replaced_by
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.reply import Refused
from minutebook.bot.wording.text import counted
from minutebook.storage.records.captures import Listed
from minutebook.storage.records.places import Visibility
from minutebook.storage.store import Store
from minutebook.storage.tx import Tx

_HELP = (
    "Type numbers to tick or untick (1 3-5, all, none), or: edit 2: TEXT, drop 2, keep 2 (the old decision stays),\n"
    "quotes (puts the quotations in the record), submit, skip, quit. Enter shows the next page."
)
_QUOTATION, _GIST = 160, 80
_MOST_IN_FULL = 50
_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_EDIT = re.compile(r"(\d{1,9})\s*:?\s*(.*)")


def _line(text: str, most: int = 0) -> str:
    return one_line(clean(text), most)


class Checklist:
    """Every act is stored at once, so that leaving at any point loses nothing."""

    def __init__(self, settings: Settings, store: Store, capture_id: int, source: str, *, quoting: bool) -> None:
        self._settings, self._store, self._id, self._quoting, self._page = settings, store, capture_id, quoting, 0
        self._source = source
        store.read_now(self._load)

    def _load(self, tx: Tx) -> None:
        if (capture := tx.captures.find(id=self._id)) is None:
            raise Problem("This checklist has been closed elsewhere. Run the command again.")
        self.capture, rows = capture, listed(tx, capture)
        # A work item needs a person to open it.
        self.rows = [row for row in rows if row.sort != Sort.WORK]
        self.tasks = len(rows) - len(self.rows)
        self._project = tx.projects.get(capture.project_id)
        self._pack = tx.revisions.pack(self._project)
        self._channel = tx.channels.get(capture.source_id) if capture.source_id else None

    def show_all(self) -> None:
        self._head()
        for at, row in enumerate(self.rows):
            print(self._entry(row) if at < _MOST_IN_FULL else f"{row.number:>3}. {_line(row.text, 110)}")

    def take(self, which: str) -> None:
        try:
            rows = self._named(which)
            if rows:
                self._head()
                print("\n".join(self._entry(row).partition("\n")[0] for row in rows))
                self._submit(rows)
            else:
                print("Nothing new to propose: the pack has all of it.")
        except Problem as problem:
            raise Problem(f"Nothing was proposed. {problem}") from None

    def ask(self) -> bool:
        """False if the person has left."""
        self._show_page()
        print(_HELP)
        while self.rows:
            ticks = [str(row.number) for row in self.rows if row.ticked]
            which = f" ({', '.join(ticks)})" if 0 < len(ticks) <= PAGE else ""
            prompt = f"{len(ticks)} of {len(self.rows)} ticked{which}"
            typed = typer.prompt(prompt, default="", show_default=False).strip()
            word, _, rest = typed.partition(" ")
            try:
                if word.lower() in ("quit", "q"):
                    print("The checklist is kept for a week. The same command opens it again.")
                    return False
                if word.lower() in ("submit", "s"):
                    self._submit([row for row in self.rows if row.ticked or len(self.rows) == 1])
                    return True
                if word.lower() == "skip":
                    return True
                self._act(word.lower(), rest.strip())
            except Problem as problem:
                print(problem)
        self._store.write_now(offline.close_if_done, self.capture)
        print("All are dropped, and will not be offered again.")
        return True

    def _act(self, word: str, rest: str) -> None:
        write, was = self._store.write_now, self.rows
        if word in ("", "next"):
            self._page += 1
        elif word in ("edit", "e"):
            self._edit(rest)
        elif word in ("drop", "d"):
            write(settling.drop, self.capture, self._named(rest))
        elif word == "keep":
            write(settling.keep_replaced, self._named(rest))
        elif word == "quotes":
            self._quoting = not self._quoting
            print(f"The quotations {'go into' if self._quoting else 'stay out of'} the record.")
            return
        elif word == "none":
            write(settling.tick, self.rows, ticked=False)
        elif word in ("tick", "untick"):
            write(settling.tick, self._named(rest), ticked=word == "tick")
        else:
            rows = self._named(f"{word} {rest}")
            write(settling.tick, rows, ticked=word == "all" or not all(row.ticked for row in rows))
        self._store.read_now(self._load)
        if self.rows and word in ("", "next"):
            self._show_page()
        elif word in ("edit", "e", "keep"):
            print("\n".join(self._entry(row, "[x] " if row.ticked else "[ ] ") for row in self.rows if row not in was))

    def _edit(self, typed: str) -> None:
        if not (found := _EDIT.fullmatch(typed)):
            raise Problem("Type the number and the new words, as in `edit 2: We deploy on Tuesdays.`")
        (row,) = self._named(found[1])
        text = _line(found[2] or typer.prompt("New text", default=row.text))
        if has_credential(text) or not 0 < len(text) <= self._settings.item_characters:
            raise Problem(f"Write up to {self._settings.item_characters:,} characters, with no password or token.")
        self._store.write_now(settling.reword, row, text)

    def _named(self, which: str) -> list[Listed]:
        """`all` leaves out what the pack has already."""
        if which.strip().lower() == "all":
            return [row for row in self.rows if row.repeats is None]
        chosen: dict[int, Listed] = {}
        for part in which.replace(",", " ").split() or [""]:
            if not (found := _RANGE.fullmatch(part)):
                raise Problem(_HELP)
            within = range(int(found[1]), int(found[2] or found[1]) + 1)
            if not (rows := {row.number: row for row in self.rows if row.number in within}):
                raise Problem(f"There is no candidate {part} on the list.")
            chosen |= rows
        return list(chosen.values())

    def _submit(self, rows: Sequence[Listed]) -> None:
        if not rows:
            raise Problem("Nothing is ticked. Type numbers or `all`; `skip` leaves this list for later.")
        for row in rows:
            if held_a_credential(row, quoting=self._quoting):
                raise Problem(f"Candidate {row.number} seems to have held a credential. Leave it out, or reword it.")
        try:
            proposal = self._store.write_now(offline.submit, self._settings, self.capture, rows, quoting=self._quoting)
        except Refused as refusal:
            raise Problem(str(refusal)) from None
        print(proposed(self._settings, self._project, proposal))
        if left := len(self.rows) - len(rows):
            print(f"The same command opens the {counted(left, 'other')} again.")
        self._store.write_now(offline.close_if_done, self.capture)

    def _head(self, page: str = "") -> None:
        source = f"#{self._channel.name}" if self._channel else self._source
        print(f"\n{counted(len(self.rows), 'candidate')} from {_line(source, _GIST)}{page}:")
        if self._channel and self._channel.visibility is not Visibility.PUBLIC:
            print(f"It is private. What you propose reaches everyone in {self._project.slug}, and its repository.")

    def _show_page(self) -> None:
        pages = -(-len(self.rows) // PAGE)
        self._page %= pages
        self._head(f", page {self._page + 1} of {pages}" if pages > 1 else "")
        for row in self.rows[self._page * PAGE :][:PAGE]:
            print(self._entry(row, "[x] " if row.ticked else "[ ] "))

    def _entry(self, row: Listed, box: str = "") -> str:
        lines = [("Open question: " if row.sort == Sort.QUESTION else "") + _line(row.text)]
        if row.why and row.sort == Sort.DECISION:
            lines.append(f"Why: {_line(row.why)}")
        if row.repeats and (same := self._pack.find(KINDS[row.sort], row.repeats)):
            lines.append(f"Repeats {same.id}: {_line(same.text, _GIST)}")
        for old in replaced_by(row, self._pack):
            later = ", which was decided later" if row.day and old.decided and row.day < old.decided else ""
            lines[0] += f" (replaces {old.id})"
            lines.append(f"{old.id}{later}: {_line(old.text, _GIST)}")
        where = ", ".join(filter(None, (row.speaker, row.file, str(row.day or ""), row.locator)))
        lines.append(f"“{_line(row.quotation, 0 if self._quoting else _QUOTATION)}” ({_line(where)})")
        start = f"{box}{row.number:>3}. "
        return start + f"\n{' ' * len(start)}".join(lines)
