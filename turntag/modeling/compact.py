"""The form of the bundled transformer models: only what training changed, over a base encoder on the Hub.

`changes.safetensors` holds the head in float16, and each changed encoder tensor's difference from the base. A
matrix's difference is stored in one of two ways: as the factors `.left` and `.right` of its best low-rank form, which
for LoRA loses nothing, or as `.int8` with a `.scale` for each row, which suits a fully fine-tuned encoder.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from huggingface_hub import try_to_load_from_cache
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import MODEL_MAPPING, AutoConfig

from turntag.modeling.checks import check_tokenizer
from turntag.modeling.lora import merged_state
from turntag.modeling.pretrained import LoadError, load_backbone, load_tokenizer
from turntag.processing import DialogueProcessor

if TYPE_CHECKING:
    from turntag.modeling.tagger import TaggerModel

CHANGES = "changes.safetensors"
_BASE_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
_BACKBONE = "encoder.backbone."


def is_compact(folder: Path) -> bool:
    return (folder / CHANGES).exists()


def _load_base(config: Any, **hub: Any) -> tuple[Any, Any]:
    base = config.provenance["base_model"], config.provenance["base_revision"]
    cached = (try_to_load_from_cache(base[0], name, hub.get("cache_dir"), base[1]) for name in _BASE_FILES)
    if base[1] and not hub.get("force_download") and all(isinstance(path, str) for path in cached):
        hub["local_files_only"] = True  # Or transformers lists the repository, and with no network retries for long.
    return load_backbone(*base, two_segments=config.layout == "diabert", **hub), load_tokenizer(*base, **hub)


def _compress(change: Tensor, rank: int | None) -> dict[str, Tensor]:
    """The tensors that stand for a change, by the suffix of their name."""
    if not change.any():
        return {}
    if change.ndim != 2 or min(change.shape) <= (rank or 2):
        return {"": change.half()}
    if rank is None:
        scale = change.abs().amax(1, keepdim=True) / 127
        return {".int8": (change / scale).nan_to_num().round().to(torch.int8), ".scale": scale}
    left, scales, right = torch.linalg.svd(change, full_matrices=False)
    roots = scales[:rank].sqrt()
    return {".left": (left[:, :rank] * roots).half(), ".right": (roots[:, None] * right[:rank]).half()}


def save_compact(model: "TaggerModel", folder: Path, rank: int | None = None) -> None:
    """Store each encoder matrix's change at this `rank`, or in int8 if there is none."""
    base = _load_base(model.config)[0].state_dict()
    changes: dict[str, Tensor] = {}
    for name, value in merged_state(model).items():
        if name.startswith(_BACKBONE):
            parts = _compress(value.cpu() - base[name.removeprefix(_BACKBONE)], rank)
            changes |= {name + suffix: part.contiguous() for suffix, part in parts.items()}
        else:
            changes[name] = value.cpu().half().contiguous()
    model.config.save_pretrained(folder)
    model.processor.to_json_file(folder / "processor_config.json")
    save_file(changes, folder / CHANGES)


def load_compact(folder: Path, model_class: Any = None, config: Any = None, **hub: Any) -> Any:
    """Load the model in float32. The `hub` options are for its base encoder."""
    config = config or AutoConfig.from_pretrained(folder)
    try:
        backbone, tokenizer = _load_base(config, **hub)
    except LoadError as error:
        raise LoadError(
            f"The {folder.name} model needs {config.provenance['base_model']} from the Hugging Face Hub, once, and "
            'cannot get it. Go online, or use --model tiny (in Python, turntag.load("tiny")), which needs no download.'
        ) from error
    check_tokenizer(tokenizer, config)
    model_class = model_class or MODEL_MAPPING[type(config)]
    model = model_class(config, backbone)
    settings = DialogueProcessor.get_processor_dict(folder)[0]
    model.set_processor(tokenizer, settings["normalize"], settings["max_length"])
    changes = load_file(folder / CHANGES)
    for name, value in model.state_dict().items():
        if not name.startswith(_BACKBONE):
            value.copy_(changes[name])
        elif f"{name}.left" in changes:
            value.addmm_(changes[f"{name}.left"].float(), changes[f"{name}.right"].float())
        elif f"{name}.int8" in changes:
            value.addcmul_(changes[f"{name}.int8"].float(), changes[f"{name}.scale"])
        elif name in changes:
            value.add_(changes[name])
    return model.eval()
