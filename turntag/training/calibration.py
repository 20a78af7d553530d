"""Two corrections to a model's logits: for class priors, and for confidence."""

import math
from collections import Counter

import numpy as np
import torch
from torch.nn import functional

from turntag.configuration import TaggerConfig
from turntag.data import Task
from turntag.errors import require


def correct_for_priors(config: TaggerConfig, counts: dict[Task, Counter[str]], strengths: dict[str, float]) -> None:
    """Replace an earlier run's corrections: divide each label's probability by its count, raised to a strength."""
    require(
        any(counts[task] for task in config.labels), f"The training data has no {' or '.join(config.labels)} labels."
    )
    config.temperatures, config.logit_offsets = {}, {}
    for task, labels in config.labels.items():
        if task in strengths:
            sizes = [counts[task][label.casefold()] + 1 for label in labels]
            config.logit_offsets[task] = [strengths[task] * math.log(max(sizes) / size) for size in sizes]


def fit_temperature(logits: np.ndarray, gold: np.ndarray) -> float:
    """The divisor of the logits, between 1/4 and 8, under which the gold labels are most likely."""
    scores, labels = torch.from_numpy(logits[gold >= 0]), torch.from_numpy(gold[gold >= 0])
    return min(np.geomspace(0.25, 8, 201).tolist(), key=lambda t: functional.cross_entropy(scores / t, labels).item())
