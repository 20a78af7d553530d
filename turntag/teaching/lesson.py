"""What a task is taught from: labelled turns among their neighbours, and texts that describe the labels."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import yaml

from turntag.data import Dialogue, Turn, as_label, as_turn, as_turns, read_dialogues, split_label, turn_values
from turntag.data.readers.columns import quoted
from turntag.data.schema import speaker_key
from turntag.data.taught import NONE, check_task_name, gold_column, gold_labels
from turntag.errors import InputError, require
from turntag.validation import check_names

logger = logging.getLogger("turntag")

MAX_LABELS = 500
_CHARACTERS = 100_000  # Unlabelled turns are read up to this much text in all, which takes a few seconds.
_FAR = 8  # A dialogue without labels ranks with the turns that are this far from a label.
_YAML = "Write each label as `refund: Asks for money back`, or with `description:` and a list of `examples:` under it."
_QUOTES = "Put a text that has punctuation such as : ? or # in quotes."


class Row(NamedTuple):
    """A turn and its part in a lesson. `labels` is empty where none are known.

    A `text` has no dialogue around it, a `description` tells of a label and is no instance of it, a `background` turn
    is taken to fit no label, and a `context` turn is read only for its neighbours' sake.
    """

    turn: Turn
    kind: Literal["turn", "text", "description", "background", "context"]
    labels: Sequence[str] = ()


@dataclass
class Lesson:
    """A task, and the excerpts of dialogues to teach it from."""

    task: str
    labels: list[str]
    multiple: bool
    allow_none: bool
    excerpts: list[list[Row]]


def read_lesson(
    task: str,
    dialogues: Any = None,
    labels: Any = None,
    *,
    multiple: bool = False,
    allow_none: bool | None = None,
    columns: Mapping[str, Any] | None = None,
    encoding: str | None = None,
) -> Lesson:
    """Read and check all the input. The arguments are those of `DialogueTaggingPipeline.teach`."""
    check_task_name(task)
    require(
        dialogues is not None or labels is not None,
        "There is nothing to teach from. Give labelled turns (--data), or descriptions of the labels (--labels).",
    )
    described = {} if labels is None else _read_descriptions(labels)
    excerpts = [[row] for rows in described.values() for row in rows]
    if dialogues is not None:
        columns = dict(columns or {})
        column = columns.pop(task, None)
        read = list(read_dialogues(dialogues, columns=columns, encoding=encoding, split="train"))
        rows = [_rows(dialogue, task, column, multiple) for dialogue in read]
        if not any(row.labels for turns in rows for row in turns):
            problem = _why_unlabelled(read, task, column)
            require(described, problem)
            logger.info("The data has no %s labels, so only its text is used.", task)
        excerpts += _near_labels(rows)

    allow_none = bool(described) if allow_none is None else allow_none
    counts = Counter(label for rows in excerpts for row in rows for label in row.labels)
    names = sorted(counts.keys() - {NONE})
    names += [NONE] if not multiple and (allow_none or NONE in counts) else []
    if multiple:
        _check_separators(names)
    _check_labels(task, names, counts, described, multiple and (allow_none or NONE in counts))
    if allow_none:
        lines = files(__package__).joinpath("background.jsonl").read_text("utf-8").splitlines()
        excerpts += [[Row(turn, "background") for turn in as_turns(json.loads(line))] for line in lines]
    return Lesson(task, names, multiple, allow_none, excerpts)


def _check_separators(names: list[str]) -> None:
    for name in names:
        parts = [part.strip() for part in re.split("[;,]", name)]
        require(
            len(parts) == 1 or set(parts).isdisjoint(names),
            f"{quoted(name)} seems to be several labels. Write them as {quoted('|'.join(parts))}.",
        )


def _check_labels(task: str, names: list[str], counts: Counter, described: Mapping, has_negatives: bool) -> None:
    require(set(names) - {NONE}, f"The task {task} has no label but none. Label some turns that are of interest.")
    require(
        len(names) > 1 or has_negatives,
        f"The task {task} has only the label {names[0]!r}. Add another, label some turns as none, or use --allow-none.",
    )
    require(
        len(names) <= MAX_LABELS,
        f"The task {task} has {len(names):,} labels, over the limit of {MAX_LABELS}. Is its column the right one?",
    )
    for name in names:
        if counts[name] == 1 and name not in described and name != NONE:
            logger.warning("Only one example has the label %s. Check its spelling, or add more.", quoted(name))


def _rows(dialogue: Dialogue, task: str, column: str | None, multiple: bool) -> list[Row]:
    """Where only some speakers' turns have labels, the task is not about the others', which are only context."""
    turns, labels = dialogue["turns"], list(map(split_label, gold_labels(dialogue, task, column)))
    for number, names in enumerate(labels):
        if len(names) > 1 and (not multiple or NONE in names):
            remedy = "Keep one" + ("" if NONE in names else ", or use --multiple (in Python, multiple=True)")
            raise InputError(f"Dialogue {dialogue['id']}, turn {number} has the labels {quoted(names)}. {remedy}.")
    speakers = [speaker_key(turn["speaker"], position) for position, turn in enumerate(turns)]
    concerned = {speaker for speaker, names in zip(speakers, labels, strict=True) if names} or set(speakers)
    kinds: list[Any] = ["turn" if speaker in concerned else "context" for speaker in speakers]
    return list(map(Row, turns, kinds, labels))


def _why_unlabelled(dialogues: list[Dialogue], task: str, column: str | None) -> str:
    names = list({name: None for dialogue in dialogues for name in dialogue.get("extras", {})})
    if column in names or (column is None and any(gold_column(dialogue, task) for dialogue in dialogues)):
        return f"The column {column or task!r} is empty. Write a label in it for a few turns of each kind."
    option = f"--column {task}=NAME (in Python, `columns`)"
    if column is None and any(any(turn_values(dialogue, task)) for dialogue in dialogues):
        return f"The column {task!r} has scores beside it, so it is taken for predictions. If it is gold, use {option}."
    remedy = f"Its other columns are {quoted(names)[1:-1]}. Name one with {option}" if names else "Add one"
    return f"The data has no column {column or task!r}. {remedy}."


def _near_labels(dialogues: list[list[Row]]) -> Iterator[list[Row]]:
    """The labelled turns, the turn before each, and as many of the nearest others as there is time for."""
    distances = [_distances(rows) for rows in dialogues]
    flat = np.concatenate(distances)
    order = flat.argsort(kind="stable")
    sizes = np.array([len(row.turn["text"]) + 10 for rows in dialogues for row in rows])
    chosen = flat <= 1
    chosen[order[sizes[order].cumsum() <= _CHARACTERS]] = True
    marks = iter(chosen)
    for rows in dialogues:
        for is_chosen, run in groupby(range(len(rows)), lambda _: next(marks)):
            start, *rest = run
            if is_chosen:  # The first turn of an excerpt lacks the turn before it.
                yield [rows[start]._replace(kind="context") if start else rows[0], *(rows[at] for at in rest)]


def _distances(rows: list[Row]) -> np.ndarray:
    """How far each turn is from a labelled one. The turn before one is at 1, and the turn after it at 1.5."""
    places, labelled = np.arange(len(rows)), np.flatnonzero([bool(row.labels) for row in rows])
    if not len(labelled):
        return _FAR + places // 16
    edges, after = np.r_[-np.inf, labelled, np.inf], np.searchsorted(labelled, places)
    return np.minimum(edges[after + 1] - places, places - edges[after] + 0.5)


def _read_descriptions(source: Any) -> dict[str, list[Row]]:
    """The rows of each label of a YAML file, or of a mapping like it."""
    place = "labels"
    if isinstance(source, str | PathLike):
        place = str(source)
        try:
            source = yaml.load(Path(source).expanduser().read_bytes(), _Loader)
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise InputError(f"{place}{line}: It is not valid YAML ({error.problem}). {_QUOTES}") from None
        except (yaml.YAMLError, RecursionError):
            raise InputError(f"{place}: It is not valid YAML. Save it as UTF-8. {_YAML}") from None
    require(isinstance(source, Mapping) and source, f"{place}: There are no labels in it. {_YAML}")
    described: dict[str, list[Row]] = {}
    for key, entry in source.items():
        name = as_label(key) or ""
        require(name and "|" not in name, f"{place}: {key!r} cannot name a label. Choose another name.")
        require(name not in described, f"{place}: The label {key!r} stands twice. Keep one.")
        if not isinstance(entry, Mapping):
            entry = {"examples" if isinstance(entry, list | tuple) else "description": entry}
        check_names(entry, ["description", "examples"], f"{place}: The label {key!r}")
        description, examples = entry.get("description") or "", entry.get("examples") or []
        require(
            isinstance(examples, list | tuple) and all(isinstance(text, str) for text in (description, *examples)),
            f"{place}: The label {key!r} is not understood. {_YAML} {_QUOTES}",
        )
        described[name] = [Row(as_turn(text), "text", [name]) for text in examples if text.strip()]
        if description.strip() or not described[name]:
            text = description.strip() or name.replace("_", " ").replace("-", " ")
            described[name].append(Row(as_turn(text), "description", [name]))
    return described


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that `no` is a word, and refuses a key that would replace an earlier one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            ((key, _),) = Counter(key.value for key, _ in node.value).most_common(1)
            raise InputError(f"{key!r} stands twice in the labels. Keep one.")
        return mapping
