"""What the three dialogue heads share."""

from typing import Any, NamedTuple

from torch import Tensor, nn

from turntag.data.schema import Task
from turntag.modeling.losses import Target
from turntag.modeling.onednn import Linear
from turntag.modeling.structure import Structure


class Estimate(NamedTuple):
    """A head's result for one task: `[all turns, labels]` logits for each of its steps, and any kernels it used."""

    steps: list[Tensor]
    kernels: list[Tensor]


class Head(nn.Module):
    """Maps `[all turns, size]` vectors to an `Estimate` for each task. Its label-sized weights are named by task."""

    def __init__(self, config: Any, input_size: int) -> None:
        super().__init__()
        self.config = config
        self.tasks = list(config.labels)
        self.dropout = nn.Dropout(config.dropout)

    def classifiers_for(self, size: int) -> nn.ModuleDict:
        return nn.ModuleDict({task: nn.Linear(size, len(names)) for task, names in self.config.labels.items()})

    def projection_from(self, size: int) -> nn.Module:
        return nn.Identity() if size == self.config.hidden_size else Linear(size, self.config.hidden_size)

    def loss(self, task: Task, estimate: Estimate, target: Target) -> Tensor:
        return target.cross_entropy(estimate.steps[-1])

    def explain(self, estimates: dict[Task, Estimate], structure: Structure) -> dict[str, Any]:
        """The fields of `DialogueTaggingOutput` that show how this head decided."""
        return {}
