"""The list of topics, and the draft that suggests more."""

from collections import defaultdict
from collections.abc import Sequence

from minutebook.bot.features.topics.rules import MOST_TOPICS
from minutebook.bot.ports.model import Failure
from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording import talk
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.drafts import Readers, who_reads
from minutebook.bot.wording.text import bullets, counted, formatted, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import Item

_MOST_WITH_TEXT = 15

WOULD_SUGGEST = "Work out a topic for each decision that has none. You see the list before it is proposed."


def _by_hand(decision_id: str) -> str:
    return f"To set one yourself, say {typed(f'propose change {decision_id} topic: NAME')}."


def listing(topics: Sequence[tuple[str, int]], without: Sequence[Item]) -> Reply:
    lines = [f"{plain(topic)} ({count:,})" for topic, count in topics[:MOST_TOPICS]]
    lines += [f"and {len(topics) - MOST_TOPICS} more"] * (len(topics) > MOST_TOPICS)
    blocks = []
    if topics:
        blocks += [f"**{counted(len(topics), 'topic')}**\n{bullets(lines)}", f"Read one with {typed('pack TOPIC')}."]
    if without:
        blocks.append(
            f"{counted(len(without), 'decision')} {'has' if len(without) == 1 else 'have'} no topic. "
            f"For my suggestions, say {typed('topics suggest')}. {_by_hand(without[0].id)}"
        )
    return Reply(paragraphs(*blocks) or "The pack has no decisions yet, and so no topics.")


def none_wanted() -> Reply:
    return Reply("No decision needs a topic. I leave out those that have ended, or that a waiting proposal changes.")


def under_way() -> Reply:
    return Reply("I am already working on this pack's topics. The draft will appear where it was asked for.")


def begun(count: int) -> Reply:
    return Reply(f"Looking for topics for {counted(count, 'decision')}. A draft will follow here.")


def needs_a_model(decision: Item) -> Reply:
    return Reply(f"I have no model to suggest topics with. {_by_hand(decision.id)}")


def failed(failure: Failure, decision: Item) -> Reply:
    return talk.by_hand(failure, Reply(_by_hand(decision.id)))


def draft(number: int, decisions: Sequence[Item], left: int, failure: Failure | None, readers: Readers | None) -> Reply:
    """`decisions` are as they would be, and `left` is how many got no topic."""
    by_topic = defaultdict(list)
    for each in decisions:
        by_topic[each.record.topic].append(each)
    blocks = [f"**Draft**, not proposed yet: topics for {counted(len(decisions), 'decision')}. Nothing else changes."]
    if len(decisions) <= _MOST_WITH_TEXT:
        for topic, those in by_topic.items():
            blocks.append(f"{plain(topic)}:\n" + bullets(f"**{each.id}** {formatted(each.text, 80)}" for each in those))
    else:
        lines = (f"{plain(topic)}: {listed([each.id for each in those], most=6)}" for topic, those in by_topic.items())
        blocks += [bullets(lines), "Once it is proposed, every change can be read before anyone approves."]
    if left:
        rest = Reply(
            f"{counted(left, 'decision')} got no topic. {typed('topics suggest')} tries again after this draft."
        )
        blocks.append((talk.by_hand(failure, rest) if failure else rest).text)
    if readers:
        blocks += who_reads(readers, "anyone who can read its repository")
    way = how(f"Say {typed(f'submit {number}')} to propose it, or {typed(f'discard {number}')}.")
    buttons = (Button("Submit", f"submit {number}", Style.PRIMARY), Button("Discard", f"discard {number}"))
    return Reply.of(*blocks, way, buttons=buttons, card=True)
