"""Write results in the format that the user asks for."""

import shutil
import sys
from collections.abc import Iterable
from typing import Any

from turntag.data.writers.formats import csv_lines, jsonl_lines, write_parquet, write_xlsx
from turntag.data.writers.output import Output, as_path, atomic_file, check_output
from turntag.data.writers.rows import Results, Row, input_rows
from turntag.data.writers.terminal import dialogue_tables, table


def write_tagged(
    results: Results, output: Output = None, format: str | None = None, *, inputs: Iterable[Any] = ()
) -> None:
    """Write a row for each tagged turn, with its gold labels and other columns, in the input's row order.

    Args:
        results: Pairs of a dialogue from `read_dialogues` and its tagged turns, in the order of reading.
        output: A path. None or `-` is standard output.
        format: `table`, `jsonl`, `csv`, `xlsx` or `parquet`. By default the extension decides, or else it is `table`.
        inputs: The paths that were read, none of which may be the output.
    """
    format = check_output(output, format, inputs)
    if format == "table":
        _write_text(dialogue_tables(results, _terminal_width(output)), output, format)
    else:
        write_rows(input_rows(results), output, format)


def write_rows(rows: Iterable[Row], output: Output = None, format: str | None = None) -> None:
    """Write flat dicts as rows. `output` and `format` are those of `write_tagged`."""
    format, width = check_output(output, format), _terminal_width(output)
    if format == "table":
        _write_text(table(list(rows), width), output, format)
    elif format == "jsonl":
        _write_text(jsonl_lines(rows), output, format)
    elif format == "csv":
        _write_text(csv_lines(rows, terminal=width is not None), output, format)
    elif output is not None:
        with atomic_file(output) as draft:
            (write_xlsx if format == "xlsx" else write_parquet)(rows, draft)


def _terminal_width(output: Output) -> int | None:
    return shutil.get_terminal_size().columns if as_path(output) is None and sys.stdout.isatty() else None


def _write_text(pieces: Iterable[str], output: Output, format: str) -> None:
    if path := as_path(output):
        encoding = "utf-8-sig" if format == "csv" else "utf-8"  # Without the mark, Excel guesses a legacy encoding.
        with atomic_file(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
            file.writelines(pieces)
    elif hasattr(sys.stdout, "buffer"):
        # Data is UTF-8 whatever the locale. A table is for the eye, so it follows the terminal.
        encoding, live = sys.stdout.encoding if format == "table" else "utf-8", sys.stdout.isatty()
        sys.stdout.flush()
        for piece in pieces:
            sys.stdout.buffer.write(piece.encode(encoding, "backslashreplace"))
            if live:
                sys.stdout.flush()
        sys.stdout.flush()
    else:
        sys.stdout.writelines(pieces)
