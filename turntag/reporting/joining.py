"""Giving tagged turns what the report needs of their input."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from typing import Any

from turntag.data import Dialogue, turn_values
from turntag.data.tagged import tasks_of
from turntag.data.writers.rows import Row
from turntag.evaluation.tagged import with_gold

_UNIX_TIMES = range(10**9, 10**10)
_DAY = 86_400


def with_input(dialogue: Dialogue, tagged: Sequence[Row], tasks: Iterable[str]) -> dict[str, Any]:
    """A tagged dialogue with its gold labels for `tasks`, its times, its roles, and the turns that were not tagged."""
    joined = with_gold(dialogue, list(map(_without_spare_probabilities, tagged)), tasks)
    rows, numbers = joined["turns"], {turn["turn"] for turn in tagged}
    for number, turn in enumerate(dialogue["turns"]):
        if number not in numbers:
            rows.append({"turn": number, "speaker": turn["speaker"], "text": turn["text"], "tagged": False})
    rows.sort(key=itemgetter("turn"))
    fields = {"time": list(map(_readable, turn_values(dialogue, "time"))), "role": turn_values(dialogue, "role")}
    for row in rows:
        row |= {name: values[row["turn"]] for name, values in fields.items() if values[row["turn"]] and name not in row}
    return joined


def _without_spare_probabilities(turn: Row) -> Row:
    """Only the sentiments' are needed, and the others would take most of a report's memory."""
    spare = {f"{task}_probabilities" for task in tasks_of(turn) if task != "sentiment"}
    return {name: value for name, value in turn.items() if name not in spare}


def _readable(time: Any) -> str | None:
    """Spell out Unix times, and the seconds into a recording that readers give. Any other time stays as it is."""
    if isinstance(time, float) and 0 <= time < _DAY:
        return str(timedelta(seconds=int(time)))
    if isinstance(time, int | float) and _UNIX_TIMES.start <= time < _UNIX_TIMES.stop:
        return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    return None if time is None else str(time)
