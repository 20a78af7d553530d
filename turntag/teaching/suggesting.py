"""Choosing the turns whose labels would teach a task the most."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from turntag.data import Dialogue, Turn
from turntag.data.speakers import folded
from turntag.data.taught import NONE, gold_labels
from turntag.errors import require
from turntag.modeling import TaggerModel
from turntag.teaching.features import extract, standardize

MARK = "to check"  # The column that marks the picks.
_CHARACTERS = 500_000  # Of more text than this, a sample is read.
_PIECE = 200  # A longer dialogue is sampled in pieces of this many turns.
_BEFORE, _AFTER = 2, 1  # The turns that are shown around a pick.


def suggest(
    model: TaggerModel,
    dialogues: Sequence[Dialogue],
    task: str,
    count: int,
    only: Sequence[str] | None = None,
    column: str | None = None,
) -> list[dict[str, Any]]:
    """Rows for a spreadsheet: `count` picks with a guess in the task's `column`, each among its neighbours.

    A text that has a label anywhere in the `dialogues` is not picked. With `only`, just these speakers' turns are.
    """
    done = {
        _key(turn)
        for dialogue in dialogues
        for turn, label in zip(dialogue["turns"], gold_labels(dialogue, task, column), strict=True)
        if label
    }
    speakers = folded(only)

    def is_wanted(turn: Turn) -> bool:
        return _key(turn) not in done and _key(turn) != "" and (not only or bool(folded(turn["speaker"]) & speakers))

    pieces = list(_sample(dialogues, is_wanted, seed=len(done)))
    require(pieces, f"No turn is left that lacks a {task} label. Give more conversations.")
    places = [(dialogue, at) for dialogue, piece in pieces for at in piece]
    features = extract(model, ([dialogue["turns"][at] for at in piece] for dialogue, piece in pieces))
    wanted = [row for row, (dialogue, at) in enumerate(places) if is_wanted(dialogue["turns"][at])]
    features, places = features[wanted], [places[row] for row in wanted]
    guesses, doubts = _guesses(model, task, features)
    points = functional.normalize(standardize(model, features, ["turn"] * len(places)).values)
    scores = model.config.taught.get(task, {}).get("scores", {})
    known = torch.tensor([scores.get(guess, {}).get("examples", 0) for guess in guesses])
    texts = [_key(dialogue["turns"][at]) for dialogue, at in places]
    kinds = [guess or dialogue["id"] for guess, (dialogue, _) in zip(guesses, places, strict=True)]
    picks = _choose(points, doubts**0.25 * _density(points).sqrt(), kinds, known, texts, count)
    return [row for pick in picks for row in _excerpt(*places[pick], column or task, guesses[pick])]


def _key(turn: Turn) -> str:
    return " ".join(turn["text"].casefold().split())


def _sample(
    dialogues: Sequence[Dialogue], is_wanted: Callable[[Turn], bool], seed: int
) -> Iterator[tuple[Dialogue, range]]:
    pieces = [
        (dialogue, range(len(dialogue["turns"]))[start : start + _PIECE])
        for dialogue in dialogues
        for start in range(0, len(dialogue["turns"]), _PIECE)
    ]
    random.Random(seed).shuffle(pieces)
    size = 0
    for dialogue, piece in pieces:
        turns = dialogue["turns"][piece.start : piece.stop]
        if size < _CHARACTERS and any(map(is_wanted, turns)):
            size += sum(len(turn["text"]) + 10 for turn in turns)
            yield dialogue, piece


def _guesses(model: TaggerModel, task: str, features: Tensor) -> tuple[list[str | None], Tensor]:
    """Each turn's label, and how near the runner-up is, from 0 to 1. Before a task is taught, all is in doubt."""
    tasks, head = model.config.taught_labels, model.taught_head
    if head is None or task not in tasks:
        return [None] * len(features), torch.ones(len(features))
    names, logits = tasks[task], head(features.to(model.device).split(head.sizes, dim=1)).cpu()
    logits = logits.split(list(map(len, tasks.values())), dim=1)[list(tasks).index(task)]
    if model.config.is_multiple(task):
        chosen = (
            "|".join(name for name, logit in zip(names, row, strict=True) if logit > 0) for row in logits.tolist()
        )
        return [labels or NONE for labels in chosen], 2 * (-logits.abs().amin(1)).sigmoid()
    best = logits.softmax(1).topk(2)
    return [names[at] for at in best.indices[:, 0]], 1 + best.values.diff()[:, 0]


def _density(points: Tensor) -> Tensor:
    """How alike each turn's nearest neighbours are. An odd turn is often in doubt, but its label teaches little."""
    others = points[:: len(points) // 500 + 1]
    return (points @ others.T).topk(min(10, len(others))).values[:, 1:].mean(1).nan_to_num().clamp(min=0.01)


def _choose(points: Tensor, worth: Tensor, kinds: list[str], known: Tensor, texts: list[str], count: int) -> list[int]:
    """Pick by `worth`, less for a turn that is like an earlier pick or whose kind has many `known` examples."""
    groups, copies = _numbered(kinds), _numbered(texts)
    nearest, free = torch.zeros(len(points)), torch.ones(len(points), dtype=torch.bool)
    picks: list[int] = []
    while len(picks) < count and free.any():
        picks.append(pick := int((worth * (1 - nearest) / (1 + known)).where(free, -1).argmax()))
        nearest = torch.maximum(nearest, points @ points[pick])
        known = known + (groups == groups[pick])
        free &= copies != copies[pick]
    return picks


def _numbered(keys: Sequence[str]) -> Tensor:
    numbers: dict[str, int] = {}
    return torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys])


def _excerpt(dialogue: Dialogue, pick: int, column: str, guess: str | None) -> Iterator[dict[str, Any]]:
    """A pick and its neighbours, as a dialogue of their own that `teach` can read."""
    turns = dialogue["turns"]
    for at in range(max(0, pick - _BEFORE), min(len(turns), pick + _AFTER + 1)):
        yield {
            "dialogue_id": f"{dialogue['id']}#{pick}",
            "turn": at,
            "speaker": turns[at]["speaker"],
            "text": turns[at]["text"],
            MARK: "→" if at == pick else None,
            column: guess if at == pick else None,
        }
