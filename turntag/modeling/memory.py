"""Keeping the memory of a training step within a budget, however many tokens its batch has."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch.utils.checkpoint import checkpoint

from turntag.modeling.packing import uncompiled

Block = TypeVar("Block")
Result = TypeVar("Result")

_CPU_BUDGET = 2**29  # Bytes. On a CUDA device the budget is a third of its memory.


@uncompiled
def within_budget(
    encode: Callable[[Block], Result], blocks: Sequence[Block], floats: Callable[[Block], int], device: torch.device
) -> list[Result]:
    """Encode each block, keeping the activations of as many as the budget holds. `floats` estimates a block's.

    The other blocks are encoded again during the backward pass, with the same dropout, so no gradient changes. The
    last blocks are the ones kept, since that pass frees them first.
    """
    if len(blocks) == 1 or not torch.is_grad_enabled():
        return list(map(encode, blocks))
    budget = torch.cuda.get_device_properties(device).total_memory // 3 if device.type == "cuda" else _CPU_BUDGET
    results, sizes = [], list(map(floats, blocks))
    remaining = sum(sizes)
    for block, size in zip(blocks, sizes, strict=True):
        fits = remaining == size or 4 * remaining <= budget
        results.append(encode(block) if fits else checkpoint(encode, block, use_reentrant=False))
        remaining -= size
    return results
