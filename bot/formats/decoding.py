"""Text files as people save them."""

import re

# A log or a paste from a terminal has them. They are no part of the text, and a few would make it look binary.
_COLOUR = r"\x1b\[[0-9;]*+m"
_CONTROL = rb"[\x01-\x08\x0e-\x1f]"


class NotText(ValueError):
    def __init__(self) -> None:
        super().__init__("this is not a text file; save it as plain text in UTF-8")


def decode(data: bytes, *, diff: bool = False) -> str:
    """The text, without a byte order mark and with \\n line ends.

    A diff quotes files as they are, so there a control character is text, and a lone \\r ends no line.
    """
    import chardet  # Slow to load, and many commands read no file.

    plain = re.sub(_CONTROL if diff else _COLOUR.encode(), b"", data)
    # The era leaves out mainframe and DOS code pages, which a short text can resemble.
    encoding = chardet.detect(
        plain, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise NotText
    text = re.sub(_COLOUR, "", data.decode(encoding, "replace"))
    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    return text if diff else text.replace("\r", "\n")
