"""Read pandas frames, `datasets` objects and Parquet files."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from turntag.data.readers.codes import DAILYDIALOG
from turntag.data.readers.reading import Reading
from turntag.data.readers.records import read_records
from turntag.data.schema import Dialogue
from turntag.errors import InputError

# The Hub's copies of DailyDialog call its neutral label `no emotion`.
_DAILYDIALOG = list(DAILYDIALOG["sentiment"].values())
_DAILYDIALOG_ON_HUB = ["no emotion", *_DAILYDIALOG[1:]]


def read_frame(frame: Any, reading: Reading) -> Iterator[Dialogue]:
    """Read a pandas frame. A named index counts among its columns."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if not frame.columns.is_unique:
        raise InputError(f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}. Rename one.")
    frame = frame.dropna(how="all").astype(object)
    rows = zip(frame.index, frame.where(frame.notna(), None).to_dict("records"), strict=True)
    return read_records(((f"row {index}", _lists(row)) for index, row in rows), reading)


def read_dataset(dataset: Any, reading: Reading) -> Iterator[Dialogue]:
    """Read a `Dataset` or an `IterableDataset`."""
    return _read_rows(dataset.with_format(None), dataset.features, reading)


def read_parquet(stream: IO[bytes], reading: Reading) -> Iterator[Dialogue]:
    """Read a Parquet file, with the label names that `datasets` keeps in it."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    reading.notes.format = "Parquet"
    try:
        file, features = pq.ParquetFile(stream), None
        if b"ClassLabel" in (file.schema_arrow.metadata or {}).get(b"huggingface", b""):
            from datasets import Features

            features = Features.from_arrow_schema(file.schema_arrow)
        rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
        yield from _read_rows(rows, features, reading)
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"The Parquet file is damaged or cut off ({error}). Export it again.") from error


def _read_rows(rows: Iterable[dict[str, Any]], features: Any, reading: Reading) -> Iterator[Dialogue]:
    if "ClassLabel" in repr(features):
        rows = (_named(row, features) for row in rows)
    filled = ((number, row) for number, row in enumerate(rows) if any(cell is not None for cell in row.values()))
    return read_records(((f"row {number}", row) for number, row in filled), reading)


def _named(value: Any, feature: Any) -> Any:
    """Replace each `ClassLabel` code with its name. A negative code means no label."""
    if isinstance(value, dict) and isinstance(feature, dict):
        return {key: _named(inner, feature.get(key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [_named(inner, getattr(feature, "feature", None)) for inner in value]
    if isinstance(value, int) and (names := getattr(feature, "names", None)):
        if value >= len(names):
            raise InputError(f"The label code {value} has no name among {names}. Correct the dataset's features.")
        return None if value < 0 else (_DAILYDIALOG if names == _DAILYDIALOG_ON_HUB else names)[value]
    return value


def _lists(value: Any) -> Any:
    """Turn NumPy's arrays and numbers into Python's."""
    if isinstance(value, dict):
        return {key: _lists(inner) for key, inner in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(map(_lists, value)) if isinstance(value, list) else value
