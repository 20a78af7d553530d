"""BCDCN: bi-channel context-aware dynamic convolution (Li, Fei and Ji, COLING 2020). Equations are the paper's."""

from collections.abc import Iterable
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import initialization

from turntag.configuration import BcdcnConfig
from turntag.data.schema import Task
from turntag.modeling.heads import Estimate, Head
from turntag.modeling.layers import joined, row_blocks
from turntag.modeling.losses import Target
from turntag.modeling.onednn import Linear, linear
from turntag.modeling.structure import Structure
from turntag.modeling.tagger import TaggerModel

Window = tuple[Tensor, Tensor]  # See `Structure.neighbours`.


def position_embedding(positions: Tensor, size: int) -> Tensor:
    """The sinusoids PE(t) of equation 2."""
    angles = positions[:, None] * 10000 ** -(torch.arange(0, size, 2, device=positions.device) / size)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


def weighted_sum(rows: Tensor, index: Tensor, weights: Tensor) -> Tensor:
    """`(rows[index] * weights[..., None]).sum(-2)`, without building `rows[index]`."""
    size = index.shape[-1]
    sums = functional.embedding_bag(
        index.reshape(-1, size), rows.float(), per_sample_weights=weights.reshape(-1, size).float(), mode="sum"
    )
    return sums.view(len(index), -1).to(rows.dtype)


class WindowLinear(nn.Module):
    """A linear map of the `size` turns around each turn: a vanilla convolution, and W V_t in equation 8."""

    def __init__(self, input_size: int, output_size: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.weight = nn.Parameter(torch.empty(size * output_size, input_size))
        self.bias = nn.Parameter(torch.empty(output_size))

    def reset_parameters(self) -> None:
        bound = (self.size * self.weight.shape[1]) ** -0.5
        initialization.uniform_(self.weight, -bound, bound)
        initialization.zeros_(self.bias)

    def forward(self, states: Tensor, window: Window) -> Tensor:
        index, inside = window
        terms = linear(states, self.weight).view(-1, len(self.bias))
        return weighted_sum(terms, index * self.size + torch.arange(self.size, device=index.device), inside) + self.bias


class ConvLayer(nn.Module):
    """One channel of one layer: ReLU(ConvLayer(LayerNorm(h))) (equations 10 and 11)."""

    def __init__(self, config: BcdcnConfig, input_size: int, kernel_size: int, context_window: int) -> None:
        super().__init__()
        self.kind, self.kernel_size, self.context_window = config.convolution, kernel_size, context_window
        self.heads = input_size if self.kind == "depthwise" else config.num_heads
        self.generator_scale = config.generator_scale
        self.norm = nn.LayerNorm(input_size)
        if self.kind == "vanilla":
            self.convolution = WindowLinear(input_size, config.hidden_size, kernel_size)
            return
        self.kernel = nn.Parameter(torch.empty(self.heads, kernel_size))
        if self.kind == "dynamic":
            self.generator = WindowLinear(input_size, self.heads * kernel_size, context_window)
        self.output = Linear(input_size, config.hidden_size)

    def reset_parameters(self) -> None:
        """Kernels start out favouring the turn itself: no residual path carries it through the layers."""
        if self.kind != "vanilla":
            centre = (torch.arange(self.kernel_size) == self.kernel_size // 2).expand_as(self.kernel)
            initialization.copy_(self.kernel, centre * (1.0 if self.kind == "depthwise" else 3.0))

    def kernels(self, states: Tensor, windows: dict[int, Window]) -> Tensor:
        """Equations 6 and 8: `[turns, heads, k]` weights, none of them on a position outside the dialogue."""
        inside = windows[self.kernel_size][1][:, None]
        if self.kind == "depthwise":
            return self.kernel * inside
        scores: Tensor = self.kernel
        if self.kind == "dynamic":
            generated = self.generator(states, windows[self.context_window]).view(-1, *scores.shape)
            scores = scores.add(generated, alpha=self.generator_scale)
        return scores.where(inside, -torch.inf).softmax(-1)

    def convolve(self, states: Tensor, kernels: Tensor, index: Tensor) -> Tensor:
        """Equations 3 to 5: each head mixes its share of the dimensions over the window, and W^O joins the heads."""
        rows = index[:, None] * self.heads + torch.arange(self.heads, device=index.device)[:, None]
        return self.output(weighted_sum(states.view(len(states) * self.heads, -1), rows, kernels))

    def forward(self, states: Tensor, windows: dict[int, Window]) -> tuple[Tensor, Tensor | None]:
        states = self.norm(states)
        if self.kind == "vanilla":
            return self.convolution(states, windows[self.kernel_size]).relu(), None
        kernels = self.kernels(states, windows)
        return self.convolve(states, kernels, windows[self.kernel_size][0]).relu(), kernels


class Uncertainty(nn.Module):
    """A task's term of equation 14, L / 2σ² + log σ. It is applied turn by turn, so that partial batches add up."""

    def __init__(self) -> None:
        super().__init__()
        self.log_variance = nn.Parameter(torch.empty(()))

    def reset_parameters(self) -> None:
        initialization.zeros_(self.log_variance)

    def forward(self, losses: Tensor) -> Tensor:
        return (losses / self.log_variance.exp() + self.log_variance) / 2


def _join(parts: list[Estimate]) -> Estimate:
    steps, kernels = zip(*parts, strict=True)
    return Estimate(list(map(joined, zip(*steps, strict=True))), list(map(joined, zip(*kernels, strict=True))))


class BcdcnHead(Head):
    def __init__(self, config: BcdcnConfig, input_size: int) -> None:
        super().__init__(config, input_size)
        self.projection = self.projection_from(input_size)
        both = config.hidden_size * (len(self.tasks) if config.channel_interaction else 1)
        sizes = [config.hidden_size] + [both] * (len(config.kernel_sizes) - 1)  # Both channels start from one h.
        self.layers = nn.ModuleList(
            nn.ModuleDict({task: ConvLayer(config, *shape) for task in self.tasks})
            for shape in zip(sizes, config.kernel_sizes, config.context_windows, strict=True)
        )
        self.classifiers = self.classifiers_for(config.hidden_size)
        weighted = self.tasks if config.uncertainty_weighting and len(self.tasks) > 1 else []
        self.uncertainties = nn.ModuleDict({task: Uncertainty() for task in weighted})

    def forward(self, vectors: Tensor, structure: Structure) -> dict[Task, Estimate]:
        """A block of turns at a time, each with the turns around it that the layers can reach."""
        config, parts = self.config, []
        windows = {size: structure.neighbours(size) for size in {*config.kernel_sizes, *config.context_windows}}
        reach = sum(max(sizes) // 2 for sizes in zip(config.kernel_sizes, config.context_windows, strict=True))
        for block in row_blocks(vectors):
            start, stop = max(0, block.start - reach), min(len(vectors), block.stop + reach)
            near = {
                size: (index[start:stop].clamp(start, stop - 1) - start, inside[start:stop])
                for size, (index, inside) in windows.items()
            }
            own = slice(block.start - start, block.stop - start)
            parts.append(self.read(vectors[start:stop], structure.positions[start:stop], near, own))
        return {task: _join([part[task] for part in parts]) for task in self.tasks}

    def read(self, vectors: Tensor, positions: Tensor, windows: dict[int, Window], own: slice) -> dict[Task, Estimate]:
        """Equations 2, 11 and 12, for the turns in `own`."""
        config, states = self.config, self.projection(vectors)
        if config.position_embedding:
            states = states + config.position_scale * position_embedding(positions, config.hidden_size).to(states.dtype)
        channels = dict.fromkeys(self.tasks, states)
        kernels: dict[Task, list[Tensor]] = {task: [] for task in self.tasks}
        for depth, layer in enumerate(self.layers):
            if depth and config.channel_interaction:
                channels = dict.fromkeys(self.tasks, torch.cat(list(channels.values()), dim=-1))
            for task, channel in layer.named_children():
                channels[task], kernel = channel(channels[task], windows)
                kernels[task] += [] if kernel is None else [kernel[own]]  # type: ignore[index]
        logits = {task: self.classifiers[task](self.dropout(channels[task][own])) for task in self.tasks}
        return {task: Estimate([logits[task]], kernels[task]) for task in self.tasks}

    def loss(self, task: Task, estimate: Estimate, target: Target) -> Tensor:
        if task in self.uncertainties:
            return target.mean(self.uncertainties[task](target.losses(estimate.steps[-1])))
        return super().loss(task, estimate, target) / len(self.tasks)

    def explain(self, estimates: dict[Task, Estimate], structure: Structure) -> dict[str, Any]:
        return {"kernel_weights": {task: list(map(structure.unflatten, e.kernels)) for task, e in estimates.items()}}


class BcdcnForDialogueTagging(TaggerModel):
    """An encoder under BCDCN, or under BDCN, CDCN or DCN as its config says.

    ```python
    model = turntag.BcdcnForDialogueTagging.from_bilstm([["Ready?", "Yes."]], act_labels=["question", "answer"])
    print(model(**model.processor(["Is it ready?", "Yes.", "Good."])).act_logits.shape)
    # torch.Size([1, 3, 2])
    ```

    `from_encoder` starts from a pretrained transformer instead, and `from_pretrained` loads a checkpoint.
    """

    config: BcdcnConfig
    head_class = BcdcnHead

    @classmethod
    def from_bilstm(cls, dialogues: Iterable[Any], **settings: Any) -> Self:
        """A BiLSTM's states are small, and unscaled sinusoids would drown them: weigh the two as Vaswani et al. do."""
        model = super().from_bilstm(dialogues, **settings)
        model.config.position_scale = settings.get("position_scale", model.config.hidden_size**-0.5)
        return model
