"""The bot's own page, where a platform has one: what waits for its reader, then the ways into the pack."""

from collections.abc import Sequence
from datetime import date

from minutebook.bot.formats.text import one_line
from minutebook.bot.reply import Block, Button, Reply, Role, fits_a_button
from minutebook.bot.rules.subjects import OTHER, by_topic
from minutebook.bot.wording.blocks import row, small, title
from minutebook.bot.wording.changes import item_line
from minutebook.bot.wording.forms import SEARCH
from minutebook.bot.wording.text import counted, day, plain
from minutebook.storage.records.pack import Kind, Pack
from minutebook.storage.records.projects import Project

_RECENT, _MOST_TOPICS, _MOST_PROJECTS = 5, 10, 5
_GIST = 200

Packs = Sequence[tuple[Project, Pack]]


def page(waiting: Reply, packs: Packs, today: date) -> Reply:
    mine = [*waiting.drawn(buttons=False)]
    if waiting.foot:
        mine.append(row("Your next steps", *waiting.foot))
    return Reply.of(
        None if mine[0].role is Role.TITLE else title("Waiting for you"),
        *mine,
        *_titled("Recent decisions", _recent(packs, today)),
        *_titled("Topics", _topics(packs)),
        *_titled("Search", [_search()] if packs else []),
        small("When you press a button here, my answer comes in our messages.") if packs else None,
    )


def _titled(name: str, rows: Sequence[Block]) -> list[Block]:
    return [title(name), *rows] if rows else []


def _recent(packs: Packs, today: date) -> list[Block]:
    decisions = [(project, item) for project, pack in packs for item in pack.section(Kind.DECISION)]
    decisions.sort(key=lambda each: (each[1].decided or date.min, each[1].number), reverse=True)
    rows = []
    for project, item in decisions[:_RECENT]:
        facts = (
            day(item.decided) if item.decided else "",
            plain(item.record.topic),
            plain(project.title) * (len(packs) > 1),
        )
        text = f"{item_line(item, _GIST, today)}\n" + " · ".join(filter(None, facts))
        rows.append(row(text.rstrip(), Button(f"Why {item.id}?", f"why {project.slug}/{item.id}")))
    return rows


def _topics(packs: Packs) -> list[Block]:
    """The largest of each project."""
    rows = []
    for project, pack in sorted(packs, key=lambda each: -len(each[1].items))[:_MOST_PROJECTS]:
        topics = by_topic(pack)
        if not topics.keys() - {OTHER}:
            continue
        buttons = [
            Button(f"{one_line(name, 30)} ({len(items)})", command)
            for name, items in sorted(topics.items(), key=lambda each: (each[0] == OTHER, -len(each[1])))
            if fits_a_button(command := f"pack {name} in {project.slug}")
        ][:_MOST_TOPICS]
        if len(buttons) < len(topics):
            buttons.append(Button("All topics", f"pack topics in {project.slug}"))
        rows.append(
            row(f"{plain(project.title)} has {counted(len(pack.section(Kind.DECISION)), 'decision')}.", *buttons)
        )
    return rows


def _search() -> Block:
    return row("Find a decision, or the talk behind it.", Button("Search", SEARCH.command, form=SEARCH))
