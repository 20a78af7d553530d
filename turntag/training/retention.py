"""Keeping a task that the training data lacks, by distilling it from the model that the run starts with.

This is Learning without Forgetting (Li and Hoiem, ECCV 2016).
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from turntag.data import Task
from turntag.inference.pipeline import batched
from turntag.modeling import TaggerModel
from turntag.processing import EncodedDialogue
from turntag.training.dataset import Dialogues

_WEIGHT = 4.0
_TURNS_AT_ONCE = 512


def soft_labels(teacher: TaggerModel, dialogues: Dialogues, task: Task, device: torch.device) -> list[Tensor]:
    """The teacher's `[turns, labels]` probabilities for each dialogue."""
    processor, was_training, was_on = teacher.processor, teacher.training, teacher.device
    teacher.eval().to(device)
    found = []
    for batch in batched(dialogues, _TURNS_AT_ONCE):
        inputs = processor.collate(processor.encode(batch, labels=False))
        with torch.no_grad():
            logits = teacher(**{name: value.to(device) for name, value in inputs.items()})[f"{task}_logits"]
        found += [rows[: len(turns)].softmax(-1).cpu() for rows, turns in zip(logits, batch, strict=True)]
    teacher.train(was_training).to(was_on)
    return found


def collate_with_soft_labels(collate: Callable, pairs: Sequence[tuple[EncodedDialogue, Tensor]]) -> dict[str, Any]:
    dialogues, probabilities = map(list, zip(*pairs, strict=True))
    return {**collate(dialogues), "soft_labels": pad_sequence(probabilities, batch_first=True)}


def retention_loss(logits: Tensor, probabilities: Tensor) -> Tensor:
    """The divergence from the teacher, summed over turns. Padding has probabilities of 0, and adds nothing."""
    return _WEIGHT * functional.kl_div(logits.log_softmax(-1), probabilities, reduction="sum")
