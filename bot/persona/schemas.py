"""The JSON schemas that a model is asked to fill in."""

from typing import Any

TEXT = {"type": "string"}


def object_of(**properties: object) -> dict[str, Any]:
    """Every field is required and no other is allowed, since only such a schema can be enforced strictly."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def array_of(items: object) -> dict[str, Any]:
    return {"type": "array", "items": items}
