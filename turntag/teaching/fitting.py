"""From a lesson's features to a classifier, and to its cross-validated scores."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from turntag.data.taught import NONE
from turntag.teaching.discriminant import Linear, any_of, best_sharpness, cross_validate, one_of, prior_offsets
from turntag.teaching.lesson import Lesson, Row

FALSE_ALARMS = 0.01  # The share of the background turns that may get a label.
_BACKGROUND_WEIGHT = 16  # Their mean counts as this many examples of no label.


def fit(lesson: Lesson, rows: Sequence[Row], features: Tensor) -> tuple[Linear, dict[str, Any]]:
    """The logits as a function of the scaled `features` of the `rows`, and what the config says of their quality."""
    labelled = torch.tensor([bool(row.labels) for row in rows])
    unlabelled, background = (
        features[torch.tensor([row.kind == kind for row in rows]) & ~labelled] for kind in ("turn", "background")
    )
    given = [row for row in rows if row.labels]
    examples, targets = features[labelled], torch.tensor([[n in row.labels for n in lesson.labels] for row in given])
    targets, real = targets.float(), torch.tensor([row.kind != "description" for row in given])
    counts = targets[real].sum(0)
    if lesson.allow_none:
        nothing = torch.zeros(_BACKGROUND_WEIGHT, len(lesson.labels))
        nothing[:, -1] = not lesson.multiple
        examples = torch.cat([examples, background.mean(0).expand(len(nothing), -1)])
        targets, real = torch.cat([targets, nothing]), torch.cat([real, torch.zeros(len(nothing), dtype=torch.bool)])

    tested = real & (targets @ (targets.sum(0) < 2).float() == 0)  # A label's only row cannot be held out.
    held_out = cross_validate(any_of if lesson.multiple else one_of, examples, targets, tested)
    sharpness = best_sharpness(held_out, targets[tested], lesson.multiple)
    if lesson.multiple:
        linear = any_of(examples, targets).adjusted(sharpness)
        offsets = torch.logit((targets.sum(0) + 1) / (len(targets) + 2)) / 2
    else:
        linear = one_of(examples, targets, unlabelled, sharpness).adjusted(sharpness)
        offsets = prior_offsets(linear(unlabelled), counts)
    quality: dict[str, Any] = {}
    if lesson.allow_none:
        everyday, own = (_margins(linear(part) + offsets, lesson.multiple) for part in (background, examples))
        thresholds = _thresholds(everyday, own, targets[:, : own.shape[1]])
        if any(NONE in row.labels for row in given):  # The user's own cases of none may call for more.
            thresholds = thresholds.clamp(min=0)
        offsets[: len(thresholds)] -= thresholds
        quality["false_alarms"] = round(float((everyday > thresholds).any(1).float().mean()), 3)
    quality["scores"] = _label_scores(
        lesson.labels, counts, _chosen(held_out * sharpness + offsets, lesson.multiple), targets[tested].bool()
    )
    return linear.adjusted(1.0, offsets), quality


def _margins(logits: Tensor, multiple: bool) -> Tensor:
    """How far each label but `none` is ahead of having no label."""
    return logits if multiple else logits[:, :-1] - logits[:, -1:]


def _thresholds(background: Tensor, examples: Tensor, targets: Tensor) -> Tensor:
    """The margin that each label must pass, so that few of the `background` turns do.

    A label such as greeting does fit some of them. So a turn that is over halfway to a label's examples always gets
    that label, and is no false alarm.
    """
    halfway = (background.mean(0) + (examples * targets).sum(0) / targets.sum(0)) / 2
    others = background.where(background <= halfway, torch.nan)
    return halfway.fmin(others.nanquantile(1 - FALSE_ALARMS / len(halfway), dim=0))


def _chosen(logits: Tensor, multiple: bool) -> Tensor:
    return logits > 0 if multiple else logits.argmax(1, keepdim=True) == torch.arange(logits.shape[1])


def _label_scores(labels: list[str], counts: Tensor, chosen: Tensor, gold: Tensor) -> dict[str, dict[str, Any]]:
    """For each label: its examples, its F1 if it could be tested, and the label that most of its misses got."""
    mistaken = (gold & ~chosen).T.float() @ (chosen & ~gold).float()
    f1 = 2 * (chosen & gold).sum(0) / (chosen.sum(0) + gold.sum(0))
    return {
        label: {
            "examples": int(counts[at]),
            "f1": round(float(f1[at]), 3) if gold[:, at].any() else None,
            "mistaken_for": labels[mistaken[at].argmax()] if mistaken[at].max() > 1 else None,
        }
        for at, label in enumerate(labels)
    }
