"""What the command imports, and how it stops. Each needs a process of its own."""

import os
import signal
import subprocess
import sys

import pytest
import yaml

import turntag
from tests.launch import ROOT
from turntag.cli import _parser
from turntag.evaluation import PROTOCOLS
from turntag.modeling import HEADS

HEAVY = {"torch", "transformers", "datasets", "huggingface_hub", "numpy", "pandas"}


def start(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, text=True, **pipes | options)


def imports(*arguments, status, cwd):
    process = start("-X", "importtime", *arguments, cwd=cwd)
    lines = process.communicate()[1].splitlines()
    assert process.returncode == status, lines[-5:]
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("turntag --help", 0),
        ("-m turntag train --help", 0),
        ("-mturntag predict bad.jsonl", 2),
        ("turntag report bad.jsonl --output report.html", 2),
        ("turntag evaluate --data bad.jsonl", 2),
        ("turntag pretrain --data bad.jsonl --encoder none --output-dir out", 2),
        ("turntag push . ana/tagger", 2),
    ],
)
def test_help_and_refusals_import_no_heavy_library(line, status, tmp_path):
    (tmp_path / "turntag").write_text("import sys\nfrom turntag.cli import main\nsys.exit(main())")
    (tmp_path / "bad.jsonl").write_text('{"turns": ["Hi"]}\n' * 2000 + "{")
    assert not HEAVY & imports(*line.split(), status=status, cwd=tmp_path)


@pytest.mark.parametrize("data", ["missing.csv", "unlabelled.jsonl", "labelled.jsonl --dev-data unlabelled.jsonl"])
def test_train_refuses_bad_data_before_it_imports_torch(data, tmp_path):
    (tmp_path / "unlabelled.jsonl").write_text('{"turns": ["Hi"]}')
    (tmp_path / "labelled.jsonl").write_text('{"turns": [{"text": "Hi", "act": "greeting"}]}')
    found = imports(*f"-m turntag train --output-dir out --data {data}".split(), status=2, cwd=tmp_path)
    assert HEAVY & found <= {"huggingface_hub"}
    assert not (tmp_path / "out").exists()


def test_predict_starts_without_the_training_stack(model, tmp_path):
    found = imports("-m", "turntag", "predict", ROOT / "examples/support.txt", "--model=model", status=0, cwd=tmp_path)
    assert "torch" in found
    assert not {"datasets", "evaluate", "peft", "transformers.trainer"} & found


@pytest.mark.parametrize("moment", ["turntag.data.schema", "torch._utils"])
def test_ctrl_c_during_an_import_gives_one_message(moment):
    process = start(
        "-X",
        "importtime",
        "-m",
        "turntag",
        "predict",
        "-" if moment != "torch._utils" else ROOT / "examples/support.txt",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job inherits SIG_IGN.
    )
    next(line for line in process.stderr if line.split()[-1] == moment)
    process.send_signal(signal.SIGINT)
    assert [line for line in process.stderr if not line.startswith("import time")] == ["turntag: interrupted.\n"]
    assert process.wait() == 130


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
def test_a_full_standard_output_gives_one_message():
    program = "import sys; sys.argv = ['turntag']; from turntag.cli import main, push;"
    program += "push.run = lambda args: print('a result'); sys.exit(main(['push', 'a', 'b']))"
    with open("/dev/full", "w") as full:  # noqa: PTH123
        process = start("-c", program, stdout=full)
    (message,) = process.communicate()[1].splitlines()
    assert (process.returncode, "The disk is full" in message) == (2, True)


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "parquet"])
def test_a_kill_leaves_no_file(format, tmp_path, monkeypatch):
    program = f"""
import os, sys
sys.argv = ["turntag"]
from turntag.data import write_rows
def rows():
    yield from [{{"text": "private"}}] * 5000
    os._exit(9)
write_rows(rows(), "out.{format}")
"""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert start("-c", program, cwd=tmp_path).wait() == 9
    assert not list(tmp_path.iterdir())


def test_the_choices_that_are_spelled_out_to_start_quickly_are_the_real_ones(capsys):
    for command, choices in (("train", HEADS), ("evaluate", PROTOCOLS)):
        with pytest.raises(SystemExit):
            _parser().parse_args([command, "--help"])
        assert "{" + ",".join(choices) + "}" in capsys.readouterr().out


def test_every_public_name_is_there_and_the_citation_has_the_version():
    assert [getattr(turntag, name).__name__ for name in turntag.__all__] == turntag.__all__
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == turntag.__version__
