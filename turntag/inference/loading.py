"""Finding a model by name: bundled, in a folder, or on the Hub."""

from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel

from turntag.configuration import TaggerConfig
from turntag.errors import InputError
from turntag.inference.pipeline import TASK, DialogueTaggingPipeline
from turntag.modeling import TaggerModel
from turntag.modeling.compact import is_compact, load_compact
from turntag.modeling.pretrained import loading

CHECKPOINTS = Path(__file__).parents[1] / "checkpoints"
BUNDLED = ("chat", "tiny")
RESEARCH = ("mastodon", "dailydialog", "dailydialog-tiny")
DEFAULT_MODEL = "chat"


def named_folder(name: str | PathLike) -> Path | None:
    """The folder of a model that has a name of its own."""
    if name not in RESEARCH:
        return CHECKPOINTS / name if name in BUNDLED else None
    package = find_spec("turntag_research")
    if package is None or package.origin is None:
        raise InputError(
            f"The {name} model is in the turntag-research package, since its licence is GPL or non-commercial. "
            "Install it in a clone of turntag: pip install ./research"
        )
    return Path(package.origin).parent / "checkpoints" / name


def load_model(name: str | PathLike = DEFAULT_MODEL, **hub_options: Any) -> TaggerModel:
    """Load a tagger in float32, with its processor. A bundled name wins over a folder's: write `./chat` for that."""
    if folder := named_folder(name):
        name = folder
        if is_compact(name):
            return load_compact(name)
    if not Path(name).is_dir() and (not isinstance(name, str) or name.count("/") != 1 or name[0] in "./~"):
        raise InputError(f"{name}: no such model. Give a folder, a Hub id (user/name) or one of: {', '.join(BUNDLED)}.")
    if Path(name).is_dir() and not Path(name, hub_options.get("subfolder", ""), "config.json").exists():
        raise InputError(f"{name} holds no finished model: config.json is missing. If training was cut off, resume it.")
    with loading(name, "checkpoint"):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False, **hub_options)
    if not isinstance(config, TaggerConfig):
        raise InputError(f"{name} is a {config.model_type} model, not a tagger. Train one with it as the encoder.")
    return AutoModel.from_pretrained(name, config=config, dtype=torch.float32, **hub_options)


def load(
    model: str | PathLike = DEFAULT_MODEL, *, device: Any = None, int8: bool = False, **hub_options: Any
) -> DialogueTaggingPipeline:
    """Load a tagger, ready to call.

    Args:
        model: A bundled model's name, a folder or a Hub id.
        device: Where to run it. By default on a GPU if there is one.
        int8: Whether to run a transformer encoder on the CPU in 8-bit integers: faster, and slightly less exact.
        hub_options: Such as `revision` and `token`.
    """
    if device is not None:
        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError):
            raise InputError(f"This machine has no device {device!r}. Give cpu, or a GPU such as cuda:0.") from None
    tagger = load_model(model, **hub_options)
    if int8:
        from turntag.inference.int8 import quantize_encoder

        quantize_encoder(tagger)
    return DialogueTaggingPipeline(tagger, task=TASK, device="cpu" if int8 else device)
