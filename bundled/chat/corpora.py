"""The open corpora that `chat` learns from, each as dialogues with stable ids. NOTICE gives their credit and terms.

They are read from `open/` in the folder that TURNTAG_CORPORA names. A turn has its corpus's label, if that maps.
"""

import csv
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

Turn = dict[str, Any]
Corpus = Iterator[tuple[str, list[Turn]]]

AMI_ACTS = {
    "bck": "acknowledgement|agreement",
    "inf": "statement|answer|commitment|agreement|disagreement",
    "sug": "suggestion|request|statement",
    "off": "offer|commitment",
    "und": "acknowledgement|agreement|exclamation",
    **dict.fromkeys(["el.inf", "el.ass", "el.sug", "el.und"], "yes_no_question|open_question|request"),
}
EMOTIONS = {
    **dict.fromkeys(
        ["admiration", "amusement", "excitement", "gratitude", "joy", "love", "pride", "relief"], "positive"
    ),
    **dict.fromkeys(["anger", "annoyance", "disappointment", "disgust", "grief", "sadness"], "negative"),
}
MEETING_PART = 40  # Turns.


def _path(name: str) -> Path:
    return Path(os.environ["TURNTAG_CORPORA"], "open", name)


def _json(name: str) -> Any:
    return json.loads(_path(name).read_bytes())


def _lines(name: str) -> list[str]:
    return _path(name).read_text("utf-8").rstrip("\n").split("\n")


def _rows(name: str, **dialect: Any) -> Iterator[dict[str, str]]:
    with _path(name).open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, **dialect)


def _turn(speaker: str, text: str, **labels: str | None) -> Turn:
    return {"speaker": speaker, "text": " ".join(text.split()), **labels}


def ami() -> Corpus:
    for meeting in map(json.loads, _lines("ami/ami.jsonl")):
        turns = [_turn(t["speaker"], t["text"], act=AMI_ACTS.get(t["act"])) for t in meeting["turns"] if t["text"]]
        for start in range(0, len(turns), MEETING_PART):
            yield f"{meeting['id']}/{start}", turns[start : start + MEETING_PART]


def multiwoz(folder: str = "multiwoz") -> Corpus:
    for split in ("val", "test"):
        with ZipFile(_path(f"multiwoz/{folder}/{split}.json.zip")) as archive:
            for name, dialogue in json.loads(archive.read(f"{split}.json")).items():
                log = enumerate(dialogue["log"])
                yield name, [_turn(("customer", "agent")[number % 2], turn["text"]) for number, turn in log]


def multidogo() -> Corpus:
    for domain in ("airline", "fastfood", "finance", "insurance", "media", "software"):
        dialogues = defaultdict(list)
        for row in _rows(f"multidogo/{domain}/train.tsv", delimiter="\t"):
            dialogues[row["conversationId"]].append(_turn("customer", row["utterance"]))
        yield from dialogues.items()


def persuasion() -> Corpus:
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_path(_path("persuasion/300_dialog.xlsx"))
    dialogues = defaultdict(list)
    for _, name, side, _, text, *_ in workbook.get_sheet_by_index(0).to_python()[1:]:
        dialogues[name].append(_turn("AB"[int(side)], str(text)))
    yield from dialogues.items()


def casino() -> Corpus:
    for split in ("train", "valid", "test"):
        for dialogue in _json(f"casino/casino_{split}.json"):
            said = [turn for turn in dialogue["chat_logs"] if not turn["task_data"]]  # The rest are button presses.
            yield str(dialogue["dialogue_id"]), [_turn("AB"[t["id"].endswith("2")], t["text"]) for t in said]


def molweni() -> Corpus:
    for split in ("dev", "test"):
        for number, dialogue in enumerate(_json(f"molweni/{split}.json")):
            yield f"{split}/{number}", [_turn(turn["speaker"], turn["text"]) for turn in dialogue["edus"]]


def convabuse() -> Corpus:
    speakers = {"prev_agent": "agent", "prev_user": "customer", "agent": "agent", "user": "customer"}
    for split in ("train", "valid", "test"):
        for number, row in enumerate(_rows(f"convabuse/2_splits/ConvAbuseEMNLP{split}.csv")):
            yield f"{split}/{number}", [_turn(who, row[key]) for key, who in speakers.items() if row[key].strip("_ ")]


def dbdc3() -> Corpus:
    with ZipFile(_path("dbdc3/DBDC3.zip")) as archive:
        for name in sorted(archive.namelist()):
            if name.startswith("DBDC3/dbdc3_revised/") and name.endswith(".json"):
                turns = json.loads(archive.read(name))["turns"]
                said = [_turn("customer" if t["speaker"] == "U" else "agent", t["utterance"]) for t in turns]
                yield f"{name.split('/')[2]}/{Path(name).name.split('.')[0]}", said


def premo() -> Corpus:
    for number, comment in enumerate(_json("premo/dataset.json")):
        yield str(number), [_turn("A", comment["raw_message"])]


def goemotions() -> Corpus:
    names = _lines("goemotions/original/labels.txt")
    for split in ("train", "dev", "test"):
        for text, emotions, name in (line.split("\t") for line in _lines(f"goemotions/original/{split}.tsv")):
            signs = {EMOTIONS.get(names[int(index)]) for index in emotions.split(",")}
            yield name, [_turn("A", text, sentiment=signs.pop() if len(signs) == 1 else None)]


def dynasent() -> Corpus:
    for split in ("val", "test"):
        for number, row in enumerate(map(json.loads, _lines(f"dynasent/{split}.jsonl"))):
            yield f"{split}/{number}", [_turn("A", row["sentence"], sentiment=row["label"])]


def xed() -> Corpus:
    """Subtitle lines in about 40 languages. Their emotions are of the scene more than the speaker, so are left out."""
    for path in sorted(_path("xed/Projections").glob("*.tsv")):
        for number, line in enumerate(_lines(f"xed/Projections/{path.name}")):
            text = line.rpartition("\t")[0].rpartition("\t")[2]  # Some lines start with their source's path and text.
            yield f"{path.name[:2]}/{number}", [_turn("A", text.strip('-" '))]


CORPORA: dict[str, Callable[[], Corpus]] = {
    "multiwoz-zh": lambda: multiwoz("multiwoz_zh"),
    **{
        read.__name__: read
        for read in (
            ami,
            multiwoz,
            multidogo,
            persuasion,
            casino,
            molweni,
            convabuse,
            dbdc3,
            premo,
            goemotions,
            dynasent,
            xed,
        )
    },
}
