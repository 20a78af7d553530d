"""Settings of the encoders, which turn a dialogue's tokens into a vector per turn."""

from dataclasses import field, fields
from typing import Any, Literal

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from turntag.errors import require
from turntag.validation import check_names, check_types

FORMAT_VERSION = 2  # Adds attention pooling, signals and lists of languages to version 1, which is still read.

Layout = Literal["utterance", "diabert"]
Pooling = Literal["cls", "mean", "attention"]

_INHERITED = {field.name for field in fields(PreTrainedConfig)}
_INHERITED_KEYWORDS = {"model_type", "name_or_path", "_name_or_path", "attn_implementation", "output_attentions"}


class ValidatedConfig(PreTrainedConfig):
    """A config that refuses misspelt settings and impossible values."""

    def __post_init__(self, **kwargs: Any) -> None:
        if self.transformers_version is None:  # A saved config also holds whatever transformers chose to add.
            check_names(kwargs, {field.name for field in fields(self)} | _INHERITED_KEYWORDS, type(self).__name__)
        super().__post_init__(**kwargs)
        self.check()

    def check(self) -> None:
        check_types(self, skip=_INHERITED)


class BiLstmConfig(ValidatedConfig):
    """The word-level BiLSTM of both papers.

    Args:
        hidden_size: Size of a turn's vector, both directions together.
        dropout: Dropout on the word vectors.
        word_dropout: A training word becomes unknown with probability `word_dropout / (frequency + 5)`.
    """

    model_type = "turntag-bilstm"

    vocab_size: int = 2
    embedding_size: int = 128
    hidden_size: int = 128
    dropout: float = 0.2
    word_dropout: float = 1.0
    unk_token_id: int = 0

    def check(self) -> None:
        super().check()
        require(min(self.vocab_size, self.embedding_size) > 0, "vocab_size and embedding_size must be positive.")
        require(self.hidden_size > 0 and self.hidden_size % 2 == 0, "The BiLSTM's hidden_size must be even.")
        require(0 <= self.dropout < 1, "dropout must be at least 0 and below 1.")
        require(0 <= self.word_dropout <= 5, "word_dropout must be between 0 and 5.")


class TurntagConfig(ValidatedConfig):
    """What every turntag checkpoint says about its encoder.

    Args:
        encoder_config: A `BiLstmConfig`, or the config of a transformer encoder.
        layout: A transformer reads each turn alone (`"utterance"`) or the whole dialogue (`"diabert"`).
        pooling: A transformer's vector for a turn is its classification token's state (`"cls"`), the mean of all its
            states (`"mean"`), or their mean under learnt weights (`"attention"`), in which a few words can prevail.
        vocabulary_hash: A digest of the tokenizer that the weights were made for. Any other is refused.
        provenance: The base model, data, settings and results that the model card reports.
    """

    sub_configs_defaults = {"encoder_config": SubConfigSpec(AutoConfig, model_type=BiLstmConfig.model_type)}

    format_version: int = FORMAT_VERSION
    encoder_config: Any = None
    layout: Layout = "utterance"
    pooling: Pooling = "cls"
    cls_token_id: int | None = None
    vocabulary_hash: str | None = None
    provenance: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self, **kwargs: Any) -> None:
        require(
            self.format_version in range(1, FORMAT_VERSION + 1),
            f"This checkpoint has format version {self.format_version!r}, but this turntag reads versions up to "
            f"{FORMAT_VERSION}. Upgrade turntag to open it.",
        )
        self.format_version = FORMAT_VERSION
        super().__post_init__(**kwargs)

    def check(self) -> None:
        super().check()
        require(
            self.layout == "utterance" or not isinstance(self.encoder_config, BiLstmConfig),
            "The diabert layout needs a transformer encoder, such as google-bert/bert-base-uncased.",
        )


class DiaBertConfig(TurntagConfig):
    """DiaBERT without a head."""

    model_type = "turntag-diabert"
    sub_configs_defaults = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert")}

    layout: Layout = "diabert"


AutoConfig.register(BiLstmConfig.model_type, BiLstmConfig)
