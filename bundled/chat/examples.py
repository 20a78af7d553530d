"""Our labelled dialogues, and the open corpora under a teacher's labels, as arrays of probabilities."""

import csv
import json
import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bundled.chat.corpora import CORPORA, Turn
from turntag.data import split_label

HERE = Path(__file__).parent
ACTS = [
    *("acknowledgement", "agreement", "answer", "apology", "commitment", "disagreement", "exclamation", "farewell"),
    *("greeting", "offer", "open_question", "performative", "request", "statement", "suggestion", "sympathy"),
    *("thanking", "yes_no_question"),
]
SENTIMENTS = ["negative", "neutral", "positive"]
MARKS = ["deciding", "repeats", "asks_for_person", "refused", "no_answer", "leaves"]
SIGNALS = ["risk", "customer", *MARKS]
# Readers disagree on whether a calm report of trouble shows disappointment, so it is trained with these probabilities.
TROUBLE = {"reported": [0.08, 0.92, 0], "blocked": [0.45, 0.55, 0], "persists": [0.8, 0.2, 0]}
SCALE = 63  # A teacher's probabilities are stored as multiples of 1 / SCALE.


class Example(NamedTuple):
    """A dialogue with a row of probabilities for each turn. An unknown act or sentiment is all 0, a signal -1."""

    speakers: list[str | None]
    texts: list[str]
    act: np.ndarray
    sentiment: np.ndarray
    signals: np.ndarray
    support: np.ndarray  # Whether each turn is the customer's in a support conversation.

    @property
    def turns(self) -> list[Turn]:
        return [{"speaker": speaker, "text": text} for speaker, text in zip(self.speakers, self.texts, strict=True)]


@cache
def corpus(name: str) -> dict[str, list[Turn]]:
    return {key: turns for key, turns in CORPORA[name]() if turns}


def is_held_out(source: str, name: str) -> bool:
    """A tenth of the dialogues. A meeting's parts stay together, as do a dialogue and its translation."""
    if name.startswith("twins/"):  # Each is nearly the same as its neighbour.
        return False
    return zlib.crc32((name.partition("/")[0] if source == "ami" else name).encode()) % 10 == 0


def is_english(dialogue: dict[str, Any]) -> bool:
    source, name = dialogue["source"], dialogue["id"]
    if source in ("dbdc3", "xed"):
        return name.startswith("en/")
    return source != "multiwoz-zh" and dialogue.get("language", "en") == "en"


def read_labels(path: Path) -> dict[tuple[str, str], list[dict[str, str]]]:
    dialogues = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            dialogues[row["corpus"], row["dialogue"]].append(row)
    return dialogues


@cache
def labelled() -> list[dict[str, Any]]:
    """Every dialogue that we labelled, with its `source`: a corpus's name, or `written`."""
    dialogues = [
        json.loads(line) | {"source": "written"}
        for path in sorted(HERE.glob("written/*.jsonl"))
        for line in path.read_bytes().splitlines()
    ]
    for path in sorted(HERE.glob("labels/part*.csv")):
        for (source, name), rows in read_labels(path).items():
            for version in (source, "multiwoz-zh") if source == "multiwoz" else (source,):
                turns = [
                    turn | {"act": row["act"], "sentiment": row["sentiment"], "marks": row["marks"].split()}
                    for turn, row in zip(corpus(version)[name], rows, strict=True)
                ]
                dialogues.append({"source": version, "id": name, "rating": int(rows[0]["rating"] or 0), "turns": turns})
    return dialogues


def held_out() -> list[dict[str, Any]]:
    """The development dialogues, less any that repeat a long turn of a training one, as overlapping excerpts do."""

    def long_texts(dialogue: dict[str, Any]) -> set[str]:
        return {turn["text"] for turn in dialogue["turns"] if len(turn["text"]) > 60 and turn["speaker"] != "agent"}

    trained = {text for d in labelled() if not is_held_out(d["source"], d["id"]) for text in long_texts(d)}
    held = [d for d in labelled() if is_held_out(d["source"], d["id"]) and d["source"] != "multiwoz-zh"]
    return [dialogue for dialogue in held if trained.isdisjoint(long_texts(dialogue))]


def as_example(turns: list[Turn], rating: int | None = None, kind: str | None = None) -> Example:
    def allowed(task: str, names: list[str]) -> np.ndarray:
        return np.array([[name in split_label(turn.get(task)) for name in names] for turn in turns], dtype=np.float32)

    signals = np.full((len(turns), len(SIGNALS)), -1, dtype=np.float32)
    for row, turn in zip(signals, turns if rating else (), strict=False):
        row[:] = (5 - rating) / 4, turn["speaker"] == "customer", *(mark in turn.get("marks", ()) for mark in MARKS)
    speakers, texts = ([turn[field] for turn in turns] for field in ("speaker", "text"))
    sentiment = allowed("sentiment", SENTIMENTS)
    for row, turn in zip(sentiment, turns, strict=True):
        row[:] = TROUBLE.get(turn.get("trouble"), row)
    support = np.array([bool(rating) and kind == "support" and speaker == "customer" for speaker in speakers])
    return Example(speakers, texts, allowed("act", ACTS), sentiment, signals, support)


def training_examples(teacher_labels: Path | None, english: bool = False) -> dict[str, list[Example]]:
    """By source: our own labels as `labelled` and `written`, and the rest of each corpus under its name.

    That rest has the teacher's labels as far as they go. With no teacher it has only the corpus's own sentiments.
    """
    sources, ours = defaultdict(list), {(dialogue["source"], dialogue["id"]) for dialogue in labelled()}
    for dialogue in labelled():
        if not is_held_out(dialogue["source"], dialogue["id"]) and (is_english(dialogue) or not english):
            source = "written" if dialogue["source"] == "written" else "labelled"
            sources[source].append(as_example(dialogue["turns"], dialogue.get("rating"), dialogue.get("kind")))
    taught = dict(np.load(teacher_labels)) if teacher_labels else {}
    for source in {"goemotions", "dynasent", *taught}:
        rows, stop = taught.get(source, ()), 0
        for name, turns in corpus(source).items():
            stop += len(turns)
            if (source, name) in ours or is_held_out(source, name):
                continue
            if english and not is_english({"source": source, "id": name}):
                continue
            if stop <= len(rows):
                act, sentiment = np.split(rows[stop - len(turns) : stop] / np.float32(SCALE), [len(ACTS)], axis=1)
                sources[source].append(as_example(turns)._replace(act=act, sentiment=sentiment))
            elif not taught and turns[0]["sentiment"]:
                sources[source].append(as_example(turns))
    return sources
