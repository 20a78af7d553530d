import pytest

import turntag
from tests import tiny
from turntag.cli import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run turntag in a folder that holds data.jsonl, and return what it prints: its results, or else its refusal."""
    monkeypatch.chdir(tmp_path)
    tiny.write_dialogues(tmp_path / "data.jsonl", tiny.dialogues(30))

    def command(line, *more, status=0):
        capsys.readouterr()
        assert main([*line.split(), *more]) == status
        command.messages = (printed := capsys.readouterr()).err
        assert not (status and printed.out)
        return printed.err.splitlines()[-1] if status else printed.out

    return command


@pytest.fixture
def model(build, tmp_path):
    build().save_pretrained(tmp_path / "model")
    return turntag.load(tmp_path / "model")
