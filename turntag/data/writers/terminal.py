"""Tables for people to read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from turntag.data.schema import TASKS
from turntag.data.tagged import tasks_of
from turntag.data.writers.rows import Results, Row, dialogue_rows

# Control characters, line separators, marks that turn the direction of text, and lone surrogates.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_WIDEST_CELL = 40
_NARROWEST_TEXT = 30


def printable(text: str) -> str:
    """Spell out what a terminal would obey, so that an escape shows as `\\x1b` and a line break as `\\n`."""
    return UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def dialogue_tables(results: Results, width: int | None) -> Iterator[str]:
    """A table for each dialogue, in the order of speaking. Texts wrap at `width`, if there is one."""
    for number, (dialogue, tagged) in enumerate(results):
        rows = dialogue_rows(dialogue, tagged, number)
        title = printable(f"dialogue {dialogue.get('id', number)}")
        shown = [_shown(row, tasks_of(turn)) for row, turn in zip(rows, tagged, strict=True)]
        yield "\n" * (number > 0) + title + "\n" + "".join(table(shown, width))


def table(rows: Sequence[Row], width: int | None) -> Iterator[str]:
    """The lines of a table whose last column wraps."""
    names = list({name: None for row in rows for name in row})
    if not names:
        return
    lines = [list(map(_cell, names)), *([_cell(row.get(name)) for name in names] for row in rows)]
    widths = [min(max(_width(line[column]) for line in lines), _WIDEST_CELL) for column in range(len(names) - 1)]
    margin = sum(widths) + 2 * len(widths)
    # Where the other columns leave too little room, the text goes under them.
    below = (
        width is not None
        and width - margin < _NARROWEST_TEXT
        and any(margin + _width(line[-1]) > width for line in lines)
    )
    indent = "\n" + " " * (6 if below else margin)
    for *cells, text in lines:
        start = "".join(
            cell + " " * max(size - _width(cell), 0) + "  " for cell, size in zip(cells, widths, strict=True)
        )
        text = indent.join(_wrap(text, width - len(indent) + 1) if width else [text])
        yield (start.rstrip() + indent + text if below else start + text).rstrip() + "\n"


def _shown(row: Row, predicted: Sequence[str]) -> Row:
    shown = {name: row[name] for name in ("turn", "sentence", "time", "speaker") if name in row}
    for task in dict.fromkeys([*TASKS, *predicted]):
        if task in predicted:
            labels, scores = row[task], row[f"{task}_score"]
            pairs = zip(labels, scores, strict=True) if isinstance(labels, list) else [(labels, scores)]
            shown[task] = ", ".join(f"{label} {score:.2f}" for label, score in pairs)
        if f"gold_{task}" in row:
            shown[f"gold {task}"] = row[f"gold_{task}"]
        for label, probability in row.get(f"{task}_probabilities", {}).items():
            shown[f"{task}:{label}"] = probability
    return shown | {"text": row["text"]}


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else printable(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def _wrap(text: str, room: int) -> Iterable[str]:
    room = max(room // 2 if _width(text) > len(text) * 1.2 else room, 10)
    return (match[0].rstrip() for match in re.finditer(rf".{{1,{room}}}(?: +|$)|.{{{room}}}", text))
