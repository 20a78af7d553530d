"""Read records, as JSON, Parquet, frames and Python give them: a dialogue each, a turn each, or another program's."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from turntag.data.readers.columns import Columns, quoted
from turntag.data.readers.exports import LISTS, Export, convert, find_export
from turntag.data.readers.grouping import read_table
from turntag.data.readers.paths import find
from turntag.data.readers.reading import Reading, at
from turntag.data.readers.shapes import is_list, read_dialogue, turn_table, turns_key
from turntag.data.readers.traces import is_trace, read_traces
from turntag.data.schema import Dialogue, is_message
from turntag.errors import InputError

_SAMPLE = 20  # An export may open with a few empty chats.


def read_document(document: Any, reading: Reading) -> Iterator[Dialogue]:
    """Read one JSON value: a dialogue, a list of dialogues or of turns, or an object around such a list."""
    records = _records(document, reading.columns) if isinstance(document, Mapping) else document
    if not is_list(records):
        raise InputError(f"Found {quoted(document)} where a dialogue or a list of them belongs.")
    return read_records(((f"item {n}", item) for n, item in enumerate(records, 1)), reading, records[1:_SAMPLE])


def read_records(
    records: Iterable[tuple[str, Any]], reading: Reading, sample: Iterable[Any] = ()
) -> Iterator[Dialogue]:
    """Read `(place, record)` pairs. The first, with any sample of the others, tells what they are. Dialogues stream."""
    records = iter(records)
    if (first := next(records, None)) is None:
        return
    records, free = chain([first], records), "text" not in dict(reading.columns)
    if free and (export := find_export([first[1], *sample])):
        yield from _read_export(export, records, reading)
    elif free and any(map(is_trace, [first[1], *sample])):
        reading.notes.format = "traces"
        yield from _read_dialogues(read_traces(records, reading.notes), reading.unless_chosen(order=()))
    elif _is_dialogue(first[1], reading.columns):
        yield from _read_dialogues(records, reading)
    else:
        places, turns = zip(*records, strict=True)
        key = "chunks" if len(find(turns[0], "timestamp")) == 2 else "messages"
        if free and (export := find_export([{key: list(turns[:_SAMPLE])}])) and export.name in ("Slack", "Whisper"):
            yield from _read_export(export, [("the list", {key: list(turns)})], reading)
        else:
            yield from read_table(turn_table(turns, places.__getitem__, reading.columns), reading)


def _read_dialogues(records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[Dialogue]:
    for place, record in records:
        with at(place):
            yield from read_dialogue(record, reading)


def _read_export(export: Export, records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[Dialogue]:
    reading.notes.format = export.name
    own = reading.unless_chosen(order=(), response=(), dialogue_id=())
    own = own.unless_chosen(sentiment=()) if export.predicts or export.end else own
    for place, record in records:
        with at(place):
            converted = convert(find_export([record]) or export, record, reading.notes)
            dialogues = list(read_dialogue(converted, own if export.end else own.unless_chosen(text=("text",))))
        reading.notes.passed["empty dialogue"] += not dialogues
        reading.notes.columns.clear()
        yield from dialogues


def _records(document: Mapping[str, Any], columns: Columns) -> Any:
    """The list that an object is wrapped around, or else the object as the only record."""
    if find_export([document]) or is_trace(document):
        return [document]
    if find_export((inner := find(document, LISTS))[:_SAMPLE]) or any(map(is_trace, inner[:_SAMPLE])):
        return inner
    key = turns_key(document, columns)
    lists = [name for name, items in document.items() if is_list(items) and items and _is_record(items[0])]
    if key is None and len(lists) == 1 and not is_message(document):
        return document[lists[0]]
    if key in lists and key != "turns" and _is_dialogue(document[key][0], columns):
        return document[key]
    return [document]


def _is_record(value: Any) -> bool:
    return isinstance(value, Mapping) or is_list(value)


def _is_dialogue(record: Any, columns: Columns) -> bool:
    return is_list(record) or (isinstance(record, Mapping) and turns_key(record, columns) is not None)
