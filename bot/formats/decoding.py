"""Text files as people save them."""

import re

# A log or a paste from a terminal has them. They are no part of the text, and a few would make it look binary.
_COLOUR = r"\x1b\[[0-9;]*+m"


class NotText(ValueError):
    def __init__(self) -> None:
        super().__init__("this is not a text file; save it as plain text in UTF-8")


def decode(data: bytes, *, keep_returns: bool = False) -> str:
    """The text, without a byte order mark and with \\n line ends. In a diff, a lone \\r ends no line."""
    import chardet  # Slow to load, and many commands read no file.

    plain = re.sub(_COLOUR.encode(), b"", data)
    # The era leaves out mainframe and DOS code pages, which a short text can resemble.
    encoding = chardet.detect(
        plain, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise NotText
    text = re.sub(_COLOUR, "", data.decode(encoding, "replace"))
    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    return text if keep_returns else text.replace("\r", "\n")
