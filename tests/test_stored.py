"""Released checkpoints open and give the results that they gave then. Never regenerate these files."""

import json
import sys
from pathlib import Path

import pytest

import turntag
from turntag.inference.loading import BUNDLED, CHECKPOINTS, RESEARCH, named_folder

STORED = sorted(Path(__file__).parent.glob("checkpoints/format-*/*"))


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_a_released_checkpoint_gives_its_results(folder):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    dialogue = [{"speaker": turn["speaker"], "text": turn["text"]} for turn in expected]
    for turn, stored in zip(turntag.load(folder)(dialogue, signals=True), expected, strict=True):
        assert turn.pop("signals") == pytest.approx(stored.pop("signals", {}), abs=1e-5)
        assert turn == pytest.approx(stored, abs=1e-5)


def test_the_current_format_is_among_them():
    assert f"format-{turntag.configuration.FORMAT_VERSION}" in {folder.parent.name for folder in STORED}


def test_the_bundled_models_are_small_and_have_cards():
    sizes = {folder.name: sum(file.stat().st_size for file in folder.iterdir()) for folder in CHECKPOINTS.iterdir()}
    assert set(sizes) == set(BUNDLED) <= {card.stem for card in (Path(__file__).parents[1] / "model_cards").iterdir()}
    assert sizes["tiny"] <= 10e6
    assert sum(sizes.values()) <= 60e6


def test_tiny_tags_plain_cases_right():
    question, thanks = turntag.load("tiny")(["Where is the station?", "Thank you so much, that's wonderful!"])
    assert question["act"].endswith("question")
    assert thanks["sentiment"] in ("positive", "happiness")


def test_offline_a_model_that_needs_a_download_points_to_tiny():
    with pytest.raises(turntag.InputError, match="--model tiny"):
        turntag.load("chat")


def test_a_research_model_comes_from_its_package(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "research")
    assert all((named_folder(name) / "config.json").exists() for name in RESEARCH)
    assert turntag.load("dailydialog-tiny")(["Where is the station?"])[0]["act"] == "question"
    monkeypatch.setitem(sys.modules, "turntag_research", None)
    with pytest.raises(turntag.InputError, match=r"pip install \./research"):
        turntag.load("mastodon")
