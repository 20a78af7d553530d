"""No fault costs a run: input is checked before any tagging, and a full disk gets one message."""

import io
import json
import os
import tracemalloc
from contextlib import contextmanager

import pytest
import torch

from turntag.cli.stopping import explain
from turntag.data import read_dialogues
from turntag.data.writing import checked

GOOD = '{"turns": ["good tea"]}\n'


@pytest.mark.parametrize("source", ["in.jsonl", "-"])
@pytest.mark.parametrize(
    ("last", "output", "message"),
    [
        ("{", "out.csv", "line 1501"),
        (json.dumps({"id": "x", "turns": ["Hi", "a" * 32_768]}), "out.xlsx", "Dialogue x, turn 1: Its text is over"),
        (json.dumps({"turns": [{"text": "Hi", "note": "😀" * 16_384}]}), "out.xlsx", "Its note is over"),
    ],
    ids=["bad line", "long text", "long column"],
)
def test_a_late_fault_is_found_before_the_model_loads(command, tmp_path, monkeypatch, source, last, output, message):
    (tmp_path / "in.jsonl").write_text(content := GOOD * 1500 + last)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert message in command(f"predict {source} --model nothing --output {output}", status=2)
    assert {file.name for file in tmp_path.iterdir()} == {"in.jsonl", "data.jsonl"}


def test_too_many_rows_for_excel_are_found_before_the_model_loads(command, monkeypatch):
    monkeypatch.setattr("turntag.data.writers.formats._EXCEL_ROWS", 50)
    assert "Excel holds 50 rows" in command("predict data.jsonl --model nothing --output out.xlsx", status=2)


def test_standard_input_is_checked_and_then_tagged(command, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(GOOD.encode() * 3)))
    assert len(command("predict - --model model --format jsonl").splitlines()) == 3


def test_checking_takes_flat_memory(tmp_path):
    (path := tmp_path / "big.jsonl").write_text((json.dumps({"turns": ["tea " * 5000]}) + "\n") * 500)
    tracemalloc.start()
    with checked(read_dialogues(path), "xlsx") as (dialogues, turns):
        assert sum(len(dialogue["turns"]) for dialogue in dialogues) == turns == 500
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 5


@contextmanager
def room_for(size):
    """Make writing fail past `size` bytes of a file, as it does on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "parquet"])
@pytest.mark.parametrize("size", [1000, 12_000])
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_keeps_the_old_output(command, model, tmp_path, format, size):
    (output := tmp_path / f"out.{format}").write_text("old")
    with room_for(size):
        command(f"predict data.jsonl --model model --probabilities --output {output}", status=2)
    messages = [line for line in command.messages.splitlines() if not line.startswith("data.jsonl: JSON Lines")]
    assert (len(messages), output.read_text()) == (1, "old")
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
@pytest.mark.parametrize("format", ["table", "jsonl", "csv", "xlsx", "parquet"])
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_device_gets_one_message(command, model, format):
    assert "No space left" in command(
        f"predict data.jsonl --model model --output /dev/full --format {format}", status=2
    )


def test_a_full_disk_is_known_in_each_librarys_words_and_keeps_the_old_model(model, tmp_path):
    before = {file: file.read_bytes() for file in (tmp_path / "model").iterdir()}
    saves = [
        lambda: model.save_pretrained(tmp_path / "model"),
        lambda: torch.save(torch.zeros(9000), tmp_path / "optimizer.pt"),
        lambda: model.processor.tokenizer.backend_tokenizer.save(str(tmp_path / "tokenizer.json")),
    ]
    for save, size in zip(saves, [4000, 4000, 100], strict=True):
        with pytest.raises(Exception) as raised, room_for(size):
            save()
        assert "The disk is full" in explain(raised.value)
    assert {file: file.read_bytes() for file in (tmp_path / "model").iterdir()} == before
    assert explain(RuntimeError("A fault of ours")) is None
