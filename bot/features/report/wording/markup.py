"""HTML in which text is escaped unless this module made it."""

import re
from collections.abc import Iterable
from html import escape

# Controls, halves of characters, and the overrides that would show text backwards.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff]")


class Html(str):
    __slots__ = ()


def _escaped(text: str) -> str:
    return escape(_UNSEEN.sub("\ufffd", text))


def html(parts: Iterable[str]) -> Html:
    return Html("".join(p if isinstance(p, Html) else _escaped(p) for p in parts))


def opening(name: str, **attributes: str) -> Html:
    """`name` may carry a class, as in "p.note". An attribute's `_` stands for `-`."""
    name, _, style = name.partition(".")
    given = ({"class": style} | attributes).items()
    written = "".join(f' {key.replace("_", "-")}="{_escaped(value)}"' for key, value in given if value)
    return Html(f"<{name}{written}>")


def tag(name: str, *children: str, **attributes: str) -> Html:
    return Html(f"{opening(name, **attributes)}{html(children)}</{name.partition('.')[0]}>")
