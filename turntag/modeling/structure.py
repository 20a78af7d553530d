"""Who speaks when, in a batch whose turns lie end to end. Heads never see padding."""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from turntag.modeling.packing import Packing, pack

_CELLS = 2**19  # A long dialogue is summed a few columns at a time, so that the float64 work stays in cache.


class Groups:
    """Turns grouped by a key, each group in the order of the dialogue."""

    def __init__(self, keys: Tensor) -> None:
        ordered, self.order = keys.sort(stable=True)
        self.rank = torch.empty_like(self.order).scatter_(0, self.order, torch.arange(len(keys), device=keys.device))
        self.start = torch.searchsorted(ordered, keys)
        self.end = torch.searchsorted(ordered, keys, right=True)
        self.earlier = (self.rank - self.start)[:, None]
        self.later = (self.end - self.rank - 1)[:, None]

    @torch.compiler.disable
    def sums(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """For each turn, the sum of `values` over the earlier turns of its group, and over the later ones."""
        return _RunningSums.apply(values, self)


class _RunningSums(torch.autograd.Function):
    """Differences of one running sum over the batch, in float64 so that no group loses precision to another."""

    @staticmethod
    def forward(context: torch.autograd.function.FunctionCtx, values: Tensor, groups: Groups) -> tuple[Tensor, Tensor]:
        context.groups = groups  # type: ignore[attr-defined]
        return _running_sums(values, groups)

    @staticmethod
    def backward(context: torch.autograd.function.FunctionCtx, *gradients: Tensor) -> tuple[Tensor, None]:
        """A turn is earlier than the turns that are later than it: each sum's gradient is the other sum."""
        earlier, later = _running_sums(torch.cat(gradients, dim=1), context.groups)  # type: ignore[attr-defined]
        return later.chunk(2, dim=1)[0] + earlier.chunk(2, dim=1)[1], None


def _running_sums(values: Tensor, groups: Groups) -> tuple[Tensor, Tensor]:
    device = torch.device("cpu") if values.device.type == "mps" else values.device  # Apple's GPUs lack float64.
    order, rank, start, end = (index.to(device) for index in (groups.order, groups.rank, groups.start, groups.end))
    earlier, later = (torch.empty_like(values, device=device) for _ in range(2))
    columns = max(16, _CELLS // len(values)) if device.type == "cpu" else values.shape[1]
    parts = (tensor.split(columns, dim=1) for tensor in (values.to(device), earlier, later))
    for part, before, after in zip(*parts, strict=True):
        # The 8 spare columns keep a row's size off a power of two, at which a column's cells evict each other.
        running = functional.pad(part.index_select(0, order), (0, 8, 1, 0)).cumsum(0, dtype=torch.float64)[:, :-8]
        before.copy_(running.index_select(0, rank).sub_(running.index_select(0, start)))
        after.copy_(running.index_select(0, end).sub_(running.index_select(0, rank + 1)))
    return earlier.to(values.device), later.to(values.device)


class Structure:
    """The dialogue, position and speaker of each turn, read from `speaker_ids` (`[dialogues, turns]`, -1 to pad)."""

    def __init__(self, speaker_ids: Tensor) -> None:
        self.speaker_ids = speaker_ids
        self.dialogues, self.positions = (speaker_ids >= 0).nonzero(as_tuple=True)
        self.speakers = self.flatten(speaker_ids)
        self.lengths = (speaker_ids >= 0).sum(1)

    def __len__(self) -> int:
        return len(self.positions)

    def flatten(self, padded: Tensor) -> Tensor:
        """`[dialogues, turns, ...]` to `[all turns, ...]`."""
        return padded[self.dialogues, self.positions]

    def unflatten(self, flat: Tensor) -> Tensor:
        """`[all turns, ...]` to `[dialogues, turns, ...]`, with zeros as padding."""
        padded = flat.new_zeros(*self.speaker_ids.shape, *flat.shape[1:])
        return padded.index_put_((self.dialogues, self.positions), flat)

    def neighbours(self, size: int) -> tuple[Tensor, Tensor]:
        """The indices of the `size` turns centred on each turn, and whether each lies in the same dialogue."""
        offsets = torch.arange(-(size // 2), size // 2 + 1, device=self.positions.device)
        positions = self.positions[:, None] + offsets
        inside = (positions >= 0) & (positions < self.lengths[self.dialogues, None])
        return torch.arange(len(self), device=offsets.device)[:, None] + offsets * inside, inside

    @cached_property
    @torch.compiler.disable
    def packing(self) -> Packing:
        lengths = self.lengths.cpu().numpy()
        return pack(lengths[lengths > 0], self.lengths.device, gap=1)

    @cached_property
    def by_dialogue(self) -> Groups:
        return Groups(self.dialogues)

    @cached_property
    def by_speaker(self) -> Groups:
        return Groups(self.dialogues * (self.speakers.max() + 1) + self.speakers)

    @cached_property
    def by_opener(self) -> Tensor:
        """Whether each turn is by the speaker who opened its dialogue."""
        return self.speakers == self.speaker_ids[self.dialogues, 0]
