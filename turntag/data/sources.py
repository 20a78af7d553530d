"""From whatever names some dialogues (paths, corpora, Hub ids, Python objects) to the parts of each split."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from turntag.data.corpora import CORPORA, fetch
from turntag.data.readers.files import read_file
from turntag.data.readers.folders import NO_DIALOGUES, PIECE, SUFFIXES, export_files, name_splits
from turntag.data.readers.frames import read_dataset, read_frame
from turntag.data.readers.reading import Reading
from turntag.data.readers.records import read_document
from turntag.data.schema import SPLITS, Dialogue
from turntag.errors import InputError

logger = logging.getLogger(__name__)


class Part(NamedTuple):
    """A file or an object that holds dialogues. `name` keeps their ids apart from those of other parts."""

    name: str
    place: str
    read: Callable[[Reading], Iterator[Dialogue]]
    summary_level: int = logging.INFO


Splits = dict[str | None, list[Part]]


def find_parts(source: Any) -> Splits:
    """The parts of each of a source's splits. A source without splits has the one key None, as have stray files."""
    if isinstance(source, str | os.PathLike):
        return _named(source)
    if isinstance(source, list | tuple) and source and all(isinstance(item, str | os.PathLike) for item in source):
        return _named(source[0]) if len(source) == 1 else _several(source)
    if _is(source, "datasets", "DatasetDict", "IterableDatasetDict") or (
        isinstance(source, Mapping) and source and all(key in SPLITS for key in source)
    ):
        return {
            SPLITS.get(name, name): [part._replace(name=f"{name}/{part.name}") for part in every_part(find_parts(item))]
            for name, item in source.items()
        }
    if _is(source, "datasets", "Dataset", "IterableDataset"):
        return {None: [Part("dataset", "The dataset", partial(read_dataset, source))]}
    if _is(source, "pandas", "DataFrame"):
        return {None: [Part("frame", "The frame", partial(read_frame, source))]}
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        document = source if isinstance(source, Mapping) else list(source)
        return {None: [Part("list", "The list", partial(read_document, document), logging.DEBUG)]}
    raise InputError(f"Cannot read dialogues from {type(source).__name__}. Give a path, a dataset or a list.")


def every_part(splits: Splits) -> list[Part]:
    """The parts of all splits."""
    return [part for parts in splits.values() for part in parts]


def folder_files(folder: Path) -> list[Path]:
    """The files below a folder that are not hidden or notes, in name order."""
    paths = [path for path in sorted(folder.iterdir()) if not NO_DIALOGUES.match(path.name)]
    below = (folder_files(path) if path.is_dir() and not path.is_symlink() else [path] for path in paths)
    return [path for paths in below for path in paths]


def _is(value: Any, module: str, *classes: str) -> bool:
    """`isinstance`, without importing a slow module that the caller has not used."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], name) for name in classes))


def _named(source: str | os.PathLike[str]) -> Splits:
    name = os.fspath(source)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    try:
        if name and path.is_dir():
            return _folder(path)
        if name == "-" or (name and path.exists()):
            return {None: [_file(path, path.name)]}
    except OSError as error:
        raise InputError(f"{name[:200]}: {error.strerror}. Check the path and its permissions.") from error
    if (corpus := name.lower()) in CORPORA:
        files = CORPORA[corpus].checksums
        return _by_split([Part(file, corpus, partial(_read_corpus, corpus, file)) for file in files])
    looks_local = not isinstance(source, str) or path.suffix.lower() in SUFFIXES or path.parent.is_dir()
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not looks_local:
        return _hub(name)
    raise InputError(
        f"{name}: No such file or folder. Give a path, a Hub dataset's id or a corpus ({', '.join(CORPORA)})."
    )


def _several(sources: Iterable[str | os.PathLike[str]]) -> Splits:
    found = {os.fspath(source): _named(source) for source in sources}
    splits: Splits = {}
    for source, own in found.items():
        for split, parts in own.items():
            alone = split is None and [part.name for part in parts] == [Path(source).name]
            named = [part._replace(name=source if alone else f"{source.rstrip('/')}/{part.name}") for part in parts]
            splits.setdefault(split, []).extend(named)
    return {None: every_part(splits)} if None in splits else splits


def _file(path: Path, name: str) -> Part:
    return Part(name, "Standard input" if str(path) == "-" else str(path), partial(read_file, path))


def _read_corpus(corpus: str, name: str, reading: Reading) -> Iterator[Dialogue]:
    return read_file(fetch(corpus, name), reading._replace(encoding="utf-8"))


def _folder(folder: Path) -> Splits:
    if any((folder / name).is_file() for name in ("dataset_dict.json", "state.json")) and any(folder.rglob("*.arrow")):
        from datasets import load_from_disk

        return find_parts(load_from_disk(str(folder)))
    paths = folder_files(folder)
    names = [path.relative_to(folder).as_posix() for path in paths]
    if export_files(names) or (any(re.fullmatch(PIECE, path.name) for path in paths) and not any(name_splits(names))):
        return {None: [Part(folder.name, str(folder), partial(read_file, folder, members=names))]}
    parts = [_file(path, path.relative_to(folder).as_posix()) for path in paths if path.suffix.lower() in SUFFIXES]
    if not parts:
        raise InputError(f"{folder}: The folder has no dialogue files. Their names end in {', '.join(SUFFIXES)}.")
    if others := [path for path in paths if path.suffix.lower() not in SUFFIXES]:
        logger.warning("%s: Passing over %d of another kind, such as %r.", folder, len(others), others[0].name)
    return _by_split(parts)


def _by_split(parts: list[Part]) -> Splits:
    splits: Splits = {split: [] for split in ("train", "validation", "test", None)}
    for part, split in zip(parts, name_splits([part.name for part in parts]), strict=True):
        splits[split].append(part)
    return {split: own for split, own in splits.items() if own}


def _hub(name: str) -> Splits:
    from datasets import load_dataset

    try:
        dataset = load_dataset(name)
    except Exception as error:  # The Hub client, the file builders and Arrow share no narrower base class.
        raise InputError(
            f"{name}: No such file or folder, and no Hub dataset of that name could be loaded ({error}). "
            "Check the name and the connection, or pass the result of datasets.load_dataset."
        ) from error
    return {key: [part._replace(place=name) for part in parts] for key, parts in find_parts(dataset).items()}
