"""Read CSV and TSV, and any grid of cells with a header somewhere near the top."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from turntag.data.readers.columns import Columns, header_score, quoted
from turntag.data.readers.grouping import read_table
from turntag.data.readers.reading import Reading, placed
from turntag.data.readers.table import Table
from turntag.data.schema import Dialogue, as_text

# Text that a spreadsheet would run, with any apostrophes before it. The CSV writer adds one more.
FORMULA = re.compile(r"(?![-+]\d+(?:\.\d+)?\Z)'*(?:[\t\r]|\s*[-=+@])")

_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|count|итого|合计|合計)(:.*| \(.*)?")
_FIGURE = re.compile(r"[\W\d]*|\d+ \w+")
_TITLE_ROWS = 50
_HEAD = 1 << 16


def has_header(text: str, columns: Columns) -> bool:
    """Whether text of unknown kind is a table: a row near its top names two fields, or its first row one of several."""
    head = _head(text, _delimiter(text, columns))
    score, row, header = find_header(head, columns)
    below = next(filter(any, head[row + 1 :]), header)
    if len(header) < 2 or ":" in header[0] or (row > 0 and len(below) != len(header)):
        return False
    if row > 0 and sum(": " in cells[0] for cells in [*head[:row], below] if cells) > 1:  # `Speaker: text` around it.
        return False
    return score > 1 or (score == 1 and row == 0 and not any(" " in cell for cell in header))


def read_csv(text: str, reading: Reading) -> Iterator[Dialogue]:
    """Read cells between commas, semicolons, tabs or bars."""
    delimiter = _delimiter(text, reading.columns)
    reading.notes.format = "TSV" if delimiter == "\t" else "CSV"
    _, start, header = find_header(_head(text, delimiter), reading.columns)
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # Programs that write tabs often quote nothing, so a quotation mark there may be only text.
    for quote in ('"', None) if delimiter == "\t" and text.endswith("\n") else ('"',):
        reader = csv.reader(
            io.StringIO(text), delimiter=delimiter, quotechar=quote, skipinitialspace=spaced, strict=True
        )
        rows = _numbered(reader, text, reading)
        if len(header) == 1:
            rows = ((number, [delimiter.join(row)]) for number, row in rows)
        if {"act_score", "sentiment_score"} & set(header):  # Our own output.
            rows = ((n, [cell.removeprefix("'") if FORMULA.match(cell) else cell for cell in row]) for n, row in rows)
        try:
            return read_grid(rows, start, "line", reading)
        except csv.Error as error:
            place = f"line {error}"
    fault = "A quoted cell does not close. The file may be cut off; if not, double the quotes in that cell."
    raise placed(place, fault)


def _numbered(reader: Any, text: str, reading: Reading) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts. That line is also the message of any `csv.Error`."""
    lines, delimiter, line = text.split("\n"), reader.dialect.delimiter, 1
    edges = cache(lambda side: Counter(_edge(other.split(delimiter), side) for other in lines))
    try:
        for row in reader:
            rows = [row]
            if reader.line_num > line and len(row) > 1:
                spanned = [other.split(delimiter) for other in lines[line - 1 : reader.line_num]]
                if _are_rows(spanned, row, edges, delimiter == "\t"):
                    reading.notes.warnings.append(f"A stray quotation mark in line {line} is read as text.")
                    rows = spanned
            yield from enumerate(rows, line)
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(line) from None


def _are_rows(spanned: list[list[str]], row: list[str], edges: Callable[[int], Counter[str]], tabs: bool) -> bool:
    """Whether two stray quotation marks have joined rows: each line has all its cells, and starts as other rows do."""
    if min(map(len, spanned)) < len(row) or tabs:
        return all(len(cells) == len(row) for cells in spanned)
    side = -1 if "\n" in row[0] else 0
    prose = any(cells[side or 1].startswith(" ") or '"' in cells[side] for cells in spanned)
    edge = [_edge(cells, side) for cells in spanned[1:]]
    return not prose and all(own and edges(side)[own] > 1 and (own != "0" or len(row) > 2) for own in edge)


def _edge(cells: list[str], side: int) -> str:
    return re.sub(r"\d+", "0", cells[side])


def _head(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text[:_HEAD]), delimiter=delimiter), _TITLE_ROWS))


def _delimiter(text: str, columns: Columns) -> str:
    """The delimiter that gives the best header, and then the widest."""
    headers = {delimiter: find_header(_head(text, delimiter), columns) for delimiter in ",;\t|"}
    return max(headers, key=lambda delimiter: (headers[delimiter][0], len(headers[delimiter][2])))


def find_header(rows: Sequence[Sequence[Any]], columns: Columns) -> tuple[int, int, list[str]]:
    """The score, index and cells of the first row that names the text and another field, or else of the best row.

    Below rows that are as full, with no empty row between, a row is data that happens to say `user,message`. A row with
    several names may follow one such row, which is a title with a comma in it.
    """
    candidates = []
    block: list[int] = []
    for index, cells in enumerate(rows[:_TITLE_ROWS]):
        row = [as_text(cell) for cell in cells]
        score, filled = header_score(row, columns), _filled(row)
        as_full = sum(above >= max(filled, 2) for above in block)
        if filled and as_full <= (1 if score > 1 else 0):
            if score > 1 and header_score(row, columns, "text"):
                return score, index, row
            candidates.append((score, index, row))
        block = [*block, filled] if filled else []
    return max(candidates, key=lambda row: (header_score(row[2], columns, "text"), row[0]), default=(0, 0, []))


def _filled(row: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def _is_total(row: list[Any]) -> bool:
    label, *figures = row[1:] if len(row) > 2 and row[0] == "" else row
    return bool(_TOTAL.fullmatch(str(label))) and all(map(_FIGURE.fullmatch, map(str, figures)))


def read_grid(rows: Iterator[tuple[int, list[Any]]], start: int, unit: str, reading: Reading) -> Iterator[Dialogue]:
    """Read numbered rows whose header has the index `start`, without empty ones, totals and repeats of the header."""
    above = [row for _, row in islice(rows, start) if _filled(row) > 1]
    _, header = next(rows, (0, []))
    if above:  # A lone cell above the header is a title, but a fuller row may be data.
        passed = f"passing over the rows above it, such as {quoted(above[0])}"
        reading.notes.warnings.append(f"Taking {quoted(header)} as the header, and {passed}.")
    names, width = tuple(as_text(name).strip() for name in header), len(header)
    named = max((index + 1 for index, name in enumerate(header) if name != ""), default=0)
    may_total = named > 1 and not header_score(names[:1], reading.columns, "text")
    # One flat list, because keeping a list for each row makes the garbage collector double the time.
    numbers, cells = [], []
    for number, row in rows:
        first = str(row[0]).strip() if row else ""
        if (row == header and named > 1) or not (first or _filled(row)):
            continue
        if (may_total and len(row) > 1 and _is_total(row)) or not (first or _filled(row[:named])):
            reading.notes.passed["total or stray row"] += 1
            continue
        if len(row) != width:
            if len(row) < named or "".join(row[width:]).strip():
                fault = "Quote texts that hold the delimiter or a line break, and check that the file is not cut off."
                raise placed(f"{unit} {number}", f"The row has {len(row)} cells and the header has {width}. {fault}")
            row = (row + [""] * width)[:width]
        numbers.append(number)
        cells += row
    table = Table(names, [cells[column::width] for column in range(width)], lambda row: f"{unit} {numbers[row]}")
    return read_table(table, reading)
