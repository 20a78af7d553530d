"""The labels of a dataset, and the dialogues to hold out from it."""

import random
from collections import Counter, defaultdict
from typing import Any

from turntag.data import TASKS, Turn, label_counts, split_label
from turntag.errors import require
from turntag.processing import EncodedDialogue
from turntag.training.dataset import Dialogues

ENOUGH_TO_CHOOSE = 100  # Labelled turns. Below, the differences between epochs are mostly noise.


def labels_of(*datasets: Any) -> dict[str, list[str]]:
    """The sorted labels of each task that the datasets have, as keywords for a model.

    ```python
    print(turntag.labels_of([[{"text": "Ready?", "act": "question"}, {"text": "Yes.", "act": "answer"}]]))
    # {'act_labels': ['answer', 'question']}
    ```
    """
    counts = label_counts(turns for dataset in datasets for turns in Dialogues.parse(dataset))
    names = {task: {name for label in counts[task] for name in split_label(label)} for task in TASKS}
    return {f"{task}_labels": sorted(names[task]) for task in TASKS if names[task]}


def scored_turns(dialogues: list[EncodedDialogue]) -> int:
    """How many turns have one certain label for some task."""
    turns = (labels for dialogue in dialogues for labels in zip(*dialogue.labels.values(), strict=True))
    return sum(any(len(choices) == 1 for choices in labels) for labels in turns)


def related_groups(dialogues: list[list[Turn]], seed: int) -> list[list[int]]:
    """Indices of dialogues in shuffled groups that must stay together: copies, and branches of one thread.

    Those share their opening turn. If very many do, it is a stock greeting, and only copies stay together.
    """
    openings = Counter(turns[0]["text"] for turns in dialogues)
    groups = defaultdict(list)
    for index, turns in enumerate(dialogues):
        stock = openings[turns[0]["text"]] > max(1, len(dialogues) // 20)
        groups[tuple(turn["text"] for turn in (turns if stock else turns[:1]))].append(index)
    return random.Random(seed).sample(list(groups.values()), len(groups))


def hold_out(dialogues: list[list[Turn]], fraction: float, seed: int) -> tuple[Dialogues, Dialogues]:
    """Split into training and development dialogues. Those without a label stay in training, as does a lone one."""
    labelled = [any(turn[task] is not None for turn in turns for task in TASKS) for turns in dialogues]
    require(any(labelled), "The training data has no act or sentiment labels.")
    groups = [group for group in related_groups(dialogues, seed) if any(labelled[index] for index in group)]
    held: set[int] = set()
    wanted = fraction * sum(labelled)
    while len(groups) > 1 and len(held) < wanted:
        held.update(groups.pop())
    training = Dialogues(turns for index, turns in enumerate(dialogues) if index not in held)
    return training, Dialogues(dialogues[index] for index in sorted(held))
