"""Join tagged turns with what their input held, as a row per turn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from turntag.data.readers.columns import plain
from turntag.data.schema import TASKS, Dialogue
from turntag.data.tagged import TaggedTurn, tasks_of
from turntag.data.taught import gold_column

Row = Mapping[str, Any]  # A tagged turn with further columns, or a line of a summary.
Results = Iterable[tuple[Dialogue, Sequence[TaggedTurn]]]


def dialogue_rows(dialogue: Dialogue, tagged: Sequence[TaggedTurn], number: int) -> list[dict[str, Any]]:
    """A dialogue's tagged turns with its id, its gold labels and its other columns. Sentences repeat their turn's."""
    name, turns = dialogue.get("id", str(number)), dialogue["turns"]
    rows: list[dict[str, Any]] = [{"dialogue_id": name, **turn} for turn in tagged]
    columns = {f"gold_{task}": gold for task in TASKS if any(gold := [turn.get(task) for turn in turns])}
    if rows and (extras := dict(dialogue.get("extras", {}))):
        for task in tasks_of(rows[0]):
            if task not in TASKS and (source := gold_column(dialogue, task)):
                columns[f"gold_{task}"] = extras.pop(source)
        columns |= dict(zip(_renamed(tuple(extras), tuple(rows[0])), extras.values(), strict=True))
    for column, values in columns.items():
        for row in rows:
            row[column] = values[row["turn"]]
    return rows


def input_rows(results: Results) -> Iterator[Row]:
    """The rows of all dialogues in the input's order. A row is held back only until those above it have come."""
    waiting: dict[int, list[Row]] = {}  # For each turn: its row, its sentences' rows, or none.
    due = 0
    for number, (dialogue, tagged) in enumerate(results):
        positions = dialogue.get("positions", range(len(dialogue["turns"])))
        if min(positions, default=0) <= 0 or min(positions) < due or not waiting.keys().isdisjoint(positions):
            yield from (row for position in sorted(waiting) for row in waiting.pop(position))  # Another table begins.
            due = 0
        waiting.update((position, []) for position in positions)
        for row in dialogue_rows(dialogue, tagged, number):
            waiting[positions[row["turn"]]].append(row)
        while due in waiting:
            yield from waiting.pop(due)
            due += 1
    yield from (row for position in sorted(waiting) for row in waiting[position])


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
