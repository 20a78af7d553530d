"""Which weights learn, and how fast: frozen layers, LoRA and learning rates."""

import re
from typing import Any

from torch import Tensor, nn

from turntag.errors import require
from turntag.modeling import TaggerModel
from turntag.modeling.encoders import TransformerEncoder
from turntag.modeling.lora import adapters
from turntag.training.arguments import DialogueTrainingArguments

_LAYER = re.compile(r"\.layers?\.(\d+)\.")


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
    require(targets, "LoRA needs a layer that freeze_layers leaves free.")
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), backbone)
    del backbone.peft_config  # Or transformers would take the encoder for a PEFT model, and save only adapters.
    for layer in adapters(backbone).values():
        layer.cast_input_dtype_enabled = False  # Mixed precision would only cast each input back again.
    for name, weight in backbone.named_parameters():
        weight.requires_grad |= "token_type" in name  # DiaBERT's segments mean something new.


def choose_trainable(model: TaggerModel, args: DialogueTrainingArguments) -> None:
    """Add LoRA adapters and freeze layers as `args` say, and settle the learning rates that they leave open."""
    encoder, pretrained = model.encoder, isinstance(model.encoder, TransformerEncoder)
    layers = model.config.encoder_config.num_hidden_layers if pretrained else 0
    require(pretrained or not args.activation_checkpointing, "activation_checkpointing needs a transformer encoder.")
    require(0 <= (args.freeze_layers or 0) <= layers, f"freeze_layers must be from 0 to {layers} for this encoder.")
    if args.lora_rank is not None and not adapters(model):
        require(pretrained and args.lora_rank > 0, "LoRA needs a transformer encoder and a positive lora_rank.")
        _add_adapters(encoder.backbone, args.lora_rank, above=args.freeze_layers or 0)
    if args.freeze_layers is not None:
        for name, weight in encoder.named_parameters():
            weight.requires_grad &= _depth(name, layers) > args.freeze_layers
    if args.learning_rate is None:
        args.learning_rate = 1e-3 if not pretrained else 5e-4 if args.lora_rank else 5e-5
    if args.head_learning_rate is None:
        args.head_learning_rate = 1e-3 if pretrained else args.learning_rate


def parameter_groups(model: TaggerModel, args: Any) -> list[dict[str, Any]]:
    """The optimizer's groups. Only matrices decay."""
    layers = getattr(model.config.encoder_config, "num_hidden_layers", 0)
    groups: dict[tuple[Any, float], list[Tensor]] = {}
    for name, weight in model.named_parameters():
        if weight.requires_grad:
            rate = args.head_learning_rate
            if name.startswith("encoder."):
                rate = args.learning_rate * args.layer_decay ** max(0, layers - _depth(name, layers))
            groups.setdefault((rate, args.weight_decay if weight.ndim > 1 else 0.0), []).append(weight)
    return [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()]
