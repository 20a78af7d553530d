"""A model's folder: which files make it, and writing it so that no kill leaves it looking complete when it is not."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from turntag.errors import InputError

_CONFIG, _WEIGHTS, _INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"
_SETTINGS = (_CONFIG, "processor_config.json", "tokenizer.json", "tokenizer_config.json")
_SHARD = re.compile(r"model-\d{5}-of-\d{5}\.safetensors")
_ADAPTER = ("adapter_config.json", "adapter_model.safetensors")


def model_files(folder: str | PathLike) -> list[str]:
    """The names of the files that loading reads, all of which are in `folder`."""
    weights = [_WEIGHTS]
    if not Path(folder, _WEIGHTS).is_file() and (index := Path(folder, _INDEX)).is_file():
        weights = [_INDEX, *sorted(set(_SHARD.findall(index.read_text("utf-8", "replace"))))]
    for name in (*_SETTINGS, *weights):
        if not Path(folder, name).is_file():
            raise InputError(f"{folder} holds no finished turntag model: {name} is missing.")
    return [*_SETTINGS, *weights]


def stale_weights(old: Iterable[str], new: Iterable[str]) -> list[str]:
    """The `old` files that must go when the `new` ones come, or else loading would prefer them or apply them on top."""
    new = set(new)
    if new.isdisjoint((_WEIGHTS, _INDEX)):
        return []
    return [
        name for name in old if name not in new and (name in (_WEIGHTS, _INDEX, *_ADAPTER) or _SHARD.fullmatch(name))
    ]


@contextmanager
def atomic_folder(folder: str | PathLike) -> Iterator[Path]:
    """Give a place to write into, and then move its files to `folder`, the config last, in place of older weights."""
    folder = Path(folder)
    staging = folder / ".saving"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise
    names = sorted((file.name for file in staging.iterdir()), key=lambda name: name == _CONFIG)
    for name in (_CONFIG, *stale_weights([file.name for file in folder.iterdir()], names)):
        (folder / name).unlink(missing_ok=True)
    for name in names:
        (staging / name).replace(folder / name)
    staging.rmdir()
