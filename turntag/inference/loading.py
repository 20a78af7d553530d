"""Finding a model by name: bundled, in a folder, or on the Hub."""

import json
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY
from transformers.utils import find_adapter_config_file

from turntag.configuration import TaggerConfig
from turntag.errors import InputError, require
from turntag.inference.pipeline import TASK, DialogueTaggingPipeline
from turntag.modeling import TaggerModel
from turntag.modeling.checks import check_weights
from turntag.modeling.pretrained import DOWNLOAD_OPTIONS, HUB_OPTIONS, as_device, as_dtype, loading
from turntag.validation import check_names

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


def load_model(name: str | PathLike = DEFAULT_MODEL, *, dtype: Any = None, **hub_options: Any) -> TaggerModel:
    """Load a tagger with its processor. A bundled name wins over a folder's: write `./chat` for that."""
    check_names(hub_options, (*HUB_OPTIONS, "device", "dtype", "int8"), "turntag.load")
    given, dtype = str(name), as_dtype(dtype)
    if folder := named_folder(name):
        require(
            not (hub_options.get("revision") or hub_options.get("subfolder")),
            f"{name} comes with turntag, so it has no revision or subfolder.",
        )
        name = folder
    if not Path(name).is_dir() and (not isinstance(name, str) or name.count("/") != 1 or name[0] in "./~"):
        names = ", ".join(BUNDLED + RESEARCH)
        raise InputError(f"{name}: no such model. Give a folder, a Hub id (user/name) or one of: {names}.")
    with loading(name, "checkpoint"):
        adapter_config = find_adapter_config_file(str(name), **hub_options)
    if adapter_config is not None and not Path(name, "config.json").exists():
        return _load_adapter(str(name), Path(adapter_config), dtype, hub_options)
    if Path(name).is_dir() and not Path(name, hub_options.get("subfolder", ""), "config.json").exists():
        raise InputError(f"{name} holds no finished model: config.json is missing. If training was cut off, resume it.")
    with loading(name, "checkpoint"):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False, **hub_options)
    if not isinstance(config, TaggerConfig):
        raise InputError(f"{name} is a {config.model_type} model, not a tagger. Train one with it as the encoder.")
    model = AutoModel.from_pretrained(name, config=config, dtype=dtype, adapter_kwargs=dict(hub_options), **hub_options)
    model.name_or_path = given  # What an adapter records as its base: `chat`, not a path of this machine.
    return model


def _load_adapter(name: str, config_file: Path, dtype: torch.dtype, hub_options: dict[str, Any]) -> TaggerModel:
    """The model that a PEFT adapter was trained on, with the adapter merged in."""
    from peft import PeftModel

    with loading(name, "adapter"):
        base = json.loads(config_file.read_text("utf-8"))["base_model_name_or_path"]
        require(
            base and base != name,
            "This adapter's base model was never saved, so the adapter alone cannot tag. Save the two together, with "
            "trainer.save_model() or model.merge_and_unload().save_pretrained(folder).",
        )
        model = load_model(
            base, dtype=dtype, **{key: hub_options[key] for key in DOWNLOAD_OPTIONS if key in hub_options}
        )
        model.drop_signals()  # As training did.
        model.drop_taught()
        model = PeftModel.from_pretrained(model, name, **hub_options).merge_and_unload()
        check_weights(model)
    model.name_or_path = name
    return model.requires_grad_().eval()


def load(
    model: str | PathLike = DEFAULT_MODEL,
    *,
    device: Any = None,
    dtype: Any = None,
    int8: bool = False,
    **hub_options: Any,
) -> DialogueTaggingPipeline:
    """Load a tagger, ready to call.

    ```python
    print(turntag.load("tiny", device="cpu").model.dtype)
    # torch.float32
    ```

    Args:
        model: A bundled model's name, or the folder or Hub id of a model or of a PEFT adapter.
        device: Where to run it, such as `"cuda:1"`, or `"cpu"` or -1. By default on a CUDA GPU if there is one.
        dtype: The type of its weights, float32 by default.
        int8: Whether to run a transformer encoder on the CPU in 8-bit integers: faster, and slightly less exact.
        hub_options: `revision`, `subfolder`, `token`, `cache_dir`, `local_files_only`, `force_download` and `proxies`.
    """
    require(not int8 or as_dtype(dtype) == torch.float32, "int8 starts from float32. Leave out dtype.")
    device = as_device(device)
    tagger = load_model(model, dtype=dtype, **hub_options)
    if int8:
        from turntag.inference.int8 import quantize_encoder

        quantize_encoder(tagger)
    return DialogueTaggingPipeline(tagger, task=TASK, device="cpu" if int8 else device)


PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=DialogueTaggingPipeline,
    pt_model=AutoModel,
    default={"model": (str(CHECKPOINTS / DEFAULT_MODEL), None)},
    type="text",
)
