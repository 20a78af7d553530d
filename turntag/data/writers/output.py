"""Where results go: a file is written atomically, and never in place of an input."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from turntag.data.sources import folder_files
from turntag.errors import InputError

Output = str | os.PathLike[str] | None

FORMATS = ("table", "jsonl", "csv", "xlsx", "parquet")
_EXTENSIONS = {".txt": "table", ".ndjson": "jsonl"} | {f".{name}": name for name in FORMATS[1:]}


def as_path(output: Output) -> Path | None:
    """The output's path, or None for standard output."""
    return None if output is None or output == "-" else Path(output).expanduser()


def check_output(output: Output, format: str | None = None, inputs: Iterable[Any] = ()) -> str:
    """Refuse an output that cannot be written or is one of the inputs, and return its format."""
    path = as_path(output)
    if path is not None:
        check_path(path, inputs)
    if format is None:
        if path is not None and path.suffix.lower() not in _EXTENSIONS:
            raise InputError(
                f"{path}: The format is unclear. End the name in {', '.join(_EXTENSIONS)} or use --format."
            )
        return "table" if path is None else _EXTENSIONS[path.suffix.lower()]
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose among: {', '.join(FORMATS)}.")
    if path is None and format in ("xlsx", "parquet"):
        raise InputError(f"The {format} format needs a file. Add --output results.{format}.")
    return format


def check_path(output: str | os.PathLike[str], inputs: Iterable[Any] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the inputs under any name."""
    path = Path(output).expanduser()
    with _writing(path):
        if path.is_dir():
            raise InputError(f"{path}: The output is a folder. Name a file in it.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: There is no folder {path.parent}. Create it, or choose another output.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{path}: There is no permission to write it. Choose another output.")
        sources = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        if path.is_file() and any(_holds(source, path) for source in sources):
            raise InputError(f"{path}: The output would overwrite an input. Choose another output.")


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Yield a file whose content replaces `path` once the block has ended without an error.

    Until then the file has no name, so that not even a kill leaves its text behind.
    """
    path = Path(path).expanduser()
    with _writing(path):
        if _is_stream(path):
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        with tempfile.TemporaryFile(dir=target.parent) as file:
            yield file
            file.seek(0)
            with scratch_folder(target) as folder:
                with (draft := Path(folder, "draft")).open("wb") as copy:
                    shutil.copyfileobj(file, copy)
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)


def scratch_folder(output: Path) -> tempfile.TemporaryDirectory[str]:
    """A private folder for the last moments of writing. It is in plain sight beside the output, and named for it."""
    beside = None if _is_stream(output) else Path(os.path.realpath(output)).parent
    return tempfile.TemporaryDirectory(".partial", f"{output.name.lstrip('.')[:50]}-", beside)


def _is_stream(path: Path) -> bool:
    """Whether `path` is a pipe or a device, which cannot be replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        fault = error.strerror or error
        raise InputError(
            f"{path}: It cannot be written ({fault}). Put that right, or choose another output."
        ) from error


def _holds(source: Any, path: Path) -> bool:
    with suppress(OSError, TypeError, ValueError):  # A corpus, a Hub id or a Python object is no file.
        if source == "-":
            return os.path.samestat(os.fstat(sys.stdin.fileno()), path.stat())
        source = Path(source).expanduser()
        return any(
            file.exists() and file.samefile(path) for file in (folder_files(source) if source.is_dir() else [source])
        )
    return False
