"""The pack and its open questions, as chat shows them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from minutebook.bot.reply import Button, Reply, fits_a_button
from minutebook.bot.rules import upkeep
from minutebook.bot.rules.digest import by_urgency
from minutebook.bot.rules.status import Section
from minutebook.bot.rules.subjects import OTHER, by_topic
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.changes import in_brief, item_line, rules
from minutebook.bot.wording.text import bullets, counted, day, formatted, gist, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import Former, Item, Kind, Pack, Pending
from minutebook.storage.records.projects import Project

# Discord's message is the smallest, at 2,000. The rest is left for the bot's address and for what a caller adds.
_MESSAGE = 1700
# A pack is small if it takes about two such messages, or has so few entries that a summary would list them all.
_SMALL, _FEW = 3600, 5
_MOST_IDS, _MOST_TOPICS, _NEWEST = 5, 20, 5

# A heading, and the lines under it.
Group = tuple[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class View:
    """A pack as someone has asked to see it."""

    pack: Pack
    # None for an earlier revision, which had no say in what waits now, and for another project's pack.
    pending: Sequence[Pending] | None = None
    # What ended before this day is shown as ended.
    today: date | None = None
    # What to add to a command to see the same pack, such as " r3 in team".
    scope: str = ""
    # What has been noted of its upkeep, such as the reviews that have been answered.
    noted: frozenset[str] = frozenset()
    # `topics suggest` is at hand, and would be about this pack.
    offers_topics: bool = False


def whole(pack: Pack, pending: Sequence[Pending] | None, today: date | None = None) -> Reply:
    view = View(pack, pending, today)
    return Reply(
        paragraphs(
            _heading(pack),
            pack.purpose and f"Purpose: {formatted(pack.purpose)}",
            *(_block(group) for section in _shown(view) for group in _groups(section, view)),
            f"**Change rule**\n{_rule(pack)}",
            None if pack.revision or pending != [] else f"It is empty so far. Begin with {typed('propose TEXT')}.",
        )
    )


def whole_or_summary(view: View) -> Reply:
    reply = whole(view.pack, view.pending, view.today)
    if _width(reply.text) <= _SMALL or len(view.pack.items) + len(view.pending or ()) <= _FEW:
        return reply
    return Reply(_summary(view))


def sections(asked: Iterable[Section], pack: Pack, pending: Sequence[Pending], today: date | None = None) -> str:
    asked, view = list(asked), View(pack, pending, today)
    groups = [group for section in asked for group in _groups(section, view)]
    blocks = [_block(group) for group in groups]
    if _width(paragraphs(*blocks)) > _SMALL and sum(len(lines) for _, lines in groups) > _FEW:
        if Section.AGREED in asked:
            return _summary(view)
        rest = typed("pack all" if Section.PRIVATE in asked else "pack open")
        blocks = [_pages(groups)[0], f"That is the first of them. {rest} has them all."]
    if pending and Section.PROPOSED not in asked:
        blocks.append(f"Only proposed, not agreed: {listed([f'P{each.number}' for each in pending], most=6)}.")
    return paragraphs(*blocks, source(pack))


def source(pack: Pack) -> str:
    return f"_From the pack, r{pack.revision}._"


def _heading(pack: Pack) -> str:
    heading = f"**{gist(pack.title)} · r{pack.revision}**"
    if pack.published and pack.review_by:
        heading += f" · {day(pack.published)} · review by {day(pack.review_by)}"
    return heading + (f" · owner {gist(pack.owner)}" if pack.owner else "")


def _rule(pack: Pack) -> str:
    return " ".join(f"{name}: {value}." for name, value in list(rules(pack.policy).items())[:4] if value != "no")


def _shown(view: View) -> list[Section]:
    return [section for section in Section if view.pending is not None or section is not Section.PROPOSED]


def _groups(section: Section, view: View) -> list[Group]:
    match section:
        case Section.AGREED:
            topics = by_topic(view.pack)
            if not topics.keys() - {OTHER}:
                return [("Agreed", _lines(topics.get(OTHER, ()), view))]
            return [(f"Agreed · {gist(topic, 0)}", _lines(items, view)) for topic, items in topics.items()]
        case Section.PROPOSED:
            return [("Proposed, not agreed", [_pending_line(each) for each in view.pending or ()])]
        case Section.OPEN:
            return [("Open", _lines(by_urgency(view.pack.section(Kind.QUESTION)), view))]
        case Section.PRIVATE:
            return [("Privacy boundaries", _lines(view.pack.section(Kind.BOUNDARY), view))]


def _lines(items: Iterable[Item], view: View, limit: int = 0) -> list[str]:
    return [item_line(item, limit, view.today) for item in items]


def _block(group: Group) -> str:
    title, lines = group
    return f"**{title}**\n{bullets(lines)}" if lines else f"**{title}**: none"


def _width(text: str) -> int:
    """As Discord counts, which puts a backslash before some signs."""
    return len(text.encode("utf-16-le", "replace")) // 2 + sum(map(text.count, "@#"))


def _stale(view: View) -> tuple[list[Item], list[Item]]:
    """The decisions that have ended, and the others that are due for review."""
    if not (today := view.today):
        return [], []
    return upkeep.ended(view.pack, today), upkeep.open_reviews(view.pack, today, view.noted)


def _attention(view: View) -> list[str]:
    asked, (ended, due) = by_urgency(view.pack.section(Kind.QUESTION)), _stale(view)
    late = [item for item in asked if item.due and view.today and item.due < view.today]
    ids = {
        "Proposed, not agreed": [f"P{each.number}" for each in view.pending or ()],
        "Overdue questions": [item.id for item in late],
        "Open questions": [item.id for item in asked if item not in late],
        "Ended": [item.id for item in ended],
        "Due for review": [item.id for item in due],
    }
    return [f"{label}: {listed(names, most=_MOST_IDS)}" for label, names in ids.items() if names]


def _summary(view: View) -> str:
    """One message. Each try gives less room to what people wrote."""
    pack, scope = view.pack, view.scope
    decisions, boundaries = pack.section(Kind.DECISION), len(pack.section(Kind.BOUNDARY))
    topics = sorted(by_topic(pack).items(), key=lambda each: (each[0] == OTHER, -len(each[1])))
    grouped = any(topic != OTHER for topic, _ in topics)
    size = counted(len(decisions), "decision") + (f" · privacy boundaries: {boundaries}" if boundaries else "")
    how = f"{typed(f'pack TOPIC{scope}')}, " * grouped + f"{typed(f'pack open{scope}')} or {typed(f'pack all{scope}')}"
    offer = f" To group its decisions, say {typed('topics suggest')}." * bool(view.offers_topics and decisions)
    newest = sorted(decisions, key=lambda item: (item.decided or date.min, item.number), reverse=True)
    attention = _attention(view)
    for most, count, limit in ((_MOST_TOPICS, _NEWEST, 120), (_MOST_TOPICS, _NEWEST, 70), (10, 3, 60), (4, 1, 30)):
        names = [f"{gist(topic, 40)} ({len(items)})" for topic, items in topics[:most]]
        names += [f"and {len(topics) - most} more: {typed(f'pack topics{scope}')}"] * (len(topics) > most)
        text = paragraphs(
            f"{_heading(pack)}\n{size}",
            pack.purpose and f"Purpose: {formatted(pack.purpose, limit)}",
            _block(("Needs attention", attention)) if attention else None,
            f"**Topics**\n{' · '.join(names)}" if grouped else None,
            _block(("Newest decisions", _lines(newest[:count], view, limit))),
            f"For the rest, say {how}.{'' if grouped else offer}",
        )
        if _width(text) <= _MESSAGE:
            break
    return text


def everything(view: View) -> list[Group]:
    purpose = [("Purpose", [formatted(view.pack.purpose)])] if view.pack.purpose else []
    groups = (group for section in _shown(view) for group in _groups(section, view))
    return [*purpose, *groups, ("Change rule", [_rule(view.pack)])]


def unsettled(view: View) -> list[Group]:
    waiting = [section for section in _shown(view) if section in (Section.PROPOSED, Section.OPEN)]
    stale = zip(("Ended", "Due for review"), _stale(view), strict=True)
    groups = [group for section in waiting for group in _groups(section, view)]
    return groups + [(title, _lines(items, view)) for title, items in stale if items]


def topics(view: View) -> list[Group]:
    return [("Topics", [f"{gist(topic, 0)} ({len(items)})" for topic, items in by_topic(view.pack).items()])]


def on_topic(view: View, topic: str) -> list[Group]:
    return [(f"Agreed · {gist(topic, 0)}", _lines(by_topic(view.pack)[topic], view))]


def page(view: View, groups: Sequence[Group], asked: str, number: int) -> Reply | None:
    """None if there is no such page. `asked` is the word after `pack`."""
    pages = _pages(groups)
    if not 1 <= number <= len(pages):
        return None
    heading = f"**{gist(view.pack.title, 60)} · r{view.pack.revision}**"
    heading += f" · page {number} of {len(pages)}" if pages[1:] else ""
    if number == len(pages):
        return Reply(paragraphs(heading, pages[-1]))
    command = f"pack {asked}{view.scope} page {number + 1}"
    buttons = (Button("Next page", command),) if fits_a_button(command) else ()
    return Reply.of(heading, pages[number - 1], how(f"For the next page, say {typed(command)}."), buttons=buttons)


def _pages(groups: Sequence[Group]) -> list[str]:
    """No item is cut, so one that is longer than a page has a page to itself."""
    pages: list[list[tuple[str, list[str]]]] = [[]]
    used = 0
    for title, lines in groups:
        opened = False
        for line in lines or [""]:
            size = _width(bullets([line])) + 1
            if used and used + size + (0 if opened else _width(title) + 12) > _MESSAGE - 100:
                pages.append([])
                used, opened = 0, False
            if not opened:
                pages[-1].append((title, []))
                used, opened = used + _width(title) + 12, True
            pages[-1][-1][1].extend([line] if line else [])
            used += size
    return [paragraphs(*map(_block, each)) for each in pages]


def no_such_page(number: int, first: str) -> Reply:
    return Reply(f"There is no page {number}. Begin with {typed(first)}.")


def no_such_topic(name: str, view: View) -> Reply:
    names = [gist(topic, 40) for topic in by_topic(view.pack) if topic != OTHER]
    known = f"Its topics are {listed(names, most=_MOST_TOPICS)}." if names else "Its decisions have no topics yet."
    return Reply(f"The pack has no topic “{gist(name, 60)}”. {known} To look for words, say {typed('search TEXT')}.")


def as_of(when: date, revision: int) -> str:
    return f"_As it stood at the end of {day(when)}._" if revision else f"Nothing had been agreed by {day(when)}."


def not_a_past_date(text: str) -> Reply:
    examples = "monday, yesterday, 1 March, 2 weeks ago or 2027-03-01"
    return Reply(f"I can't read “{gist(text, 60)}” as a date. Write one such as {examples}.")


def not_yet(when: date) -> Reply:
    return Reply(f"{day(when)} has not come yet. Give today or an earlier day.")


def which_date(text: str, commands: Mapping[date, str]) -> Reply:
    choices = listed([f"{day(when)} ({typed(command)})" for when, command in commands.items()], "or")
    fitting = {when: command for when, command in commands.items() if fits_a_button(command)}
    buttons = tuple(Button(day(when), command) for when, command in fitting.items())
    question, way = f"Which day is “{gist(text, 60)}”?", f"{choices}."
    return Reply.of(question, how(way) if len(fitting) == len(commands) else way, buttons=buttons)


def from_other(project: Project) -> str:
    return f"_From the pack of another project: {gist(project.title, 60)}._"


def also_readable(projects: Sequence[Project]) -> str:
    commands = [typed(f"pack in {each.slug}") for each in projects]
    return f"Everyone here can also read {listed(commands, most=3)}." if projects else ""


def also_read(projects: Sequence[Project]) -> str:
    names = listed([f"{gist(each.title, 60)} (r{each.revision})" for each in projects])
    return f"_For this answer I also read another project's pack: {names}._"


def found_in(project: Project, found: Sequence[tuple[Item, Former | None]], today: date) -> str:
    def status(item: Item, former: Former | None) -> str:
        if former or item.has_ended(today):
            return "No longer agreed"
        return "Agreed" if item.kind is Kind.DECISION else "Open"

    lines = [f"{status(item, former)}: {item_line(item, 300, today)}" for item, former in found]
    title = f"In the pack of another project: {gist(project.title, 60)}, r{project.revision}"
    return _block((title, lines)) if lines else ""


def not_for_everyone(project: Project) -> Reply:
    return Reply(
        f"I show the pack of {gist(project.title, 60)} in another project's channel only if the channel is private, "
        f"and I am sure that everyone in it may read that pack. Say {typed(f'pack in {project.slug}')} to me directly."
    )


def readers_unconfirmed() -> Reply:
    return Reply("I can't confirm just now that everyone here may read that pack. Please try again later.")


def only_the_pack(project: Project) -> Reply:
    return Reply(f"Proposals stay with their project. Ask in a channel of {gist(project.title, 60)}.")


def _pending_line(pending: Pending) -> str:
    who = f"by {plain(pending.proposer)}, awaiting {plain(pending.awaiting)}"
    return f"**P{pending.number}** {in_brief(pending.changes, 300)} ({who})"


def questions(pack: Pack, today: date) -> Reply:
    found = by_urgency(pack.section(Kind.QUESTION))
    if not found:
        return Reply(f"No question is open. Add one with {typed('question: TEXT owner @kim by friday')}.")
    lines = (item_line(each) + (" **overdue**" if each.due and each.due < today else "") for each in found)
    how = f"Close one with {typed(f'propose answer {found[0].id}: TEXT')}."
    return Reply(paragraphs(f"**Open questions · r{pack.revision}**\n{bullets(lines)}", how))
