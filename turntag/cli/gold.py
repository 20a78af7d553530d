"""Bringing an input's gold labels to a model's."""

from typing import Any

from turntag.data import Dialogue, Task


def spell_gold(dialogues: list[Dialogue], task: Task, names: list[str]) -> str | None:
    """Spell a task's gold labels as the model does, and leave out coarse ones (`a|b`).

    If the model lacks one of them, all are left out, and the result says where the first such label is.
    """
    spelling: dict[Any, str] = {name.casefold(): name for name in names}
    unknown = (
        f"dialogue {dialogue.get('id')}, turn {number}: the model lacks the {task} {label!r}"
        for dialogue in dialogues
        for number, turn in enumerate(dialogue["turns"])
        if (label := turn[task]) and label not in spelling and not spelling.keys() >= set(label.split("|"))
    )
    problem = next(unknown, None)
    for dialogue in dialogues:
        for turn in dialogue["turns"]:
            turn[task] = None if problem else spelling.get(turn[task])
    return problem
