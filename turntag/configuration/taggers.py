"""Settings of the three dialogue heads."""

import re
from dataclasses import field
from typing import Any, Literal

from turntag.configuration.encoders import TurntagConfig
from turntag.data.schema import TASKS, Task
from turntag.data.taught import check_task_name
from turntag.errors import require
from turntag.validation import check_names

USUAL_POLARITY = {
    **dict.fromkeys(["positive", "pos", "very positive", "very_positive", "happiness", "happy", "joy", "love"], 1),
    **dict.fromkeys(["negative", "neg", "very negative", "very_negative", "anger", "angry", "disgust", "fear"], -1),
    **dict.fromkeys(["sadness", "sad", "frustration", "frustrated"], -1),
}


class TaggerConfig(TurntagConfig):
    """What all heads share.

    Args:
        act_labels: Names of the acts. Leave it empty for a model of sentiment alone.
        sentiment_labels: Names of the sentiments. Leave it empty for a model of acts alone.
        polarity: +1 or -1 for each sentiment that is positive or negative. Filled in for the usual names.
        logit_offsets: For a task, what is added to each label's logit: the correction for class priors.
        temperatures: For a task, what the logits are then divided by: the calibration.
        language: The ISO 639 code of the language that the model knows, or a list of them. A turn in any other
            language gets no confident score.
        signals: Names of yes-or-no facts that the model also estimates for each turn, from the whole dialogue.
        taught: For each task that `teach` has added: its `labels`, whether a turn may have `multiple` ones, and its
            cross-validated `scores`.
    """

    keys_to_ignore_at_inference = ["signal_logits", "taught_logits", "kernel_weights", "step_probabilities"]

    act_labels: list[str] = field(default_factory=list)
    sentiment_labels: list[str] = field(default_factory=list)
    polarity: dict[str, int] | None = None
    logit_offsets: dict[str, list[float]] = field(default_factory=dict)
    temperatures: dict[str, float] = field(default_factory=dict)
    language: str | list[str] | None = None
    signals: list[str] = field(default_factory=list)
    taught: dict[str, dict[str, Any]] = field(default_factory=dict)
    hidden_size: int = 128
    dropout: float = 0.2

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.polarity is None:
            usual = {label: USUAL_POLARITY.get(label.casefold()) for label in self.sentiment_labels}
            self.polarity = {label: sign for label, sign in usual.items() if sign}

    @property
    def labels(self) -> dict[Task, list[str]]:
        """The label names of each task that the model has."""
        return {task: names for task in TASKS if (names := getattr(self, f"{task}_labels"))}

    @property
    def taught_labels(self) -> dict[str, list[str]]:
        """The label names of each taught task. The tasks are sorted, as they are in a saved config."""
        return {task: self.taught[task]["labels"] for task in sorted(self.taught)}

    @property
    def all_labels(self) -> dict[str, list[str]]:
        """The label names of every task, trained or taught."""
        return dict([*self.labels.items(), *self.taught_labels.items()])

    def is_multiple(self, task: str) -> bool:
        """Whether a turn may have any number of a task's labels."""
        return bool(self.taught.get(task, {}).get("multiple"))

    @property
    def languages(self) -> list[str]:
        """The languages that the model knows. The list is empty if it does not say."""
        return [self.language] if isinstance(self.language, str) else self.language or []

    def check(self) -> None:
        super().check()
        require(self.hidden_size > 0 and self.hidden_size % 2 == 0, "hidden_size must be positive and even.")
        require(0 <= self.dropout < 1, "dropout must be at least 0 and below 1.")
        require(
            all(re.fullmatch("[a-z]{2,3}", code) for code in self.languages),
            "language must be a code such as en, or a list of such codes.",
        )
        require(len(set(self.signals)) == len(self.signals), "signals names a signal twice.")
        for name, taught in self.taught.items():
            check_task_name(name)
            given = taught.get("labels")
            valid = isinstance(given, list) and all(isinstance(label, str) for label in given)
            require(valid and given, f"The taught task {name} needs a list of labels.")
        check_names(self.polarity or {}, self.sentiment_labels, "polarity")
        check_names([*self.logit_offsets, *self.temperatures], self.labels, "The calibration")
        require(all(value > 0 for value in self.temperatures.values()), "temperatures must be positive.")
        for task, names in self.labels.items():
            require(len({name.casefold() for name in names}) == len(names), f"{task}_labels names a label twice.")
            require(
                len(self.logit_offsets.get(task, names)) == len(names), f"logit_offsets needs one value per {task}."
            )


class LinearTaggerConfig(TaggerConfig):
    """A linear classifier on each turn's vector: the baseline without context.

    ```python
    print(turntag.LinearTaggerConfig(act_labels=["question", "answer"]).labels)
    # {'act': ['question', 'answer']}
    ```
    """

    model_type = "turntag-linear"


class BcdcnConfig(TaggerConfig):
    """BCDCN (Li, Fei and Ji, COLING 2020). With one task it is CDCN; with windows of 1, BDCN or DCN.

    ```python
    print(turntag.BcdcnConfig(act_labels=["question", "answer"], context_windows=[1, 1, 1]).kernel_sizes)
    # [3, 5, 7]
    ```

    Args:
        kernel_sizes: How many turns each layer mixes (k).
        context_windows: How many turns each layer's kernels are generated from (m).
        convolution: `"dynamic"` generates a kernel for each turn. `"lightweight"` learns one for each head,
            `"depthwise"` one for each dimension, and `"vanilla"` is a full convolution.
        generator_scale: What a generated kernel's scores are multiplied by before the softmax. Each is a sum over
            thousands of inputs, which a few updates can saturate; below 1, the kernels learn more slowly.
        position_scale: What the sinusoids of equation 2 are multiplied by. `from_bilstm` sets 1 / sqrt(hidden_size).
        channel_interaction: Whether each task's channel also reads the other's (equation 11).
        uncertainty_weighting: Whether the tasks' loss weights are learnt (equation 14) or fixed at one half.
    """

    model_type = "turntag-bcdcn"

    dropout: float = 0.5
    kernel_sizes: list[int] = field(default_factory=lambda: [3, 5, 7])
    context_windows: list[int] = field(default_factory=lambda: [3, 5, 7])
    num_heads: int = 4
    convolution: Literal["dynamic", "lightweight", "depthwise", "vanilla"] = "dynamic"
    generator_scale: float = 1.0
    position_embedding: bool = True
    position_scale: float = 1.0
    channel_interaction: bool = True
    uncertainty_weighting: bool = True

    def check(self) -> None:
        super().check()
        sizes = self.kernel_sizes + self.context_windows
        require(sizes and all(size > 0 and size % 2 for size in sizes), "Kernel sizes and windows must be odd.")
        require(len(self.kernel_sizes) == len(self.context_windows), "Give one context window for each kernel size.")
        require(self.num_heads > 0 and self.hidden_size % self.num_heads == 0, "num_heads must divide hidden_size.")


class DarerConfig(TaggerConfig):
    """DARER (Xing and Tsang, Findings of ACL 2022). The switches are the variants of its Table 5.

    ```python
    print(turntag.DarerConfig(sentiment_labels=["negative", "neutral", "positive"], num_steps=1).polarity)
    # {'negative': -1, 'positive': 1}
    ```

    Args:
        num_steps: Steps of dual-task reasoning (T).
        margin_weight: Weight of the margin loss (gamma).
        num_bases: If set, a graph's relation matrices are mixtures of this many shared matrices.
    """

    model_type = "turntag-darer"

    num_steps: int = 3
    margin_weight: float = 2.0
    num_bases: int | None = None
    label_embeddings: bool = True
    constraint_loss: bool = True
    speaker_graph: bool = True
    task_graph: bool = True
    task_lstms: bool = True
    temporal_speaker_graph: bool = True
    temporal_task_graph: bool = True

    def check(self) -> None:
        super().check()
        require(self.num_steps >= 0 and self.margin_weight >= 0, "num_steps and margin_weight cannot be negative.")
        require(self.num_bases is None or self.num_bases > 0, "num_bases must be positive.")
