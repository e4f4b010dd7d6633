"""The pack's topics."""

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, READS, command
from minutebook.bot.features.topics import actions, wording
from minutebook.bot.features.topics.rules import counts, topics_in
from minutebook.storage.records.pack import Kind

TOPIC = "The pack"


@command("topics", "List the decisions' topics, with their counts", ASKED, effect=READS)
def topics(call: Call) -> None:
    without = [each for each in call.pack.section(Kind.DECISION) if not each.record.topic]
    call.answer_for_project(wording.listing(counts(topics_in(call.pack)), without))


@command(
    "topics suggest",
    "Have me draft one proposal that gives a topic to each decision without",
    rf"suggest{END}",
    effect=CHANGES,
)
def suggest(call: Call) -> None:
    actions.ask_for_topics(call.tx, call.actor, call.project, call.origin)
    call.preview(wording.WOULD_SUGGEST)
