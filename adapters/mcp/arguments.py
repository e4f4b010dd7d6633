"""A tool's arguments as they arrive. Clients quote numbers, lists and objects, and models fill in every field."""

import ast
import json
import re
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.alias_generators import to_snake

_LEFT_OUT = ("", "null", "none", "undefined")
_STRUCTURE = re.compile(r"""\s*+(?:\[\s*+["'\]]|\{\s*+["'}])""")
# A comma inside braces belongs to a pattern.
_LISTED = re.compile(r"(?:\{[^{}\n]*+\}|[^,\n])++")


class Arguments(BaseModel):
    # A misspelt argument must not be dropped in silence.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        meant = {}
        for key, value in sent.items():
            name = key if to_snake(key) in sent or to_snake(key) not in cls.model_fields else to_snake(key)
            if field := cls.model_fields.get(name):
                value = _read(value, field.annotation)
                if (field.default is None and value == {}) or (name == "under" and value in ("null", "undefined")):
                    continue
            # Some models cannot call a tool with no arguments, so their clients add a dummy.
            if value is not None and key != "random_string":
                meant[name] = value
        return meant


def _read(value: Any, wanted: Any) -> Any:
    """None for a value that stands for leaving it out. What cannot be read is left for validation to refuse."""
    if get_origin(wanted) in (Union, UnionType):
        (wanted,) = set(get_args(wanted)) - {NoneType}
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if wanted is str:
        # In text, "" and "null" mean what they say.
        return "\n".join(value) if isinstance(value, list) and all(isinstance(v, str) for v in value) else value
    if isinstance(value, str):
        value = _unquoted(value.strip(), get_origin(wanted) or wanted)
    return [each for each in value if each is not None] if isinstance(value, list) else value


def _unquoted(text: str, kind: Any) -> Any:
    if text.lower() in _LEFT_OUT or (kind is int and text.lower() == "latest"):
        return None
    if is_structure(text):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(text)
        return text
    if kind is list:
        return [each.strip() for each in _LISTED.findall(text) if each.strip()]
    return text.lower() if kind is Literal else text


def is_structure(text: str) -> bool:
    """Whether it begins as a list or an object does in JSON."""
    return bool(_STRUCTURE.match(text))


def _revision(value: Any) -> Any:
    return re.sub(r"\A#?[rR]?", "", value) if isinstance(value, str) else value


def _item(value: Any) -> Any:
    found = re.fullmatch(r"#?[Ww]?[- ]?0*+([1-9][0-9]{0,8})", str(value).strip())
    return f"W{found[1]}" if found else value


def _card(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


AS_REVISION, AS_ITEM, AS_CARD = map(BeforeValidator, (_revision, _item, _card))
