"""DARER: dual-task temporal relational reasoning (Xing and Tsang, Findings of ACL 2022). Equations are the slides'."""

from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn

from turntag.configuration import DarerConfig
from turntag.data.schema import Task
from turntag.modeling.graphs import SpeakerGraph, TaskGraph
from turntag.modeling.heads import Estimate, Head
from turntag.modeling.layers import BiLstm
from turntag.modeling.losses import Target
from turntag.modeling.structure import Structure
from turntag.modeling.tagger import TaggerModel


class LabelEmbedding(nn.Module):
    """Equation 3: the label vectors, weighted by the labels' estimated probabilities."""

    def __init__(self, num_labels: int, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(num_labels, size))

    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.weight)

    def forward(self, logits: Tensor) -> Tensor:
        return logits.softmax(-1) @ self.weight


class DarerHead(Head):
    """All reasoning steps share their weights, and share their classifiers with the initial estimate."""

    def __init__(self, config: DarerConfig, input_size: int) -> None:
        super().__init__(config, input_size)
        size, reasons = config.hidden_size, config.num_steps > 0
        self.projection = self.projection_from(input_size)
        self.speaker_graph = (
            SpeakerGraph(size, config.temporal_speaker_graph, config.num_bases) if config.speaker_graph else None
        )
        self.initial_lstms = self._lstms()
        self.classifiers = self.classifiers_for(size)
        labels = config.labels if reasons and config.label_embeddings else {}
        self.label_embeddings = nn.ModuleDict({task: LabelEmbedding(len(labels[task]), size) for task in labels})
        self.task_graph = TaskGraph(config) if reasons and config.task_graph else None
        self.task_lstms = self._lstms() if reasons and config.task_lstms else None

    def _lstms(self) -> nn.ModuleList:
        return nn.ModuleList(BiLstm(self.config.hidden_size, self.config.hidden_size) for _ in self.tasks)

    def read(self, lstms: nn.ModuleList, states: Tensor, structure: Structure) -> Tensor:
        """Each task's BiLSTM over that task's states, `[turns, tasks, size]`: the initial states, and equation 6."""
        inputs = self.dropout(states).unbind(1)
        return torch.stack([lstm(rows, structure.packing) for lstm, rows in zip(lstms, inputs, strict=True)], dim=1)

    def classify(self, states: Tensor, context: Tensor) -> dict[Task, Tensor]:
        """Equation 2. Each classifier reads its own task's state, plus the speaker graph's output."""
        return {
            task: self.classifiers[task](own + context) for task, own in zip(self.tasks, states.unbind(1), strict=True)
        }

    def reason(self, states: Tensor, logits: dict[Task, Tensor], structure: Structure) -> Tensor:
        """One step, equations 4 to 6."""
        if self.config.label_embeddings:
            states = states + reduce(torch.add, (self.label_embeddings[task](logits[task]) for task in logits))[:, None]
        if self.task_graph is not None:
            states = self.task_graph(states, structure)
        return states if self.task_lstms is None else self.read(self.task_lstms, states, structure)

    def forward(self, vectors: Tensor, structure: Structure) -> dict[Task, Estimate]:
        context = self.projection(self.dropout(vectors))
        if self.speaker_graph is not None:
            context = self.speaker_graph(context, structure)
        states = self.read(self.initial_lstms, context[:, None].expand(-1, len(self.tasks), -1), structure)
        steps = [self.classify(states, context)]
        for _ in range(self.config.num_steps):
            states = self.reason(states, steps[-1], structure)
            steps.append(self.classify(states, context))
        return {task: Estimate([step[task] for step in steps], []) for task in self.tasks}

    def loss(self, task: Task, estimate: Estimate, target: Target) -> Tensor:
        """Equation 10: the prediction loss (11), plus the estimate (7) and margin (8) losses of equation 9."""
        if not self.config.constraint_loss:
            return super().loss(task, estimate, target)
        steps = torch.stack(estimate.steps)
        margin = (-target.log_likelihood(steps).exp().diff(dim=0)).relu()
        return self.config.margin_weight * target.mean(margin) + target.cross_entropy(steps)

    def explain(self, estimates: dict[Task, Estimate], structure: Structure) -> dict[str, Any]:
        steps = {task: [structure.unflatten(step.softmax(-1)) for step in e.steps] for task, e in estimates.items()}
        return {"step_probabilities": steps}


class DarerForDialogueTagging(TaggerModel):
    """An encoder under DARER.

    ```python
    model = turntag.DarerForDialogueTagging.from_bilstm([["Ready?", "Yes."]], act_labels=["question", "answer"])
    print(model(**model.processor(["Is it ready?", "Yes.", "Good."])).act_logits.shape)
    # torch.Size([1, 3, 2])
    ```

    `from_encoder` starts from a pretrained transformer instead, and `from_pretrained` loads a checkpoint.
    """

    config: DarerConfig
    head_class = DarerHead
