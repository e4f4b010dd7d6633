"""The date in a title or a file's name."""

import re
from contextlib import suppress
from datetime import date

from minutebook.bot.formats.calendar_words import MONTH, month_number

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR} ?[-_./年] ?(?P<month>\d\d?) ?[-_./月] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
        # With full stops the day comes first. Up to the 12th, someone may yet have meant the month.
        rf"(?<![\d.])(?P<day>1[3-9]|[23]\d)\.(?P<month>\d\d?)\.{_YEAR}(?!\d)",
        rf"(?<![a-z])(?P<month>{MONTH})\.?[ _-](?P<day>\d\d?)(?:st|nd|rd|th)?,?[ _-]{_YEAR}(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?[ _-](?:of )?(?P<month>{MONTH}),?[ _-]{_YEAR}(?!\d)",
    )
]


def day_in(text: str) -> date | None:
    """Only a whole date that reads one way: 01/02/2024 is none."""
    for form in _FORMS:
        if found := form.search(text):
            month = found["month"]
            with suppress(ValueError):
                return date(
                    int(found["year"]), int(month) if month.isdigit() else month_number(month), int(found["day"])
                )
    return None
