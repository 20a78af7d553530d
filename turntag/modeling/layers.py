"""Layers for turns and tokens that lie end to end, without padding."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from turntag.modeling.packing import Packing

_STEPS = 2048  # An LSTM reads longer rows in pieces, whose work space stays in cache and within cuDNN's limit.
_ROWS = 2048
_CLOSED = -1e4  # Closes a gate exactly, and fits float16.


def joined(parts: Sequence[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(list(parts))


def row_blocks(rows: Tensor) -> list[slice]:
    """Blocks of rows, each so small that the work on it stays in a CPU's cache."""
    size = _ROWS if rows.is_cpu else len(rows)
    return [slice(start, start + size) for start in range(0, len(rows), size)]


def by_rows(function: Callable[..., Tensor], *tensors: Tensor) -> Tensor:
    """Apply a function that treats each row alone, a block at a time."""
    if len(blocks := row_blocks(tensors[0])) == 1:
        return function(*tensors)
    return torch.cat([function(*(tensor[block] for tensor in tensors)) for block in blocks])


class BiLstm(nn.LSTM):
    """A BiLSTM over sequences that share rows, with the result that each would have alone.

    PyTorch's packed sequences miss the fast CPU kernels, and its padded ones let padding into the backward
    direction. Here the empty cells between sequences raise one extra input, whose fixed weights close every gate,
    so that the state is exactly zero when either direction enters a sequence.
    """

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__(input_size, output_size // 2, bidirectional=True)

    @torch.compiler.disable
    def forward(self, inputs: Tensor, packing: Packing) -> Tensor:  # type: ignore[override]
        """Map `[items, input_size]` to `[items, output_size]`. The packing needs a gap between sequences."""
        cells = packing.columns * packing.height + packing.rows
        grid = inputs.new_zeros(packing.width * packing.height, self.input_size + 1)
        grid[:, -1] = 1
        grid = grid.index_copy_(0, cells, functional.pad(inputs, (0, 1))).view(packing.width, packing.height, -1)
        weights = [getattr(self, name) for name in self._flat_weights_names]
        weights[::4] = [functional.pad(input_weight, (0, 1), value=_CLOSED) for input_weight in weights[::4]]
        with _exact_cudnn() if inputs.is_cuda else nullcontext():
            if packing.width <= _STEPS:
                states = self._read(grid, weights)
            else:
                states = torch.cat([self._read(grid, weights[:4]), self._read(grid.flip(0), weights[4:]).flip(0)], -1)
        return states.flatten(0, 1).index_select(0, cells)

    def _read(self, grid: Tensor, weights: list[Tensor]) -> Tensor:
        """The states of one direction, or of both if `weights` has those of both."""
        directions, pieces = len(weights) // 4, []
        state = [grid.new_zeros(directions, grid.shape[1], self.hidden_size)] * 2
        for piece in grid.split(_STEPS):
            output, *state = torch.lstm(
                piece, state, weights, True, 1, 0, torch.is_grad_enabled(), directions > 1, False
            )
            pieces.append(output)
        return joined(pieces)


@contextmanager
def _exact_cudnn() -> Iterator[None]:
    """cuDNN without TF32, whose rounding depends on the batch, and without its advice on the layout of weights."""
    rnn: Any = torch.backends.cudnn.rnn  # Not `cudnn.flags`, which raises once any of the newer switches has been set.
    precision, rnn.fp32_precision = rnn.fp32_precision, "ieee"
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")
            yield
    finally:
        rnn.fp32_precision = precision
