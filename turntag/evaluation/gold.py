"""Bringing an input's gold labels to a model's."""

from collections.abc import Sequence
from typing import Any

from turntag.data import split_label
from turntag.data.schema import TASKS, as_label
from turntag.data.taught import NONE, gold_labels


def has_gold(dialogues: Sequence[Any], task: str) -> bool:
    """Whether any turn has a label for the task."""
    if task in TASKS:
        return any(turn.get(task) for dialogue in dialogues for turn in dialogue["turns"])
    return any(any(gold_labels(dialogue, task)) for dialogue in dialogues)


def spell_gold(dialogues: Sequence[Any], task: str, names: list[str], multiple: bool = False) -> str | None:
    """Spell a task's gold labels as the model does, in place, and leave out coarse ones (`a|b`).

    A taught task's are first copied from their column. Those of a task with `multiple` labels become lists.

    If the model lacks one of them, all are left out, and the result says where the first such label is.
    """
    if task not in TASKS:
        for dialogue in dialogues:
            for turn, label in zip(dialogue["turns"], gold_labels(dialogue, task), strict=True):
                turn[task] = label
    spelling = {key: name for name in names if (key := as_label(name))}
    known = spelling.keys() | ({NONE} if multiple else set())
    unknown = (
        f"dialogue {dialogue.get('id')}, turn {number}: the model lacks the {task} {label!r}"
        for dialogue in dialogues
        for number, turn in enumerate(dialogue["turns"])
        if (label := turn.get(task)) not in known and not known >= set(split_label(label))
    )
    problem = next(unknown, None)
    for dialogue in dialogues:
        for turn in dialogue["turns"]:
            if multiple and turn[task] and not problem:
                turn[task] = [spelling[label] for label in split_label(turn[task]) if label != NONE]
            else:
                turn[task] = None if problem else spelling.get(turn.get(task))
    return problem
