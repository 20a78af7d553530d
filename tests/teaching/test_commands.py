import csv
import io
import json
from pathlib import Path

import pytest
import torch
from filelock import FileLock

import turntag
from tests import tiny
from turntag.data import read_dialogues, turn_values
from turntag.teaching.suggesting import _choose


@pytest.fixture
def files(command, tagger, topical, tmp_path):
    tagger.save_pretrained("base")
    tiny.write_dialogues(tmp_path / "some.jsonl", topical(15, share=0.4))
    tiny.write_dialogues(tmp_path / "test.jsonl", topical(8, seed=1))


def test_teach_prints_scores_and_keeps_an_earlier_model(command, files):
    Path("labels.yaml").write_text("rare: the plain\n")
    line = "teach --task topic --model base --data some.jsonl --labels labels.yaml --no-allow-none --output-dir out"
    printed = command(line).splitlines()
    assert [row.split()[0] for row in printed[:5]] == ["label", "drink", "pet", "rare", "weather"]
    assert printed[-1] == "These need more examples, as they have fewer than 5: rare."
    assert "--overwrite" in command(line, status=2)
    with FileLock("out/.lock"):
        assert "Another run" in command(line, "--overwrite", status=2)
    assert json.loads(command("evaluate --model out --data test.jsonl --json"))["topic"]["accuracy"] > 0.9


def test_evaluate_reads_a_taught_task_from_a_named_column(command, files, taught):
    taught.save_pretrained("out")
    line = "evaluate --model out --data test.jsonl --json --column"
    assert json.loads(command(line, "about=topic"))["about"]["accuracy"] > 0.8
    assert "no field or taught task 'abut'" in command(line, "abut=topic", status=2)


def test_taught_tasks_are_in_every_output(command, files, taught):
    taught.save_pretrained("out")
    Path("one.csv").write_text("text,Topic\nthe is cat rain here,pet\n")
    (row,) = csv.DictReader(io.StringIO(command("predict one.csv --model out --format csv")))
    assert (sorted(row["about"].split("|")), row["gold_topic"]) == (["pet", "weather"], "pet")
    assert min(map(float, row["about_score"].split("|"))) > 0.5
    assert sorted(json.loads(command("predict one.csv --model out --format jsonl"))["about"]) == ["pet", "weather"]
    assert "gold topic" in command("predict one.csv --model out")
    for name in ("a.xlsx", "a.parquet"):
        command(f"predict one.csv --model out --output {name}")
        assert turn_values(next(read_dialogues(name)), "about") == [row["about"]]
    command("report test.jsonl --model out --output a.html --dialogues a.csv")
    assert {"topic_pet", "about_pet"} <= set(next(csv.reader(Path("a.csv").read_text("utf-8-sig").splitlines())))


@pytest.mark.parametrize("task", ["topic", "about"])
def test_suggested_turns_go_back_to_teach(command, files, taught, task):
    taught.save_pretrained("out")
    line = f"suggest some.jsonl --task {task} --model out --count 6 --only ana --output todo.xlsx"
    command(line)
    picks = [
        turn
        for dialogue in read_dialogues("todo.xlsx")
        for turn, guess in zip(dialogue["turns"], turn_values(dialogue, task), strict=True)
        if guess
    ]
    assert len({turn["text"] for turn in picks}) == 6
    assert {turn["speaker"] for turn in picks} == {"Ana"}
    assert "may hold labels" in command(line, status=2)
    if task == "topic":
        turns = [turn for line in Path("some.jsonl").read_text().splitlines() for turn in json.loads(line)["turns"]]
        done = [turn["text"] for turn in turns if turn["topic"]]
        assert set(done).isdisjoint(turn["text"] for turn in picks)
        command("teach --task topic --model base --data some.jsonl todo.xlsx --output-dir next")
        scores = turntag.load("next").model.config.taught["topic"]["scores"]
        assert sum(score["examples"] for score in scores.values()) == len(done) + 6


def test_suggest_keeps_to_the_named_column_of_labels(command, files):
    command("suggest some.jsonl --task subject --column subject=topic --model base --count 500 --output todo.csv")
    rows = list(csv.DictReader(Path("todo.csv").read_text("utf-8-sig").splitlines()))
    done = {
        turn["text"]
        for dialogue in read_dialogues("some.jsonl")
        for turn, label in zip(dialogue["turns"], turn_values(dialogue, "topic"), strict=True)
        if label
    }
    assert "topic" in rows[0]
    assert done.isdisjoint(row["text"] for row in rows if row["to check"])


def test_suggest_starts_without_a_taught_task(command, files):
    command("suggest data.jsonl --task topic --model base --count 4 --output todo.csv")
    assert len({dialogue["id"].split("#")[0] for dialogue in read_dialogues("todo.csv")}) == 4
    assert "is empty" in command("teach --task topic --model base --data todo.csv --output-dir out", status=2)


def test_picks_are_doubtful_varied_and_distinct():
    points, doubts = torch.eye(3)[[0, 0, 1, 2, 2]], torch.tensor([1.0, 0.9, 0.1, 0.6, 0.5])
    assert _choose(points, doubts, ["a"] * 5, torch.zeros(5), list("vwxyy"), 9) == [0, 3, 2, 1]
    assert _choose(points, doubts, list("aabaa"), torch.tensor([30, 30, 1, 30, 30]), list("vwxyz"), 1) == [2]
