"""Rows as JSON Lines, CSV, Excel and Parquet."""

import csv
import io
import json
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import IO, Any, Self
from zipfile import ZipFile

from turntag.data.readers.sheets import FORMULA
from turntag.data.schema import well_formed
from turntag.data.writers.output import scratch_folder
from turntag.data.writers.rows import Row
from turntag.data.writers.spool import Spool
from turntag.data.writers.terminal import UNSAFE, printable
from turntag.errors import InputError

_BATCH = 2000
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
_NOT_EXCEL = "Write CSV, JSON Lines or Parquet instead."
_PLACE = {"dialogue_id": "Dialogue", "turn": "turn"}
_PLAIN = {str, int, float, bool, type(None)}


def jsonl_lines(rows: Iterable[Row]) -> Iterator[str]:
    """A line of strict JSON for each row, with nothing in it that a terminal would obey."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_scalar).encode
    for row in rows:
        try:
            line = encode(row)
        except ValueError:
            line = encode(json.loads(json.dumps(row, default=_scalar), parse_constant=lambda _: None))
        yield (
            line if line.isprintable() else UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", well_formed(line))
        ) + "\n"


def csv_lines(rows: Iterable[Row], terminal: bool) -> Iterator[str]:
    """CSV in which a text that a spreadsheet would run as a formula has an apostrophe before it."""

    def cell(value: Any) -> Any:
        if type(value) is not str:
            return value
        value = printable(value) if terminal else value
        return "'" + value if FORMULA.match(value) else value

    def lines(batch: Iterable[Iterable[Any]]) -> str:
        csv.writer(text := io.StringIO()).writerows(map(cell, row) for row in batch)
        return text.getvalue()

    with _Table(rows) as table:
        if table.kinds:
            yield lines([table.kinds])
        yield from map(lines, table)


def check_for_excel(rows: Iterable[Row], count: int) -> None:
    """Refuse rows that a sheet cannot hold. With them it has `count` rows under its header."""
    if count >= _EXCEL_ROWS:
        raise InputError(f"Excel holds {_EXCEL_ROWS:,} rows at most. {_NOT_EXCEL}")
    for row in map(_flat, rows):
        if len(row) > _EXCEL_COLUMNS:
            raise InputError(f"Excel holds {_EXCEL_COLUMNS:,} columns at most. {_NOT_EXCEL}")
        for name, value in row.items():
            # Excel counts in UTF-16, where an emoji is two characters.
            if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * _EXCEL_CHARACTERS:
                place = ", ".join(f"{word} {str(row[key])[:80]}" for key, word in _PLACE.items() if key in row)
                fault = f"Its {name[:80]} is over Excel's {_EXCEL_CHARACTERS:,} characters"
                raise InputError(f"{place or 'A row'}: {fault}. {_NOT_EXCEL}")


def write_xlsx(rows: Iterable[Row], file: IO[bytes], path: Path) -> None:
    """Write one sheet, in which every text is a text cell, into the `file` that is to become `path`."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with _Table(rows) as table, scratch_folder(path) as scratch:
        for batch in table.spool:
            check_for_excel(batch, table.count)
        check_for_excel([dict.fromkeys(table.kinds)], table.count)
        try:
            with Workbook(file, options | {"tmpdir": scratch}) as book:
                _fill_sheet(book, table)
        except FileCreateError as error:
            _close_archives(cause := error.args[0])
            raise cause from None


def _close_archives(error: OSError) -> None:
    """XlsxWriter leaves its archive open when writing fails, and Python would print a traceback on collecting it."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for value in frame.f_locals.values():
            if isinstance(value, ZipFile):
                with suppress(OSError):
                    value.close()


def _fill_sheet(book: Any, table: "_Table") -> None:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(table.kinds):
        sheet.set_column(column, column, 60 if name == "text" else min(max(len(name) + 2, 12), 40))
        sheet.write_string(0, column, name, bold)
    for number, row in enumerate((row for batch in table for row in batch), 1):
        for column, value in enumerate(row):
            if isinstance(value, int) and abs(value) >= 10**15:  # Excel would round a long id.
                value = str(value)
            if not isinstance(value, str):
                sheet.write(number, column, value)
            elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take this for its markup.
                sheet.write_rich_string(number, column, value[:1], value[1:2], value[2:])
            elif value:
                sheet.write_string(number, column, value)


def write_parquet(rows: Iterable[Row], file: IO[bytes]) -> None:
    """Write typed columns. One that mixes kinds of value becomes text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {(bool,): pa.bool_(), (int,): pa.int64(), (float,): pa.float64(), (float, int): pa.float64()}
    types |= {(datetime,): pa.timestamp("us"), (date,): pa.date32()}

    def array(values: Iterable[Any], kind: Any) -> Any:
        convert = {pa.string(): str, pa.float64(): float}.get(kind, lambda value: value)
        return pa.array([None if value is None else convert(value) for value in values], kind)

    with _Table(rows) as table:
        kinds = {name: tuple(sorted(found - {type(None)}, key=str)) for name, found in table.kinds.items()}
        schema = pa.schema([(name, types.get(found, pa.string())) for name, found in kinds.items()])
        with pq.ParquetWriter(file, schema) as writer:
            for batch in table:
                writer.write_batch(pa.record_batch(list(map(array, zip(*batch, strict=True), schema.types)), schema))


class _Table:
    """Rows kept on disk until the last has come, because a header must name the columns of them all."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.kinds: dict[str, set[type]] = {}
        self.count = 0
        self.spool = Spool(self._batches(map(_flat, rows)))

    def _batches(self, rows: Iterator[Row]) -> Iterator[list[Row]]:
        while batch := list(islice(rows, _BATCH)):
            for name in {name: None for row in batch for name in row}:
                self.kinds.setdefault(name, set()).update(type(row.get(name)) for row in batch)
            self.count += len(batch)
            yield batch

    def __iter__(self) -> Iterator[list[list[Any]]]:
        return ([list(map(row.get, self.kinds)) for row in batch] for batch in self.spool)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.spool.close()


def _flat(row: Row) -> dict[str, Any]:
    """Give each entry of a dict, such as `act_probabilities`, its own column, and join multiple labels as `a|b`."""
    flat = {}
    for name, value in row.items():
        if type(value) is str and value.isascii() and name.isascii():
            flat[name] = value
        elif isinstance(value, dict):
            flat.update({well_formed(f"{name}.{key}"): _cell(inner) for key, inner in value.items()})
        elif isinstance(value, list) and (f"{name}_score" in row or (name.endswith("_score") and name[:-6] in row)):
            flat[well_formed(name)] = well_formed("|".join(map(str, value)))
        else:
            flat[well_formed(name)] = _cell(value)
    return flat


def _cell(value: Any) -> Any:
    """A value of a kind that all three formats hold."""
    if type(value) is float:
        return value if isfinite(value) else None
    if type(value) in _PLAIN:
        return well_formed(str(value)) if type(value) is str or (value and abs(value) >= 2**63) else value
    if isinstance(value, datetime) and value.tzinfo is None:
        return datetime.combine(value.date(), value.time())
    if isinstance(value, list | tuple | dict):
        return next(jsonl_lines([value])).rstrip()  # type: ignore[list-item]
    return value if type(value) is date else _cell(_scalar(value))


def _scalar(value: Any) -> Any:
    if isinstance(value, date | time):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else str(value)
