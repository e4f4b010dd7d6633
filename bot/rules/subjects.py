"""A pack's decisions, by the topics that people gave them."""

from minutebook.storage.records.pack import Item, Kind, Pack

# Where those without a topic go.
OTHER = "other"


def by_topic(pack: Pack) -> dict[str, list[Item]]:
    """In the order of the alphabet, with `OTHER` last. Topics that differ only in case are one."""
    names, groups = {OTHER: OTHER}, dict[str, list[Item]]()
    for item in pack.section(Kind.DECISION):
        topic = item.record.topic or OTHER
        groups.setdefault(names.setdefault(_key(topic), topic), []).append(item)
    return dict(sorted(groups.items(), key=lambda each: (each[0] == OTHER, _key(each[0]))))


def topic_named(pack: Pack, name: str) -> str | None:
    return next((topic for topic in by_topic(pack) if _key(topic) == _key(name)), None)


def _key(topic: str) -> str:
    """Without what a command's grammar drops."""
    return " ".join(topic.casefold().replace("`", "").split()).rstrip(".!?。！？")
