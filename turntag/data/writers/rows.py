"""Join tagged turns with what their input held, as a row per turn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from turntag.data.readers.columns import plain
from turntag.data.schema import TASKS, Dialogue
from turntag.data.tagged import TaggedTurn

Row = Mapping[str, Any]  # A tagged turn with further columns, or a line of a summary.
Results = Iterable[tuple[Dialogue, Sequence[TaggedTurn]]]


def dialogue_rows(dialogue: Dialogue, tagged: Sequence[TaggedTurn], number: int) -> list[dict[str, Any]]:
    """A dialogue's tagged turns with its id, its gold labels and its other columns."""
    name, turns = dialogue.get("id", str(number)), dialogue["turns"]
    rows = [{"dialogue_id": name, **turn} for turn, _ in zip(tagged, turns, strict=True)]
    columns = {f"gold_{task}": gold for task in TASKS if any(gold := [turn.get(task) for turn in turns])}
    if rows and (extras := dialogue.get("extras")):
        columns |= dict(zip(_renamed(tuple(extras), tuple(rows[0])), extras.values(), strict=True))
    for column, values in columns.items():
        for row, value in zip(rows, values, strict=True):
            row[column] = value
    return rows


def input_rows(results: Results) -> Iterator[Row]:
    """The rows of all dialogues in the input's order. A row is held back only until those above it have come."""
    waiting: dict[int, Row] = {}
    due = 0
    for number, (dialogue, tagged) in enumerate(results):
        rows = dialogue_rows(dialogue, tagged, number)
        positions = dialogue.get("positions", range(len(rows)))
        if min(positions, default=0) <= 0 or min(positions) < due or not waiting.keys().isdisjoint(positions):
            yield from (waiting.pop(position) for position in sorted(waiting))  # Another table begins.
            due = 0
        waiting.update(zip(positions, rows, strict=True))
        while due in waiting:
            yield waiting.pop(due)
            due += 1
    yield from (waiting[position] for position in sorted(waiting))


@lru_cache(maxsize=256)
def _renamed(extras: tuple[str, ...], fields: tuple[str, ...]) -> list[str]:
    """Put `input_` before the names that a result has too, or that would pass for gold labels when read again."""
    taken = {plain(field) for field in fields} | {prefix + task for task in TASKS for prefix in ("", "gold")}
    names, used = [], set(extras)
    for name in extras:
        if plain(name) in taken:
            while name in used:
                name = f"input_{name}"
            used.add(name)
        names.append(name)
    return names
