"""Linear discriminant analysis with a shrunk covariance, for a few examples among unlabelled turns.

Features are `[rows, size]` and centred. Targets are `[rows, labels]`, with 1 where a row has a label.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

FOLDS = 8
_SHRINKAGE = 0.45
_NOISE = 0.4  # How much of a mean's sampling variance is taken off its distance.
_SHARPNESS = 7.0  # What scores are multiplied by to give logits, until cross-validation shows otherwise.
_GUESS_WEIGHT = 0.2  # Of an unlabelled turn. Together they weigh at most as much as a label's own examples.
_PRIOR_COUNT, _PRIOR_POWER = 20.0, 0.85


class Linear(NamedTuple):
    """A score for each label."""

    weight: Tensor
    bias: Tensor

    def __call__(self, features: Tensor) -> Tensor:
        return functional.linear(features, self.weight, self.bias)

    def adjusted(self, factor: Tensor | float, offset: Tensor | float = 0.0) -> Self:
        return type(self)(self.weight * factor, self.bias * factor + offset)


def _ridge(examples: int) -> float:
    """What is added to the diagonal of the examples' scatter."""
    return _SHRINKAGE * max(examples, 64) ** 0.5


def _precision(residuals: Tensor) -> Callable[[Tensor], Tensor]:
    """A function that multiplies by the inverse of the shrunk scatter, through a system of the smaller size."""
    rows, size = residuals.shape
    ridge = _ridge(rows)
    gram = residuals @ residuals.T if rows < size else residuals.T @ residuals
    factor = torch.linalg.cholesky(gram / ridge + torch.eye(len(gram)))
    if rows < size:
        return lambda means: means - torch.cholesky_solve(residuals @ means.T, factor).T @ residuals / ridge
    return lambda means: torch.cholesky_solve(means.T, factor).T


def _scores(sums: Tensor, counts: Tensor, precision: Callable, variance: Tensor) -> Linear:
    """Closeness to each class's mean. A mean of few examples is far from everything, which the last term offsets."""
    counts = counts.clamp(min=1)
    means = sums / counts[:, None]
    weight = precision(means)
    return Linear(weight, (_NOISE * variance / counts - (weight * means).sum(1)) / 2)


def one_of(features: Tensor, targets: Tensor, unlabelled: Tensor | None = None, sharpness: float = 0.0) -> Linear:
    """Scores for labels that exclude each other. Unlabelled turns pull a little on the mean that they are nearest."""
    sums, counts = targets.T @ features, targets.sum(0)
    precision = _precision(features - targets @ (sums / counts.clamp(min=1)[:, None]))
    variance = features.square().sum(1).mean()
    linear = _scores(sums, counts, precision, variance)
    if unlabelled is not None:
        for _ in range(2):
            logits = sharpness * linear(unlabelled)
            guesses = _GUESS_WEIGHT * (4 * (logits + prior_offsets(logits, counts))).softmax(1)  # Nearly one-hot.
            guesses *= (counts / guesses.sum(0)).clamp(max=1)
            linear = _scores(sums + guesses.T @ unlabelled, counts + guesses.sum(0), precision, variance)
    return linear


def any_of(features: Tensor, targets: Tensor) -> Linear:
    """For each label, the score of having it less that of lacking it.

    Each label's own scatter is the total one less a term of rank one, so one inverse serves all (Sherman-Morrison).
    """
    counts = [side.sum(0).clamp(min=1) for side in (targets, 1 - targets)]
    has, lacks = (
        side.T @ features / count[:, None] for side, count in zip((targets, 1 - targets), counts, strict=True)
    )
    weight = _precision(features - features.mean(0))(has - lacks)
    explained = counts[0] * counts[1] / len(features) * (weight * (has - lacks)).sum(1) / _ridge(len(features))
    weight /= (1 - explained).clamp(min=1e-3)[:, None]
    noise = _NOISE * features.square().sum(1).mean() * (1 / counts[0] - 1 / counts[1])
    return Linear(weight, (noise - (weight * (has + lacks)).sum(1)) / 2)


def cross_validate(
    fit: Callable[[Tensor, Tensor], Linear], features: Tensor, targets: Tensor, tested: Tensor
) -> Tensor:
    """The scores of the `tested` rows, each from a fit without it. Each label's rows are spread over the folds."""
    rows = tested.nonzero()[:, 0]
    rarest = (targets[rows] / targets.sum(0)).argmax(1)
    folds = torch.full_like(tested, -1, dtype=torch.long)
    folds[rows[rarest.argsort(stable=True)]] = torch.arange(len(rows)) % FOLDS
    scores = torch.zeros_like(targets)
    for fold in range(min(FOLDS, len(rows))):
        held = folds == fold
        scores[held] = fit(features[~held], targets[~held])(features[held])
    return scores[tested]


def best_sharpness(scores: Tensor, targets: Tensor, multiple: bool) -> float:
    """The factor that makes held-out scores the likeliest logits, under a prior around the usual one."""
    loss = functional.binary_cross_entropy_with_logits if multiple else functional.cross_entropy
    steps = torch.linspace(-2, 3, 26)
    costs = [loss(scores * _SHARPNESS * step.exp(), targets, reduction="sum") + 2 * step**2 for step in steps]
    return _SHARPNESS * float(steps[torch.stack(costs).argmin()].exp())


def prior_offsets(logits: Tensor, counts: Tensor) -> Tensor:
    """Log priors, from the examples' counts and the unlabelled turns' `logits`. They err towards equal shares."""
    offsets = (logits.softmax(1).sum(0) + counts + _PRIOR_COUNT).log()
    return _PRIOR_POWER * (offsets - offsets.mean())
