"""What a message shows besides its sender's words: a forward, an embed, a poll. It follows them, quoted."""

_CUT = "\n> [the rest is too long to read]"


def with_quotation(words: str, shown: str) -> str:
    quotation = "\n".join(f"> {line}".rstrip() for line in shown.strip().splitlines())
    return "\n\n".join(filter(None, (words, quotation)))


def apart(text: str) -> tuple[str, str]:
    """The sender's words and the quotation, of a text that `with_quotation` made."""
    words, _, last = text.rpartition("\n\n")
    return (words, last) if last.startswith(">") else (text, "")


def within(text: str, words: str, limit: int) -> str:
    """With as much of the quotation as fits. The sender's own `words` are never cut."""
    if len(text) <= limit:
        return text
    room = limit - len(_CUT)
    return text[:room].rstrip() + _CUT if room > len(words) + len("\n\n>") else words
