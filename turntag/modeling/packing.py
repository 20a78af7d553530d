"""Sequences of unequal length laid end to end in rows of nearly equal length, so that little work goes to padding."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

# `torch.compile` is to leave alone the code that lays out a batch with NumPy, but not the modules that this code calls.
uncompiled = torch.compiler.disable(recursive=False)


class Packing(NamedTuple):
    """Where each item of some concatenated sequences lies in a grid of `height` rows by `width` columns."""

    rows: Tensor
    columns: Tensor
    positions: Tensor
    height: int
    width: int

    def to_grid(self, values: Tensor, fill: int = 0) -> Tensor:
        """Spread `[items]` over `[height, width]`."""
        return values.new_full((self.height, self.width), fill).index_put_((self.rows, self.columns), values)


@torch.compiler.disable
def pack(lengths: np.ndarray, device: torch.device, *, min_width: int = 1, gap: int = 0) -> Packing:
    """Assign sequences to rows, longest first and to the emptiest rows, with `gap` empty cells between neighbours."""
    sizes = lengths + gap
    loads = np.zeros(max(1, round(sizes.sum() / max(sizes.max(), min_width))), dtype=np.int64)
    rows, starts = np.empty_like(sizes), np.empty_like(sizes)
    waiting = np.argsort(-sizes, kind="stable")
    while len(waiting):  # A round serves every row that is within one sequence of the emptiest.
        open_rows = np.count_nonzero(loads < loads.min() + sizes[waiting[0]])
        placed, waiting = waiting[:open_rows], waiting[open_rows:]
        rows[placed] = np.argsort(loads, kind="stable")[: len(placed)]
        starts[placed] = loads[rows[placed]]
        loads[rows[placed]] += sizes[placed]
    return _place(lengths, rows, starts, device)


@torch.compiler.disable
def pad(lengths: np.ndarray, device: torch.device) -> Packing:
    """Give each sequence a row of its own."""
    return _place(lengths, np.arange(len(lengths)), np.zeros_like(lengths), device)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The concatenation of `range(start, start + length)` for each pair."""
    return np.arange(lengths.sum()) + (starts - (lengths.cumsum() - lengths)).repeat(lengths)


@torch.compiler.disable
def blocks(lengths: np.ndarray, budget: int) -> list[np.ndarray]:
    """Indices of consecutive sequences, in groups of about `budget` items: they bound memory and stay in cache."""
    ends = lengths.cumsum()
    share = ends[-1] / np.ceil(ends[-1] / budget)
    return np.split(np.arange(len(lengths)), np.flatnonzero(np.diff((ends - 1) // share)) + 1)


def _place(lengths: np.ndarray, rows: np.ndarray, starts: np.ndarray, device: torch.device) -> Packing:
    cells = np.stack([rows.repeat(lengths), ranges(starts, lengths), ranges(np.zeros_like(lengths), lengths)])
    row, column, position = torch.from_numpy(cells).to(device)
    return Packing(row, column, position, int(rows.max()) + 1, int((starts + lengths).max()))
