"""What a message shows outside its `content`, in the same markup."""

from collections.abc import Iterable, Iterator

from discord import ComponentType, MessageFlags

from minutebook.adapters.discord.rest import Json

_POLL_RESULT = {"poll_question_text": "Poll", "victor_answer_text": "Winner", "total_votes": "Votes in all"}


def shown_by(message: Json, *, embeds: bool) -> str:
    """A person cannot send `embeds`: theirs are previews of links, which Discord adds later."""
    embeds = embeds and not (message.get("flags") or 0) & MessageFlags.suppress_embeds.flag
    lines = [line for embed in message.get("embeds") or () if embeds for line in _embed(embed)]
    lines += _components(message.get("components") or ())
    lines += _poll(message["poll"]) if message.get("poll") else ()
    lines += (f"[sticker: {sticker.get('name')}]" for sticker in message.get("sticker_items") or ())
    return "\n".join(filter(None, lines))


def _embed(embed: Json) -> Iterator[str | None]:
    fields = [(each.get("name"), each.get("value")) for each in embed.get("fields") or ()]
    if embed.get("type") == "poll_result":
        yield "The poll has closed."
        yield from (f"{_POLL_RESULT[name]}: {value}" for name, value in fields if name in _POLL_RESULT)
    elif embed.get("type", "rich") == "rich":
        title = embed.get("title")
        yield (embed.get("author") or {}).get("name")
        yield f"{title} ({embed['url']})" if title and embed.get("url") else title
        yield embed.get("description")
        yield from (": ".join(filter(None, each)) for each in fields)
        yield "[not read: image]" if embed.get("image") else None
        yield (embed.get("footer") or {}).get("text")


def _components(components: Iterable[Json]) -> Iterator[str]:
    for each in components:
        if each.get("type") == ComponentType.text_display.value:
            yield each.get("content") or ""
        elif each.get("type") == ComponentType.media_gallery.value:
            yield "[not read: image]"
        elif each.get("label"):
            yield f"[{each['label']}]"
        yield from _components(each.get("components") or ())


def _poll(poll: Json) -> Iterator[str]:
    yield f"Poll: {(poll.get('question') or {}).get('text') or ''}"
    # No event follows the count, so only a final one is worth keeping.
    results = poll.get("results") or {}
    counts = {each["id"]: each["count"] for each in results.get("answer_counts") or ()}
    for answer in poll.get("answers") or ():
        media = answer.get("poll_media") or {}
        votes = f" (votes: {counts.get(answer.get('answer_id'), 0)})" if results.get("is_finalized") else ""
        yield f"- {media.get('text') or (media.get('emoji') or {}).get('name') or ''}{votes}"
