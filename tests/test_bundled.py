"""The bundled models, their guideline and their data agree."""

import csv
import json
import re

import pytest

from bundled.chat.examples import ACTS, HERE, MARKS, SENTIMENTS
from tests.launch import ROOT
from turntag.processing.normalization import normalize


def read(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


WRITTEN = [dialogue for path in sorted(HERE.glob("written/*.jsonl")) for dialogue in read(path)]


def test_the_guideline_defines_every_label():
    defined = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/labels.md").read_text("utf-8"), re.MULTILINE)
    assert sorted([*defined, "deciding"]) == sorted(ACTS + SENTIMENTS + MARKS)


@pytest.mark.parametrize("name", ["chat", "tiny"])
def test_a_bundled_model_has_those_labels_and_credits_its_data(name):
    config = json.loads((ROOT / "turntag/checkpoints" / name / "config.json").read_bytes())
    assert (config["act_labels"], config["sentiment_labels"]) == (ACTS, SENTIMENTS)
    notice = (ROOT / "NOTICE").read_text("utf-8").casefold()
    spelled = {"dbdc3": "breakdown", "premo": "pull-request", "turntag-examples": "model-written"}
    assert config["provenance"]["data"]
    assert [data for data in config["provenance"]["data"] if spelled.get(data, data) not in notice] == []


def test_our_data_uses_those_labels():
    turns = [turn for dialogue in WRITTEN for turn in dialogue["turns"]]
    for path in HERE.glob("labels/*.csv"):
        turns += csv.DictReader(path.read_text("utf-8").splitlines())
    assert {turn["act"] for turn in turns} == set(ACTS)
    assert {turn["sentiment"] for turn in turns} == set(SENTIMENTS)


@pytest.mark.parametrize("file", ["behaviour.jsonl", "behaviour-test.jsonl"])
def test_no_behaviour_case_is_in_the_written_data(file):
    def wording(turns):
        return tuple(normalize(turn["text"]) for turn in turns)

    texts = [wording(dialogue["turns"]) for dialogue in WRITTEN]
    seen = {turns[start : start + size] for turns in texts for size in (1, 2, 3) for start in range(len(turns))}
    assert [case for case in read(HERE / file) if wording(case["turns"]) in seen] == []
