"""Write results in the format that the user asks for."""

import codecs
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from turntag.data.schema import Dialogue
from turntag.data.tagged import TaggedTurn
from turntag.data.writers.formats import check_for_excel, csv_lines, jsonl_lines, write_parquet, write_xlsx
from turntag.data.writers.output import Output, as_path, atomic_file, check_output
from turntag.data.writers.rows import Results, Row, dialogue_rows, input_rows
from turntag.data.writers.spool import Spool
from turntag.data.writers.terminal import dialogue_tables, table


@contextmanager
def checked(dialogues: Iterable[Dialogue], format: str) -> Iterator[tuple[Iterable[Dialogue], int]]:
    """Read all the input before any is tagged, so that a late fault, or one that `format` cannot hold, costs no run.

    Yields the dialogues again, and their number of turns. They wait on disk, so the input is read only once.
    """
    count = 0

    def check() -> Iterator[Dialogue]:
        nonlocal count
        for number, dialogue in enumerate(dialogues):
            turns = dialogue["turns"]
            count += len(turns)
            if format == "xlsx":
                untagged: list[TaggedTurn] = [
                    {"turn": at, "speaker": t["speaker"], "text": t["text"]} for at, t in enumerate(turns)
                ]
                check_for_excel(dialogue_rows(dialogue, untagged, number), count)
            yield dialogue

    with closing(Spool(check())) as spool:
        yield spool, count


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
    elif path := as_path(output):
        with atomic_file(path) as file:
            if format == "xlsx":
                write_xlsx(rows, file, path)
            else:
                write_parquet(rows, file)


def _terminal_width(output: Output) -> int | None:
    return shutil.get_terminal_size().columns if as_path(output) is None and sys.stdout.isatty() else None


def _write_text(pieces: Iterable[str], output: Output, format: str) -> None:
    if path := as_path(output):
        encoding = "utf-8-sig" if format == "csv" else "utf-8"  # Without the mark, Excel guesses a legacy encoding.
        with atomic_file(path) as file:
            file.writelines(codecs.iterencode(pieces, encoding))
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
