"""From the states of a turn's tokens to one vector."""

from typing import NamedTuple

from torch import Tensor, nn
from transformers import initialization


class Pooled(NamedTuple):
    """For each of some turns, in order: a weighted mean, and the logarithm of the weight that went into it."""

    turn_ids: Tensor
    vectors: Tensor
    scores: Tensor


def pool(turn_ids: Tensor, vectors: Tensor, scores: Tensor) -> Pooled:
    """Average each turn's vectors, weighted by the softmax of their scores.

    Pooling the results for several parts of a turn gives what pooling all its tokens at once would.
    """
    turns, index = turn_ids.unique(return_inverse=True)
    peaks = scores.new_zeros(len(turns)).scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
    weights = (scores - peaks[index]).exp()
    totals = weights.new_zeros(len(turns)).index_add(0, index, weights)
    sums = vectors.new_zeros(len(turns), vectors.shape[1]).index_add(0, index, vectors * weights[:, None])
    return Pooled(turns, sums / totals[:, None], peaks + totals.log())


class TokenScorer(nn.Module):
    """Additive attention's score for each token. All scores start at zero, so training starts from the mean."""

    def __init__(self, input_size: int, size: int = 128) -> None:
        super().__init__()
        self.hidden = nn.Linear(input_size, size)
        self.query = nn.Parameter(self.hidden.weight.new_empty(size))

    def reset_parameters(self) -> None:
        initialization.zeros_(self.query)

    def forward(self, states: Tensor) -> Tensor:
        return self.hidden(states).tanh() @ self.query
