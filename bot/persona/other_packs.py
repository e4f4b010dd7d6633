"""What the model is shown of other projects' packs, in a private channel whose members may all read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from minutebook.bot.formats.text import one_line
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.entries import LABELS
from minutebook.bot.persona.layers import Section
from minutebook.bot.reads.audience import OtherPack
from minutebook.bot.reads.decisions import Found, find_decisions
from minutebook.bot.rules.topics import matching
from minutebook.storage.records.pack import Kind
from minutebook.storage.tx import Tx

_MOST_ITEMS, _SHARE = 8, 0.15


@dataclass(frozen=True, slots=True)
class Borrowed(Section):
    other: OtherPack | None = None
    ids: frozenset[str] = frozenset()


def bearing_on(tx: Tx, other: OtherPack, text: str) -> list[Found]:
    """Its decisions, past ones too, and its open questions. Proposals are no part of a pack."""
    decisions = find_decisions(tx, other.project, text, None, 3 * _MOST_ITEMS, past=True)
    asked = matching(text, tx.revisions.pack(other.project).section(Kind.QUESTION), 0.01)
    return [each for each in decisions if not each.declined][:_MOST_ITEMS] + [Found(each) for each in asked[:2]]


def section_of(tx: Tx, context: Context, other: OtherPack) -> Borrowed | None:
    """None if nothing in it bears on the talk, so that the answer does not come to depend on who may read it."""
    project, pack = other.project, tx.revisions.pack(other.project)
    text = " ".join(each.text[:2000] for each in (context.message, *context.earlier[-1:]))
    found = bearing_on(tx, other, text)
    if re.search(rf"(?<!\w)(?:{re.escape(project.title)}|{re.escape(project.slug)})(?!\w)", text, re.IGNORECASE):
        found += map(Found, pack.section(Kind.DECISION)[: -_MOST_ITEMS - 1 : -1])
    if not found:
        return None
    found = [found[0], *map(Found, pack.section(Kind.BOUNDARY)), *found[1:]]
    today = context.speaker.local(context.now).date()
    heading = (
        f'From the pack of ANOTHER project, "{one_line(project.title)}", r{pack.revision}, which all here may read.'
        f" Cite its ids in full, as {project.slug}/{found[0].id}, and say which project agreed it:"
    )
    lines = dict.fromkeys(_line(project.slug, each, today) for each in found)
    return Borrowed(heading, list(lines), _SHARE, other=other, ids=frozenset(each.id for each in found))


def _line(slug: str, found: Found, today: date) -> str:
    item, label = found.item, LABELS[found.item.kind]
    if found.former:
        successors = ", ".join(f"{slug}/D{number}" for number in found.former.successors)
        label = f"NO LONGER AGREED, replaced by {successors}" if successors else "NO LONGER AGREED"
    elif item.has_ended(today):
        label = "ENDED, no longer holds"
    details = (
        item.kind is Kind.DECISION and item.decided and f"decided {item.decided}",
        item.record.until and f"until {item.record.until}",
        item.record.why and f"why: {one_line(item.record.why, 300)}",
        item.record.instead_of and f"instead of: {one_line('; '.join(item.record.instead_of), 200)}",
    )
    extra = "; ".join(each for each in details if isinstance(each, str) and each)
    return f"{slug}/{item.id} {label}: {one_line(item.text, 600)}" + (f" ({extra})" if extra else "")


def borrowed(sections: Sequence[Section]) -> list[OtherPack]:
    return [each.other for each in sections if isinstance(each, Borrowed) and each.other]


def without_their_ids(context: Context, words: str) -> str:
    """So that another pack's D3 is neither taken for this pack's, nor flagged as made up."""
    for section in context.sections:
        if isinstance(section, Borrowed) and section.other and context.memory:
            # A model may drop the project's name. Then the id is theirs only if this pack has none such.
            bare = section.ids - {item.id for item in context.memory.pack.items}
            ids = "|".join([rf"{re.escape(section.other.project.slug)}/[DQB]\d+", *sorted(bare)])
            words = re.sub(rf"(?<![A-Za-z0-9])(?:{ids})(?![A-Za-z0-9])", "", words, flags=re.IGNORECASE)
    return words
