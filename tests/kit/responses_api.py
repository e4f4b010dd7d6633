"""The model server's side of OpenAI's Responses API, for a client that has it store nothing."""

import json

from aiohttp import web

FIELDS = {
    "model",
    "input",
    "max_output_tokens",
    "stream",
    "store",
    "include",
    "reasoning",
    "temperature",
    "tools",
    "text",
}


def malformed(body, thinks):
    if unknown := body.keys() - FIELDS:
        return f"Unknown parameter: '{min(unknown)}'."
    if body["max_output_tokens"] < 16:
        return "Invalid 'max_output_tokens': integer below minimum value."
    if body.get("include") and not thinks:
        return "Encrypted content is not supported with this model."
    named = [each for each in (*body.get("tools", ()), *body.get("text", {}).values()) if each["type"] != "json_object"]
    if any("name" not in each for each in named):
        return "Missing required parameter: 'name'."
    kinds = [item.get("type", "message") for item in body["input"]]
    if any(item.get("role") == "tool" or "tool_calls" in item for item in body["input"]):
        return "Invalid value in 'input'."
    if any(item.get("type") == "reasoning" and not item.get("encrypted_content") for item in body["input"]):
        return "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false."
    if thinks and "function_call" in kinds and "reasoning" not in kinds[: kinds.index("function_call")]:
        return "Item 'fc_0' of type 'function_call' was provided without its required 'reasoning' item."
    calls, results = (
        sorted(item["call_id"] for item in body["input"] if item.get("type") == kind)
        for kind in ("function_call", "function_call_output")
    )
    return None if calls == results else "No tool output found for function call."


async def respond(request, body, answer):
    text, output = "".join(answer.chunks), []
    if answer.thought:
        sealed = {"encrypted_content": "sealed"} if body.get("include") else {}
        output.append({"type": "reasoning", "id": "rs_1", "summary": [], **sealed})
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    output += [
        {"type": "function_call", "id": f"fc_{at}", "call_id": f"call-{at}", "name": name, "arguments": arguments}
        for at, (name, arguments) in enumerate(answer.calls)
    ]
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(answer.finish)
    whole = {
        "object": "response",
        "status": "incomplete" if reason else "completed",
        "error": None,
        "incomplete_details": {"reason": reason} if reason else None,
        "output": output,
        "usage": {
            "input_tokens": len(json.dumps(body["input"])) // 4,
            "output_tokens": len(text) // 4 + answer.thought,
            "output_tokens_details": {"reasoning_tokens": answer.thought},
        },
    }
    if answer.fault == "error":
        whole |= {"status": "failed", "error": {"code": "server_error", "message": "Overloaded"}}
    if not body.get("stream") or answer.fault == "plain":
        return web.json_response(whole)
    events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": [], "error": None}}]
    events += [{"type": "response.output_text.delta", "delta": chunk} for chunk in answer.chunks if chunk]
    events += [{"type": "response.output_item.done", "item": item} for item in output]
    events += [] if answer.fault == "cut" else [{"type": f"response.{whole['status']}", "response": whole}]
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for event in events:
        await response.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
    return response
