"""Read JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from turntag.data.readers.reading import Reading, placed
from turntag.data.readers.records import read_document, read_records
from turntag.data.schema import Dialogue
from turntag.errors import InputError

MAX_NESTING = 100


def read_json(lines: Iterable[str], reading: Reading) -> Iterator[Dialogue]:
    """Read a value a line, lazily, if the first line is a complete value, and otherwise a single value."""
    reading.notes.format = "JSON"
    numbered = enumerate(lines, 1)
    filled = ((number, line) for number, line in numbered if not line.isspace())
    start, first = next(filled, (1, ""))
    try:
        value = parse_json(first, start)
    except InputError:
        return read_document(parse_json("".join(chain([first], (line for _, line in numbered))), start), reading)
    if not (second := list(islice(filled, 1))):
        return read_document(value, reading)
    reading.notes.format = "JSON Lines"
    rest = ((f"line {number}", parse_json(line, number)) for number, line in chain(second, filled))
    return read_records(chain([(f"line {start}", value)], rest), reading)


def parse_json(text: str, line: int) -> Any:
    too_deep = f"The JSON is nested beyond the limit of {MAX_NESTING} levels. Flatten it."
    try:
        value = json.loads(text.rstrip().lstrip("\ufeff"), strict=False)
    except json.JSONDecodeError as error:
        fault = f"The JSON is broken or cut off ({error.msg.removesuffix(' at')}). Correct it, or export it again."
        raise placed(f"line {line + error.lineno - 1}, column {error.colno}", fault) from None
    except ValueError:
        raise placed(f"line {line}", "A number has too many digits. Put it in quotes.") from None
    except RecursionError:
        raise placed(f"line {line}", too_deep) from None
    if text.count("[") + text.count("{") > MAX_NESTING and _too_deep(value):
        raise placed(f"line {line}", too_deep)
    return value


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_NESTING):
        inner = chain.from_iterable(item.values() if isinstance(item, dict) else item for item in level)
        level = [item for item in inner if isinstance(item, list | dict)]
    return bool(level)
