"""Telling the user how a run goes: once, however many processes share it."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

Result = TypeVar("Result", bound=tuple[Any, object])


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def with_progress(results: Iterable[Result], turns: int | None = None) -> Iterator[Result]:
    """Pass on pairs of a dialogue and its tagged turns. On a terminal, a run of over two seconds shows a bar."""
    from tqdm.auto import tqdm

    hidden = None if is_first_process() else True
    with tqdm(total=turns, unit=" turns", unit_scale=True, delay=2, leave=False, disable=hidden) as bar:
        for result in results:
            bar.update(len(result[0]["turns"]))
            yield result
