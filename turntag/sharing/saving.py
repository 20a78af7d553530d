"""Writing a model's folder so that no kill leaves it looking whole when it is not."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from transformers.utils import CONFIG_NAME


@contextmanager
def atomic_folder(folder: str | PathLike) -> Iterator[Path]:
    """Give a place to write into, and then move its files to `folder`, the config last."""
    staging = Path(folder, ".saving")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    yield staging
    Path(folder, CONFIG_NAME).unlink(missing_ok=True)
    for file in sorted(staging.iterdir(), key=lambda file: file.name == CONFIG_NAME):
        file.replace(Path(folder, file.name))
    staging.rmdir()
