"""Group a table with a row per turn into dialogues."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from turntag.data.readers.codes import CODEBOOKS
from turntag.data.readers.columns import FIELDS, Fields, find_fields, plain, predictions, quoted, remedy
from turntag.data.readers.ordering import Dialogues, in_order, threads
from turntag.data.readers.reading import Reading, at, placed
from turntag.data.readers.table import Table
from turntag.data.schema import (
    SPLITS,
    TASKS,
    Dialogue,
    Turn,
    as_label,
    as_name,
    as_text,
    as_turn,
    check_length,
    from_message,
    is_message,
)
from turntag.errors import InputError


def read_table(table: Table, reading: Reading, *, nested: bool = False) -> Iterator[Dialogue]:
    """Yield a table's dialogues as they first appear. A `nested` table is the turns of one record."""
    chosen, notes = dict(reading.columns), reading.notes
    if is_message(table.names) and not {"text", "speaker"} & chosen.keys():
        count, table = len(table.values[0]), _spoken(table)
        notes.passed["prompt or tool message"] += count - len(next(iter(table.values), ()))
    if not table.values or not table.values[0]:
        return
    fields = _fields(table, reading)
    turns = _turns(table, fields)
    if not nested and not any(turn["text"] for turn in turns):
        raise InputError(f"The text column {quoted(table.names[fields['text'][0]])} is empty. {remedy('text')}")
    keys = _keys(table, fields, guess=not nested and "dialogue_id" not in chosen)
    if keys and "dialogue_id" not in fields:
        notes.columns["dialogue_id"] = "id"
    groups: Dialogues = defaultdict(list)
    for row, key in enumerate((keys := _within_splits(table, keys)) or [None] * len(turns)):
        groups[key].append(row)
    check_length(max(map(len, groups.values())))
    ordered, order = in_order(table, fields, list(groups.values()), keyed=nested or bool(keys))
    groups = dict(zip(groups, ordered, strict=True))
    used = {field: fields.get(field, ()) for field in FIELDS} | {"order": order}
    if "reply_to" in fields and "id" in fields:
        groups, used["replies"] = threads(table, fields, groups), fields["reply_to"][:1]
    for field, indices in used.items():
        if indices:
            notes.columns[field] = ",".join(table.names[index] for index in indices)
    extras = _extras(table, fields)
    responses = table.read(fields["response"][0], as_text) if "response" in fields else ()
    ids = {table.names[index] for field in ("id", "dialogue_id") for index in fields.get(field, ())}
    for key, rows in groups.items():
        dialogue: Dialogue = {"turns": [turns[row] for row in rows], "positions": rows}
        if key is not None:
            dialogue["id"] = key
        if extras:
            dialogue["extras"] = {name: [cells[row] for row in rows] for name, cells in extras.items()}
        yield _with_responses(dialogue, responses, ids) if responses else dialogue


def _fields(table: Table, reading: Reading) -> Fields:
    """The fields that the names give, where the cells bear them out."""
    fields, chosen = dict(find_fields(table.names, reading.columns)), dict(reading.columns)
    if "text" not in fields:
        raise InputError(f"There is no text column among {quoted(list(table.names))}. {remedy('text')}")
    for label, task in predictions(table.names).items():
        if task not in fields and task not in chosen:
            doubt = f"{label!r} is taken for a model's predictions. Is it gold?"
            reading.notes.warnings.append(f"{doubt} {remedy(task, label)}")
    if "response" in fields and "response" not in chosen:
        cells = {cell.lower() for cell in table.values[fields["response"][0]] if isinstance(cell, str)}
        if not any(map(str.isalpha, "".join(cells - {"true", "false"}))):
            del fields["response"]
    name, role = table.find("name"), table.find("role")
    if "speaker" not in chosen and name is not None and fields.get("speaker") == (role,):
        names, roles = table.named("name", as_name), table.named("role", as_name)
        if all(names) and len(set(names)) == len(set(zip(names, roles, strict=True))):  # Else it names the dialogue.
            fields["speaker"] = (name,)
    return fields


def _with_responses(dialogue: Dialogue, responses: Sequence[str], ids: set[str]) -> Dialogue:
    """Make two turns of each row that has a response. Of its other columns, only the `ids` go with the second."""
    turns, rows, extras = dialogue["turns"], dialogue["positions"], dialogue.get("extras", {})
    halves = [(index, reply) for index, row in enumerate(rows) for reply in range(1 + bool(responses[row]))]
    for turn in turns:
        turn["speaker"] = turn["speaker"] or "user"
    replies = [as_turn({"speaker": "assistant", "text": responses[row]}) for row in rows]
    dialogue["turns"] = [(replies if reply else turns)[index] for index, reply in halves]
    dialogue["positions"] = [2 * rows[index] + reply for index, reply in halves]
    for name, cells in extras.items():
        extras[name] = [None if reply and name not in ids else cells[index] for index, reply in halves]
    return dialogue


def _spoken(table: Table) -> Table:
    """The rows of a chat log that are turns."""
    messages = {}
    roles = table.values[table.names.index("role")] if "role" in table.names else ()
    prompts = any(str(role).lower() in ("user", "assistant", "human") for role in roles)
    for row, cells in enumerate(zip(*table.values, strict=True)):
        with at(table.place(row)):
            messages[row] = from_message(dict(zip(table.names, cells, strict=True)), prompts)
    rows = [row for row, message in messages.items() if message]
    return Table.from_records(list(filter(None, messages.values())), lambda row: table.place(rows[row]))


def _turns(table: Table, fields: Fields) -> list[Turn]:
    texts = table.read(fields["text"][0], as_text)
    unknown = [None] * len(texts)
    speakers = table.read(fields["speaker"][0], as_name) if "speaker" in fields else unknown
    labels = {task: table.read(fields[task][0], as_label) if task in fields else unknown for task in TASKS}
    codebook = CODEBOOKS.get(frozenset(table.names))
    if codebook and all(codebook[task].keys() >= set(labels[task]) for task in TASKS if task in fields):
        labels = {task: [codebook[task].get(code or "") for code in labels[task]] for task in TASKS}
    return [
        {"speaker": speaker, "text": text, "act": act, "sentiment": sentiment}
        for speaker, text, act, sentiment in zip(speakers, texts, labels["act"], labels["sentiment"], strict=True)
    ]


def _keys(table: Table, fields: Fields, guess: bool) -> Sequence[str] | None:
    """Each row's dialogue. Where nothing better is found, a plain `id` that most texts share with another will do."""
    if "dialogue_id" not in fields:
        ids = table.named("id", as_name) if guess else []
        if not all(ids) or len(set(ids)) == len(ids):
            return None
        sizes = Counter(key for key, _ in set(zip(ids, table.read(fields["text"][0], as_text), strict=True)))
        return ids if 2 * sum(size for size in sizes.values() if size > 1) > sizes.total() else None
    parts = [_filled(table, column) for column in fields["dialogue_id"]]
    if len(parts) == 1:
        return parts[0] if any(parts[0]) else None
    return ["/".join((part or "").replace("/", r"\/") for part in key) for key in zip(*parts, strict=True)]


def _within_splits(table: Table, keys: Sequence[str] | None) -> Sequence[str] | None:
    """Keep each dialogue within one split. Where splits share ids, an id starts with its split."""
    splits = table.named("split", as_label)
    if SPLITS.keys().isdisjoint(splits) or len(set(splits)) == 1:
        return keys
    if keys is None:
        return [split or "" for split in splits]
    pairs = list(zip(splits, keys, strict=True))
    shared = len({pair for pair in pairs if pair[0]}) > len({key for split, key in pairs if split})
    return [f"{split}/{key}" for split, key in pairs] if shared else keys


def _filled(table: Table, column: int) -> Sequence[str]:
    """A key column. One that names each dialogue on its first row alone, as merged cells do, is filled downwards."""
    keys = table.read(column, as_name)
    if all(keys) or not any(keys):
        return keys
    given = list(filter(None, keys))
    if keys[0] is None or len(set(given)) < len(given):
        fault = f"{quoted(table.names[column])} is empty, so the row's dialogue is unknown. Fill it in."
        raise placed(table.place(keys.index(None)), fault)
    return list(accumulate(keys, lambda above, key: key or above))


def _extras(table: Table, fields: Fields) -> dict[str, Sequence[Any]]:
    """The columns that a tagged turn does not already show, under distinct names."""
    shown = {fields[field][0] for field in ("text", "response", "speaker", *TASKS) if field in fields}
    if len(key := fields.get("dialogue_id", ())) == 1 and plain(table.names[key[0]]) == "dialogueid":
        shown.add(key[0])
    extras: dict[str, Sequence[Any]] = {}
    for column, (name, cells) in enumerate(zip(table.names, table.values, strict=True)):
        if column not in shown and (name or any(cell != "" for cell in cells)):
            extras[name if name and name not in extras else f"{name or 'column'}_{column + 1}"] = cells
    return extras
