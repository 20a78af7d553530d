"""From logits to tagged turns."""

import logging
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from turntag.configuration import TaggerConfig
from turntag.data.schema import Turn
from turntag.data.tagged import TaggedTurn
from turntag.errors import require

logger = logging.getLogger("turntag")


class Prediction(NamedTuple):
    """What is known of some turns: their places in their dialogues, the model's outputs and the language's verdict."""

    turns: Sequence[Turn]
    positions: Sequence[int]
    logits: dict[str, Tensor]  # `[turns, labels]`, under the names of `DialogueTaggingOutput`.
    foreign: list[bool]


class Decoder:
    """Names a model's predictions, and warns once of turns that it does not understand."""

    def __init__(self, config: TaggerConfig) -> None:
        self.config = config
        self._has_warned = False

    def __call__(self, prediction: Prediction, probabilities: bool = False, signals: bool = False) -> list[TaggedTurn]:
        logits = {name: values.cpu() for name, values in prediction.logits.items()}
        require(
            all(values.isfinite().all() for values in logits.values()),
            "The model gives NaN or infinity. Its weights are damaged, or its dtype is too narrow.",
        )
        rows: list[Any] = [
            {"turn": position, "speaker": turn["speaker"], "text": turn["text"]}
            for position, turn in zip(prediction.positions, prediction.turns, strict=True)
        ]
        if taught := self.config.taught_labels:
            parts = logits["taught_logits"].split(list(map(len, taught.values())), dim=1)
            by_task = dict(zip(taught, parts, strict=True))
        for task, names in self.config.all_labels.items():
            values, multiple = (
                by_task[task] if task in taught else logits[f"{task}_logits"],
                self.config.is_multiple(task),
            )
            distributions = values.sigmoid() if multiple else values.softmax(-1)
            if any(prediction.foreign):
                distributions[torch.tensor(prediction.foreign)] = 1 / (2 if multiple else len(names))
            (_add_likely if multiple else _add_best)(rows, task, names, values, distributions)
            if probabilities:
                _add_named(rows, f"{task}_probabilities", names, distributions)
        if signals:
            values = logits.get("signal_logits", torch.empty(len(rows), 0))
            _add_named(rows, "signals", self.config.signals, values.sigmoid())
        for row in compress(rows, prediction.foreign):
            row["understood"] = False
            self._warn()
        return rows

    def _warn(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Some turns are not in this model's language (%s). Their labels are guesses, scored at chance.",
                ", ".join(self.config.languages),
            )


def _add_best(rows: list[Any], task: str, names: list[str], logits: Tensor, scores: Tensor) -> None:
    score_key = f"{task}_score"
    for row, best, score in zip(rows, logits.argmax(-1).tolist(), scores.amax(-1).tolist(), strict=True):
        row[task], row[score_key] = names[best], score


def _add_likely(rows: list[Any], task: str, names: list[str], logits: Tensor, scores: Tensor) -> None:
    """Every label that is likelier than not, the likeliest first."""
    orders, counts = logits.argsort(descending=True).tolist(), (logits > 0).sum(1).tolist()
    for row, order, count, own in zip(rows, orders, counts, scores.tolist(), strict=True):
        row[task], row[f"{task}_score"] = ([values[at] for at in order[:count]] for values in (names, own))


def _add_named(rows: list[Any], key: str, names: list[str], values: Tensor) -> None:
    for row, numbers in zip(rows, values.tolist(), strict=True):
        row[key] = dict(zip(names, numbers, strict=True))
