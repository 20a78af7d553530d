"""scripts/reproduce.py and scripts/cross_validate.py."""

from concurrent.futures import Future

import pytest

from scripts import cross_validate, reproduce
from tests import tiny
from tests.launch import ROOT
from turntag import InputError
from turntag.training import Recipe
from turntag.training.run import load_splits, recipe_arguments


def test_the_page_shows_the_stored_runs_of_todays_recipes():
    tables = reproduce.render(reproduce.read_runs(ROOT / "results/runs.jsonl"))
    assert (ROOT / "docs/reproduction.md").read_text("utf-8").endswith(tables)


@pytest.mark.parametrize(
    "name", [name for name, table in reproduce.TABLES.items() if "seeds" in table and not table.get("large")]
)
def test_the_rows_of_a_table_have_one_rule_for_epochs(name):
    settings = [recipe_arguments(Recipe.load(*row.split())) for row, *_ in reproduce.TABLES[name]["rows"].values()]
    assert len({(args.num_train_epochs, args.lr_scheduler_type, args.eval_strategy) for args in settings}) == 1


def test_a_table_has_precision_and_recall_and_marks_a_row_that_is_not_run(monkeypatch):
    rows = {"A": ["linear-mastodon", [45.9, 38.2, 62]], "B": ["bcdcn-mastodon"], "C": ["darer-mastodon", 59.6]}
    monkeypatch.setattr(reproduce, "TABLES", {"t": {"title": "T", "seeds": 2, "rows": rows}})
    runs = {
        (reproduce.fingerprint(row), seed, ""): {
            "test": {"sentiment": {"f1": 40 + seed, "precision": 30 + seed, "recall": 60}}
        }
        for row in ("linear-mastodon", "bcdcn-mastodon")
        for seed in (0, 1)
    }
    assert reproduce.render(runs).splitlines()[-5:] == [
        "| Model | Seeds | Sentiment | Published | Precision / recall | Published |",
        "| --- | --- | --- | --- | --- | --- |",
        "| A | 2 | 40.5 ± 0.7 | 45.9 | 30.5 / 60.0 | 38.2 / 62.0 |",
        "| B | 2 | 40.5 ± 0.7 |  | 30.5 / 60.0 |  |",
        "| C | not run |  | 59.6 |  |  |",
    ]


def test_a_run_that_cannot_start_does_not_lose_the_others(tmp_path, capsys):
    failed, finished = Future(), Future()
    failed.set_exception(InputError("no such encoder"))
    finished.set_result({"settings": "a", "seed": 0})
    reproduce.record([failed, finished], tmp_path / "runs.jsonl")
    assert list(reproduce.read_runs(tmp_path / "runs.jsonl")) == [("a", 0, "")]
    assert "no such encoder" in capsys.readouterr().err


def test_neutral_is_withheld_from_training_and_still_scored(tmp_path):
    names = ["negative", "neutral", "positive"]
    data = [[{"text": f"{name} {number}", "sentiment": name} for name in names] for number in range(5)]
    recipe = Recipe.load("bcdcn-mastodon-no-neutral", "training.max_steps=1", "config.hidden_size=16")
    recipe.data[0]["name"] = tiny.write_dialogues(tmp_path / "data.jsonl", data)
    training, _ = load_splits(recipe, recipe_arguments(recipe))
    assert [turn["sentiment"] for turn in training[0]] == ["negative", None, "positive"]
    (held,) = cross_validate.held_out_predictions(recipe, fold=0)
    assert [turn["gold_sentiment"] for turn in held["turns"]] == names
