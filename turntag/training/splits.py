"""What the Trainer needs to know about its dialogues."""

import random
from collections import Counter, defaultdict
from typing import Any

from turntag.data import TASKS, Turn, as_turns, label_counts
from turntag.errors import require


def as_list(dataset: Any) -> list[list[Turn]]:
    """The dialogues of a `datasets.Dataset`, or of any iterable of dialogues."""
    return [as_turns(dialogue) for dialogue in (dataset.to_list() if hasattr(dataset, "to_list") else dataset)]


def labels_of(*datasets: Any) -> dict[str, list[str]]:
    """`{"act_labels": [...], "sentiment_labels": [...]}`: the sorted labels that the datasets use."""
    counts = label_counts(turns for dataset in datasets for turns in as_list(dataset))
    return {f"{task}_labels": sorted({name for label in counts[task] for name in label.split("|")}) for task in TASKS}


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


def hold_out(dialogues: list[list[Turn]], fraction: float, seed: int) -> tuple[list[list[Turn]], list[list[Turn]]]:
    """Split whole dialogues into training and development data. Those without any label stay in training."""
    labelled = [any(turn[task] is not None for turn in turns for task in TASKS) for turns in dialogues]
    require(any(labelled), "The training data has no act or sentiment labels.")
    groups = [group for group in related_groups(dialogues, seed) if any(labelled[index] for index in group)]
    require(
        len(groups) > 1,
        "Holding out development data takes at least two different labelled dialogues. Give more, or --dev-data.",
    )
    held: set[int] = set()
    wanted = fraction * sum(labelled)
    while len(groups) > 1 and len(held) < wanted:
        held.update(groups.pop())
    return [turns for i, turns in enumerate(dialogues) if i not in held], [dialogues[i] for i in sorted(held)]
