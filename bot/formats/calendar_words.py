"""The names of days and months, which must not depend on the machine's locale."""

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
NUMERALS = "一二三四五六七八九"
CHINESE_WEEKDAYS = {"天": 6} | {name: day for names in ("一二三四五六日", "1234567") for day, name in enumerate(names)}

# Patterns for a name in lower case, whole or shortened.
WEEKDAY = "|".join([*WEEKDAYS, "tues", "weds", "thurs", "thur", *(name[:3] for name in WEEKDAYS)]).lower()
MONTH = "|".join([*MONTHS, "sept", *(name[:3] for name in MONTHS)]).lower()


def chinese_number(numerals: str) -> int:
    """Up to 99."""
    tens, ten, ones = numerals.replace("两", "二").rpartition("十")
    return 10 * (NUMERALS.index(tens or "一") + 1) * bool(ten) + (NUMERALS.index(ones) + 1 if ones else 0)


def weekday_number(name: str) -> int:
    """0 for Monday."""
    return [day[:3] for day in WEEKDAYS].index(name[:3].title())


def month_number(name: str) -> int:
    """1 for January."""
    return [month[:3] for month in MONTHS].index(name[:3].title()) + 1
