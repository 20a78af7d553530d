"""An encoder under a dialogue head."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar, Self

import torch
from torch import Tensor
from transformers import PreTrainedModel
from transformers.utils import ModelOutput, can_return_tuple

from turntag.configuration import BiLstmConfig, TaggerConfig
from turntag.data.schema import IGNORED, TASKS, Task
from turntag.errors import InputError, require
from turntag.modeling.base import TurntagModel
from turntag.modeling.heads import Estimate, Head
from turntag.modeling.lora import merged_state
from turntag.modeling.losses import Target
from turntag.modeling.relabelling import changed_config, copy_weights
from turntag.modeling.signals import SignalHead, signal_loss
from turntag.modeling.structure import Structure
from turntag.modeling.taught import TaughtHead, hashed_wording, turn_features
from turntag.modeling.word_vectors import Words
from turntag.validation import check_names

logger = logging.getLogger("turntag")


@dataclass
class DialogueTaggingOutput(ModelOutput):
    """What a tagger returns. A task that the model lacks has no logits.

    Args:
        act_logits: `[dialogues, turns, acts]`.
        sentiment_logits: `[dialogues, turns, sentiments]`.
        signal_logits: `[dialogues, turns, signals]`, for a model that has signals. Each goes through a sigmoid.
        taught_logits: `[dialogues, turns, labels]`, for the tasks of `config.taught_labels`, one after the other.
        kernel_weights: With `explain`, BCDCN's kernels by channel: `[dialogues, turns, heads, k]` for each layer.
        step_probabilities: With `explain`, DARER's estimates by task: `[dialogues, turns, labels]` for each step.
    """

    loss: Tensor | None = None
    act_logits: Tensor | None = None
    sentiment_logits: Tensor | None = None
    signal_logits: Tensor | None = None
    taught_logits: Tensor | None = None
    kernel_weights: dict[Task, list[Tensor]] | None = None
    step_probabilities: dict[Task, list[Tensor]] | None = None


class TaggerModel(TurntagModel):
    """The base of the three taggers, which differ only in their head."""

    config: TaggerConfig
    head_class: ClassVar[type[Head]]
    accepts_loss_kwargs = True

    def __init__(self, config: TaggerConfig, backbone: PreTrainedModel | None = None) -> None:
        require(config.labels, "A tagger needs labels, as in act_labels=['question', 'answer'].")
        super().__init__(config, backbone)
        self.head = self.head_class(config, config.encoder_config.hidden_size)
        self.signal_head = SignalHead(config, config.encoder_config.hidden_size) if config.signals else None
        self.taught_head = TaughtHead(config) if config.taught else None
        self.post_init()

    @classmethod
    def from_bilstm(
        cls,
        dialogues: Iterable[Any],
        *,
        word_vectors: str | PathLike | None = None,
        tokenizer: str | PathLike | None = None,
        vocab_size: int | None = None,
        embedding_size: int | None = None,
        embedding_std: float = 1.0,
        word_dropout: float = 1.0,
        normalize: bool = True,
        private_vocabulary: bool = True,
        **settings: Any,
    ) -> Self:
        """Start a BiLSTM model whose vocabulary comes from the training `dialogues`.

        Args:
            word_vectors: A GloVe or word2vec text file, or an encoder whose embedding table to take. Random if unset.
            tokenizer: An encoder whose word pieces to use in place of the training words.
            vocab_size: Keep only this many of the commonest training words.
            embedding_std: The spread of random word vectors. Smaller ones are sooner outweighed by what they learn.
            private_vocabulary: Whether to leave rare words and long numbers out of the vocabulary, which is saved
                with the model. Turn it off only for public data.
            settings: Settings of the config, such as `act_labels`, `sentiment_labels` and `hidden_size`.
        """
        words = Words.of(dialogues, tokenizer, vocab_size, normalize, private_vocabulary)
        table = words.table(word_vectors, embedding_size, embedding_std)
        config = cls.config_class(**settings)
        config.encoder_config = BiLstmConfig(
            vocab_size=len(table),
            embedding_size=table.shape[1],
            hidden_size=config.hidden_size,
            dropout=config.dropout,
            word_dropout=word_dropout,
            unk_token_id=words.tokenizer.unk_token_id,
        )
        model = cls(config)
        model.set_processor(words.tokenizer, normalize)
        model.encoder.load_state_dict({"embedding.weight": table, "word_counts": words.counts}, strict=False)
        return model

    def with_labels(
        self, act_labels: list[str] | None = None, sentiment_labels: list[str] | None = None, **settings: Any
    ) -> Self:
        """A copy to fine-tune on other labels. Labels that both sets have keep their weights; new ones start afresh.

        A task that is left out stays as it is, and `[]` removes one. The copy has no signals unless `settings` name
        some: fine-tuning without their labels would make them wrong. Nor has it taught tasks.
        """
        self._warn_of_stale_tasks()
        normalize = settings.pop("normalize", self.processor.normalize)
        config = changed_config(self.config, {"act": act_labels, "sentiment": sentiment_labels}, settings)
        model = type(self)(config)
        model.set_processor(self.processor.tokenizer, normalize, self.processor.max_length)
        copy_weights(merged_state(self), self.config, model.state_dict(), config)
        vars(model)["original"] = self  # Not as a submodule. The Trainer takes it, to preserve a task without labels.
        return model

    def drop_signals(self) -> None:
        """Remove the signals, before training that has no labels for them."""
        self.config.signals, self.signal_head = [], None

    def drop_taught(self) -> None:
        """Remove the taught tasks, before training changes the vectors that they read."""
        self._warn_of_stale_tasks()
        self.config.taught, self.taught_head = {}, None

    def _warn_of_stale_tasks(self) -> None:
        if self.config.taught:
            names = ", ".join(self.config.taught)
            logger.warning("Fine-tuning would make taught tasks wrong, so it drops them: %s. Teach them again.", names)

    def turn_features(
        self, vectors: Tensor, logits: list[Tensor], input_ids: Tensor, turn_ids: Tensor, structure: Structure
    ) -> list[Tensor]:
        """What taught tasks read, from the turns' vectors, their logits for each trained task, and their tokens."""
        words = (turn_ids >= 0) & ~torch.isin(input_ids, input_ids.new_tensor(self.processor.tokenizer.all_special_ids))
        wording = hashed_wording(input_ids[words], turn_ids[words], len(structure))
        return turn_features(vectors, wording, logits, structure)

    @can_return_tuple
    def forward(
        self,
        speaker_ids: Tensor,
        input_ids: Tensor | None = None,
        sequence_lengths: Tensor | None = None,
        turn_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        act_labels: Tensor | None = None,
        sentiment_labels: Tensor | None = None,
        act_choices: Tensor | None = None,
        sentiment_choices: Tensor | None = None,
        num_items_in_batch: Tensor | None = None,
        explain: bool = False,
        signal_labels: Tensor | None = None,
        output_signals: bool = True,
        turn_vectors: Tensor | None = None,
        label_smoothing: float = 0.0,
        **unused: Any,
    ) -> DialogueTaggingOutput:
        """Tag a batch that `DialogueProcessor` has laid out.

        Args:
            speaker_ids: `[dialogues, turns]`: a number for each turn's speaker, and -1 as padding.
            input_ids: `[tokens]`: every sequence that the encoder reads, end to end.
            sequence_lengths: `[sequences]`.
            turn_ids: `[tokens]`: the turn, counted through the batch, whose vector a token goes into, or -1.
            token_type_ids: `[tokens]`: DiaBERT's segments.
            act_labels: `[dialogues, turns]`: label indices, -100 for none, or -1 for one of `act_choices`.
            act_choices: `[dialogues, turns, acts]`: the acts that a coarsely labelled turn may have.
            num_items_in_batch: The labelled acts and sentiments of the full update, if this batch is a part of it,
                and then, optionally, its known signal labels.
            explain: Whether to return `kernel_weights` or `step_probabilities` too.
            signal_labels: `[dialogues, turns, signals]`: probabilities, or a negative number where none is known.
            output_signals: Whether a model that has signals computes them.
            turn_vectors: `[all turns, encoder size]`: what `encode` gave, in place of the tokens. Taught tasks
                need the tokens too.
            label_smoothing: The share of each act and sentiment label that the loss spreads evenly over all labels.
            unused: What PEFT's wrappers pass to every model, such as `attention_mask`. Each must be `None`.
        """
        check_names([name for name, value in unused.items() if value is not None and value is not False], (), "forward")
        require(signal_labels is None or self.config.signals, "signal_labels need a model whose config has signals.")
        if self.config.taught and self.training and (act_labels is not None or sentiment_labels is not None):
            self.drop_taught()
        structure = Structure(speaker_ids)
        if turn_vectors is None:
            if input_ids is None or sequence_lengths is None or turn_ids is None:
                raise InputError("The model needs all of its processor's output: model(**model.processor(dialogues)).")
            turn_vectors = self.encode(speaker_ids, input_ids, sequence_lengths, turn_ids, token_type_ids)
        with torch.autocast(turn_vectors.device.type, enabled=False):  # The heads are small, and gain nothing from it.
            estimates = self.head(turn_vectors, structure)
            logits: dict[str, Tensor] = {task: self._calibrated(task, estimate) for task, estimate in estimates.items()}
            if self.taught_head is not None and input_ids is not None and turn_ids is not None:
                features = self.turn_features(turn_vectors, list(logits.values()), input_ids, turn_ids, structure)
                logits["taught"] = self.taught_head(features)
            if self.signal_head is not None and (output_signals or signal_labels is not None):
                final = [estimate.steps[-1] for estimate in estimates.values()]
                logits["signal"] = self.signal_head(turn_vectors, final, structure).float()

        counts = {} if num_items_in_batch is None else dict(zip((*TASKS, "signal"), num_items_in_batch, strict=False))
        losses = []
        if act_labels is not None or sentiment_labels is not None:
            gold = {"act": (act_labels, act_choices), "sentiment": (sentiment_labels, sentiment_choices)}
            for task, estimate in estimates.items():
                target = self._target(task, structure, *gold[task], counts.get(task))
                losses.append(self.head.loss(task, estimate, target._replace(smoothing=label_smoothing)))
        if signal_labels is not None:
            losses.append(signal_loss(logits["signal"], structure.flatten(signal_labels), counts.get("signal")))
        outputs: dict[str, Any] = {f"{name}_logits": structure.unflatten(values) for name, values in logits.items()}
        return DialogueTaggingOutput(
            loss=torch.stack(losses).sum() if losses else None,
            **outputs,
            **self.head.explain(estimates, structure) if explain else {},
        )

    def _target(
        self, task: Task, structure: Structure, labels: Tensor | None, choices: Tensor | None, count: Tensor | None
    ) -> Target:
        labels = structure.flatten(torch.full_like(structure.speaker_ids, IGNORED) if labels is None else labels)
        choices = None if choices is None else structure.flatten(choices)
        return Target.from_labels(labels, choices, len(self.config.labels[task]), count)

    def _calibrated(self, task: Task, estimate: Estimate) -> Tensor:
        """A task's final logits, corrected for class priors and calibrated. The loss sees neither correction."""
        logits = estimate.steps[-1].float()
        if task in self.config.logit_offsets:
            logits = logits + logits.new_tensor(self.config.logit_offsets[task])
        return logits / self.config.temperatures[task] if task in self.config.temperatures else logits


def unwrap(model: Any) -> TaggerModel:
    """The tagger itself, or the one inside a compiled or a PEFT model."""
    modules = model.modules() if isinstance(model, torch.nn.Module) else ()
    if (tagger := next((module for module in modules if isinstance(module, TaggerModel)), None)) is None:
        raise InputError(f"Dialogue tagging needs a turntag tagger, not a {type(model).__name__}.")
    return tagger
