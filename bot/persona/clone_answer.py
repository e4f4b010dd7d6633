"""The one answer that the clones' findings become, held to the pack as it is now."""

from dataclasses import dataclass, replace

from minutebook.bot.persona import framing, prompt
from minutebook.bot.persona.clones import Advice
from minutebook.bot.persona.context import Context, with_status
from minutebook.bot.reads.clones import citable
from minutebook.bot.reads.search import hits_for
from minutebook.bot.reply import Reply
from minutebook.bot.rules.clone_merge import Finding, Merged, gathered, merge
from minutebook.bot.rules.status import sought_in
from minutebook.bot.wording import clones as wording
from minutebook.bot.wording.search import Link, from_talk
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.clones import Fork
from minutebook.storage.tx import Tx

# What a reply may take whatever the settings say.
FEWEST_MESSAGES = 2


@dataclass(frozen=True, slots=True)
class Composed:
    reply: Reply
    # The reply without its status lines and closing hints, for later prompts.
    words: str
    # The conclusion, and then each finding.
    texts: tuple[str, ...]


def compose(
    tx: Tx, context: Context, fork: Fork, advice: Advice, link: Link, most_messages: int = FEWEST_MESSAGES
) -> Composed:
    clones = tx.clones.where(fork_id=fork.id)
    merged, conclusion = merge(gathered(clones), advice.same, advice.opposed), advice.conclusion
    texts, beneath = (conclusion, *(each.point.text for each in merged.findings)), ""
    if memory := context.memory:
        merged = _still_cited(merged, set(citable(tx, fork.id, at_the_fork=False)))
        said = "\n".join([*texts, *(name for each in merged.findings for name in each.point.items)])
        shown = [
            *memory.bearing,
            *(name for clone in clones for name in sought_in(clone.subject, memory.unsettled)),
            *prompt.set_out_in(text for each in context.earlier for text in (each.text, each.answer)),
        ]
        ids = framing.touched(memory, context.message.text, said, shown)
        beneath = framing.status_of(with_status(tx, memory, context.channel, ids), ids, "\n".join(texts))

    def sources(finding: Finding) -> str:
        return from_talk(hits_for(tx, tx.index.among(finding.point.messages)), link, tx.now)

    words = wording.findings(conclusion, merged, clones, sources)
    whole = paragraphs(
        framing.ahead(words, beneath, most_messages), words, wording.not_weighed() if advice.failed else "", beneath
    )
    reply = wording.answer(fork, whole, merged, memory.pack.revision if memory else None)
    return Composed(reply, words, texts)


def _still_cited(merged: Merged, held: set[str]) -> Merged:
    """An item that has left the pack since the fork is no longer a source."""

    def kept(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        sources = ((each, tuple(filter(held.__contains__, each.point.items))) for each in findings)
        return tuple(replace(each, point=replace(each.point, items=items)) for each, items in sources)

    return Merged(tuple(map(kept, merged.disputes)), kept(merged.others))
