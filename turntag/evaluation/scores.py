"""Precision, recall and F1 for one task, by either paper's protocol."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turntag.data.schema import IGNORED
from turntag.errors import InputError

PROTOCOLS = ("macro", "mastodon")


def score_task(
    gold: ArrayLike, predicted: ArrayLike, labels: Sequence[str], task: str, protocol: str = "macro"
) -> dict[str, Any]:
    """Score one task's predictions. Every score is a fraction, and 0 where it would divide by zero.

    Args:
        gold: Indices into `labels`, of any shape. Turns marked -100 are left out.
        predicted: Indices into `labels`, of the same shape.
        labels: The names of the classes.
        task: `"act"` or `"sentiment"`.
        protocol: How `precision`, `recall` and `f1` average over classes. `"macro"`, DailyDialog's protocol, is the
            plain mean over the classes that occur in `gold` or `predicted`. `"mastodon"` is the mean over positive
            and negative for sentiments; for acts it weights precision and recall by prevalence, and `f1` is their
            harmonic mean.

    Returns:
        `precision`, `recall`, `f1`, `accuracy`, `macro_f1`, `weighted_f1`, `micro_f1_without_neutral` (where a label
        is named neutral), `turns`, `classes` (each label's scores and support) and `confusion` (gold by predicted).
    """
    check_protocol(protocol)
    confusion = _confusion(np.asarray(gold), np.asarray(predicted), len(labels))
    hits, support, guesses = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    names = np.array([label.lower() for label in labels], dtype=object)
    occurs = support + guesses > 0
    by_class = {
        "precision": _ratio(hits, guesses),
        "recall": _ratio(hits, support),
        "f1": _ratio(2 * hits, support + guesses),
    }

    weights = occurs if protocol == "macro" else support if task == "act" else _polar_classes(names)
    scores: dict[str, Any] = {name: _mean(values, weights) for name, values in by_class.items()}
    if protocol == "mastodon" and task == "act":
        precision, recall = scores["precision"], scores["recall"]
        scores["f1"] = float(_ratio(2 * precision * recall, precision + recall))

    scores["accuracy"] = float(_ratio(hits.sum(), support.sum()))
    scores["macro_f1"] = _mean(by_class["f1"], occurs)
    scores["weighted_f1"] = _mean(by_class["f1"], support)
    if "neutral" in names:
        scores["micro_f1_without_neutral"] = _mean(by_class["f1"], (support + guesses) * (names != "neutral"))
    scores["turns"] = int(support.sum())
    scores["classes"] = {
        label: {**{name: float(values[index]) for name, values in by_class.items()}, "support": int(support[index])}
        for index, label in enumerate(labels)
    }
    scores["confusion"] = confusion.tolist()
    return scores


def check_protocol(protocol: str) -> None:
    """Refuse a protocol that is not in `PROTOCOLS`."""
    if protocol not in PROTOCOLS:
        raise InputError(f"Unknown protocol {protocol!r}. Choose {' or '.join(PROTOCOLS)}.")


def _confusion(gold: NDArray, predicted: NDArray, classes: int) -> NDArray:
    """Count labelled turns into a `[gold class, predicted class]` matrix."""
    if gold.shape != predicted.shape:
        raise InputError(f"Gold labels have shape {gold.shape} and predictions {predicted.shape}. They must match.")
    pairs = np.stack([gold.ravel(), predicted.ravel()])[:, gold.ravel() != IGNORED]
    if pairs.size and (pairs.dtype.kind not in "iu" or pairs.min() < 0 or pairs.max() >= classes):
        raise InputError(f"Labels must be integers from 0 to {classes - 1}, or {IGNORED} for no gold label.")
    rows, columns = pairs.astype(np.int64)
    return np.bincount(rows * classes + columns, minlength=classes**2).reshape(classes, classes)


def _polar_classes(names: NDArray) -> NDArray:
    """Mark the two sentiments that the Mastodon protocol averages."""
    if "positive" not in names or "negative" not in names:
        raise InputError(
            "The mastodon protocol scores the sentiments positive and negative, but the labels are "
            f"{', '.join(names)}. Use the macro protocol."
        )
    return (names == "positive") | (names == "negative")


def _mean(values: NDArray, weights: NDArray) -> float:
    return float(_ratio((values * weights).sum(), weights.sum()))


def _ratio(part: ArrayLike, total: ArrayLike) -> NDArray:
    return np.divide(part, total, out=np.zeros(np.shape(part)), where=np.not_equal(total, 0))
