import csv
import json
from pathlib import Path

import pytest

TABLE = """dialogue_id,turn,speaker,text,note
x,2,Bo,Tea is good. Is it?,c
y,1,Ana,Rain!,b
x,1,Ana,Cat. Bad cat.,a
y,2,Cy,Tea.,d
"""


@pytest.fixture(autouse=True)
def tables(command, model):
    for name in ("a.csv", "b.csv"):
        Path(name).write_text(TABLE)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--unit sentence", ["c Tea is good.", "c Is it?", "b Rain!", "a Cat.", "a Bad cat.", "d Tea."]),
        ("--only ana", ["b Rain!", "a Cat. Bad cat."]),
        ("--only Bo --only Cy --unit sentence", ["c Tea is good.", "c Is it?", "d Tea."]),
    ],
)
def test_rows_keep_their_columns_and_the_inputs_order(command, options, expected):
    rows = map(json.loads, command(f"predict a.csv b.csv --model model --format jsonl {options}").splitlines())
    assert [f"{row['note']} {row['text']}" for row in rows] == expected * 2


@pytest.mark.parametrize(
    "line", ["predict --only", "report --output r.html --only", "report --output r.html --customer"]
)
def test_an_unknown_speaker_is_refused(command, line):
    assert "no speaker 'Anna'. Its speakers include 'Ana'" in command(f"{line} Anna a.csv --model model", status=2)


def test_a_report_on_one_speakers_sentences(command):
    command("report a.csv --model model --output r.html --only Ana --unit sentence --speakers s.csv --actions t.jsonl")
    rows = list(csv.DictReader(Path("s.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["speaker"], row["turns"], row["sentences"]) for row in rows[:2]] == [
        ("Ana", "2", "3"),
        ("Bo", "1", "1"),
    ]
    assert "Tea is good. Is it?" in Path("r.html").read_text("utf-8")
    assert Path("t.jsonl").exists()


@pytest.mark.parametrize(("context", "gap"), [("full", 0.5), ("past", 0)])
def test_the_report_ranks_by_signals_where_it_has_the_full_context(command, build, context, gap):
    model, risks = build(signals=["risk", "deciding"], polarity={"negative": -1, "positive": 1}), []
    for bias in (-20, 20):
        model.signal_head.classifier.bias.data[0] = bias
        model.save_pretrained("signals")
        command(f"report a.csv --model signals --output r.html --customer ana --dialogues d.jsonl --context {context}")
        row = json.loads(Path("d.jsonl").read_text().splitlines()[0])
        risks.append(row["risk"])
    assert (row["customer"], risks[1] - risks[0]) == ("Ana", pytest.approx(gap, abs=1e-3))


def test_the_warning_says_why_a_dialogue_is_not_ranked(command, build, caplog):
    build(polarity={"negative": -1, "positive": 1}).save_pretrained("polar")
    command("report a.csv --model polar --output r.html --customer Bo --only Ana")
    assert "their customer was not tagged" in caplog.text
