"""Carrying a trained tagger over to other labels."""

import copy
from dataclasses import fields
from typing import Any

from torch import Tensor

from turntag.configuration import TaggerConfig
from turntag.data.schema import Task
from turntag.errors import require

_NOT_KEPT = {"language", "signals", "taught", "transformers_version", "architectures"}


def changed_config(old: TaggerConfig, labels: dict[Task, list[str] | None], settings: dict[str, Any]) -> TaggerConfig:
    """A copy with other `labels` and `settings`, and without what fine-tuning would make wrong.

    A task whose labels are `None` keeps them, with its calibration.
    """
    kept = {field.name: getattr(old, field.name) for field in fields(old) if field.name not in _NOT_KEPT}
    kept |= {f"{task}_labels": names for task, names in labels.items() if names is not None}
    for name in ("logit_offsets", "temperatures"):
        kept[name] = {task: value for task, value in getattr(old, name).items() if labels[task] is None}
    if labels["sentiment"] is not None:
        kept["polarity"] = None
    new = type(old)(**copy.deepcopy(kept) | settings)
    require(
        new.hidden_size == old.hidden_size,
        f"A trained model keeps its hidden_size of {old.hidden_size}. Start from an encoder to change it.",
    )
    if new.layout == "diabert" and getattr(new.encoder_config, "type_vocab_size", 0) == 1:
        new.encoder_config.type_vocab_size = 2
    return new


def copy_weights(
    old: dict[str, Tensor], old_config: TaggerConfig, new: dict[str, Tensor], new_config: TaggerConfig
) -> None:
    """Fill the `new` state from the `old` one. A label's rows go by its name, wherever it now stands."""
    for name in old.keys() & new.keys():
        if name.startswith(("head.classifiers.", "head.label_embeddings.")):
            task: Any = name.split(".")[2]
            rows = {label.casefold(): row for label, row in zip(old_config.labels[task], old[name], strict=True)}
            for label, row in zip(new_config.labels[task], new[name], strict=True):
                row.copy_(rows.get(label.casefold(), row))
        elif old[name].shape == new[name].shape or "token_type" in name:  # One segment's row fills both.
            new[name].copy_(old[name])
