"""Standard layers, made fast for this kind of input."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from turntag.modeling.packing import Packing

_ONEDNN_FROM = 2**22  # Multiplications. Below this, changing the tensor's layout costs more than it gains.
_STEPS = 2048  # An LSTM reads longer rows in pieces, whose work space stays in cache and within cuDNN's limit.
_ROWS = 2048
_SHUT = -1e4  # Shuts a gate exactly, and fits float16.


class _OneDnnLinear(torch.autograd.Function):
    """Autograd's own version also keeps oneDNN's copies of the input and the output: gigabytes, for BERT."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(rows if weight.requires_grad else None, weight)
        return functional.linear(rows.to_mkldnn(), weight, bias).to_dense()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (rows, weight), needed = context.saved_tensors, context.needs_input_grad
        gradient, aten = gradients[0].contiguous().to_mkldnn(), torch.ops.aten
        return (
            aten.mkldnn_linear_backward_input([len(gradient), weight.shape[1]], gradient, weight).to_dense()
            if needed[0]
            else None,
            aten.mkldnn_linear_backward_weights(gradient, rows.to_mkldnn(), weight, False)[0] if needed[1] else None,
            gradients[0].sum(0) if needed[2] else None,
        )


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear`, through oneDNN on a CPU: the default, MKL, reaches half its rate on AMD processors."""
    if (
        inputs.is_cpu
        and inputs.dtype == weight.dtype == torch.float32
        and inputs.numel() * len(weight) >= _ONEDNN_FROM
        and torch.backends.mkldnn.is_available()
        and not torch.is_autocast_enabled("cpu")
        and not torch.compiler.is_compiling()
        and not torch.jit.is_tracing()
    ):
        return _OneDnnLinear.apply(inputs.reshape(-1, inputs.shape[-1]), weight, bias).view(*inputs.shape[:-1], -1)
    return functional.linear(inputs, weight, bias)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def drop(values: Tensor, chance: float) -> Tensor:
    """Dropout on a CPU, where drawing the mask costs more than the layers around it: four cells from a number."""
    noise = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
    kept = noise[: values.numel()].view(values.shape).ge_(round(chance * (2**16 - 1)) - 2**15)
    return (values * kept.to(torch.int8)).div_(1 - chance)  # Autograd keeps the mask, so it takes a byte a cell.


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return drop(input, self.p) if self.training and input.is_cpu and 0 < self.p < 1 else super().forward(input)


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


def speed_up(model: nn.Module) -> None:
    """Give a model that was built elsewhere the layers above. Its weights stay as they are."""
    faster = {nn.Linear: Linear, nn.Dropout: Dropout}
    for module in model.modules():
        module.__class__ = faster.get(type(module), type(module))


class BiLstm(nn.LSTM):
    """A BiLSTM over sequences that share rows, with the result that each would have alone.

    PyTorch's packed sequences miss the fast CPU kernels, and its padded ones let padding into the backward
    direction. Here the free cells between sequences raise one extra input, whose fixed weights shut every gate,
    so that the state is exactly zero when either direction enters a sequence.
    """

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__(input_size, output_size // 2, bidirectional=True)

    def forward(self, inputs: Tensor, packing: Packing) -> Tensor:  # type: ignore[override]
        """Map `[items, input_size]` to `[items, output_size]`. The packing needs a gap between sequences."""
        cells = packing.columns * packing.height + packing.rows
        grid = inputs.new_zeros(packing.width * packing.height, self.input_size + 1)
        grid[:, -1] = 1
        grid = grid.index_copy_(0, cells, functional.pad(inputs, (0, 1))).view(packing.width, packing.height, -1)
        weights = [getattr(self, name) for name in self._flat_weights_names]
        weights[::4] = [functional.pad(input_weight, (0, 1), value=_SHUT) for input_weight in weights[::4]]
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
    cudnn = torch.backends.cudnn
    with cudnn.flags(cudnn.enabled, deterministic=cudnn.deterministic, allow_tf32=False), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")
        yield
