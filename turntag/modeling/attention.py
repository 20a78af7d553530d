"""Attention that trains fast on a CPU. With dropout, PyTorch's fused kernel falls back on a far slower path."""

from typing import Any

from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import eager_mask

from turntag.modeling.layers import drop

ATTENTION = "turntag"


def attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, dropout: float = 0, **kwargs: Any
) -> tuple[Tensor, None]:
    """An attention function as transformers calls it: `[rows, heads, tokens, size]` tensors, and an additive mask."""
    if not (dropout and query.is_cpu):
        return sdpa_attention_forward(module, query, key, value, mask, dropout, **kwargs)
    scores = (query * kwargs["scaling"]) @ key.mT
    if mask is not None:
        scores += mask.to(scores.dtype)
    return (drop(scores.softmax(-1), dropout) @ value).transpose(1, 2).contiguous(), None


AttentionInterface.register(ATTENTION, attend)
AttentionMaskInterface.register(ATTENTION, eager_mask)
