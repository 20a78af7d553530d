"""Which weights learn, and how fast: frozen layers, LoRA and learning rates."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from turntag.errors import require
from turntag.modeling import TaggerModel
from turntag.modeling.encoders import TransformerEncoder
from turntag.modeling.lora import adapters, merge_adapters
from turntag.training.arguments import HEAD_LEARNING_RATE, DialogueTrainingArguments
from turntag.training.provenance import is_fine_tuning

_LAYER = re.compile(r"\.layers?\.(\d+)\.")


class Rates(NamedTuple):
    encoder: float
    head: float


def has_adapters(model: nn.Module) -> bool:
    return bool(adapters(model) or getattr(model, "peft_config", None))


def _layers(model: TaggerModel) -> int:
    """How many transformer layers the encoder has."""
    return model.config.encoder_config.num_hidden_layers if isinstance(model.encoder, TransformerEncoder) else 0


def _depths(model: TaggerModel) -> dict[Tensor, int]:
    """The place of each weight of the transformer or the BiLSTM. All others count as the head's."""
    encoder = model.encoder.backbone if isinstance(model.encoder, TransformerEncoder) else model.encoder
    return {weight: _depth(f".{name}", _layers(model)) for name, weight in encoder.named_parameters()}


def _depth(name: str, layers: int) -> int:
    """An encoder weight's place: 0 for the embeddings, then from 1 for the layers."""
    if match := _LAYER.search(name):
        return int(match[1]) + 1
    return 0 if "embed" in name else layers + 1


def _add_adapters(backbone: Any, rank: int, above: int) -> None:
    from peft import LoraConfig, inject_adapter_in_model

    layers = backbone.config.num_hidden_layers
    linears = [name for name, module in backbone.named_modules() if isinstance(module, nn.Linear)]
    targets = [name for name in linears if _depth(f".{name}", layers) > above]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), backbone)
    del backbone.peft_config  # Or transformers would take the encoder for a PEFT model, and save only adapters.
    for layer in adapters(backbone).values():
        layer.cast_input_dtype_enabled = False  # Mixed precision would only cast each input back again.
    for name, weight in backbone.named_parameters():
        weight.requires_grad |= "token_type" in name  # DiaBERT's segments mean something new.


def _train_head_with_adapters(model: TaggerModel) -> None:
    """PEFT freezes the head too, though it may be new. Train it, and have it saved with the adapter."""
    from peft.tuners.tuners_utils import BaseTunerLayer
    from peft.utils import set_additional_trainable_modules

    if not any(weight.requires_grad for weight in model.head.parameters()):
        name = next(module.active_adapters[0] for module in model.modules() if isinstance(module, BaseTunerLayer))
        settings: Any = model.peft_config[name]
        settings.modules_to_save = [*(settings.modules_to_save or []), "head", "scorer"]
        set_additional_trainable_modules(model, settings, {}, name)


def check_encoder(model: TaggerModel, args: DialogueTrainingArguments) -> None:
    """Refuse settings that this encoder has no use for."""
    layers = _layers(model)
    for name in ("activation_checkpointing", "neftune_noise_alpha"):
        require(layers or getattr(args, name) in (None, False), f"{name} needs a transformer encoder.")
    require(0 <= (args.freeze_layers or 0) <= layers, f"freeze_layers must be from 0 to {layers} for this encoder.")
    if args.lora_rank is not None:
        require(layers and args.lora_rank > 0, "LoRA needs a transformer encoder and a positive lora_rank.")
        require(args.freeze_layers != layers, "LoRA needs a layer that freeze_layers leaves free.")
        require(not has_adapters(model), "The model has adapters already. Leave lora_rank out to train them.")


@contextmanager
def trainable_weights(model: TaggerModel, args: DialogueTrainingArguments) -> Iterator[None]:
    """Add LoRA adapters and freeze weights as `args` say, for one run. Adapters that the user added stay."""
    if getattr(model, "peft_config", None):
        _train_head_with_adapters(model)
    before = {weight: weight.requires_grad for weight in model.parameters()}
    if args.lora_rank:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(args.seed)
            _add_adapters(model.encoder.backbone, args.lora_rank, above=args.freeze_layers or 0)
    if args.freeze_layers is not None:
        for weight, depth in _depths(model).items():
            weight.requires_grad &= depth > args.freeze_layers
    freezes_words = args.freeze_word_embeddings
    if freezes_words is None:
        freezes_words = _layers(model) > 0 and is_fine_tuning(model.config) and not has_adapters(model)
    if freezes_words:
        model.get_input_embeddings().requires_grad_(False)
    try:
        yield
    finally:
        if args.lora_rank:
            merge_adapters(model)
        for weight, learns in before.items():
            weight.requires_grad = learns


def learning_rates(model: TaggerModel, args: DialogueTrainingArguments) -> Rates:
    """The rates of `args`, with defaults that suit the encoder."""
    encoder, head = args.learning_rate, args.head_learning_rate
    if encoder is None:
        encoder = 1e-3 if not _layers(model) else 5e-4 if has_adapters(model) else 5e-5
    if head is None:
        head = HEAD_LEARNING_RATE if _layers(model) else encoder
    return Rates(encoder, head)


def parameter_groups(model: TaggerModel, args: DialogueTrainingArguments) -> list[dict[str, Any]]:
    """The optimizer's groups. Only matrices decay."""
    rates, layers, depths = learning_rates(model, args), _layers(model), _depths(model)
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for weight in model.parameters():
        if weight.requires_grad:
            rate = rates.head
            if weight in depths:
                rate = rates.encoder * args.layer_decay ** max(0, layers - depths[weight])
            groups.setdefault((rate, args.weight_decay if weight.ndim > 1 else 0.0), []).append(weight)
    return [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()]
