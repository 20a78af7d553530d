"""Read Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterator
from typing import IO, Any

from turntag.data.readers.archives import unpacking
from turntag.data.readers.columns import header_score
from turntag.data.readers.reading import Reading, at
from turntag.data.readers.sheets import find_header, read_grid
from turntag.data.schema import Dialogue
from turntag.errors import InputError, require

MAX_EMPTY_CELLS = 10_000_000

_CELL = re.compile(rb'<(?:\w+:)?c\s(?:[^<>]*?\s)?r="([A-Z]{1,3})(\d{1,7})"')
_REFERENCE = re.compile(rb'(\s(?:r|ref)="|:)([A-Z]{1,3})(\d{1,7})(?=[":])(?=[^<>]{0,200}>)')


def read_workbook(stream: IO[bytes], reading: Reading) -> Iterator[Dialogue]:
    """Read each visible sheet that has a text column, and name the others."""
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

    reading.notes.format = "workbook"
    stream.seek(0)
    sheets, merged = {}, {}
    try:
        book = CalamineWorkbook.from_filelike(stream)
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        for name in book.sheet_names:
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merged[name] = sheet.merged_cell_ranges
            except MergedCellsNotSupported:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            sheets[name] = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"It is damaged, locked or not a workbook ({error}). Save it as .xlsx or text.") from error
    headers = {name: find_header(rows, reading.columns) for name, rows in sheets.items() if rows and name not in hidden}
    wanted = [name for name, (_, _, header) in headers.items() if header_score(header, reading.columns, "text")]
    for name in (name for name, rows in sheets.items() if rows and wanted and name not in wanted):
        cause = "is hidden" if name in hidden else "has no header with a text column. Give it one to have it read"
        reading.notes.warnings.append(f"Passing over the sheet {name!r}, which {cause}.")
    for name in wanted or list(headers)[:1]:
        rows: list[list[Any]] = [
            [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
            for row in sheets[name]
        ]
        _, start, header = headers[name]
        for (top, left), (bottom, _) in merged.get(name, ()):
            if top > start and left < len(header) and not header_score([header[left]], reading.columns, "text"):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        with at(f"sheet {name!r}"):
            for dialogue in read_grid(enumerate(rows, 1), start, "row", reading):
                if len(wanted) > 1:
                    dialogue["id"] = f"{name}:{dialogue.get('id', 0)}"
                yield dialogue


def without_gaps(archive: zipfile.ZipFile) -> IO[bytes] | None:
    """A copy without empty rows and columns, of a workbook that has a far cell. Each cell before it takes memory."""
    with unpacking():
        files = {name: archive.read(name) for name in archive.namelist()}
    closed = {name: sheet for name in files if name.endswith(".xml") and (sheet := _closed_up(files[name]))}
    if not closed:
        return None
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as packed:
        for name, data in (files | closed).items():
            packed.writestr(name, data)
    return copy


def _closed_up(sheet: bytes) -> bytes | None:
    cells = _CELL.findall(sheet)
    names = sorted({column for column, _ in cells}, key=_column)
    rows, columns = sorted({int(row) for _, row in cells}), list(map(_column, names))
    if not cells or rows[-1] * columns[-1] <= 10 * len(cells) + 100_000:
        return None
    fault = f"A sheet has over {MAX_EMPTY_CELLS:,} empty cells between its filled ones. Delete what is beyond the data."
    require(len(rows) * len(columns) - len(cells) <= MAX_EMPTY_CELLS, fault)

    def moved(reference: re.Match[bytes]) -> bytes:
        letters, column = b"", bisect_left(columns, _column(reference[2])) + 1
        while column:
            column, letter = divmod(column - 1, 26)
            letters = bytes([65 + letter]) + letters
        return b"%s%s%d" % (reference[1], letters, bisect_left(rows, int(reference[3])) + 1)

    return _REFERENCE.sub(moved, sheet)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
