"""Bringing an input's gold labels to a model's."""

from collections.abc import Sequence
from typing import Any

from turntag.data import split_label
from turntag.data.schema import as_label


def spell_gold(dialogues: Sequence[Any], task: str, names: list[str]) -> str | None:
    """Spell a task's gold labels as the model does, in place, and leave out coarse ones (`a|b`).

    If the model lacks one of them, all are left out, and the result says where the first such label is.
    """
    spelling = {key: name for name in names if (key := as_label(name))}
    unknown = (
        f"dialogue {dialogue.get('id')}, turn {number}: the model lacks the {task} {label!r}"
        for dialogue in dialogues
        for number, turn in enumerate(dialogue["turns"])
        if (label := turn.get(task)) not in spelling and not spelling.keys() >= set(split_label(label))
    )
    problem = next(unknown, None)
    for dialogue in dialogues:
        for turn in dialogue["turns"]:
            turn[task] = None if problem else spelling.get(turn.get(task))
    return problem
