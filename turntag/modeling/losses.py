"""What the heads' losses are built from."""

from typing import NamedTuple

import torch
from torch import Tensor

from turntag.data.schema import IGNORED
from turntag.processing import ONE_OF


class Target(NamedTuple):
    """One task's gold labels: those that each turn may have, and each turn's weight in the mean over labelled turns."""

    allowed: Tensor
    weights: Tensor
    smoothing: float = 0

    @classmethod
    def from_labels(cls, labels: Tensor, choices: Tensor | None, num_labels: int, count: Tensor | None) -> "Target":
        """`count` is the number of labelled turns in the full update, when this batch is only a part of it."""
        if ((labels >= num_labels) | ((labels < ONE_OF + (choices is None)) & (labels != IGNORED))).any():
            raise ValueError(f"A label must be an index below {num_labels}, or {IGNORED} for none.")
        labelled = labels != IGNORED
        allowed = (labels[:, None] == torch.arange(num_labels, device=labels.device)) | ~labelled[:, None]
        if choices is not None:
            allowed |= choices
        return cls(allowed, labelled / (labelled.sum() if count is None else count).clamp(min=1))

    def log_likelihood(self, logits: Tensor) -> Tensor:
        """The log-probability of each turn's gold label: `[..., turns, labels]` to `[..., turns]`."""
        return logits.float().log_softmax(-1).masked_fill(~self.allowed, -torch.inf).logsumexp(-1)

    def mean(self, losses: Tensor) -> Tensor:
        """Average `[..., turns]` over the labelled turns, and sum over any leading dimension."""
        return (losses * self.weights).sum()

    def losses(self, logits: Tensor) -> Tensor:
        """Each turn's cross-entropy, with a share `smoothing` of its label spread evenly over all labels."""
        losses = -self.log_likelihood(logits)
        return losses.lerp(-logits.float().log_softmax(-1).mean(-1), self.smoothing) if self.smoothing else losses

    def cross_entropy(self, logits: Tensor) -> Tensor:
        """BCDCN's equation 13."""
        return self.mean(self.losses(logits))
