"""What Slack refuses in a message, and whom a message notifies."""

import json
import re


class Refusal(Exception):
    """Its text is Slack's error code."""


def require(condition, code):
    if not condition:
        raise Refusal(code)


_KEYS = {
    "section": {"text", "fields", "accessory", "expand"},
    "header": {"text"},
    "context": {"elements"},
    "divider": set(),
    "actions": {"elements"},
    "input": {"label", "hint", "optional", "element"},
}


def _sized(thing, most):
    require(1 <= len(thing) <= most, "invalid_blocks")
    return thing


def check_text(text, most, kind="plain_text"):
    allowed = {"type", "text", "emoji" if kind == "plain_text" else "verbatim"}
    require(text["type"] == kind and set(text) <= allowed, "invalid_blocks")
    _sized(text["text"], most)


def check_blocks(blocks, most):
    ids = [_sized(block["block_id"], 255) for block in blocks if "block_id" in block]
    require(len(ids) == len(set(ids)) and len(blocks) <= most, "invalid_blocks")
    # Not in Slack's reference: its users report it from about this size.
    require(most > 50 or len(json.dumps(blocks, ensure_ascii=False)) <= 13_000, "msg_blocks_too_long")
    for block in blocks:
        kind, row = block["type"], _buttons_in(block)
        require(kind in _KEYS and set(block) <= _KEYS[kind] | {"type", "block_id"}, "invalid_blocks")
        if kind == "section":
            require("text" in block or "fields" in block, "invalid_blocks")
            if "text" in block:
                check_text(block["text"], 3000, "mrkdwn")
            for field in _sized(block["fields"], 10) if "fields" in block else ():
                check_text(field, 2000, "mrkdwn")
        elif kind == "header":
            check_text(block["text"], 150)
        elif kind == "context":
            for element in _sized(block["elements"], 10):
                check_text(element, 3000, "mrkdwn")
        elif kind == "actions":
            _sized(row, 25)
        elif kind == "input":
            check_text(block["label"], 2000)
            _sized(block["element"].get("initial_value", "-"), 3000)
            if "placeholder" in block["element"]:
                check_text(block["element"]["placeholder"], 150)
        require(len({_sized(button["action_id"], 255) for button in row}) == len(row), "invalid_blocks")
        for button in row:
            require(button.get("style", "primary") in ("primary", "danger"), "invalid_blocks")
            check_text(button["text"], 75)
            _sized(button["value"], 2000)


def _buttons_in(block):
    return block["elements"] if block["type"] == "actions" else [block["accessory"]] if "accessory" in block else []


def _texts(message):
    return [
        text
        for block in message.get("blocks") or ()
        if block["type"] != "actions"
        for text in (block.get("text"), *block.get("fields", ()), *block.get("elements", ()))
        if text
    ]


def words(message):
    return "\n".join(text["text"] for text in _texts(message)) or message["text"]


def buttons(message):
    """Each button by its label, as the action that a press sends."""
    return {
        button["text"]["text"]: button | {"block_id": block.get("block_id")}
        for block in message.get("blocks") or ()
        for button in _buttons_in(block)
    }


def notified(message):
    found = re.findall(r"<[@!]([\w^]+)", message["text"] + words(message))
    for text in _texts(message):
        if text["type"] == "mrkdwn" and not text.get("verbatim"):
            found += re.findall(r"@(here|channel|everyone)\b", text["text"])
    return frozenset(found)
