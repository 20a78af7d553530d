import inspect
import math
from collections import Counter

import pytest
import torch
import yaml

from tests import tiny
from tests.launch import ROOT
from turntag import InputError
from turntag.data import as_turn, read_dialogues, schema
from turntag.modeling import HEADS, TaggerModel
from turntag.training import Recipe, run_recipe
from turntag.training.averaging import average_models
from turntag.training.dataset import Dialogues
from turntag.training.mixture import Source
from turntag.training.recipe import recipe_names
from turntag.training.run import build_trainer, load_splits, recipe_arguments, training_arguments

TABLES = yaml.safe_load((ROOT / "scripts/tables.yaml").read_text())
ROWS = sorted({*recipe_names(), *(row for table in TABLES.values() for row, *_ in table["rows"].values())})
STAGES = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("bundled/recipes/*.yaml"))


@pytest.mark.parametrize("row", ROWS + STAGES)
def test_every_recipe_and_every_row_of_the_papers_is_valid(row, monkeypatch):
    monkeypatch.chdir(ROOT)
    recipe = Recipe.load(*row.split())
    assert recipe.sources
    assert training_arguments(recipe.training).num_train_epochs > 0
    start = inspect.signature(TaggerModel.from_encoder if recipe.encoder else TaggerModel.from_bilstm).parameters
    HEADS[recipe.head or "darer"].config_class(
        encoder_config={"model_type": "bert"}, **{k: v for k, v in recipe.config.items() if k not in start}
    )


def test_a_recipe_extends_another_and_reads_as_people_type(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: darer-mastodon\ntraining: {learning_rate: 2e-3, save_strategy: no}")
    recipe = Recipe.load(tmp_path / "mine.yaml", "config.num_steps=1")
    assert (recipe.training["learning_rate"], recipe.training["save_strategy"]) == (0.002, "no")
    assert (recipe.training["protocol"], recipe.config["hidden_size"], recipe.config["num_steps"]) == (
        "mastodon",
        128,
        1,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("head: [", "not valid YAML"),
        ("- a", "should hold settings"),
        ("heads: darer", "Did you mean"),
        ("head: lstm", "head"),
    ],
)
def test_a_faulty_recipe_is_refused(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        Recipe.load(tmp_path / "mine.yaml")


def test_a_source_is_relabelled_cut_and_resampled(tmp_path):
    turns = [{"text": "Is it, though?", "act": act} for act in ["question", "request", "statement"] * 4]
    name = tiny.write_dialogues(tmp_path / "data.jsonl", [turns])
    relabel = {"act": {"Question": "a", "request": "a|b", "*": None}}
    source = Source(name, relabel=relabel, max_turns=3, repeat=1.5, unpunctuated=1.0)
    training = source.augment(source.read("train"))
    assert [[turn["act"] for turn in turns] for turns in training] == [["a", "a|b", None]] * 6
    assert training[0][0]["text"].split() == ["Is", "it", "though"]
    assert len({len(turns) for turns in Source(name, repeat=9.0, cut_off=1.0).augment([turns])}) > 1


def test_a_source_keeps_the_dialogues_that_have_a_label():
    calm, upset = ([{"text": "tea", "act": "a", "sentiment": name} for name in names] for names in ("nn", "nu"))
    assert Source("talks", having=["U"], repeat=2.0).augment([calm, upset]) == [upset, upset]
    with pytest.raises(InputError, match="no training turn labelled x"):
        Source("talks", having=["x"]).augment([calm, upset])


def test_a_teacher_fills_gaps_and_settles_coarse_labels_but_keeps_gold(build, tmp_path):
    teacher = build("linear")
    teacher.config.logit_offsets = {"act": [50.0, 0.0, 25.0], "sentiment": [0.0, 0.0, 50.0]}
    teacher.save_pretrained(tmp_path / "teacher")
    turns = [{"text": "tea", "act": act} for act in [None, "request", "request|statement", "other"]]
    name = tiny.write_dialogues(tmp_path / "data.jsonl", [turns])
    source = Source(name, teacher=str(tmp_path / "teacher"))
    (taught,) = source.augment(source.read("train"))
    assert [turn["act"] for turn in taught] == ["question", "request", "statement", "other"]
    assert {turn["sentiment"] for turn in taught} == {"positive"}
    build("linear").save_pretrained(tmp_path / "teacher")
    source.when_unsure = {"act": "unclear"}
    assert [turn["act"] for turn in source.augment(source.read("train"))[0][:2]] == ["unclear", "request"]


def test_drawn_labels_follow_the_teachers_probabilities_within_those_allowed(build, tmp_path):
    teacher = build("linear")
    teacher.config.logit_offsets, teacher.config.temperatures = {"act": [1e4, 0.0, 0.0]}, {"act": 1e4}
    teacher.save_pretrained(tmp_path / "teacher")
    turns = [{"text": "tea", "act": act} for act in [None, "question|request", "statement", "other"]]
    name = tiny.write_dialogues(tmp_path / "data.jsonl", [turns])
    source = Source(name, teacher=str(tmp_path / "teacher"), draw=True, repeat=2000)
    free, coarse, gold, foreign = (
        Counter(turn["act"] for turn in copies) for copies in zip(*source.augment(source.read("train")), strict=True)
    )
    assert free["question"] / 2000 == pytest.approx(math.e / (math.e + 2), abs=0.04)
    assert coarse["question"] / 2000 == pytest.approx(math.e / (math.e + 1), abs=0.04)
    assert (set(coarse), set(gold), set(foreign)) == ({"question", "request"}, {"statement"}, {"other"})


def test_development_dialogues_are_held_out_before_augmenting(tmp_path):
    data = [[{"text": f"Tea, number {number}!", "act": "a"}] for number in range(20)]
    source = {"name": tiny.write_dialogues(tmp_path / "data.jsonl", data), "repeat": 3, "unpunctuated": 0.5}
    training, development = load_splits(Recipe(data=[source]), training_arguments({}))
    numbers = [{turns[0]["text"].split()[2].strip("!") for turns in split} for split in (training, development)]
    assert (len(training), len(development), numbers[0] & numbers[1]) == (54, 2, set())


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("~/acme.jsonl", "own-data"),
        ("/srv/acme", "own-data"),
        ("acme.csv", "own-data"),
        ("DailyDialog", "dailydialog"),
        ("data/dailydialog/train.zip", "dailydialog"),
        ("ana/chats", "ana/chats"),
    ],
)
def test_a_card_names_public_data_and_no_path(name, public):
    assert Source(name).public_name == public


def test_models_are_averaged_with_the_terms_of_all_their_data(build, tmp_path):
    models = {name: tiny.scramble(build()) for name in ("mastodon", "dailydialog", "meld")}
    for scale, (name, model) in enumerate(models.items(), 1):
        model.config.provenance["data"] = [name]
        model.head.classifiers["act"].weight.data *= scale**2
        model.save_pretrained(tmp_path / name)
    mean = average_models([str(tmp_path / name) for name in models])
    for name, weight in mean.named_parameters():
        torch.testing.assert_close(weight, sum(model.get_parameter(name) for model in models.values()) / 3)
    assert mean.config.provenance["data"] == list(models)


@pytest.mark.parametrize(
    "change", [{"hidden_size": 4}, {"act_labels": ["a", "b", "c"]}, {"provenance": {"settings": {"seed": 1}}}], ids=str
)
def test_models_from_different_starts_are_not_averaged(build, change, tmp_path):
    build().save_pretrained(tmp_path / "a")
    build(**change).save_pretrained(tmp_path / "b")
    with pytest.raises(InputError, match="cannot be averaged"):
        average_models([str(tmp_path / "a"), str(tmp_path / "b")])


@pytest.mark.parametrize(
    ("settings", "protocol"),
    [
        ({"data": "mastodon"}, "mastodon"),
        ({"data": "dailydialog"}, "macro"),
        ({"data": "mastodon", "dev_data": "mine.csv"}, "macro"),
        ({"data": ["mastodon", {"name": "meld", "development": False}]}, "mastodon"),
        ({"data": ["mastodon", "meld"]}, "macro"),
        ({"data": "mastodon", "training": {"protocol": "macro"}}, "macro"),
    ],
)
def test_the_epoch_is_chosen_by_the_protocol_of_the_development_data(settings, protocol):
    assert recipe_arguments(Recipe(**settings)).protocol == protocol


@pytest.mark.parametrize(("data", "public"), [("mastodon", True), ("mine.csv", False), ("meld", False)])
def test_only_a_named_corpus_has_its_rare_words_in_the_vocabulary(data, public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "meld").mkdir()
    recipe = Recipe.load("darer-mastodon", data=data)
    dialogues = Dialogues.parse([*tiny.dialogues(9), ["zzyzx"]])
    model = build_trainer(recipe, recipe_arguments(recipe), dialogues, Dialogues()).model
    assert ("zzyzx" in model.processor.tokenizer.get_vocab()) == public


def test_a_split_column_keeps_test_rows_out_of_training(tmp_path):
    rows = [f"{number},tea {number},a,{split}" for number, split in enumerate(["train", "train", "dev", "test"])]
    (tmp_path / "data.csv").write_text("\n".join(["dialogue_id,text,act,split", *rows]))
    splits = load_splits(Recipe(data=str(tmp_path / "data.csv")), training_arguments({}))
    assert [[turns[0]["text"] for turns in split] for split in splits] == [["tea 0", "tea 1"], ["tea 2"]]


def test_a_run_parses_each_turn_once(tmp_path, monkeypatch):
    data, parsed = tiny.dialogues(12), []
    recipe = Recipe(tiny.write_dialogues(tmp_path / "data.jsonl", data), training={"max_steps": 1})
    monkeypatch.setattr(schema, "as_turn", lambda value: parsed.append(value) or as_turn(value))
    list(read_dialogues(recipe.data))
    by_the_reader = len(parsed)
    run_recipe(recipe, tmp_path / "run")
    assert len(parsed) == 2 * by_the_reader <= 2 * sum(map(len, data))
