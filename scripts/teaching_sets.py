"""Label sets that no bundled model was trained on, as dialogues whose turns have a `label`."""

import csv
import os
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Turns = list[dict[str, Any]]
DESCRIPTIONS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
PIECE = 50  # Meetings and lessons are cut into dialogues of this many turns.


def _path(name: str) -> Path:
    return Path(os.environ["TURNTAG_CORPORA"], name)


def _table(name: str) -> list[dict[str, str]]:
    with _path(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _turn(speaker: Any, text: Any, label: Any) -> dict[str, Any]:
    return {"speaker": str(speaker), "text": str(text).strip(), "label": label}


def _pieces(turns: Turns) -> Iterator[Turns]:
    return (turns[start : start + PIECE] for start in range(0, len(turns), PIECE))


def esconv() -> Iterator[Turns]:
    """Each line is a supporter's turn after the few before it. They are joined again by their numbers."""
    turns: dict[int, dict[str, Any]] = {}
    for line in _path("development/esconv/devWithStrategy_short.tsv").read_text("utf-8").splitlines():
        parts = [re.match(r"\s*\S+ (\d) (\d+) (?:\[(.*?)\])?(.*)", part) for part in line.split(" EOS")]
        window = {int(part[2]): _turn(part[1], part[4], part[3] and part[3].lower()) for part in parts if part}
        if turns and max(window) <= max(turns):
            yield list(turns.values())
            turns = {}
        turns |= window
    yield list(turns.values())


def talkmoves() -> Iterator[Turns]:
    """Each row is a teacher's sentence, with the pupil's that came just before it, if one did."""
    turns, names = [], list(DESCRIPTIONS["talkmoves"])
    for row in _table("development/talkmoves/test_teacher.tsv"):
        turns += [_turn("pupil", row["text_a"], None)] if row["text_a"] else []
        turns.append(_turn("teacher", row["text_b"], names[int(float(row["labels"]))]))
    return _pieces(turns)


def mrda() -> Iterator[Turns]:
    codes = ["s", "b", "fh", "bk", "aa", "df", "e", "%", "fg", "rt", "cs", "ba"]
    names = dict(zip(codes, DESCRIPTIONS["mrda"], strict=True))
    for path in sorted(_path("mrda/val").iterdir()):
        rows = [line.split("|") for line in path.read_text("utf-8").splitlines()]
        yield from _pieces([_turn(row[0], row[1], names.get(row[-1])) for row in rows])


def multidogo(domain: str = "finance") -> Iterator[Turns]:
    dialogues = defaultdict(list)
    for row in _table(f"open/multidogo/{domain}/test.tsv") + _table(f"open/multidogo/{domain}/dev.tsv"):
        if row["intent"]:
            dialogues[row["conversationId"]].append(_turn("customer", row["utterance"], row["intent"]))
    return iter(dialogues.values())


def airline() -> Iterator[Turns]:
    return multidogo("airline")


def persuasion() -> Iterator[Turns]:
    from python_calamine import CalamineWorkbook

    dialogues = defaultdict(list)
    workbook = CalamineWorkbook.from_path(_path("open/persuasion/300_dialog.xlsx"))
    for _, name, side, _, text, label, *_ in workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()[1:]:
        dialogues[name].append(_turn(side, text, label))
    return iter(dialogues.values())


# Each set, and the turns in its sample.
SETS = {esconv: 3000, talkmoves: 7000, mrda: 4500, multidogo: 4500, persuasion: 3600, airline: 4500}


def halves(name: str) -> tuple[list[Turns], list[Turns]]:
    """A seeded sample of a set's dialogues, in two halves: one to draw examples from, and one to score on."""
    read = next(read for read in SETS if read.__name__ == name)
    dialogues, sample, size = list(read()), [], Counter[str]()
    random.Random(0).shuffle(dialogues)
    while dialogues and size.total() < SETS[read]:
        turns = dialogues.pop()
        sample.append([turn if turn["label"] in DESCRIPTIONS[name] else turn | {"label": None} for turn in turns])
        size.update(turn["label"] for turn in turns)
    return sample[::2], sample[1::2]
