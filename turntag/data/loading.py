"""Read dialogues from any source, one at a time or as a `datasets` object."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from turntag.data.readers.columns import Columns, as_columns, find_fields, only, plain
from turntag.data.readers.reading import Notes, Reading, at
from turntag.data.schema import SPLITS, Dialogue, Turn, as_label, as_text, well_formed
from turntag.data.sources import Part, every_part, find_parts
from turntag.data.summary import LISTED, Summary
from turntag.errors import InputError

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict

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
    if None in splits and len(splits) > 1:
        raise InputError(
            f"{splits[None][0].place}: The files beside this one are named for splits, and it is not. "
            "Move it, put train, dev or test in its name, or name the files to read."
        )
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
        split: `train`, `validation` (or `dev`, `val`) or `test`. A source without splits gives all its dialogues.
        columns: Names the columns that are not found by themselves, as in `{"text": "Body"}`. The keys are `text`,
            `speaker`, `act`, `sentiment`, `response`, `dialogue_id` and `order`. The last two take a list too.
            None turns one off.
        encoding: The text's encoding, where it is not Unicode and the guess is wrong.

    Returns:
        A `DatasetDict` if the source has splits and none is asked for, and otherwise a `Dataset`.
    """
    from datasets import DatasetDict

    if split is not None:
        return _as_dataset(read_dialogues(source, columns=columns, encoding=encoding, split=split))
    splits = {name: _as_dataset(own) for name, own in read_splits(source, columns=columns, encoding=encoding).items()}
    return splits[None] if None in splits else DatasetDict(splits)


def turn_values(dialogue: Dialogue, name: str) -> list[Any]:
    """Each turn's value in one of the input's other columns, found whatever its case and punctuation, or else None.

    `time` is a turn's time as the file gives it, whichever of the usual names its column has.
    """
    extras = dialogue.get("extras", {})
    names = tuple(extras)
    if name == "time":
        fields = find_fields(names, only((), "order"))
        found = [extras[names[fields[field][0]]] for field in ("date", "time") if field in fields]
        if len(found) == 2 and all(len(str(time)) < 12 and ":" in str(time) for time in found[1] if time):
            return [f"{as_text(date)} {as_text(time)}".strip() or None for date, time in zip(*found, strict=True)]
    else:
        found = [extras[key] for key in names if plain(key) == plain(name)][:1]
    return extras[name] if name in extras else found[-1] if found else [None] * len(dialogue["turns"])


def _by_column(dialogues: list[Dialogue]) -> dict[str | None, Iterator[Dialogue]]:
    """Sort dialogues by their `split` column, if it names a usual split and so is not about something else."""
    splits: dict[str | None, list[Dialogue]] = {}
    for dialogue in dialogues:
        cells = turn_values(dialogue, "split")
        name = next((as_label(cell) for cell in cells if cell and isinstance(cell, str)), None)
        splits.setdefault(name and SPLITS.get(name, name), []).append(dialogue)
    if SPLITS.keys().isdisjoint(splits):
        return {None: iter(dialogues)}
    if None in splits:
        raise InputError(f"Dialogue {splits[None][0]['id']} has no split, and others have. Fill in its `split`.")
    return {name: iter(own) for name, own in splits.items()}


def _read(parts: list[Part], columns: Columns, encoding: str | None) -> Iterator[Dialogue]:
    summary = Summary()
    for part in parts:
        prefix = well_formed(part.name) + ":" if len(parts) > 1 else ""
        number, reading = -1, Reading(columns, encoding, Notes())
        with at(part.place):
            for number, dialogue in enumerate(part.read(reading)):
                dialogue["id"] = prefix + dialogue.get("id", str(number))
                summary.count(dialogue)
                yield dialogue
            if number < 0:
                raise InputError("There are no turns in it. Check that it is the right one and was saved in full.")
        summary.note(part.place, reading.notes)
        if len(parts) <= LISTED or part is parts[-1]:
            summary.log(part.summary_level)
            summary = Summary()


def _as_dataset(dialogues: Iterable[Dialogue]) -> "Dataset":
    import pyarrow as pa
    from datasets import Dataset

    turn = pa.struct([(field, pa.string()) for field in Turn.__annotations__])
    schema = pa.schema([("id", pa.string()), ("turns", pa.list_(turn))])
    return Dataset(pa.Table.from_pylist(list(dialogues), schema))
