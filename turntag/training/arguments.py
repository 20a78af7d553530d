"""`TrainingArguments` with defaults that suit dialogues, and a few settings more."""

import copy
import json
import os
from dataclasses import dataclass, field, fields
from typing import Any

import torch
from transformers import TrainingArguments

from turntag.configuration.validation import check_names, check_types
from turntag.data.schema import TASKS
from turntag.errors import require
from turntag.evaluation.scores import check_protocol

_CHECKED = {field.name for field in fields(TrainingArguments) if field.type in (int, float, bool)}


@dataclass
class DialogueTrainingArguments(TrainingArguments):
    """Settings of a training run. Every field of `transformers.TrainingArguments` applies too.

    Args:
        learning_rate: The encoder's rate. By default 1e-3 for the BiLSTM, 5e-5 for a transformer, 5e-4 with LoRA.
        head_learning_rate: By default 1e-3 over a transformer, and `learning_rate` over the BiLSTM.
        layer_decay: Each transformer layer learns at this share of the rate of the layer above it.
        freeze_layers: Freeze the embeddings and this many of the lowest transformer layers. 0 freezes word vectors.
        lora_rank: Train LoRA adapters of this rank in place of the transformer. Saved models have them merged in.
        early_stopping_patience: Stop after this many evaluations without a better development score. A run that
            keeps its last weights, not its best (`load_best_model_at_end=False`), never stops early.
        dev_fraction: The share of dialogues to hold out when there is no development split.
        protocol: How F1 is averaged: `"macro"` or `"mastodon"`.
        prior_correction: For a task, how far to favour its rare labels, from 0 (not at all) to 1 (as if all labels
            were equally common). It trades accuracy for macro F1.
        calibrate: Whether to fit a temperature for each task on the development split after training.
        overwrite: Whether to replace a model, or an unfinished run, in `output_dir`.
    """

    learning_rate: float | None = None  # type: ignore[assignment]
    head_learning_rate: float | None = None
    layer_decay: float = 1.0
    freeze_layers: int | None = None
    lora_rank: int | None = None
    early_stopping_patience: int | None = 10
    dev_fraction: float = 0.1
    protocol: str = "macro"
    prior_correction: dict[str, float] | None = field(default=None, metadata={"type": json.loads})
    calibrate: bool = False
    overwrite: bool = False

    num_train_epochs: float = 20
    per_device_train_batch_size: int = 16
    per_device_eval_batch_size: int = 64
    eval_strategy: str = "epoch"
    save_strategy: str = "epoch"
    logging_strategy: str = "epoch"
    logging_nan_inf_filter: bool = False
    save_total_limit: int | None = 2
    load_best_model_at_end: bool | None = None  # type: ignore[assignment]
    metric_for_best_model: str | None = "f1"
    dataloader_pin_memory: bool = field(default_factory=torch.cuda.is_available)

    def __post_init__(self) -> None:
        check_types(self, skip={field.name for field in fields(TrainingArguments)} - _CHECKED)
        check_protocol(self.protocol)
        check_names(self.prior_correction or {}, TASKS, "prior_correction")
        require(0 < self.dev_fraction < 1, "dev_fraction must lie between 0 and 1.")
        for name in ("num_train_epochs", "per_device_train_batch_size", "gradient_accumulation_steps"):
            require(getattr(self, name) > 0, f"{name} must be positive.")
        if self.load_best_model_at_end is None:
            self.load_best_model_at_end = "no" not in (self.eval_strategy, self.save_strategy)
        if "WORLD_SIZE" in os.environ and not torch.accelerator.is_available():
            self.use_cpu = True  # Otherwise each process on a CPU would train alone.
        super().__post_init__()

    @classmethod
    def from_any(cls, args: TrainingArguments) -> "DialogueTrainingArguments":
        """A copy of `args`. Plain `TrainingArguments` keep their meaning: one rate, and no early stop."""
        extended: Any = copy.copy(args)
        if not isinstance(args, cls):
            extended.__class__ = cls
            extended.head_learning_rate, extended.early_stopping_patience = args.learning_rate, None
        return extended
