"""What every turntag model shares: an encoder, a processor, and one self-contained folder to keep them in."""

import copy
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, cast

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from turntag.configuration import BiLstmConfig, TurntagConfig
from turntag.errors import InputError, require
from turntag.modeling.checks import check_tokenizer, check_weights, vocabulary_hash
from turntag.modeling.compact import is_compact, load_compact
from turntag.modeling.encoders import BiLstmEncoder, Tokens, TransformerEncoder
from turntag.modeling.lora import merged_state
from turntag.modeling.packing import uncompiled
from turntag.modeling.pretrained import (
    DOWNLOAD_OPTIONS,
    HUB_OPTIONS,
    as_device,
    as_dtype,
    load_backbone,
    load_tokenizer,
    loading,
    public_name,
    quietly,
    window_size,
)
from turntag.processing import DialogueProcessor
from turntag.sharing.card import is_replaceable, render_card
from turntag.sharing.hub import push_folder
from turntag.sharing.saving import atomic_folder


class TurntagModel(PreTrainedModel):
    """The base of all models. `processor` is the `DialogueProcessor` that fits; it is saved and loaded along."""

    config: TurntagConfig
    config_class: Any
    main_input_name = "speaker_ids"
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init__(self, config: TurntagConfig, backbone: PreTrainedModel | None = None) -> None:
        config.check()
        super().__init__(config)
        self.processor = cast(DialogueProcessor, None)  # Each way to build or load a model sets it.
        self.encoder: BiLstmEncoder | TransformerEncoder
        if isinstance(config.encoder_config, BiLstmConfig):
            self.encoder = BiLstmEncoder(config.encoder_config)
        else:
            self.encoder = TransformerEncoder(config, backbone)

    def _init_weights(self, module: nn.Module) -> None:
        """Keep each layer's own initialisation: BERT's N(0, 0.02) is too small for LSTMs and graphs."""
        if reset := getattr(module, "reset_parameters", None):
            reset()

    def get_input_embeddings(self) -> nn.Module:
        encoder = self.encoder
        return encoder.embedding if isinstance(encoder, BiLstmEncoder) else encoder.backbone.get_input_embeddings()

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> nn.Embedding:
        """Give the word table rows for tokens that were added to `processor.tokenizer`."""
        if isinstance(self.encoder, BiLstmEncoder):
            raise InputError("A BiLSTM's vocabulary is fixed. Build another with from_bilstm.")
        return self.encoder.backbone.resize_token_embeddings(*args, **kwargs)

    @classmethod
    def from_encoder(
        cls,
        name: str | PathLike,
        *,
        revision: str | None = None,
        normalize: bool | None = None,
        max_length: int | None = None,
        **settings: Any,
    ) -> Self:
        """Start from a pretrained transformer encoder, on the Hub or in a folder.

        Args:
            normalize: See `DialogueProcessor`.
            max_length: The most tokens to read at once, if that is to be fewer than the encoder takes.
            settings: Settings of the config, such as `act_labels`, `sentiment_labels`, `layout` and `pooling`.
                Also `dtype`, `device`, and the Hub's options such as `cache_dir`, `local_files_only` and `token`.
        """
        hub = {key: settings.pop(key) for key in HUB_OPTIONS if key in settings}
        dtype, device = as_dtype(settings.pop("dtype", None)), as_device(settings.pop("device", None))
        tokenizer = load_tokenizer(name, revision, **hub)
        layout = settings.get("layout", cls.config_class.layout)
        backbone = load_backbone(name, revision, two_segments=layout == "diabert", **hub)
        config = cls.config_class(
            encoder_config=backbone.config.to_dict(), cls_token_id=tokenizer.cls_token_id, **settings
        )
        if config.pooling == "cls" and tokenizer.cls_token_id not in tokenizer("a")["input_ids"]:
            raise InputError(f'{name} puts no classification token in its input. Set pooling to "mean".')
        if public_name(name):
            config.provenance |= {"base_model": str(name), "base_revision": revision}
        window = window_size(backbone)
        require(max_length is None or max_length in range(8, window + 1), f"max_length must be from 8 to {window}.")
        model = cls(config, backbone)
        model.set_processor(tokenizer, normalize, max_length or window)
        model._check_encoder(name)
        return model.to(device=device, dtype=dtype).train()  # type: ignore[arg-type]

    def _check_encoder(self, name: str | PathLike) -> None:
        """Try an encoder on two texts. Padding reaches ConvBERT's states, and GPT-2 takes segments for tokens."""
        encoder: Any = self.encoder.eval()
        rows = self.config.encoder_config.vocab_size
        require(self.processor.tokenizer.vocab_size <= rows, f"{name}: its tokenizer belongs to another model.")
        with loading(name, "encoder"):
            exact = encoder.packs or encoder.is_exact(self.processor.tokenizer(["a b", "c d e f g h"])["input_ids"])
        require(
            exact,
            f"{name}: a {self.config.encoder_config.model_type} model would give wrong vectors in turntag's batches. "
            "Use an encoder such as BERT, RoBERTa, XLM-R, DistilBERT, ModernBERT or XLNet.",
        )

    def shared_settings(self) -> dict[str, Any]:
        """What the processor and the config must agree on."""
        return {name: getattr(self.config, name, []) for name in ("layout", "act_labels", "sentiment_labels")}

    def set_processor(
        self, tokenizer: PreTrainedTokenizerFast, normalize: bool | None, max_length: int | None = None
    ) -> None:
        """Give the model a processor around this tokenizer, which it will from now on require."""
        self.config.vocabulary_hash = vocabulary_hash(tokenizer)
        self.processor = DialogueProcessor(
            tokenizer, max_length=max_length, normalize=normalize, **self.shared_settings()
        )

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a checkpoint with its processor. A missing or damaged weight and a foreign tokenizer are refused."""
        name = pretrained_model_name_or_path
        wants_report = kwargs.pop("output_loading_info", False)
        if is_compact(Path(name)):
            model, report = cls._from_compact(Path(name), **kwargs), {}
        else:
            with loading(name, "checkpoint"):
                loaded: Any = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
                model, report = loaded
                if report["missing_keys"]:
                    raise OSError(f"It lacks weights of a {cls.__name__}, such as {min(report['missing_keys'])}.")
                check_weights(model)
                model._load_processor(name, **{key: kwargs[key] for key in HUB_OPTIONS if kwargs.get(key) is not None})
        return (model, report) if wants_report else model

    @classmethod
    def _from_compact(cls, folder: Path, config: Any = None, dtype: Any = None, **options: Any) -> Self:
        require(options.get("device_map") is None, f"{folder.name} takes no device_map. Give a device instead.")
        hub = {key: options[key] for key in DOWNLOAD_OPTIONS if key in options}
        return load_compact(folder, cls, config, **hub).to(as_dtype(dtype))

    def _load_processor(self, name: str | PathLike, **hub: Any) -> None:
        if not Path(name).is_dir() or Path(name, hub.get("subfolder", ""), "tokenizer_config.json").exists():
            self.processor = DialogueProcessor.from_pretrained(name, **hub)
            if self.processor.to_dict() != self.processor.to_dict() | self.shared_settings():
                raise OSError(
                    "Its processor_config.json is missing, or has another layout or other labels than the config. "
                    "To change the labels, load the model as it is and call with_labels."
                )
            check_tokenizer(self.processor.tokenizer, self.config)

    def save_pretrained(self, save_directory: str | PathLike, is_main_process: bool = True, **kwargs: Any) -> None:  # type: ignore[override]
        """Write the weights, the config, the processor and a model card. Adapters are merged in."""
        if kwargs.pop("push_to_hub", False):
            raise InputError('To share a model, call model.push_to_hub("user/name").')
        if not is_main_process:
            return
        state = merged_state(self, kwargs.pop("state_dict", None))
        if self.processor is not None:
            self.config.vocabulary_hash = vocabulary_hash(self.processor.tokenizer)
        plain = copy.copy(self)  # After `add_adapter`, transformers would save the adapter alone.
        plain._hf_peft_config_loaded = False
        with atomic_folder(save_directory) as staging, quietly():
            PreTrainedModel.save_pretrained(plain, staging, state_dict=state, **kwargs)
            if self.processor is not None:
                self.processor.save_pretrained(staging)
            if is_replaceable(Path(save_directory, "README.md")):
                (staging / "README.md").write_text(render_card(self.config), encoding="utf-8")

    def push_to_hub(  # type: ignore[override]
        self, repo_id: str, *, max_shard_size: int | str = "50GB", tags: str | list[str] | None = None, **kwargs: Any
    ) -> Any:
        """Upload the model, its processor and its card. For the options, see `turntag.sharing.hub.push_folder`."""
        tags = [*(self.model_tags or []), *([tags] if isinstance(tags, str) else tags or [])]
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder, max_shard_size=max_shard_size)
            return push_folder(folder, repo_id, tags=tags, **kwargs)

    @uncompiled
    def encode(
        self,
        speaker_ids: Tensor,
        input_ids: Tensor,
        sequence_lengths: Tensor,
        turn_ids: Tensor,
        token_type_ids: Tensor | None = None,
    ) -> Tensor:
        """A vector for each turn of the batch, dialogue after dialogue: `[all turns, encoder size]`."""
        if not len(input_ids):
            raise InputError("The batch has no turns.")
        segments = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        tokens = Tokens(input_ids, sequence_lengths.cpu().numpy(), turn_ids, segments)
        return self.encoder(tokens, int((speaker_ids >= 0).sum())).to(self.dtype)
