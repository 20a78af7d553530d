"""Released checkpoints open and give the results that they gave then. Never regenerate these files."""

import json
from pathlib import Path

import pytest

import turntag
from turntag.inference.loading import BUNDLED, CHECKPOINTS

STORED = sorted(Path(__file__).parent.glob("checkpoints/format-*/*"))


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_a_released_checkpoint_gives_its_results(folder):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    tagged = turntag.load(folder)([{"speaker": turn["speaker"], "text": turn["text"]} for turn in expected])
    assert tagged == [pytest.approx(turn, abs=1e-5) for turn in expected]


def test_the_current_format_is_among_them():
    assert f"format-{turntag.configuration.FORMAT_VERSION}" in {folder.parent.name for folder in STORED}


def test_the_bundled_models_are_small_and_have_cards():
    sizes = {name: sum(file.stat().st_size for file in (CHECKPOINTS / name).iterdir()) for name in BUNDLED}
    assert sizes["tiny"] <= 6e6
    assert sum(sizes.values()) <= 30e6
    assert {card.stem for card in (Path(__file__).parents[1] / "model_cards").iterdir()} == set(BUNDLED)


def test_tiny_tags_plain_cases_right():
    question, thanks = turntag.load("tiny")(["Where is the station?", "Thank you so much, that's wonderful!"])
    assert (question["act"], thanks["sentiment"]) == ("question", "happiness")


@pytest.mark.parametrize("name", sorted(set(BUNDLED) - {"tiny"}))
def test_offline_a_model_that_needs_a_download_points_to_tiny(name):
    with pytest.raises(turntag.InputError, match="--model tiny"):
        turntag.load(name)
