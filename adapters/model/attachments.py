"""The fields that a provider adds to an answer, put together from the pieces of a stream."""

from collections.abc import Container, Mapping
from typing import Any

# Each piece repeats these, where other strings arrive a part at a time.
_LABELS = ("type", "index", "id", "format", "channel")


def gather(whole: dict[str, Any], piece: Mapping[str, Any], but: Container[str] = (), *, joining: bool = True) -> None:
    """Without `joining`, a string that comes again replaces the earlier one."""
    for name, value in piece.items():
        if name in but or value is None:
            continue
        earlier = whole.get(name)
        if isinstance(value, dict) and isinstance(earlier, dict):
            gather(earlier, value, joining=False)
        elif joining and isinstance(value, str) and isinstance(earlier, str) and name not in _LABELS:
            whole[name] += value
        elif joining and isinstance(value, list) and isinstance(earlier, list):
            for block in value:
                if earlier and _continues(earlier[-1], block):
                    gather(earlier[-1], block)
                else:
                    earlier.append(block)
        else:
            whole[name] = value


def _continues(earlier: object, block: object) -> bool:
    """OpenRouter streams one block of thinking as many, and its signature holds only for the whole."""
    if not (isinstance(earlier, dict) and isinstance(block, dict)) or "data" in block or earlier.get("signature"):
        return False
    return "index" in block and all(earlier.get(name) == block.get(name) for name in ("type", "index"))
