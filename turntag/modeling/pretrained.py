"""Loading pretrained transformer encoders."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerFast
from transformers.utils import logging

from turntag.errors import InputError
from turntag.modeling.encoders import first_position

DOWNLOAD_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "token")
HUB_OPTIONS = (*DOWNLOAD_OPTIONS, "revision", "subfolder")
MAX_WINDOW = 512  # Also for encoders that take more: attention is quadratic within a window.


class LoadError(InputError, OSError):
    """A model that cannot be read. It is an `OSError` too, as in transformers."""


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' progress bars, and its reports on the weights of heads that turntag has no use for."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda tqdm, args, kwargs: tqdm(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


@contextmanager
def loading(name: str | PathLike, kind: str) -> Iterator[None]:
    """Load quietly, and fail with one message."""
    try:
        with quietly():
            yield
    except InputError as error:
        raise LoadError(f"{name}: {error}") from None
    except Exception as error:  # A damaged file can raise anything: the tokenizers library raises `Exception` itself.
        cause = str(error).strip().partition("\n")[0]
        raise LoadError(f"{name}: cannot load this {kind}. {cause}") from error


def as_dtype(dtype: torch.dtype | str | None) -> torch.dtype:
    """The floating-point type that a `dtype` option asks for: float32, if it names none."""
    if dtype in (None, "auto"):
        return torch.float32
    found = getattr(torch, dtype, None) if isinstance(dtype, str) else dtype
    if not (isinstance(found, torch.dtype) and found.is_floating_point):
        raise InputError(f"dtype must be a floating-point type such as float32 or bfloat16, not {dtype!r}.")
    return found


def as_device(device: Any) -> torch.device | None:
    """The device that a `device` option names, if it names one. As in transformers, -1 is the CPU."""
    try:
        return None if device is None else torch.empty(0, device="cpu" if device == -1 else device).device
    except (RuntimeError, AssertionError, TypeError):
        raise InputError(f"This machine has no device {device!r}. Give cpu, or a GPU such as cuda:0.") from None


def public_name(name: str | PathLike) -> str | None:
    """`name` if it is on the Hub. A path of the user's machine never goes into a checkpoint."""
    return None if Path(name).exists() else str(name)


def load_tokenizer(name: str | PathLike, revision: str | None = None, **hub: Any) -> PreTrainedTokenizerFast:
    with loading(name, "encoder"):
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False, **hub)
    if not isinstance(tokenizer, PreTrainedTokenizerFast):
        raise InputError(f"{name} has no tokenizer.json, nor a tokenizer that converts to one. Use another encoder.")
    return tokenizer


def load_backbone(
    name: str | PathLike,
    revision: str | None = None,
    *,
    two_segments: bool = False,
    auto_class: Any = AutoModel,
    **hub: Any,
) -> PreTrainedModel:
    """Load an encoder in float32. With `two_segments`, a table of one segment type (RoBERTa's) grows to two."""
    with loading(name, "encoder"):
        model, report = auto_class.from_pretrained(
            name,
            revision=revision,
            dtype=torch.float32,
            output_loading_info=True,
            trust_remote_code=False,
            adapter_kwargs=dict(hub),  # The search for an adapter ignores the options below.
            **hub,
        )
    if model.config.model_type.startswith("turntag"):
        raise InputError(f"{name} is a turntag model, not an encoder. To fine-tune it, give it as the model.")
    if auto_class is AutoModel and (missing := [key for key in report["missing_keys"] if "pooler" not in key]):
        raise LoadError(f"{name}: cannot load this encoder. It lacks weights, such as {min(missing)}.")
    model.config.name_or_path = ""
    if two_segments and getattr(model.config, "type_vocab_size", 0) == 1:
        embeddings: Any = model.base_model.embeddings
        table = embeddings.token_type_embeddings.weight.detach().repeat(2, 1)
        embeddings.token_type_embeddings = nn.Embedding.from_pretrained(table, freeze=False)
        embeddings.token_type_embeddings._is_hf_initialized = True
        model.config.type_vocab_size = 2
    return model


def window_size(backbone: PreTrainedModel) -> int:
    """How many tokens the backbone reads at once. XLNet has no limit of its own."""
    positions = getattr(backbone.config, "max_position_embeddings", -1)
    return min(positions - first_position(backbone.base_model), MAX_WINDOW) if positions > 0 else MAX_WINDOW
