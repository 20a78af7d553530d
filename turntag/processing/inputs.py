"""Telling one dialogue from many, in what a user passes to the processor or the pipeline."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from torch.utils.data import Dataset

from turntag.data.schema import Turn, as_turns, is_message
from turntag.errors import InputError


def _is_turn(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, Mapping) and ("text" in value or is_message(value)))


def _items(dataset: Any) -> Iterable[Any]:
    return dataset if isinstance(dataset, Iterable) else map(dataset.__getitem__, range(len(dataset)))


def as_dialogues(inputs: Any) -> tuple[Iterator[list[Turn]], bool]:
    """The dialogues in `inputs`, and whether it was a single one: a turn, a list of turns or a dict with `turns`."""
    if _is_turn(inputs):
        return iter([as_turns([inputs])]), True
    if isinstance(inputs, Mapping):
        return iter([as_turns(inputs)]), True
    if isinstance(inputs, Dataset) and not hasattr(inputs, "column_names"):
        # Such as a `KeyDataset`, whose items are separate inputs even if they are turns.
        return (as_turns([item] if _is_turn(item) else item) for item in _items(inputs)), False
    if not isinstance(inputs, Iterable) or hasattr(inputs, "columns") or "text" in getattr(inputs, "column_names", ()):
        raise InputError(
            f'Expected a dialogue such as ["Hi", "Hello"], or a list of dialogues, not a {type(inputs).__name__}. '
            "Read files and tables with turntag.load_dialogues first."
        )
    items = iter(inputs)
    first = list(islice(items, 1))
    if not first or _is_turn(first[0]):
        return iter([as_turns([*first, *items])]), True
    return map(as_turns, chain(first, items)), False
