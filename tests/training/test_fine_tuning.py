"""Adapters, and what fine-tuning leaves as it was."""

import copy

import pytest
import torch
from peft import IA3Config, LoraConfig, PeftModel, get_peft_model
from torch.testing import assert_close

import turntag
from tests import tiny
from tests.training.conftest import DATA, changed
from turntag import InputError
from turntag.modeling.lora import adapters
from turntag.training import Recipe, run_recipe

QUERY = "encoder.backbone.encoder.layer.1.attention.self.query.weight"
WORDS = "encoder.backbone.embeddings.word_embeddings.weight"


def logits(model):
    with torch.no_grad():
        return model.eval()(**model.processor(DATA[:5])).act_logits


def added(model, config):
    model.add_adapter(config, "mine")
    return model


@pytest.mark.parametrize(
    ("adapt", "config"),
    [
        (get_peft_model, LoraConfig(r=2, target_modules=["query"])),
        (get_peft_model, LoraConfig(r=2, target_modules=["query"], modules_to_save=["head"], use_dora=True)),
        (get_peft_model, IA3Config(target_modules=["query"], feedforward_modules=[])),
        (added, LoraConfig(r=2, target_modules=["query"])),
    ],
)
def test_a_peft_model_trains_saves_reloads_and_tags(build, trainer, tmp_path, adapt, config):
    model, before = adapt(build("darer", "bert"), copy.deepcopy(config)), build("darer", "bert").state_dict()
    run, scores = trainer(model, DATA[:8], DATA[:8], learning_rate=1e-2, load_best_model_at_end=True), iter([1, 0])
    run.compute_metrics = lambda prediction: {"f1": next(scores)}
    run.train()
    run.save_model()
    tagger = turntag.load(tmp_path / "run")
    assert tagger(["tea"])[0]["act"] in tiny.ACTS
    assert_close(logits(tagger.model), logits(model))
    assert_close(logits(turntag.load(tmp_path / "run/checkpoint-1").model), logits(model))
    moved = {name for name, value in tagger.model.state_dict().items() if not torch.equal(value, before[name])}
    assert {QUERY, "head.classifiers.act.weight"} <= moved
    assert WORDS not in moved
    if isinstance(model, PeftModel):
        model.save_pretrained(tmp_path / "adapter")
        assert_close(logits(PeftModel.from_pretrained(build("darer", "bert"), tmp_path / "adapter")), logits(model))


def test_an_adapter_reloads_as_it_was_trained_or_is_refused(build, trainer, tmp_path):
    def adapt(model, name):
        model = get_peft_model(model, LoraConfig(r=2, target_modules=["query"]))
        trainer(model, DATA[:8], overwrite=True).train()
        model.save_pretrained(tmp_path / name)
        return model

    corrections = {"temperatures": {"act": 2.0}, "logit_offsets": {"act": [1.0, 0.0, 0.0]}}
    build("linear", "bert", signals=["risk"], **corrections).save_pretrained(tmp_path / "base")
    trained = adapt(turntag.load(tmp_path / "base").model, "adapter")
    reloaded = turntag.load(tmp_path / "adapter").model
    assert_close(logits(reloaded), logits(trained))
    assert not reloaded.config.signals

    moved_on = turntag.load(tmp_path / "base").model
    trainer(moved_on, DATA[:8], overwrite=True).train()
    adapt(moved_on, "stray")
    with pytest.raises(InputError, match="never saved"):
        turntag.load(tmp_path / "stray")


def test_lora_rank_is_refused_for_a_model_that_has_adapters(build, trainer):
    with pytest.raises(InputError, match="has adapters already"):
        trainer(added(build("linear", "bert"), LoraConfig(target_modules=["query"])), lora_rank=2).train()


def test_each_run_has_its_own_adapters_and_frozen_layers(build, trainer):
    run = trainer(build("linear", "bert"), lora_rank=2, freeze_layers=1)
    for _ in range(2):
        names = changed(run.model, lambda model: run)
        assert QUERY in names
        assert not any(".layer.0." in name for name in names)
        assert all(weight.requires_grad for weight in run.model.parameters())
        assert not adapters(run.model)


def test_a_trained_transformer_keeps_its_word_table_unless_asked(build, trainer):
    model = build("linear", "bert")
    assert WORDS in changed(model, lambda model: trainer(model, folder="first"))
    run = trainer(model, folder="second")
    assert changed(model, lambda model: run) & {WORDS, QUERY} == {QUERY}
    assert model.get_input_embeddings().weight not in run.optimizer.state
    assert WORDS in changed(model, lambda model: trainer(model, folder="third", freeze_word_embeddings=False))


@pytest.mark.parametrize("kept", ["act", "sentiment"])
def test_fine_tuning_on_one_task_keeps_the_other(build, trainer, tmp_path, kept):
    quick = {"learning_rate": 2e-2, "num_train_epochs": 8, "save_strategy": "no", "dev_fraction": 0}
    model = build("linear", hidden_size=32, embedding_size=16, dropout=0.0)
    start = trainer(model, tiny.dialogues(100), folder="start", **quick)
    start.train()
    start.model.config.temperatures[kept] = 2.0
    start.save_model()
    new = "act" if kept == "sentiment" else "sentiment"
    data = [
        [{"text": turn["text"], new: str("tea" in turn["text"])} for turn in turns] for turns in tiny.dialogues(100)
    ]
    recipe = Recipe(tiny.write_dialogues(tmp_path / "data.jsonl", data), model=str(tmp_path / "start"), training=quick)
    run_recipe(recipe, tmp_path / "tuned")
    in_python = start.model.with_labels(**turntag.labels_of(data))
    trainer(in_python, data, **quick).train()

    unseen = tiny.dialogues(30, seed=5)
    before = turntag.evaluate(turntag.load(tmp_path / "start"), unseen)[kept]["f1"]
    assert before > 0.9
    for tagger in (turntag.load(tmp_path / "tuned"), turntag.DialogueTaggingPipeline(in_python)):
        assert turntag.evaluate(tagger, unseen, tasks=kept)[kept]["f1"] > before - 0.03
        assert turntag.evaluate(tagger, data)[new]["f1"] > 0.8
        assert tagger.model.config.temperatures == {kept: 2.0}


def test_the_kept_task_weighs_the_same_however_an_update_is_split(build, trainer):
    data, tuned = [[turn | {"sentiment": None} for turn in turns] for turns in DATA[:8]], []
    for size in (8, 2):
        start = tiny.scramble(build("darer", dropout=0.0, word_dropout=0, provenance={"data": ["earlier"]}))
        tuned.append(start.with_labels(act_labels=[*tiny.ACTS, "other"]))
        split = {"per_device_train_batch_size": size, "gradient_accumulation_steps": 8 // size}
        plain = {"optim": "sgd", "learning_rate": 1.0, "max_grad_norm": 0, "dev_fraction": 0, "save_strategy": "no"}
        trainer(tuned[-1], data, **split, **plain).train()
    assert not torch.equal(start.head.classifiers["sentiment"].weight, tuned[0].head.classifiers["sentiment"].weight)
    assert_close(tuned[0].state_dict(), tuned[1].state_dict(), atol=1e-4, rtol=1e-3)
