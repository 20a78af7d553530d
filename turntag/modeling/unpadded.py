"""BERT's layers over sequences laid end to end, for tagging on a CPU. Nothing is padded, masked or kept for gradients.

Attention runs once for each length of sequence, so its arithmetic for a sequence is the same in any batch.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.activations import GELUActivation

from turntag.modeling.onednn import Linear

Step = Callable[[Tensor], Tensor]

# Where a layer keeps its query, key, value, output, first norm, expansion, activation, contraction and second norm.
_BERT = attrgetter(
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "intermediate.intermediate_act_fn", "output.dense", "output.LayerNorm"),
)
_DISTILBERT = attrgetter(
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.activation", "ffn.lin2", "output_layer_norm"),
)


class Layer:
    """A layer whose matrix products are made by `product`, which joins the outputs of the linear layers it is given."""

    def __init__(self, layer: nn.Module, product: Callable[..., Step]) -> None:
        parts = (_DISTILBERT if hasattr(layer, "ffn") else _BERT)(layer)
        query, key, value, output, self.first_norm, expand, activation, contract, self.second_norm = parts
        self.project, self.output = product(query, key, value), product(output)
        self.expand, self.contract = product(expand), product(contract)
        self.activation = torch.ops.aten.gelu_ if isinstance(activation, GELUActivation) else activation

    def __call__(self, states: Tensor, shapes: list[tuple[int, int]], heads: int) -> Tensor:
        """`shapes` says how many sequences of what length follow each other in `states`, `[tokens, hidden]`."""
        groups, attended = self.project(states).split([count * length for count, length in shapes]), []
        for group, shape in zip(groups, shapes, strict=True):
            inputs = group.view(*shape, 3, heads, -1).permute(2, 0, 3, 1, 4).unbind()
            attended.append(functional.scaled_dot_product_attention(*inputs).transpose(1, 2).reshape(len(group), -1))
        states = self.first_norm(self.output(torch.cat(attended)).add_(states))
        return self.second_norm(self.contract(self.activation(self.expand(states))).add_(states))


def layers_of(backbone: Any) -> nn.ModuleList:
    return (backbone.transformer if hasattr(backbone, "transformer") else backbone.encoder).layer


def is_plain(backbone: Any) -> bool:
    """Whether `Layer` does all that the backbone's own code would: it has no adapter, hook, dropout or causal mask."""
    return not getattr(backbone.config, "is_decoder", False) and all(
        (type(module) in (nn.Linear, Linear, nn.LayerNorm, nn.Embedding, nn.Dropout, nn.ModuleList) or _is_own(module))
        and not (module.training or module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module))
        for module in backbone.modules()
    )


def _is_own(module: nn.Module) -> bool:
    return type(module).__module__.startswith(("transformers.models.", "transformers.activations"))


def run(layers: Sequence[Layer], states: Tensor, lengths: list[int], heads: int) -> Tensor:
    """The last states of sequences of these `lengths`, from their embeddings. It is fastest if they are sorted."""
    tokens = len(states)
    if filling := -tokens % (8 if tokens < 128 else 16):  # oneDNN compiles and keeps a kernel for each number of rows.
        states, lengths = functional.pad(states, (0, 0, 0, filling)), [*lengths, filling]
    shapes = [(len(list(alike)), length) for length, alike in groupby(lengths)]
    for layer in layers:
        states = layer(states, shapes, heads)
    return states[:tokens]
