"""Signals: yes-or-no facts about a turn's part in its dialogue, such as that it repeats a request."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from turntag.configuration import TaggerConfig
from turntag.modeling.graphs import SpeakerGraph
from turntag.modeling.layers import BiLstm
from turntag.modeling.onednn import Linear
from turntag.modeling.structure import Structure


class SignalHead(nn.Module):
    """Reads the turns' vectors and estimated labels in context. No gradient flows back through those labels."""

    def __init__(self, config: TaggerConfig, input_size: int) -> None:
        super().__init__()
        size = config.hidden_size
        self.dropout = nn.Dropout(config.dropout)
        self.projection = Linear(input_size, size)
        self.label_projection = Linear(sum(map(len, config.labels.values())), size, bias=False)
        self.speaker_graph = SpeakerGraph(size)
        self.lstm = BiLstm(size, size)
        self.classifier = nn.Linear(size, len(config.signals))

    def forward(self, vectors: Tensor, label_logits: list[Tensor], structure: Structure) -> Tensor:
        """Give `[all turns, signals]` logits, each for a sigmoid of its own."""
        labels = torch.cat([logits.detach().softmax(-1) for logits in label_logits], dim=-1)
        states = functional.gelu(self.projection(self.dropout(vectors)) + self.label_projection(labels))
        states = states + self.speaker_graph(states, structure)
        states = states + self.lstm(self.dropout(states), structure.packing)
        return self.classifier(self.dropout(states))


def signal_loss(logits: Tensor, labels: Tensor, count: Tensor | None) -> Tensor:
    """The mean binary cross-entropy of the labels that are not negative, of which the full update has `count`."""
    known = labels >= 0
    losses = functional.binary_cross_entropy_with_logits(logits, labels.to(logits).where(known, 0), reduction="none")
    return (losses * known).sum() / (known.sum() if count is None else count).clamp(min=1)
