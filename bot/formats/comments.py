"""What a document's writer marked as not for its readers."""

import re

# A code span or an escape comes first, so that a comment which is only being shown stays.
_INLINE = re.compile(r"(?P<shown>(?P<ticks>`++)[^`]*+(?P=ticks)|\\[<{])|<!--|\{/\*")
_LINK_DEFINITION = re.compile(r"\[(?://|comment|_)?\]: ?(?:#|<>)(?:\s|\Z)", re.IGNORECASE)
# Pandoc, Docusaurus, MkDocs and Google Docs write a heading's id after it: `## Status {#status}`.
_ANCHOR = re.compile(r"(?<=\s)\{:? ?#[^{}]*+\}\s*+\Z")
ENDS = {"<!--": "-->", "{/*": "*/}"}
_WHOLE_LINES = {
    **dict.fromkeys((".adoc", ".asciidoc"), r"(?m)^/{4,}+\n(?s:.*?)^/{4,}+$|^//.*"),
    # Directives, link targets and footnotes begin with two dots too.
    ".rst": r"(?m)^\.\.(?: (?![_\[|]|[\w:-]++(?<=::)).*+|$)(?:\n++[ \t].*+)*+",
}


def uncommented(line: str, awaited: str, later: set[str]) -> tuple[str, str]:
    """A line of Markdown without its comments, and the end mark of one that is still open.

    `awaited` is that mark from the line above. `later` has the marks that some line below holds, since a comment
    that is never closed must not swallow the rest of the file.
    """
    if awaited:
        _, closed, line = line.partition(awaited)
        if not closed:
            return "", awaited
    if _LINK_DEFINITION.match(line):
        return "", ""
    kept: list[str] = []
    start = at = 0
    while found := _INLINE.search(line, at):
        at = found.end()
        if found["shown"]:
            continue
        end = line.find(mark := ENDS[found[0]], at)
        if end < 0:
            if mark not in later:
                break
            return "".join([*kept, line[start : found.start()]]).strip(), mark
        before, at = line[start : found.start()], end + len(mark)
        kept.append(before.rstrip() if line[at : at + 1] in " .," else before)
        start = at
    return "".join([*kept, line[start:]]).strip(), ""


def without_anchor(heading: str) -> str:
    return _ANCHOR.sub("", heading).rstrip()


def without_comment_lines(text: str, suffix: str) -> str:
    """For AsciiDoc and reStructuredText. The other lines keep their numbers."""
    pattern = _WHOLE_LINES.get(suffix.lower())
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text) if pattern else text
