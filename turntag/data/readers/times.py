"""Read a cell as a number, a clock time or a full time stamp. Each parser raises `ValueError` for any other cell."""

import re
from datetime import date
from functools import lru_cache
from math import isfinite

MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = re.compile(MONTHS, re.IGNORECASE)
_CLOCK = re.compile(
    r"""(?<!\d)(\d{1,4})(?::|(?<=\d{4}\ \d\d)\.)(\d\d)(?::(\d\d))?([.,]\d{1,9})? (?:\s?([ap])\.?\s?m\b\.?)?
    (?:\s?(?:Z\b|UTC|GMT))? (?:\s?([-+])(\d\d?):?(\d\d)?(?![\d/.-]))?""",
    re.IGNORECASE | re.VERBOSE,
)


def number(cell: str) -> float:
    if not isfinite(value := float(cell.replace(",", "."))):
        raise ValueError(cell)
    return int(cell) if cell.isdecimal() else value


def epoch(cell: str) -> float:
    """Unix time, in any unit. Smaller numbers may be durations, or times of day such as 1745."""
    if (value := number(cell)) < 1e8:
        raise ValueError(cell)
    return value


def clock(cell: str) -> float:
    """Seconds since midnight or into a recording: `9:30 PM`, `1:02:03.5`, or `02:03` for minutes and seconds."""
    if not (match := _CLOCK.fullmatch(cell)):
        raise ValueError(cell)
    return _seconds(match) if match[3] or match[5] else int(match[1]) * 60 + number(match[2] + (match[4] or ""))


def stamp(cell: str, order: str, office_hours: bool = False) -> float:
    """Seconds since the year 1, of a date whose parts are in an `order` such as `dmy`, with or without a time.

    In `office_hours`, a time before 7 o'clock that has no AM is in the afternoon.
    """
    if not (match := _CLOCK.search(cell)):
        return _day(cell, order)
    afternoon = office_hours and not match[5] and len(match[1]) == 1 and match[1] < "7"
    return _day(f"{cell[: match.start()]} {cell[match.end() :]}", order) + _seconds(match) + 43_200 * afternoon


def words(cell: str) -> set[str]:
    """What may change a time's meaning: a zone's name after it, or a word such as `下午` before it."""
    if not (match := _CLOCK.search(cell)):
        return set()
    before = cell[: match.start()][-3:]
    return set(re.findall(r"[^\W\d]+", f"{'' if before.isascii() else before} {_MONTH.sub('', cell[match.end() :])}"))


def _seconds(clock: re.Match[str]) -> float:
    hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = clock.groups("")
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    ahead = int(f"{sign}{int(zone_hours) * 60 + int(zone_minutes or 0)}") if sign else 0
    return hours * 3600 + (int(minute) - ahead) * 60 + float(f"{second or 0}.{fraction[1:] or 0}")


@lru_cache(maxsize=1 << 16)
def _day(text: str, order: str) -> int:
    numbers = list(map(int, re.findall(r"\d{1,4}", text[:100])))
    if len(numbers) == 2 and (month := _MONTH.search(text)):
        numbers.insert(order.index("m"), MONTHS.split("|").index(month[0].lower()) + 1)
    parts = dict(zip(order, numbers, strict=True))
    year = parts["y"] if parts["y"] > 99 else 1969 + (parts["y"] - 69) % 100
    if year <= 1900:  # Excel and pandas put such a date before a time of day.
        raise ValueError(text)
    return date(year, parts["m"], parts["d"]).toordinal() * 86_400
