import csv
import json
import os
import sys
from datetime import datetime

import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from turntag.data import atomic_file, check_output, printable, read_dialogues, write_rows, write_tagged
from turntag.errors import InputError

TEXTS = ["=1+1", "@ana", "'=x", "-5", "<r>Hi</r>", "https://example.com", "two\nlines 😀", "\x1b[2J\x9b"]


def tagged(source, **more):
    for dialogue in read_dialogues(source):
        turns = enumerate(dialogue["turns"])
        labels = {"act": "inform", "act_score": 0.5, **more}
        yield dialogue, [{"turn": n, "speaker": turn["speaker"], "text": turn["text"], **labels} for n, turn in turns]


def test_rows_join_back_to_the_input(save, capsys):
    path = save("a.csv", "chat_id,turn,text,act\nx,2,c,Ask\ny,1,b,\nx,1,a,\n")
    write_tagged(tagged([path, save("b.txt", "Ana: d")]), format="jsonl")
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [(row["text"], row["turn"]) for row in rows] == [("c", 1), ("b", 0), ("a", 0), ("d", 0)]
    prediction = {
        "dialogue_id": f"{path}:x",
        "turn": 1,
        "speaker": None,
        "text": "c",
        "act": "inform",
        "act_score": 0.5,
    }
    assert rows[0] == prediction | {"gold_act": "ask", "chat_id": "x", "input_turn": "2"}


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "parquet"])
def test_output_reads_back_with_its_gold_and_not_its_predictions(format, tmp_path, said):
    source = [TEXTS, [{"speaker": "=A", "text": "Hi", "act": "greet"}]]
    write_tagged(tagged(source, act_probabilities={"inform": 0.5}), path := tmp_path / f"out.{format}")
    assert said(path) == [TEXTS, ["=A: Hi"]]
    assert said(path, "act") == [[None] * len(TEXTS), ["greet"]]


def test_spreadsheets_run_nothing(tmp_path):
    rows = [{"=name": text} for text in ("=1+1", " +SUM(A1)", "-5", -5, 2**60)]
    write_rows(rows, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [cell for (cell,) in csv.reader(file)] == ["'=name", "'=1+1", "' +SUM(A1)", "-5", "-5", str(2**60)]
    write_rows(rows, tmp_path / "a.xlsx")
    cells = CalamineWorkbook.from_path(tmp_path / "a.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [cell for (cell,) in cells] == ["=name", "=1+1", " +SUM(A1)", "-5", -5, str(2**60)]


def test_parquet_columns_are_typed_over_all_rows(tmp_path):
    first = {"n": 1, "mixed": 1, "at": datetime(2024, 1, 2), "p": {"a": 0.5}}
    write_rows([first] * 2500 + [{"n": 0.5, "mixed": "x", "late": ["a"]}], tmp_path / "a.parquet")
    rows = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert rows[0] == {"n": 1.0, "mixed": "1", "at": datetime(2024, 1, 2), "p.a": 0.5, "late": None}
    assert rows[-1] == {"n": 0.5, "mixed": "x", "at": None, "p.a": None, "late": '["a"]'}


def test_json_is_strict(capsys):
    write_rows([{"n": float("nan"), "at": datetime(2024, 1, 2), "text": "é\ud800"}], format="jsonl")
    assert capsys.readouterr().out == '{"n": null, "at": "2024-01-02T00:00:00", "text": "é\ufffd"}\n'


def test_the_table_aligns_and_wraps(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    write_tagged(tagged([[{"speaker": "李明", "text": "word " * 8}, {"speaker": "Ana", "text": "Hi"}]]))
    assert capsys.readouterr().out.splitlines() == [
        "dialogue 0",
        "turn  speaker  act          text",
        "0     李明     inform 0.50  word word word word word word",
        "                            word word",
        "1     Ana      inform 0.50  Hi",
    ]


@pytest.mark.parametrize("format", ["table", "jsonl", "csv"])
def test_terminals_get_no_control_characters(format, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    nasty = "\x1b[2J\x9b\x07\u202e"
    write_tagged(tagged([{"id": nasty, "turns": [{"speaker": nasty, "text": nasty, nasty: nasty}]}]), format=format)
    assert all(line.isprintable() for line in capsys.readouterr().out.splitlines())
    assert printable("a\x1b\n👩‍🔬") == "a\\x1b\\n👩‍🔬"


@pytest.mark.parametrize("format", ["txt", "jsonl", "csv", "xlsx", "parquet"])
def test_a_failure_leaves_the_old_file(format, save, tmp_path):
    source, output = save("in.jsonl", '{"turns": ["a"]}\n{"turns": ["b"]}\n{'), save(f"out.{format}", "old")
    with pytest.raises(InputError, match="line 3"):
        write_tagged(tagged(source), output)
    assert (output.read_text(), set(tmp_path.iterdir())) == ("old", {source, output})


def test_an_atomic_file_keeps_links_and_permissions(save, tmp_path):
    (target := save("private.html", "old")).chmod(0o600)
    (link := tmp_path / "link.html").symlink_to(target)
    with atomic_file(link) as draft:
        draft.write(b"new")
        assert target.read_text() == "old"
    assert (target.read_text(), target.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_an_input_is_never_overwritten(save, tmp_path, monkeypatch):
    source = save("in/a.csv", "text\nHi")
    os.link(source, alias := tmp_path / "alias.csv")
    with source.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        for inputs in ([source], [source.parent], ["-"], str(source)):
            with pytest.raises(InputError, match="overwrite an input"):
                check_output(alias, None, inputs)
    assert check_output(alias, None, ["mastodon"]) == "csv"


def test_other_bad_outputs(tmp_path):
    cases = [
        (tmp_path, "csv", "is a folder"),
        (tmp_path / "no" / "a.csv", None, "no folder"),
        (tmp_path / "a.doc", None, "format is unclear"),
        (None, "xlsx", "needs a file"),
        (None, "xml", "no format"),
    ]
    for output, format, message in cases:
        with pytest.raises(InputError, match=message):
            check_output(output, format)
    with pytest.raises(InputError, match="over Excel's 32,767"):
        write_rows([{"text": "x" * 40_000}], tmp_path / "a.xlsx")


def test_the_table_shows_every_predicted_task_and_no_input_column_that_looks_like_one(capsys):
    write_tagged(tagged([[{"text": "Hi", "mood": "x", "mood_score": 1}]], topic="tea", topic_score=0.25))
    assert capsys.readouterr().out.split()[2:] == "turn speaker act topic text 0 inform 0.50 tea 0.25 Hi".split()  # noqa: SIM905
