"""Put a dialogue's rows in the order in which they were said. They keep the file's unless a column proves another."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise

from turntag.data.readers import times
from turntag.data.readers.columns import Fields, plain, quoted, remedy
from turntag.data.readers.reading import placed
from turntag.data.readers.table import Table
from turntag.data.schema import as_name, as_text
from turntag.errors import InputError, require

Groups = list[list[int]]
Dialogues = dict[str | None, list[int]]  # The rows of each dialogue, by its id.

# Reddit puts a kind before a parent's id, and pandas makes floats of a column with gaps.
_AROUND_ID = re.compile(r"^t[13]_|\.0$|^(?:-1|None|null|NULL|nan|NA)$")
_REMEDY = "Write times as 2024-01-31 09:30, or keep the rows' order with --column order= (columns={'order': None})."


def in_order(table: Table, fields: Fields, groups: Groups, keyed: bool) -> tuple[Groups, Sequence[int]]:
    """Sort each group of rows by the user's choice, by turn numbers or by full time stamps, and say which columns."""
    if "order" in fields:
        return _as_chosen(table, fields["order"], groups), fields["order"]
    column = fields.get("number", ())[:1]
    if numbers := _all(times.number, _cells(table, column), gaps=False):
        name = table.names[column[0]]
        restarts = len(set(numbers)) < len(numbers) and len({b > a for a, b in pairwise(numbers) if a != b}) > 1
        fault = f"{quoted(name)} starts again, but no column tells dialogues apart. {remedy('dialogue_id')}"
        require(keyed or not restarts, fault)
        integers = not any("." in cell.removesuffix(".0") for cell in _cells(table, column))
        if integers and all(_count_turns([numbers[row] for row in rows], name) for rows in groups):
            return _sorted(groups, numbers), column
    time, date = fields.get("time", ())[:1], fields.get("date", ())[:1]
    for columns in (time, date + time):
        if ordered := _by_stamps(table, _cells(table, columns), groups):
            return ordered, columns
    return groups, ()


def threads(table: Table, fields: Fields, groups: Dialogues) -> Dialogues:
    """Let each reply follow the turn that it answers, a branch at a time. Without dialogue ids, a tree is a dialogue.

    A chat in which only some turns are marked as replies keeps its order.
    """
    cells = (table.read(fields[field][0], as_name) for field in ("id", "reply_to"))
    ids, parents = ([_AROUND_ID.sub("", cell or "") or None for cell in column] for column in cells)
    column = fields["reply_to"][0]
    forum = re.search("(?i)tweet|status", table.names[column]) or re.match("t[13]_", str(table.values[column][-1]))
    threaded: Dialogues = {}
    for key, rows in groups.items():
        known = {ids[row] for row in rows} - {None}
        roots, replies = defaultdict(list), defaultdict(list)
        for row in rows:
            if (parent := parents[row]) in known and parent != ids[row]:
                replies[parent].append(row)
            else:  # Replies to one post that is not in the file belong together.
                roots[parent if parent not in (None, "0") else ids[row] or f"row {row}"].append(row)
        trees = {}
        for root, first in roots.items():
            tree, stack = [], first[::-1]
            while stack:
                tree.append(stack.pop())
                stack.extend(reversed(replies.pop(ids[tree[-1]], [])))
            trees[root] = tree
        if replies:
            raise InputError("Some turns reply to each other in a circle. Correct the ids.")
        if key is None and (forum or 2 * len(trees) <= len(rows)):
            threaded.update(sorted(trees.items(), key=lambda tree: min(tree[1])))
        else:
            threaded[key] = tree if len(trees) == 1 else rows
    return threaded


def _count_turns(numbers: list[float], name: str) -> bool:
    """Turn numbers do not repeat. Ids count turns only if they also leave few gaps."""
    gaps = plain(name).endswith("id") and max(numbers) - min(numbers) >= 2 * len(numbers)
    return len(set(numbers)) == len(numbers) and not gaps


def _as_chosen(table: Table, columns: Sequence[int], groups: Groups) -> Groups:
    if ordered := _by_stamps(table, _cells(table, columns), groups):
        return ordered
    for column in reversed(columns):
        cells = _cells(table, [column])
        if keys := _all(times.number, cells) or _all(times.clock, cells):
            groups = _sorted(groups, keys, either_way=len(columns) == 1)
        elif not (groups := _by_stamps(table, cells, groups)):
            raise InputError(f"Cannot order the turns by {quoted(table.names[column])}: {quoted(cells)}. {_REMEDY}")
    return groups


def _by_stamps(table: Table, cells: list[str], groups: Groups) -> Groups:
    """The order that full time stamps prove, if any. The file's own stands if the dates can be read so."""
    if keys := _all(times.epoch, cells):
        return _sorted(groups, keys)
    orders = []
    for order in ("ymd", "dmy", "mdy"):
        if keys := _all(partial(times.stamp, order=order), cells):
            orders.append(_sorted(groups, keys))
            if orders[-1] == groups:
                return groups
            if _sorted(groups, _all(partial(times.stamp, order=order, office_hours=True), cells)) == groups:
                return []
    if not orders or len(set().union(*map(times.words, cells))) > 1:
        return []
    if (backwards := [rows[::-1] for rows in groups]) in orders:
        return backwards
    for first, *others in zip(*orders, strict=True):
        for row in (a for rows in others for a, b in zip(first, rows, strict=True) if a != b):
            fault = f"The order depends on whether {quoted(cells[row])} has the day or the month first. {_REMEDY}"
            raise placed(table.place(row), fault)
    return orders[0]


def _cells(table: Table, columns: Sequence[int]) -> list[str]:
    """The columns' cells, joined. A date that stands once holds for the times below it."""
    texts = [table.read(column, lambda cell: "" if isinstance(cell, list) else as_text(cell)) for column in columns]
    if len(texts) > 1:
        texts = [list(accumulate(cells, lambda above, cell: cell or above)) for cells in texts]
    return [" ".join(row).strip() for row in zip(*texts, strict=True)]


def _all(parse: Callable[[str], float], cells: list[str], gaps: bool = True) -> list[float]:
    """Parse every cell, or none. An empty one gives NaN."""
    try:
        return [parse(cell) if cell or not gaps else float("nan") for cell in cells] if any(cells) else []
    except ValueError:
        return []


def _sorted(groups: Groups, keys: list[float], either_way: bool = True) -> Groups:
    """Sort stably. A row with no key stays with the one above, and ties in a newest-first table are reversed too."""
    for rows in groups:
        above = next((keys[row] for row in rows if keys[row] == keys[row]), 0)
        for row in rows:
            above = keys[row] = keys[row] if keys[row] == keys[row] else above
    trend = sum((keys[rows[-1]] > keys[rows[0]]) - (keys[rows[-1]] < keys[rows[0]]) for rows in groups)
    return [sorted(reversed(rows) if either_way and trend < 0 else rows, key=keys.__getitem__) for rows in groups]
