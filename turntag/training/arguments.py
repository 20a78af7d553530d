"""`TrainingArguments` with defaults that suit dialogues, and a few settings more."""

import copy
import json
import os
from dataclasses import dataclass, field, fields
from typing import Any

import torch
from transformers import TrainingArguments
from transformers.trainer_utils import HubStrategy

from turntag.data.schema import TASKS
from turntag.errors import require
from turntag.evaluation.scores import check_protocol
from turntag.validation import check_names, check_types

_CHECKED = {field.name for field in fields(TrainingArguments) if field.type in (int, float, bool)}
HEAD_LEARNING_RATE = 1e-3

# Fields that do not work with a tagger: the values that do, and why no other.
UNSUPPORTED: dict[str, tuple[tuple, str]] = {
    "average_tokens_across_devices": ((True,), "every labelled turn weighs the same, on whichever process"),
    "bf16_full_eval": ((False,), "it would cast the weights that are saved. Use bf16"),
    "eval_use_gather_object": ((False,), "the logits are tensors"),
    "fp16_full_eval": ((False,), "it would cast the weights that are saved. Use fp16"),
    "hub_always_push": ((False,), "only the finished model goes to the Hub"),
    "hub_strategy": (("end", "every_save"), "only the finished model goes to the Hub"),
    "include_num_input_tokens_seen": (("no",), "it would count turns"),
    "liger_kernel_config": ((None,), "Liger has no kernels for these models"),
    "optim_target_modules": ((None,), "the head and each layer have their own group. For low rank, use lora_rank"),
    "parallelism_config": ((None,), "a batch's tokens cannot be split among devices"),
    "train_sampling_strategy": (("random", "sequential"), "batches have no padding to save"),
    "use_liger_kernel": ((False,), "Liger has no kernels for these models"),
}


@dataclass
class DialogueTrainingArguments(TrainingArguments):
    """Settings of a training run. The fields of `transformers.TrainingArguments` apply too, or are refused by name.

    ```python
    args = turntag.DialogueTrainingArguments("my-model", lora_rank=8, eval_steps=200)
    print(args.num_train_epochs, args.save_strategy.value, args.save_steps)
    # 20 steps 200
    ```

    Args:
        learning_rate: The encoder's rate. By default 1e-3 for the BiLSTM, 5e-5 for a transformer, 5e-4 with LoRA.
        head_learning_rate: By default 1e-3 over a transformer, and `learning_rate` over the BiLSTM.
        layer_decay: Each transformer layer learns at this share of the rate of the layer above it.
        freeze_layers: Freeze the embeddings and this many of the lowest transformer layers. 0 freezes word vectors.
        freeze_word_embeddings: By default true when fine-tuning a turntag model over a transformer: the table can be
            most of its weights, and training it would take three times its size in gradients and optimizer state.
        lora_rank: Train LoRA adapters of this rank in place of the transformer. Saved models have them merged in.
        early_stopping_patience: Stop after this many evaluations without a better development score. A run that
            keeps its last weights, not its best (`load_best_model_at_end=False`), never stops early.
        dev_fraction: The share of dialogues to hold out when there is no development split. 0 trains on all.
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
    freeze_word_embeddings: bool | None = None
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
    eval_strategy: str | None = None  # type: ignore[assignment]
    save_strategy: str | None = None  # type: ignore[assignment]
    save_steps: float | None = None  # type: ignore[assignment]
    logging_strategy: str | None = None  # type: ignore[assignment]
    logging_steps: float | None = None  # type: ignore[assignment]
    logging_nan_inf_filter: bool = False
    save_total_limit: int | None = 2
    load_best_model_at_end: bool | None = None  # type: ignore[assignment]
    metric_for_best_model: str | None = "f1"
    dataloader_pin_memory: bool = field(default_factory=torch.cuda.is_available)
    use_cpu: bool = field(default_factory=lambda: torch.backends.mps.is_available())  # Apple's GPU only on request.

    best_is_default = False  # Whether `load_best_model_at_end` was left open, and may yield to too little data.

    def __post_init__(self) -> None:
        check_types(self, skip={field.name for field in fields(TrainingArguments)} - _CHECKED)
        check_protocol(self.protocol)
        check_names(self.prior_correction or {}, TASKS, "prior_correction")
        require(0 <= self.dev_fraction < 1, "dev_fraction must be at least 0 and below 1.")
        for name in ("num_train_epochs", "per_device_train_batch_size", "gradient_accumulation_steps"):
            require(getattr(self, name) > 0, f"{name} must be positive.")
        self._settle_schedule()
        if "WORLD_SIZE" in os.environ and not torch.accelerator.is_available():
            self.use_cpu = True  # Otherwise each process on a CPU would train alone.
        super().__post_init__()

    def _settle_schedule(self) -> None:
        """Evaluate, save and log after each epoch, unless a number of steps is given."""
        steps = self.eval_steps or self.save_steps
        usual = "steps" if steps or "steps" in (self.eval_strategy, self.save_strategy) else "epoch"
        self.eval_strategy, self.save_strategy = self.eval_strategy or usual, self.save_strategy or usual
        self.logging_strategy = self.logging_strategy or ("steps" if self.logging_steps else usual)
        self.logging_steps = self.logging_steps or steps or TrainingArguments.logging_steps
        self.eval_steps = steps or self.logging_steps
        self.save_steps = self.save_steps or self.eval_steps
        if self.load_best_model_at_end is None:
            self.best_is_default = True
            saves_what_it_scores = self.save_strategy in (self.eval_strategy, "best")
            self.load_best_model_at_end = self.eval_strategy != "no" and saves_what_it_scores

    def skip_evaluation(self) -> None:
        """For a run without development data."""
        require(
            self.lr_scheduler_type not in ("reduce_lr_on_plateau", "greedy"),
            "This lr_scheduler_type follows the development score, and there is no development data.",
        )
        self.eval_strategy, self.load_best_model_at_end, self.eval_on_start = "no", False, False

    @classmethod
    def from_any(cls, given: TrainingArguments) -> "DialogueTrainingArguments":
        """A checked copy for one Trainer. Plain `TrainingArguments` keep their defaults, and never stop early."""
        args: Any = copy.copy(given)
        if not isinstance(given, cls):
            args.__class__ = cls
            args.head_learning_rate, args.early_stopping_patience = max(HEAD_LEARNING_RATE, args.learning_rate), None
        for name, (allowed, reason) in UNSUPPORTED.items():
            require(getattr(args, name) in allowed, f"{name} can only be {' or '.join(map(repr, allowed))}: {reason}.")
        require(
            not args.accelerator_config.dispatch_batches, "accelerator_config cannot dispatch_batches of dialogues."
        )
        require(0 <= args.label_smoothing_factor < 1, "label_smoothing_factor must be at least 0 and below 1.")
        args.remove_unused_columns, args.hub_strategy = False, HubStrategy.END
        args._n_gpu = min(args.n_gpu, 1)  # DataParallel cannot split these batches. Several GPUs take a launcher.
        return args
