"""An encoder under a dialogue head."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import chain
from os import PathLike
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from turntag.configuration import BiLstmConfig, TaggerConfig
from turntag.data.schema import IGNORED, TASKS, Task, as_turns
from turntag.errors import require
from turntag.modeling.base import TurntagModel
from turntag.modeling.layers import Dropout, Linear
from turntag.modeling.lora import merged_state
from turntag.modeling.losses import Target
from turntag.modeling.pretrained import load_tokenizer
from turntag.modeling.signals import SignalHead, signal_loss
from turntag.modeling.structure import Structure
from turntag.modeling.word_vectors import load_word_vectors
from turntag.processing.normalization import normalize as normalized
from turntag.processing.vocabulary import MIN_DIALOGUES, word_tokenizer


@dataclass
class DialogueTaggingOutput(ModelOutput):
    """What a tagger returns. A task that the model lacks has no logits.

    Args:
        act_logits: `[dialogues, turns, acts]`.
        sentiment_logits: `[dialogues, turns, sentiments]`.
        signal_logits: `[dialogues, turns, signals]`, for a model that has signals. Each goes through a sigmoid.
        kernel_weights: With `explain`, BCDCN's kernels by channel: `[dialogues, turns, heads, k]` for each layer.
        step_probabilities: With `explain`, DARER's estimates by task: `[dialogues, turns, labels]` for each step.
    """

    loss: Tensor | None = None
    act_logits: Tensor | None = None
    sentiment_logits: Tensor | None = None
    signal_logits: Tensor | None = None
    kernel_weights: dict[Task, list[Tensor]] | None = None
    step_probabilities: dict[Task, list[Tensor]] | None = None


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
        self.dropout = Dropout(config.dropout)

    def classifiers_for(self, size: int) -> nn.ModuleDict:
        return nn.ModuleDict({task: nn.Linear(size, len(names)) for task, names in self.config.labels.items()})

    def projection_from(self, size: int) -> nn.Module:
        return nn.Identity() if size == self.config.hidden_size else Linear(size, self.config.hidden_size)

    def loss(self, task: Task, estimate: Estimate, target: Target) -> Tensor:
        return target.cross_entropy(estimate.steps[-1])

    def explain(self, estimates: dict[Task, Estimate], structure: Structure) -> dict[str, Any]:
        """The fields of `DialogueTaggingOutput` that show how this head decided."""
        return {}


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
        require(isinstance(embedding_std, int | float), "embedding_std must be a number.")
        spell = normalized if normalize else str
        texts = [[spell(turn["text"]) for turn in as_turns(dialogue)] for dialogue in dialogues]
        words = load_tokenizer(tokenizer) if tokenizer else word_tokenizer(texts, vocab_size, private_vocabulary)
        table = load_word_vectors(word_vectors, words.get_vocab(), embedding_size) if word_vectors else None
        config = cls.config_class(**settings)
        config.encoder_config = BiLstmConfig(
            vocab_size=len(words),
            embedding_size=(embedding_size or BiLstmConfig.embedding_size) if table is None else table.shape[1],
            hidden_size=config.hidden_size,
            dropout=config.dropout,
            word_dropout=word_dropout,
            unk_token_id=words.unk_token_id,
        )
        model = cls(config)
        model.set_processor(words, normalize=False)
        ids = torch.tensor(list(chain.from_iterable(model.processor.tokenize(chain(*texts)))), dtype=torch.long)
        model.processor.normalize = normalize
        counts = ids.bincount(minlength=len(words))
        # An encoder's word pieces are public, but their counts would tell which rare ones the data holds.
        model.encoder.get_buffer("word_counts").copy_(counts.clamp(min=MIN_DIALOGUES if private_vocabulary else 0))
        vectors = model.get_input_embeddings().get_parameter("weight").data
        vectors.copy_(vectors * embedding_std if table is None else table)
        return model

    def with_labels(self, act_labels: list[str], sentiment_labels: list[str], **settings: Any) -> Self:
        """A copy to fine-tune on other labels. Labels that both sets have keep their weights; new ones start afresh.

        The copy has no signals unless `settings` name some: fine-tuning without their labels would make them wrong.
        """
        normalize = settings.pop("normalize", self.processor.normalize)
        relearnt = {"polarity", "logit_offsets", "temperatures", "language", "signals"}
        relearnt |= {"transformers_version", "architectures"}
        kept = {
            field.name: getattr(self.config, field.name) for field in fields(self.config) if field.name not in relearnt
        }
        labels = {"act_labels": act_labels, "sentiment_labels": sentiment_labels}
        config = self.config_class(**copy.deepcopy(kept) | labels | settings)
        if config.layout == "diabert" and getattr(config.encoder_config, "type_vocab_size", 0) == 1:
            config.encoder_config.type_vocab_size = 2
        model = type(self)(config)
        model.set_processor(self.processor.tokenizer, normalize, self.processor.max_length)
        require(
            config.hidden_size == self.config.hidden_size,
            f"A trained model keeps its hidden_size of {self.config.hidden_size}. Start from an encoder to change it.",
        )
        old, new = merged_state(self), model.state_dict()
        for name in old.keys() & new.keys():
            if name.startswith(("head.classifiers.", "head.label_embeddings.")):
                task: Any = name.split(".")[2]
                rows = {label.casefold(): row for label, row in zip(self.config.labels[task], old[name], strict=True)}
                for label, row in zip(config.labels[task], new[name], strict=True):
                    row.copy_(rows.get(label.casefold(), row))
            elif old[name].shape == new[name].shape or "token_type" in name:  # One segment's row fills both.
                new[name].copy_(old[name])
        return model

    def drop_signals(self) -> None:
        """Remove the signals, before training that has no labels for them."""
        self.config.signals, self.signal_head = [], None

    def forward(
        self,
        speaker_ids: Tensor,
        input_ids: Tensor,
        sequence_lengths: Tensor,
        turn_ids: Tensor,
        token_type_ids: Tensor | None = None,
        act_labels: Tensor | None = None,
        sentiment_labels: Tensor | None = None,
        act_choices: Tensor | None = None,
        sentiment_choices: Tensor | None = None,
        num_items_in_batch: Tensor | None = None,
        explain: bool = False,
        signal_labels: Tensor | None = None,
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
            num_items_in_batch: The labelled acts and sentiments of the whole update, if this batch is a part of it,
                and then, optionally, its known signal labels.
            explain: Whether to return `kernel_weights` or `step_probabilities` too.
            signal_labels: `[dialogues, turns, signals]`: probabilities, or a negative number where none is known.
        """
        structure = Structure(speaker_ids)
        vectors = self.encode(speaker_ids, input_ids, sequence_lengths, turn_ids, token_type_ids)
        estimates = self.estimate(vectors, structure)
        outputs: dict[str, Any] = {
            f"{task}_logits": structure.unflatten(self.logits(task, estimates)) for task in estimates
        }
        if act_labels is not None or sentiment_labels is not None:
            gold = {"act": (act_labels, act_choices), "sentiment": (sentiment_labels, sentiment_choices)}
            outputs["loss"] = 0
            for task, estimate in estimates.items():
                labels, choices = gold[task]
                target = Target.from_labels(
                    structure.flatten(torch.full_like(speaker_ids, IGNORED) if labels is None else labels),
                    None if choices is None else structure.flatten(choices),
                    estimate.steps[-1].shape[-1],
                    None if num_items_in_batch is None else num_items_in_batch[TASKS.index(task)],
                )
                outputs["loss"] += self.head.loss(task, estimate, target)
        require(signal_labels is None or self.config.signals, "signal_labels need a model whose config has signals.")
        if self.signal_head is not None:
            with torch.autocast(vectors.device.type, enabled=False):
                logits = self.signal_head(vectors, [e.steps[-1] for e in estimates.values()], structure).float()
            outputs["signal_logits"] = structure.unflatten(logits)
            if signal_labels is not None:
                counts = () if num_items_in_batch is None else num_items_in_batch[len(TASKS) :]
                loss = signal_loss(logits, structure.flatten(signal_labels), next(iter(counts), None))
                outputs["loss"] = outputs.get("loss", 0) + loss
        return DialogueTaggingOutput(**outputs, **self.head.explain(estimates, structure) if explain else {})

    def estimate(self, vectors: Tensor, structure: Structure) -> dict[Task, Estimate]:
        """Run the head. Mixed precision is for the transformer: the head is small, and gains nothing from it."""
        with torch.autocast(vectors.device.type, enabled=False):
            return self.head(vectors, structure)

    def logits(self, task: Task, estimates: dict[Task, Estimate]) -> Tensor:
        """A task's final logits, corrected for class priors and calibrated. The loss sees neither correction."""
        logits = estimates[task].steps[-1].float()
        if task in self.config.logit_offsets:
            logits = logits + logits.new_tensor(self.config.logit_offsets[task])
        return logits / self.config.temperatures[task] if task in self.config.temperatures else logits
