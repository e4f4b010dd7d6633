"""Finding in a change the line that a model says is there."""

from minutebook.bot.features.inspection.formats.diffs import Diff
from minutebook.bot.features.inspection.rules.findings import Evidence
from minutebook.bot.formats.credentials import redact

# Part of a line will do, unless it is so short that it could be anywhere.
_SHORTEST_PART = 10


def evidence_in(diff: Diff, path: str, quotation: str) -> Evidence | None:
    """An added or removed line, as the diff has it but for credentials. Of several quoted, the first that is there."""
    # A model may get the file wrong and the line right.
    files = sorted(diff.files, key=lambda file: path not in file.paths)
    lines = [(file, line, _squeezed(redact(line.text))) for file in files for line in file.changed]
    for row in filter(None, map(_squeezed, quotation.split("\n"))):
        forms = {row, row[1:].strip()} if row[0] in "+-" else {row}
        forms = {form for form in forms if any(sign.isalnum() for sign in form)}
        named = next((file for file in files if file.header and forms & {*file.paths}), None)
        if named and (named.old != named.new or not named.lines):
            return Evidence(named.path, 0, named.header)
        found = [
            (file, line, text)
            for file, line, text in lines
            if any(form == text or (len(form) >= _SHORTEST_PART and form in text) for form in forms)
        ]
        if found:
            sign = "-" if row[0] == "-" else "+"
            file, line, _ = min(found, key=lambda f: (path not in f[0].paths, f[2] not in forms, f[1].sign != sign))
            removed = line.sign == "-"
            return Evidence(file.old if removed else file.new, line.number, redact(line.text).strip(), removed=removed)
    return None


def _squeezed(text: str) -> str:
    return " ".join(text.split())
