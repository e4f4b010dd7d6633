"""The files that minutebook keeps in decisions/. They say exactly what each field is."""

from dataclasses import replace

from minutebook.bot.features.importing.formats.decision_records import Record
from minutebook.bot.features.importing.formats.found import Left, Origin
from minutebook.bot.features.importing.formats.statuses import Standing, read_standing
from minutebook.bot.formats.decision_file import ENDED, REMOVED, DecisionError, heading_of, read_decision


def read_own_decision(file: str, text: str) -> Record | Left:
    try:
        found = read_decision(text)
    except DecisionError as error:
        return Left(Origin(file), "", f"cannot be read: {str(error).rstrip('.')}")
    status = found.status
    standing = Standing.SUPERSEDED if status in (ENDED, REMOVED) else read_standing([status])
    if found.successors:
        status += " by " + ", ".join(f"D{number}" for number in found.successors)
    # Its ids are those of the pack that it came from.
    item = replace(found.item, number=0, record=replace(found.item.record, replaces=()))
    return Record(Origin(file), heading_of(item), status, standing, (item.text,), item=item)
