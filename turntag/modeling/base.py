"""What every turntag model shares: an encoder, a processor, and one whole folder to keep them in."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from turntag.configuration import BiLstmConfig, TurntagConfig
from turntag.errors import InputError, require
from turntag.modeling.encoders import BiLstmEncoder, Tokens, TransformerEncoder
from turntag.modeling.lora import merged_state
from turntag.modeling.pretrained import load_backbone, load_tokenizer, loading, public_name, quietly, window_size
from turntag.processing import DialogueProcessor
from turntag.sharing.card import is_replaceable, render_card
from turntag.sharing.hub import push_folder
from turntag.sharing.saving import atomic_folder

_HUB_KEYWORDS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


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
        self.processor: Any = None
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
        """
        tokenizer = load_tokenizer(name, revision)
        layout = settings.get("layout", cls.config_class.layout)
        backbone = load_backbone(name, revision, two_segments=layout == "diabert")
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
        return model.train()

    def shared_settings(self) -> dict[str, Any]:
        """What the processor and the config must agree on."""
        return {name: getattr(self.config, name, []) for name in ("layout", "act_labels", "sentiment_labels")}

    def set_processor(self, tokenizer: Any, normalize: bool | None, max_length: int | None = None) -> None:
        self.processor = DialogueProcessor(
            tokenizer, max_length=max_length, normalize=normalize, **self.shared_settings()
        )

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a checkpoint with its processor. A checkpoint that lacks a weight is refused, not patched at random."""
        name = pretrained_model_name_or_path
        hub = {key: kwargs[key] for key in _HUB_KEYWORDS if kwargs.get(key) is not None}
        wants_report = kwargs.pop("output_loading_info", False)
        with loading(name, "checkpoint"):
            loaded: Any = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
            model, report = loaded
            if report["missing_keys"]:
                raise OSError(f"It lacks weights of a {cls.__name__}, such as {min(report['missing_keys'])}.")
            if not Path(name).is_dir() or Path(name, hub.get("subfolder", ""), "tokenizer_config.json").exists():
                model.processor = DialogueProcessor.from_pretrained(name, **hub)
                if model.processor.to_dict() != model.processor.to_dict() | model.shared_settings():
                    raise OSError("Its processor_config.json is missing, or belongs to another model.")
        return (model, report) if wants_report else model

    def save_pretrained(self, save_directory: str | PathLike, is_main_process: bool = True, **kwargs: Any) -> None:  # type: ignore[override]
        """Write the weights, the config, the processor and a model card. LoRA adapters are merged in."""
        if kwargs.pop("push_to_hub", False):
            raise InputError('To share a model, call model.push_to_hub("user/name").')
        if not is_main_process:
            return
        with atomic_folder(save_directory) as staging, quietly():
            super().save_pretrained(staging, state_dict=kwargs.pop("state_dict", None) or merged_state(self), **kwargs)
            if self.processor is not None:
                self.processor.save_pretrained(staging)
            if is_replaceable(Path(save_directory, "README.md")):
                (staging / "README.md").write_text(render_card(self.config), encoding="utf-8")

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> str:  # type: ignore[override]
        """Upload the model, its processor and its card. For the options, see `turntag.sharing.hub.push_folder`."""
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            return push_folder(folder, repo_id, **kwargs)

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
