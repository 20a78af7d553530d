"""Read dialogues from any source, one at a time or as a `datasets` object."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from turntag.data.readers.columns import Columns, as_columns, plain, remedy
from turntag.data.readers.places import at
from turntag.data.schema import SPLITS, TASKS, Dialogue, Turn, as_label, well_formed
from turntag.data.sources import Part, every_part, find_parts
from turntag.errors import InputError

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict

logger = logging.getLogger(__name__)

ColumnNames = Mapping[str, str | Sequence[str] | None]


def read_dialogues(
    sources: Any, *, columns: ColumnNames | None = None, encoding: str | None = None, split: str | None = None
) -> Iterator[Dialogue]:
    """Read dialogues lazily, with the input's other columns and row order, which `write_tagged` gives back.

    The arguments are those of `load_dialogues`, and `-` is standard input. A missing file is refused at the call.
    """
    if split is None:
        return _read(every_part(find_parts(sources)), as_columns(columns), encoding)
    splits = read_splits(sources, columns=columns, encoding=encoding)
    if (name := None if None in splits else split if split in splits else SPLITS.get(split.lower())) not in splits:
        raise InputError(f"The data has no {split!r} split. Choose among: {', '.join(map(str, splits))}.")
    return splits[name]


def read_splits(
    sources: Any, *, columns: ColumnNames | None = None, encoding: str | None = None
) -> dict[str | None, Iterator[Dialogue]]:
    """The dialogues of each split, as file names or a `split` column give them. Without splits, the one key is None."""
    wanted, splits = as_columns(columns), find_parts(sources)
    if None in splits:
        return _by_column(list(_read(splits[None], wanted, encoding)))
    return {name: _read(parts, wanted, encoding) for name, parts in splits.items()}


def load_dialogues(
    source: Any, split: str | None = None, *, columns: ColumnNames | None = None, encoding: str | None = None
) -> "Dataset | DatasetDict":
    """Load dialogues as rows of `{"id", "turns": [{"speaker", "text", "act", "sentiment"}]}`.

    Args:
        source: A path, a list of paths, a folder, a pandas frame, a `datasets` object, a list of dialogues, a Hub
            dataset's id, or a corpus: `dailydialog`, `mastodon`, `mastodon-original`, `meld` or `mrda`.
        split: `train`, `validation` (or `dev`, `val`) or `test`. A source without splits is given whole.
        columns: Names the columns that are not found by themselves, as in `{"text": "Body"}`. The keys are `text`,
            `speaker`, `act`, `sentiment`, `dialogue_id` and `order`. The last two take a list too. None turns one off.
        encoding: Needed only for text that is not UTF-8, UTF-16 or Windows-1252.

    Returns:
        A `DatasetDict` if the source has splits and none is asked for, and otherwise a `Dataset`.
    """
    from datasets import DatasetDict

    if split is not None:
        return _as_dataset(read_dialogues(source, columns=columns, encoding=encoding, split=split))
    splits = {name: _as_dataset(own) for name, own in read_splits(source, columns=columns, encoding=encoding).items()}
    return splits[None] if None in splits else DatasetDict(splits)


def _by_column(dialogues: list[Dialogue]) -> dict[str | None, Iterator[Dialogue]]:
    """Sort dialogues by their `split` column, if it names a usual split and so is not about something else."""
    splits: dict[str | None, list[Dialogue]] = {}
    for dialogue in dialogues:
        cells = next((cells for name, cells in dialogue.get("extras", {}).items() if plain(name) == "split"), [])
        name = next((as_label(cell) for cell in cells if cell and isinstance(cell, str)), None)
        splits.setdefault(name and SPLITS.get(name, name), []).append(dialogue)
    if SPLITS.keys().isdisjoint(splits):
        return {None: iter(dialogues)}
    if None in splits:
        raise InputError(f"Dialogue {splits[None][0]['id']} has no split, and others have. Fill in its `split`.")
    return {name: iter(own) for name, own in splits.items()}


def _read(parts: list[Part], columns: Columns, encoding: str | None) -> Iterator[Dialogue]:
    for part in parts:
        prefix = well_formed(part.name) + ":" if len(parts) > 1 else ""
        number = -1
        with at(part.place):
            for number, dialogue in enumerate(part.read(columns, encoding)):
                dialogue["id"] = prefix + dialogue.get("id", str(number))
                if number == 0:
                    _warn_of_predictions(part, dialogue)
                yield dialogue
            if number < 0:
                raise InputError("There are no turns in it. Check that it is the right one and was saved in full.")


def _warn_of_predictions(part: Part, dialogue: Dialogue) -> None:
    names = {plain(name): name for name in dialogue.get("extras", {})}
    for task in TASKS:
        if task in names and f"{task}score" in names and not any(turn[task] for turn in dialogue["turns"]):
            message = "%s: %r has %r beside it, so it is taken for predictions. Is it gold? %s"
            logger.warning(message, part.place, names[task], names[f"{task}score"], remedy(task, names[task]))


def _as_dataset(dialogues: Iterable[Dialogue]) -> "Dataset":
    import pyarrow as pa
    from datasets import Dataset

    turn = pa.struct([(field, pa.string()) for field in Turn.__annotations__])
    schema = pa.schema([("id", pa.string()), ("turns", pa.list_(turn))])
    return Dataset(pa.Table.from_pylist(list(dialogues), schema))
