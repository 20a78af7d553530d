"""Taught tasks: linear classifiers over what a tagger knows of a turn and of the turn before it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from turntag.configuration import TaggerConfig
from turntag.modeling.structure import Structure

# Saved weights depend on these numbers, and on the order of the features.
BUCKETS = 1024
_PRIME, _MULTIPLIER = 2**31 - 1, 1_103_515_245


def feature_sizes(config: TaggerConfig) -> dict[str, int]:
    vector, labels = config.encoder_config.hidden_size, sum(map(len, config.labels.values()))
    own = {"vector": vector, "wording": BUCKETS, "logits": labels}
    return own | {"previous_vector": vector, "previous_labels": labels, "speaker": 2, "echo": 2}


def hashed_wording(input_ids: Tensor, turn_ids: Tensor, turns: int) -> Tensor:
    """Each turn's set of tokens, with its first and its last once more, hashed into `[turns, BUCKETS]`."""
    starts = turn_ids != functional.pad(turn_ids, (1, 0), value=-1)[:-1]
    ends = starts.roll(-1)
    keys = torch.cat([3 * input_ids, 3 * input_ids[starts] + 1, 3 * input_ids[ends] + 2])
    hashes = ((keys + 1) * _MULTIPLIER % _PRIME).square() % _PRIME
    pairs = (torch.cat([turn_ids, turn_ids[starts], turn_ids[ends]]) * 2 * BUCKETS + hashes % (2 * BUCKETS)).unique()
    wording = torch.zeros(turns * BUCKETS, device=input_ids.device).index_add_(0, pairs // 2, pairs % 2 * 2.0 - 1)
    return functional.normalize(wording.view(turns, BUCKETS))


def turn_features(vectors: Tensor, wording: Tensor, logits: Sequence[Tensor], structure: Structure) -> list[Tensor]:
    """The blocks that `feature_sizes` names, each `[all turns, size]`.

    `speaker` says whether the turn before is the same speaker's or another's, and `echo` how far this turn repeats
    another's in meaning and in wording.
    """
    vectors, follows = functional.normalize(vectors.float()), (structure.positions > 0)[:, None]
    same = (structure.speakers == structure.speakers.roll(1))[:, None]
    labels = torch.cat([values.softmax(-1).sqrt() for values in logits], dim=1)
    echo = torch.stack([torch.linalg.vecdot(block, block.roll(1, 0)) for block in (vectors, wording)], dim=1)
    return [
        vectors,
        wording,
        torch.cat([values - values.mean(1, keepdim=True) for values in logits], dim=1),
        vectors.roll(1, 0) * follows,
        labels.roll(1, 0) * follows,
        (torch.cat([same, ~same], dim=1) & follows).float(),
        echo * (follows & ~same),
    ]


class TaughtHead(nn.Module):
    """A row for each label of each taught task, in the order of `config.taught_labels`. No gradient trains them."""

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__()
        self.sizes = list(feature_sizes(config).values())
        labels = sum(map(len, config.taught_labels.values()))
        self.weight = nn.Buffer(torch.zeros(labels, sum(self.sizes)))
        self.bias = nn.Buffer(torch.zeros(labels))

    def forward(self, features: list[Tensor]) -> Tensor:
        weights = self.weight.float().split(self.sizes, dim=1)
        return sum(map(functional.linear, features, weights), self.bias.float())
