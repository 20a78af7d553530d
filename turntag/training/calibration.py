"""Two corrections to a model's logits: for class priors, and for confidence."""

import math
from collections import Counter

import numpy as np
import torch
from torch.nn import functional

from turntag.configuration import TaggerConfig
from turntag.data import Task, as_label


def correct_for_priors(config: TaggerConfig, counts: dict[Task, Counter[str]], strengths: dict[str, float]) -> None:
    """Divide each label's probability by its count, raised to a strength.

    This replaces an earlier run's corrections, except for a task that this run has no labels for.
    """
    for task, labels in config.labels.items():
        if counts[task]:
            config.temperatures.pop(task, None)
            config.logit_offsets.pop(task, None)
            if task in strengths:
                sizes = [counts[task][as_label(label) or ""] + 1 for label in labels]
                config.logit_offsets[task] = [strengths[task] * math.log(max(sizes) / size) for size in sizes]


def fit_temperature(logits: np.ndarray, gold: np.ndarray) -> float:
    """The divisor of the logits, between 1/4 and 8, under which the gold labels are most likely."""
    scores, labels = torch.from_numpy(logits), torch.from_numpy(gold)
    return min(np.geomspace(0.25, 8, 201).tolist(), key=lambda t: functional.cross_entropy(scores / t, labels).item())
