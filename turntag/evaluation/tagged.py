"""Scores for labels given as words, as the pipeline returns them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from turntag.data.schema import IGNORED, TASKS, Dialogue
from turntag.data.writers.rows import Row
from turntag.errors import InputError
from turntag.evaluation.calibration import calibration_error
from turntag.evaluation.scores import check_protocol, score_task


def with_gold(dialogue: Dialogue, tagged: Sequence[Row], tasks: Iterable[str] = TASKS) -> dict[str, Any]:
    """A tagged dialogue as the metrics and the report take it."""
    pairs = ((turn, dialogue["turns"][turn["turn"]]) for turn in tagged)
    turns = [{**turn, **{f"gold_{task}": gold.get(task) for task in tasks}} for turn, gold in pairs]
    return {"id": dialogue.get("id"), "turns": turns}


def tagged_dialogues(dialogues: Iterable[Any]) -> list[tuple[str, Sequence[Row]]]:
    """Read tagged dialogues as (id, turns) pairs.

    A dialogue is `{"id": ..., "turns": [...]}` or a bare list of tagged turns. One without an id is named by its
    position, from 0. A single dialogue may stand in place of the list.
    """
    items = [dialogues] if isinstance(dialogues, Mapping) else list(dialogues)
    if items and isinstance(items[0], Mapping) and "turns" not in items[0]:
        items = [items]
    pairs: list[tuple[str, Sequence[Row]]] = []
    for position, item in enumerate(items):
        name, turns = (item.get("id"), item.get("turns")) if isinstance(item, Mapping) else (None, item)
        if not isinstance(turns, list | tuple) or not all(map(_is_tagged, turns)):
            raise InputError(
                f"Dialogue {position} is not a list of tagged turns, which have a score from 0 to 1 beside each label. "
                "Pass what tagger(dialogues) returns."
            )
        pairs.append((str(position if name is None else name), turns))
    return pairs


def score_tagged(
    dialogues: Iterable[Any], protocol: str = "macro", tasks: Iterable[str] = TASKS
) -> dict[str, dict[str, Any]]:
    """Score each task that has both predictions and gold labels (`gold_act`, `gold_sentiment`).

    Returns:
        For each such task, what `score_task` returns, and `calibration_error`.
    """
    check_protocol(protocol)
    turns = [turn for _, turns in tagged_dialogues(dialogues) for turn in turns]
    scores: dict[str, dict[str, Any]] = {}
    for task in tasks:
        labelled = [turn for turn in turns if turn.get(task) is not None and turn.get(f"gold_{task}") is not None]
        if labelled and isinstance(labelled[0][task], list):
            scores[task] = _score_multiple(labelled, task)
        elif labelled:
            gold, predicted = [turn[f"gold_{task}"] for turn in labelled], [turn[task] for turn in labelled]
            scores[task] = score_words(gold, predicted, task, protocol)
            scores[task]["calibration_error"] = calibration_error(
                [turn[f"{task}_score"] for turn in labelled], [a == b for a, b in zip(gold, predicted, strict=True)]
            )
    return scores


def _score_multiple(turns: Sequence[Row], task: str) -> dict[str, Any]:
    """Each label is scored as a question of yes or no. `accuracy` is the share of turns with just the right labels."""
    gold, predicted = ([set(turn[key]) for turn in turns] for key in (f"gold_{task}", task))
    classes = {}
    for label in sorted(set().union(*gold, *predicted)):
        has, got = ([int(label in own) for own in side] for side in (gold, predicted))
        classes[label] = score_task(has, got, ["no", "yes"], task)["classes"]["yes"]
    means = {
        name: sum(row[name] for row in classes.values()) / max(len(classes), 1)
        for name in ("precision", "recall", "f1")
    }
    support = sum(row["support"] for row in classes.values())
    confidences = [score for turn in turns for score in turn[f"{task}_score"]]
    hits = [label in own for turn, own in zip(turns, gold, strict=True) for label in turn[task]]
    return means | {
        "accuracy": sum(a == b for a, b in zip(gold, predicted, strict=True)) / len(turns),
        "macro_f1": means["f1"],
        "weighted_f1": sum(row["f1"] * row["support"] for row in classes.values()) / max(support, 1),
        "turns": len(turns),
        "classes": classes,
        "calibration_error": calibration_error(confidences, hits) if hits else 0.0,
    }


def score_words(gold: Sequence[str | None], predicted: Sequence[str], task: str, protocol: str) -> dict[str, Any]:
    """`score_task` for labels given as words, with None for no gold label. The classes are the words that occur."""
    labels = sorted({label for label in (*gold, *predicted) if label is not None})
    if (task, protocol) == ("sentiment", "mastodon"):
        # A small sample of Mastodon's sentiments may lack one of the two that the protocol averages.
        names = {label.lower() for label in labels}
        if names <= {"negative", "neutral", "positive"}:
            labels = sorted([*labels, *({"negative", "positive"} - names)])
    index: dict[str | None, int] = {None: IGNORED, **{label: number for number, label in enumerate(labels)}}
    return score_task([index[label] for label in gold], [index[label] for label in predicted], labels, task, protocol)


def _is_tagged(turn: Any) -> bool:
    """Whether a turn holds predictions. A label without a score is a gold label, and must not pass for one.

    A turn that was left untagged on purpose says `"tagged": False`.
    """
    if not isinstance(turn, Mapping):
        return False
    scores = [turn.get(f"{task}_score") for task in TASKS if turn.get(task) is not None]
    if not scores:
        return turn.get("tagged") is False
    return all(isinstance(score, float | int | np.floating) and 0 <= score <= 1 for score in scores)
