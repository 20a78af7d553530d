"""DARER's two relational graphs. Equations are those of the authors' slides.

Both graphs are complete, and their relations depend only on speaker, task and order. The mean over a node's
neighbours of one relation is therefore a running sum over a count, and no edge is ever listed.
"""

import torch
from torch import Tensor, nn
from transformers import initialization

from turntag.configuration import DarerConfig
from turntag.modeling.layers import by_rows
from turntag.modeling.onednn import Linear, linear
from turntag.modeling.structure import Structure


class Relations(nn.Module):
    """A matrix W^r for each kind of receiver and each kind of neighbour, all applied in one product."""

    def __init__(self, size: int, receivers: int, neighbours: int, num_bases: int | None) -> None:
        super().__init__()
        self.size, self.neighbours, self.num_bases = size, neighbours, num_bases
        if self.num_bases is None:
            self.weight = nn.Parameter(torch.empty(receivers * self.size, neighbours * self.size))
        else:
            self.bases = nn.Parameter(torch.empty(self.num_bases, self.size, self.size))
            self.coefficients = nn.Parameter(torch.empty(receivers, neighbours, self.num_bases))

    def reset_parameters(self) -> None:
        bound = (self.neighbours * self.size) ** -0.5
        initialization.uniform_(self.weight if self.num_bases is None else self.bases, -bound, bound)
        if self.num_bases is not None:
            initialization.normal_(self.coefficients, std=self.num_bases**-0.5)

    def matrix(self) -> Tensor:
        if self.num_bases is None:
            return self.weight
        return torch.einsum("rnb,boi->roni", self.coefficients, self.bases).reshape(-1, self.neighbours * self.size)

    def forward(self, means: list[Tensor]) -> Tensor:
        """Σ_r W^r mean_r for every kind of receiver: `[turns, receivers, size]`."""
        return linear(torch.cat(means, dim=1), self.matrix()).unflatten(1, (-1, self.size))


def _mean(total: Tensor, count: Tensor) -> Tensor:
    return total * ((count > 0) / count.clamp(min=1)).to(total.dtype)


class SpeakerGraph(nn.Module):
    """Equation 1. A relation says: is the receiver the opener? Is the neighbour the same speaker? Is it earlier?

    For two speakers these are the 8 relations of Table 2, in which a turn counts among its own later neighbours.
    """

    def __init__(self, size: int, temporal: bool = True, num_bases: int | None = None) -> None:
        super().__init__()
        self.temporal = temporal
        self.root = Linear(size, size)
        self.relations = Relations(size, receivers=2, neighbours=4 if temporal else 2, num_bases=num_bases)

    def forward(self, states: Tensor, structure: Structure) -> Tensor:
        everyone, same = structure.by_dialogue, structure.by_speaker
        sums = *same.sums(states), *everyone.sums(states)
        counts = torch.cat(
            [same.earlier, same.later + 1, everyone.earlier - same.earlier, everyone.later - same.later], 1
        )
        return by_rows(self.update, states, structure.by_opener[:, None], counts, *sums)

    def update(self, states: Tensor, by_opener: Tensor, counts: Tensor, *running: Tensor) -> Tensor:
        own_earlier, own_later, all_earlier, all_later = running
        sums = [own_earlier, own_later + states, all_earlier - own_earlier, all_later - own_later]
        if not self.temporal:
            sums, counts = [sums[0] + sums[1], sums[2] + sums[3]], counts[:, ::2] + counts[:, 1::2]
        to_opener, to_other = self.relations(list(map(_mean, sums, counts.split(1, dim=1)))).unbind(1)
        return self.root(states) + to_opener.where(by_opener, to_other)


class TaskGraph(nn.Module):
    """Equation 5. A relation says: the receiver's task, the neighbour's task, and earlier, same turn or later."""

    def __init__(self, config: DarerConfig) -> None:
        super().__init__()
        self.temporal, tasks = config.temporal_task_graph, len(config.labels)
        self.root = Linear(config.hidden_size, config.hidden_size)
        self.relations = Relations(config.hidden_size, tasks, tasks * (3 if self.temporal else 1), config.num_bases)

    def forward(self, states: Tensor, structure: Structure) -> Tensor:
        """Map `[turns, tasks, size]` to the same."""
        groups = structure.by_dialogue
        return by_rows(self.update, states, *groups.sums(states.flatten(1)), groups.earlier, groups.later)

    def update(self, states: Tensor, earlier: Tensor, later: Tensor, num_earlier: Tensor, num_later: Tensor) -> Tensor:
        nodes = states.flatten(1)
        if self.temporal:
            means = [_mean(earlier, num_earlier), nodes, _mean(later, num_later)]
        else:
            means = [_mean(earlier + nodes + later, num_earlier + 1 + num_later)]
        return self.root(states) + self.relations(means)
