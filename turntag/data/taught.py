"""A taught task's name, and its gold labels, which stand in one of the input's other columns."""

import re
from typing import Any

from turntag.data.readers.columns import header_score, plain
from turntag.data.schema import Dialogue, as_label
from turntag.data.tagged import TaggedTurn
from turntag.errors import InputError, require

NONE = "none"  # The label of a turn that fits no other.

_TAKEN = {*map(plain, TaggedTurn.__annotations__), "split", "tagged", "turns", "messages", "conversations"}


def check_task_name(task: Any) -> None:
    """Refuse a name that a tagged turn has already, or that a reader would take for another field's column."""
    require(
        isinstance(task, str) and re.fullmatch(r"[^\W\d_][\w-]{0,63}", task),
        f"{task!r} cannot name a task. Use up to 64 letters, digits, - and _, as in topic or next_step.",
    )
    derived = re.search(r"^(gold|input)[_-]|.(score|confidence|probabilities)$", task.lower())
    require(
        not (derived or plain(task) in _TAKEN or header_score([task], ())),
        f"{task!r} is the name of a field that turntag reads or writes. Give the task another, such as category.",
    )


def gold_column(dialogue: Dialogue, task: str) -> str | None:
    """The column of a task's gold labels. One with a score beside it holds some model's predictions."""
    names = {plain(name): name for name in dialogue.get("extras", {})}
    key = plain(task)
    return names.get(f"gold{key}") or (None if f"{key}score" in names else names.get(key))


def gold_labels(dialogue: Dialogue, task: str, column: str | None = None) -> list[str | None]:
    """Each turn's gold label, or None. Several are joined as `a|b`, and an empty list is `none`."""
    extras = dialogue.get("extras", {})
    name = gold_column(dialogue, task) if column is None else next((n for n in extras if plain(n) == plain(column)), "")
    if name not in extras:
        return [None] * len(dialogue["turns"])
    try:
        return list(map(_as_labels, extras[name]))
    except InputError as error:
        raise InputError(f"Dialogue {dialogue.get('id')}, column {name!r}: {error}") from None


def _as_labels(cell: Any) -> str | None:
    if isinstance(cell, list | tuple) or getattr(cell, "ndim", 0) == 1:
        return as_label("|".join(filter(None, map(as_label, cell)))) or NONE
    return as_label(cell)
