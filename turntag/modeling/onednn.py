"""Linear layers through oneDNN, on the processors where that is faster.

PyTorch multiplies matrices with MKL, which uses AVX-512 only on Intel's processors. On AMD's that have it, oneDNN is
nearly twice as fast. Everywhere else it is no faster, or slower, and these layers are PyTorch's own. Without gradients
no tensor need change its layout, and oneDNN then gains on all of AMD's processors.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_MIN_PRODUCTS = 2**22  # Below so many multiplications, changing the tensor's layout costs more than it gains.


def _is_amd() -> bool:
    backends = torch.backends
    is_amd = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("sse4a", False)  # AMD's alone.
    return is_amd and backends.mkl.is_available() and backends.mkldnn.is_available()


def is_faster() -> bool:
    return _is_amd() and torch.backends.cpu.get_cpu_capability() == "AVX512"


_ENABLED, _ENABLED_WITHOUT_GRADIENTS = is_faster(), _is_amd()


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
    """`functional.linear`, through oneDNN where that is faster."""
    if (
        _ENABLED
        and inputs.is_cpu
        and inputs.dtype == weight.dtype == torch.float32
        and inputs.numel() * len(weight) >= _MIN_PRODUCTS
        and torch.backends.mkldnn.enabled
        and not torch.is_autocast_enabled("cpu")
        and not torch.compiler.is_compiling()
        and not torch.jit.is_tracing()
    ):
        return _OneDnnLinear.apply(inputs.reshape(-1, inputs.shape[-1]), weight, bias).view(*inputs.shape[:-1], -1)
    return functional.linear(inputs, weight, bias)


def product(*layers: nn.Linear, prepack: bool) -> Callable[[Tensor], Tensor]:
    """The layers' outputs side by side, with no gradient. `prepack` copies the weights, which pays over many calls."""
    weights: list[tuple[Tensor, Tensor]] = [(layer.weight, layer.bias) for layer in layers]
    multiply: Callable[..., Tensor] = functional.linear
    if _ENABLED_WITHOUT_GRADIENTS and torch.backends.mkldnn.enabled:
        multiply = partial(torch.ops.mkldnn._linear_pointwise, attr="none", scalars=[], algorithm="")
        if prepack:
            weight, bias = map(torch.cat, zip(*weights, strict=True))
            weights = [(torch.ops.mkldnn._reorder_linear_weight(weight, 512), bias)]
    if len(weights) == 1:
        return lambda inputs: multiply(inputs, *weights[0])
    return lambda inputs: torch.cat([multiply(inputs, *pair) for pair in weights], 1)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def replace_linears(model: nn.Module) -> None:
    """Where oneDNN is faster, give a model that was built elsewhere `Linear` layers that share its weights."""
    for name, module in list(model.named_modules()):
        if _ENABLED and type(module) is nn.Linear:
            layer = Linear(module.in_features, module.out_features, device="meta").train(module.training)
            layer.weight, layer.bias = module.weight, module.bias
            vars(layer)["_is_hf_initialized"] = getattr(module, "_is_hf_initialized", False)
            model.set_submodule(name, layer)
