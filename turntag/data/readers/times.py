"""Read a cell as a number, a time or a date. Each parser raises `ValueError` for a cell of another kind."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from math import isfinite

_EPOCH = datetime(1970, 1, 1)
_LEAP_YEAR = datetime(2000, 1, 1)
CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:[.,]\d{1,9})?)")
TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):(\d\d)(?::(\d\d))?(?:\s?([ap])\.?m\.?)?", re.IGNORECASE)
_SHORT_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?:,? (.+))?")
_DAY_AND_TIME = re.compile(r"([^:]{4,40}\d{4}),? (?:at )?(\d\d?:.+)")


def number(cell: str) -> float:
    if not isfinite(value := float(cell.replace(",", "."))):
        raise ValueError(cell)
    return int(cell) if cell.isdecimal() else value


def iso(cell: str) -> float:
    return _seconds(datetime.fromisoformat(cell))


def _seconds(moment: datetime) -> float:
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def clock(cell: str) -> float:
    """Seconds into a recording: `1:02:03.5` or `02:03`."""
    if not (match := CLOCK.fullmatch(cell)):
        raise ValueError(cell)
    return int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))


def time_of_day(cell: str) -> float:
    """Seconds since midnight: `21:30`, `21:30:15` or `9:30 PM`."""
    if not (match := TIME_OF_DAY.fullmatch(cell)):
        raise ValueError(cell)
    hour = int(match[1]) % 12 + 12 * (match[4] in "pP") if match[4] else int(match[1])
    return hour * 3600 + int(match[2]) * 60 + int(match[3] or 0)


def date(cell: str, day_first: bool) -> float:
    """Seconds since 1970. The usual spellings are spared dateutil, which is fifty times slower."""
    if match := _SHORT_DATE.fullmatch(cell):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        midnight = datetime(int(match[3]) + 2000 * (len(match[3]) == 2), int(month), int(day))
        with suppress(ValueError):
            return _seconds(midnight) + time_of_day(match[4] or "0:00")
        cell = f"{midnight.date()} {match[4]}"
    with suppress(ValueError):
        return iso(cell)
    if match := _DAY_AND_TIME.fullmatch(cell):  # Many rows share a day, which is then parsed once.
        with suppress(ValueError):
            return _spelled(match[1]) + time_of_day(match[2])
    return _spelled(cell)


@lru_cache(maxsize=1 << 17)
def _spelled(cell: str) -> float:
    from dateutil.parser import parse

    if len(cell) > 100:
        raise ValueError(cell)
    try:
        return _seconds(parse(cell, default=_LEAP_YEAR, tzinfos=lambda name, offset: offset))
    except ArithmeticError as error:
        raise ValueError(cell) from error
