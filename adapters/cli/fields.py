"""Kinds of setting that the platforms and the model share. Neither kind's value is shown in an error."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field
from pydantic.fields import FieldInfo


def _token(value: str) -> str:
    if not value.isascii() or not value.isprintable() or set(value) & set(" \"'"):
        raise ValueError("it holds a space, a quote or an unusual character; copy it again")
    return value


def _url(value: str) -> str:
    try:
        parts = urlsplit(value)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if value and (not sound or " " in value or not value.isprintable()):
        raise ValueError("write a whole URL, starting with https:// or http://")
    return value


_TOKEN = AfterValidator(_token)
# Also hidden as it is typed, and struck from the logs.
Secret = Annotated[str, _TOKEN, Field(repr=False)]
Url = Annotated[str, AfterValidator(_url), Field(repr=False)]


def is_secret(field: FieldInfo) -> bool:
    return _TOKEN in field.metadata
