"""Put a dialogue's rows in the order in which they were said."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise

from turntag.data.readers import times
from turntag.data.readers.columns import Fields, quoted, remedy
from turntag.data.readers.places import placed
from turntag.data.readers.table import Table
from turntag.data.schema import as_text
from turntag.errors import InputError

Keys = Sequence[float | None]

_DAY = 86_400
_TWELVE_HOURS = re.compile(r"(?:0?[1-9]|1[0-2])(?::\d\d){1,2}")
_FIRST_HOURS = re.compile(r"0?[01]:\d\d:\d\d")
_REMEDY = "Write times as 2024-01-31 09:30, or keep the rows' order with --column order= (columns={'order': None})."


def in_order(table: Table, fields: Fields, groups: list[list[int]], keyed: bool) -> list[list[int]]:
    """Sort each group of rows by the column that the user chose, or else by turn number, or else by time.

    Turn numbers that repeat within a group only settle ties in time.
    """
    if "number" in fields and (numbers := _all(times.number, _cells(table, fields["number"][:1]))) and any(numbers):
        if not keyed and _starts_again([number for number in numbers if number is not None]):
            name = quoted(table.names[fields["number"][0]])
            raise InputError(f"{name} starts again, but nothing tells the dialogues apart. {remedy('dialogue_id')}")
        groups = _sorted(groups, numbers)
        if all(len({numbers[row] for row in rows}) == len(rows) for rows in groups):
            return groups
    columns = fields.get("order") or fields.get("time", ())[:1]
    if len(columns) > 1 and all(keys := [_all(times.number, _cells(table, [column])) for column in columns]):
        for key in reversed(keys):
            groups = _sorted(groups, key or [], either_way=False)
        return groups
    cells = _cells(table, columns)
    if "date" in fields and all(
        not cell or times.TIME_OF_DAY.fullmatch(cell) or times.CLOCK.fullmatch(cell) for cell in cells
    ):
        columns = (fields["date"][0], *columns)
        cells = _cells(table, columns)
    return _by_time(table, cells, groups) if any(cells) else groups


def threads(
    ids: Sequence[str | None], parents: Sequence[str | None], groups: dict[str | None, list[int]]
) -> dict[str | None, list[int]]:
    """Let each reply follow the turn that it answers, a branch at a time. Without dialogue ids, a tree is a dialogue.

    A chat in which only some turns are marked as replies keeps its order.
    """
    threaded: dict[str | None, list[int]] = {}
    for key, rows in groups.items():
        known = {ids[row] for row in rows}
        replies = defaultdict(list)
        for row in rows:
            replies[parents[row] if parents[row] in known and parents[row] != ids[row] else None].append(row)
        trees = {}
        for root in sorted(replies.pop(None, [])):
            tree, stack = [], [root]
            while stack:
                tree.append(stack.pop())
                stack.extend(reversed(replies.pop(ids[tree[-1]], [])))
            trees[ids[root]] = tree
        if sum(map(len, trees.values())) < len(rows):
            raise InputError("Some turns reply to each other in a circle, or share an id. Correct the ids.")
        if key is None and 2 * len(trees) <= len(rows):
            threaded.update(sorted(trees.items(), key=lambda tree: min(tree[1])))
        else:
            threaded[key] = tree if len(trees) == 1 else rows
    return threaded


def _starts_again(numbers: list[float]) -> bool:
    return len(set(numbers)) < len(numbers) and len({b > a for a, b in pairwise(numbers) if a != b}) > 1


def _cells(table: Table, columns: Sequence[int]) -> list[str]:
    texts = [table.read(column, as_text) for column in columns]
    return list(map(str.strip, texts[0] if len(texts) == 1 else map(" ".join, zip(*texts, strict=True))))


def _all(parse: Callable[[str], float], cells: list[str]) -> Keys | None:
    """Parse every cell that is not empty, or none."""
    try:
        return [parse(cell) if cell else None for cell in cells]
    except ValueError:
        return None


def _by_time(table: Table, cells: list[str], groups: list[list[int]]) -> list[list[int]]:
    # Beside `1:00:05`, `20:30` is minutes into a recording and not an evening.
    recording = len({cell.count(":") for cell in cells if cell}) > 1 and any(map(_FIRST_HOURS.fullmatch, cells))
    if not recording and (keys := _all(times.time_of_day, cells)):
        period = _DAY // 2 if all(map(_TWELVE_HOURS.fullmatch, filter(None, cells))) else _DAY
        return _sorted(groups, _round_the_clock(groups, keys, period))
    for parse in (times.number, times.iso, times.clock):
        if keys := _all(parse, cells):
            return _sorted(groups, keys)
    readings = [_all(partial(times.date, day_first=day_first), cells) for day_first in (False, True)]
    orders = [_sorted(groups, keys) for keys in readings if keys]
    if not orders:
        # Blame the cell that stops the reading which gets furthest.
        parsers = (times.number, times.clock, partial(times.date, day_first=False), partial(times.date, day_first=True))
        row = max(next(row for row, cell in enumerate(cells) if not _all(parse, [cell])) for parse in parsers)
        raise placed(table.place(row), f"Cannot order the turns by {quoted(cells[row])}. {_REMEDY}")
    for ours, theirs in zip(orders[0], orders[-1], strict=True):
        if ours != theirs:
            row = next(a for a, b in zip(ours, theirs, strict=True) if a != b)
            fault = f"The order depends on whether {quoted(cells[row])} has the day or the month first. {_REMEDY}"
            raise placed(table.place(row), fault)
    return orders[0]


def _sorted(groups: list[list[int]], keys: Keys, either_way: bool = True) -> list[list[int]]:
    """Sort stably. A row with no key stays with the one above, and ties in a newest-first table are reversed too."""
    filled = list(keys)
    if None in filled:
        for rows in groups:
            above = next((keys[row] for row in rows if keys[row] is not None), 0)
            for row in rows:
                above = filled[row] = above if keys[row] is None else keys[row]
    known: list[float] = filled  # type: ignore[assignment]
    trend = sum((known[rows[-1]] > known[rows[0]]) - (known[rows[-1]] < known[rows[0]]) for rows in groups)
    return [sorted(reversed(rows) if either_way and trend < 0 else rows, key=known.__getitem__) for rows in groups]


def _round_the_clock(groups: list[list[int]], keys: Keys, period: int) -> Keys:
    """A step from 23:59 to 00:01 is two minutes forward, as is one from 12:59 to 1:01 on a twelve-hour clock."""
    moved = list(keys)
    for rows in groups:
        known = {row: key for row in rows if (key := keys[row]) is not None}
        for row, time in zip(known, accumulate(known.values(), partial(_nearest, period)), strict=True):
            moved[row] = time
    return moved


def _nearest(period: int, above: float, time: float) -> float:
    """The time on the day that puts it within two hours of the row above, or else on that row's day."""
    nearest = time + round((above - time) / period) * period
    return nearest if abs(nearest - above) < _DAY / 12 else time + above // _DAY * _DAY
