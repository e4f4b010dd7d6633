"""A capture's post, in each of its phases."""

from collections.abc import Sequence

from minutebook.bot.events import APPROVE, NUMBERS, REJECT
from minutebook.bot.features.capture.rules.candidates import Sort
from minutebook.bot.features.capture.rules.checklist import KINDS, PAGE, on_page, page_of, pages_of, replaced_by
from minutebook.bot.features.capture.wording.replies import WITHOUT_A_MODEL, left_out, rewording
from minutebook.bot.formats.text import one_line
from minutebook.bot.reply import Block, Button, Reply, Style
from minutebook.bot.wording import blocks
from minutebook.bot.wording.blocks import how, lead, small
from minutebook.bot.wording.drafts import REPOSITORY, Readers, who_reads
from minutebook.bot.wording.text import counted, day, gist, plain, quoted, typed
from minutebook.storage.records.captures import Capture, Listed
from minutebook.storage.records.pack import Pack

# Ten of each, with their links, fit in the messages that one reply may take on Discord.
_TEXT, _WHY, _QUOTATION = 200, 100, 120
_OLD, _ALONE = 60, 2000
_LABELS: dict[str, str] = {Sort.DECISION: "", Sort.QUESTION: "Question: ", Sort.WORK: "Work: "}


def held(capture: Capture) -> Reply:
    name, command = plain(capture.name), f"capture {capture.id}"
    tokens = int(float(f"{capture.tokens * (capture.total - capture.done) / capture.total:.2g}"))
    if capture.trouble:
        head = f"**Paused** at {_percent(capture)}% of {name}. What I have found is kept.\n{capture.trouble}"
    else:
        head = f"Reading {name} will take **roughly {tokens:,} tokens**. Shall I go on?"
    ways = (
        f"Say {typed(f'{command} go')} or {typed(f'{command} cancel')}. "
        f"{typed(f'{command} marked')} costs nothing, and takes only what the source marks itself."
    )
    buttons = (
        Button("Go on", f"{command} go", Style.PRIMARY),
        Button("Only what is marked", f"{command} marked"),
        Button("Cancel", f"{command} cancel"),
    )
    return Reply.of(head, capture.notices, how(ways), buttons=buttons, card=True, reactions=(APPROVE, REJECT))


def progress(capture: Capture) -> Reply:
    command = f"capture {capture.id} cancel"
    text = f"Reading {plain(capture.name)}: {_percent(capture)}%."
    return Reply.of(text, how(f"{typed(command)} stops me."), buttons=[Button("Cancel", command)], card=True)


def _percent(capture: Capture) -> int:
    return 100 * capture.done // max(capture.total, 1)


def checklist(capture: Capture, rows: Sequence[Listed], pack: Pack, readers: Readers | None) -> Reply:
    notes = [capture.notices, left_out(capture), "" if capture.with_model or capture.pinned else WITHOUT_A_MODEL]
    if old := next((each for row in on_page(rows, capture.page) for each in replaced_by(row, pack)), None):
        notes.append(f"If {old.id} should stay as well, say {typed(f'capture {capture.id} keep {old.id}')}.")
    notes += who_reads(readers, REPOSITORY) if readers else []
    return _draft(capture, rows[0], pack, notes) if len(rows) == 1 else _page(capture, rows, pack, notes)


def shows_all_of(row: Listed, *, alone: bool, quoting: bool) -> bool:
    """Whether the card has every word that submitting it would send."""
    parts = ((row.text, _TEXT), (row.why, _WHY), (row.quotation if quoting else "", _QUOTATION))
    return all(len(one_line(text)) <= (_ALONE if alone else limit) for text, limit in parts)


def _draft(capture: Capture, row: Listed, pack: Pack, notes: Sequence[str]) -> Reply:
    command = f"capture {capture.id}"
    ways = (
        f"Say {typed(f'{command} submit')} to send it, {typed(f'{command} edit {row.number}: TEXT')} "
        f"or {typed(f'{command} drop {row.number}')}. {_how_to_quote(capture)}"
    )
    buttons = (
        Button("Submit", f"{command} submit v{capture.edition}", Style.PRIMARY),
        Button("Edit", f"{command} edit {row.number}", form=rewording(row)),
        Button("Drop", f"{command} drop {row.number}"),
        _quoting_button(capture),
    )
    head = f"**Draft** from {plain(capture.name)}, not proposed yet"
    text, *rest = _entry(capture, row, pack, _ALONE)
    return Reply.of(
        small(head),
        lead(text),
        "\n".join(rest),
        *notes,
        _quoting(capture),
        how(ways),
        buttons=buttons,
        card=True,
        reactions=(APPROVE, REJECT),
    )


def _page(capture: Capture, rows: Sequence[Listed], pack: Pack, notes: Sequence[str]) -> Reply:
    command, shown, pages = f"capture {capture.id}", on_page(rows, capture.page), pages_of(rows)
    page, first, ticks = page_of(shown[0].number), shown[0].number, sum(row.ticked for row in rows)
    following = pages[(pages.index(page) + 1) % len(pages)] + 1
    head = f"**Checklist {capture.id}** from {plain(capture.name)}: {counted(len(rows), 'candidate')}, {ticks} ticked"
    head += f", {capture.submitted} submitted" * bool(capture.submitted)
    head += f". Page {page + 1} of {pages[-1] + 1}" * (len(pages) > 1)
    ways = (
        f"React {NUMBERS[(first - 1) % PAGE]} to tick {first} "
        f"and {APPROVE} to submit, or say {typed(f'{command} tick {first}')} and {typed(f'{command} submit')}. "
        f"You can also say {typed(f'{command} edit {first}: TEXT')}, {typed(f'{command} drop {first}')}"
        + f", {typed(f'{command} page {following}')}" * (len(pages) > 1)
        + f" or {typed(f'{command} cancel')}.\n{_how_to_quote(capture)}"
    )
    buttons = (
        Button("Submit", f"{command} submit v{capture.edition}", Style.PRIMARY),
        Button("Tick all", f"{command} tick all"),
        *[Button("Next page", f"{command} page {following}")] * (len(pages) > 1),
        _quoting_button(capture),
        Button("Drop the unticked", f"{command} drop rest", Style.DANGER),
    )
    reactions = (*(NUMBERS[(row.number - 1) % PAGE] for row in shown), APPROVE)
    return Reply.of(
        small(f"{head}. Tick what should go for review, then submit."),
        *(_candidate(capture, row, pack) for row in shown),
        *notes,
        _quoting(capture),
        how(ways),
        buttons=buttons,
        card=True,
        reactions=reactions,
    )


def _candidate(capture: Capture, row: Listed, pack: Pack) -> Block:
    command, box = f"capture {capture.id}", "☑" if row.ticked else "☐"
    return blocks.row(
        f"{box} **{row.number}.** " + "\n".join(_entry(capture, row, pack)),
        Button(f"{box} {row.number}", f"{command} {'un' * row.ticked}tick {row.number}"),
        Button(f"Edit {row.number}", f"{command} edit {row.number}", form=rewording(row)),
        Button(f"Drop {row.number}", f"{command} drop {row.number}"),
    )


def _entry(capture: Capture, row: Listed, pack: Pack, limit: int | None = None) -> list[str]:
    lines = [_LABELS[row.sort] + gist(row.text, limit or _TEXT)]
    if row.why and row.sort == Sort.DECISION:
        lines.append(f"Why: {gist(row.why, limit or _WHY)}")
    if row.repeats and (same := pack.find(KINDS[row.sort], row.repeats)):
        lines.append(f"🔁 Repeats {same.id}: {gist(same.text, _OLD)}")
    olds = replaced_by(row, pack)
    for old in olds[: None if limit else 1]:
        later = ", which was decided later" if row.day and old.decided and row.day < old.decided else ""
        lines.append(f"⚠️ Replaces {old.id}{later}: {gist(old.text, _OLD)}")
    if olds[1:] and not limit:
        lines[-1] += f" Also {', '.join(old.id for old in olds[1:])}."
    place = [row.file * (row.file != capture.name), day(row.day) if row.day else "", row.locator]
    where = plain(", ".join(filter(None, place)))
    credit = ", ".join(filter(None, (gist(row.speaker, 40), f"[{where}](<{row.link}>)" if row.link else where)))
    quotation = f"“{gist(row.quotation, limit or _QUOTATION)}”"
    return [*lines, quoted(f"{quotation} {credit}".strip())]


def _quoting(capture: Capture) -> Block:
    return small("**Quotations go into the pack and Git**." if capture.quoting else "Quotations stay out of the pack.")


def _how_to_quote(capture: Capture) -> str:
    wish, switch = ("leave quotations out", "off") if capture.quoting else ("put quotations in", "on")
    return f"To {wish}, say {typed(f'capture {capture.id} quotes {switch}')}."


def _quoting_button(capture: Capture) -> Button:
    label, switch = ("Leave quotations out", "off") if capture.quoting else ("Put quotations in", "on")
    return Button(label, f"capture {capture.id} quotes {switch}")
