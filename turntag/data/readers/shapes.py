"""Read a record that holds one dialogue, as a list of turns, as parallel lists, or as segments of speech."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from turntag.data.readers.captions import read_segments
from turntag.data.readers.columns import Columns, find_fields, header_score, only, plain, quoted
from turntag.data.readers.grouping import read_table
from turntag.data.readers.reading import Reading, placed
from turntag.data.readers.table import Table
from turntag.data.schema import TASKS, Dialogue, as_name, check_length
from turntag.errors import InputError

_TURN_LISTS = ["turns", "messages", "conversations", "conversation", "dialogue", "dialog", "utterances", "segments"]
# These hold a record's turns only if it has no text of its own.
_LESSER_LISTS = ["texts", "text", "utterance", "chat", "comments", "transcript", "contents", "items"]
_REPEATED_CHARACTERS = 1000
_PLURALS = {"acts": "act", "sentiments": "sentiment", "emotions": "emotion", "speakers": "speaker", "roles": "role"}
# Keys that explain why a turn has no text.
_TEXTLESS = re.compile(r"tool_calls|function_call|attachment|audio|file|image|media|photo|sticker|video")


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def turns_key(record: Mapping[str, Any], columns: Columns) -> str | None:
    """The key of a record's turns: a list, or an object of parallel lists."""
    lists = {
        plain(str(name)): name
        for name, value in record.items()
        if is_list(value) or (isinstance(value, Mapping) and value and all(map(is_list, value.values())))
    }
    chosen = [plain(name) for name in dict(columns).get("text", ())]
    name = next((name for name in chosen + _TURN_LISTS + _LESSER_LISTS if name in lists), None)
    if name in _LESSER_LISTS and name not in chosen:
        strings = [str(key) for key, value in record.items() if isinstance(value, str)]
        return None if header_score(strings, columns, "text") else lists[name]
    return lists.get(name or "")


def read_dialogue(record: Any, reading: Reading) -> Iterator[Dialogue]:
    """Read a record's turns by their shape, and give them its id and its other fields."""
    record = {"turns": record} if is_list(record) else record
    if not isinstance(record, Mapping) or (key := turns_key(record, reading.columns)) is None:
        raise InputError('There is no list of turns. A dialogue looks like {"turns": [{"text": "Hi"}]}.')
    turns, rest = record[key], _flat({name: value for name, value in record.items() if name != key})
    check_length(len(turns))
    columns, name = reading.columns, None
    # The user's column for the dialogue is one of the record's fields, or else one of its turns'.
    if not (chosen := dict(columns).get("dialogue_id")) or plain(chosen[0].split(",")[0]) in map(plain, rest):
        name = _id(rest, columns)
        others = tuple(own for own in columns if own[0] != "dialogue_id")
        reading = reading._replace(columns=others) if chosen else reading
    for dialogue in _read_turns(str(key), turns, rest, reading):
        if name is not None:
            dialogue["id"] = name if dialogue.get("id", name) == name else f"{name}/{dialogue['id']}"
        extras = dialogue.get("extras", {})
        if shared := {f"dialogue.{key}" if key in extras else key: value for key, value in rest.items()}:
            dialogue["extras"] = extras | {key: _spread(value, dialogue) for key, value in shared.items()}
        yield dialogue


def _read_turns(key: str, turns: Any, rest: dict[str, Any], reading: Reading) -> Iterator[Dialogue]:
    """Read a record's turns by their shape, and take the fields that this uses out of the record's others."""
    if isinstance(turns, Mapping) or not any(isinstance(turn, Mapping) for turn in turns):
        return _read_lists(key, turns, rest, reading)
    table = turn_table(turns, "turn {}".format, reading.columns)
    # Labelled segments stay apart, since a joined one could keep only one of their labels.
    if key != "segments" or dict(reading.columns).get("text") or header_score(table.names, reading.columns, *TASKS):
        return read_table(table, reading, nested=True)
    for repeat in ("text", "word_segments", "words"):
        rest.pop(repeat, None)
    return read_segments(table)


def _read_lists(key: str, turns: Any, rest: dict[str, Any], reading: Reading) -> Iterator[Dialogue]:
    """Make a table of the lists that are as long as the texts. The others stay among the dialogue's fields."""
    lists = {name: rest.pop(name) for name in list(rest) if is_list(rest[name])}
    if isinstance(turns, Mapping):
        lists |= turns
    else:
        lists = {key: turns} | lists
        reading = reading._replace(columns=tuple((dict(reading.columns) | {"text": (key,)}).items()))
    chosen = {plain(name) for _, names in reading.columns for name in names}
    names = tuple(name if plain(name) in chosen else _PLURALS.get(plain(name), name) for name in map(str, lists))
    fields, values = find_fields(names, reading.columns), list(lists.values())
    count = len(values[fields.get("text", (0,))[0]])
    needed = {fields[field][0] for field in ("speaker", *TASKS) if field in fields}
    for index, (name, cells) in enumerate(zip(names, values, strict=True)):
        if len(cells) != count and index in needed:
            raise InputError(f"There are {count} turns but {len(cells)} values in {name!r}. Give one for each turn.")
        if len(cells) != count:
            rest[name] = cells
    kept = [index for index, cells in enumerate(values) if len(cells) == count]
    table = Table(tuple(names[index] for index in kept), [values[index] for index in kept], "turn {}".format)
    return read_table(table, reading, nested=True)


def turn_table(turns: Iterable[Any], place: Callable[[int], str], columns: Columns) -> Table:
    """Make a table of turns. One that lacks the others' text key is refused, since its text may be under another."""
    records = []
    for index, turn in enumerate(turns):
        if not isinstance(turn, str | Mapping):
            raise placed(place(index), f'Found {quoted(turn)} for a turn. Give "Hi" or {{"text": "Hi"}}.')
        records.append({"text": turn} if isinstance(turn, str) else _flat(turn))
    table = Table.from_records(records, place)
    if any(len(record) < len(table.names) for record in records):
        keys = [key for key in table.names if key in ("text", "content")][:1]
        keys = keys or [table.names[i] for i in find_fields(table.names, only(columns, "text")).get("text", ())]
        for index, record in enumerate(records if keys else ()):
            item = "role" in table.names and "role" not in record and "type" in record  # Of OpenAI's Responses.
            if keys[0] not in record and not item and not any(map(_TEXTLESS.match, record)):
                raise placed(place(index), f"There is no {keys[0]!r} among {quoted(list(record))}. Add it.")
    return table


def _spread(value: Any, dialogue: Dialogue) -> list[Any]:
    """A dialogue's field for each turn. A long one goes with the first alone, to keep the output linear."""
    return [value] + [value if len(str(value)) <= _REPEATED_CHARACTERS else None] * (len(dialogue["turns"]) - 1)


def _id(rest: dict[str, Any], columns: Columns) -> str | None:
    """A record's id, which leaves its other fields if the output's `dialogue_id` says the same."""
    if not dict(columns).get("dialogue_id") and "id" in rest:
        return as_name(rest.pop("id"))
    names = tuple(rest)
    fields = find_fields(names, only(columns, "dialogue_id"))
    keys = [names[index] for index in fields.get("dialogue_id") or fields.get("id", ())]
    name = "/".join(as_name(rest[key]) or "" for key in keys)
    if len(keys) == 1 and plain(keys[0]) in ("id", "dialogueid"):
        del rest[keys[0]]
    return name or None


def _flat(record: Mapping[Any, Any]) -> dict[str, Any]:
    """Lift an inner object's fields, as `author.name` or ConvoKit's `meta.score`."""
    flat = {}
    for name, value in record.items():
        if type(value) is dict:
            flat.update({f"{name}.{key}": inner for key, inner in value.items()})
        else:
            flat[str(name)] = value
    return flat
