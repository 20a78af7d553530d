import copy
import json
import re

import numpy as np
import pytest
import torch
from torch.testing import assert_close
from transformers import TrainerCallback, TrainingArguments

import turntag
from tests import tiny
from tests.training.conftest import DATA, changed
from turntag import DialogueTrainer, DialogueTrainingArguments, InputError
from turntag.training.calibration import fit_temperature
from turntag.training.splits import hold_out


@pytest.mark.parametrize("head", ["bcdcn", "darer", "linear"])
def test_each_head_learns_both_tasks(build, trainer, head):
    model = build(head, hidden_size=32, embedding_size=16, dropout=0.0)
    run = trainer(model, turntag.load_dialogues(tiny.dialogues(150)), num_train_epochs=10, learning_rate=1e-2)
    run.train()
    metrics = run.evaluate(tiny.dialogues(30, seed=9))
    assert min(metrics["eval_act_f1"], metrics["eval_sentiment_f1"]) > 0.95


@pytest.mark.parametrize("encoder", [*tiny.FAMILIES, "bert/diabert", "roberta/diabert", "xlnet/diabert"])
@pytest.mark.parametrize("head", ["bcdcn", "darer", "linear"])
def test_every_encoder_trains_under_every_head(build, trainer, head, encoder):
    model = build(head, encoder)
    run, before = (
        trainer(model, DATA[:8], DATA[:8], learning_rate=1e-3),
        copy.deepcopy(model.get_input_embeddings().weight),
    )
    loss = run.evaluate(run.train_dataset)["eval_loss"]
    run.train()
    assert run.evaluate(run.train_dataset)["eval_loss"] < loss
    assert not torch.equal(before, model.get_input_embeddings().weight)


def test_data_with_one_task_and_gaps_trains_on_what_it_has(build, trainer):
    data = [
        [turn | {"sentiment": None, "act": turn["act"] if i else None} for i, turn in enumerate(turns)]
        for turns in DATA
    ]
    run = trainer(build(), data, data)
    run.train()
    metrics = run.evaluate()
    assert metrics["eval_act_turns"] == sum(len(turns) - 1 for turns in DATA)
    assert metrics["eval_f1"] == metrics["eval_act_f1"]
    assert turntag.labels_of(data) == {"act_labels": sorted(tiny.ACTS)}


def test_dialogues_and_threads_are_held_out_together():
    threads = [
        [{**turns[0], "text": f"opening {index // 2}"}, *turns[1:]] for index, turns in enumerate(tiny.dialogues(100))
    ]
    training, development = hold_out(threads, 0.1, seed=0)
    assert len(development) == 10
    assert sorted(map(str, training + development)) == sorted(map(str, threads))
    assert not {turns[0]["text"] for turns in training} & {turns[0]["text"] for turns in development}
    greeted = [[{**turns[0], "text": "Hello"}, *turns] for turns in threads]
    assert len(hold_out(greeted, 0.1, seed=0)[1]) in (10, 11)
    assert hold_out(threads[:1], 0.1, seed=0) == (threads[:1], [])


class Snapshots(TrainerCallback):
    def __init__(self):
        self.weights = []

    def on_evaluate(self, args, state, control, model, **kwargs):
        self.weights.append(copy.deepcopy(model.state_dict()))


def test_it_stops_early_and_keeps_the_best_checkpoint(build, trainer):
    snapshots, scores = Snapshots(), iter([0.1, 0.5, 0.4, 0.5, 0.9])
    run = trainer(build(), DATA, DATA, callbacks=[snapshots], num_train_epochs=9, early_stopping_patience=2)
    run.compute_metrics = lambda prediction: {"f1": next(scores)}
    run.train()
    assert len(snapshots.weights) == 4
    assert_close(run.model.state_dict(), snapshots.weights[1])


def test_predictions_come_in_order(build, trainer):
    run = trainer(build(), per_device_eval_batch_size=3)
    acts, _ = run.predict(DATA).predictions
    for logits, turns in zip(acts, turntag.DialogueTaggingPipeline(run.model)(DATA), strict=True):
        assert [list(tiny.ACTS)[i] for i in logits[: len(turns)].argmax(-1)] == [turn["act"] for turn in turns]


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_frozen_layers_stay_as_they_are(build, trainer, family):
    names = changed(build("linear", family), lambda model: trainer(model, freeze_layers=1))
    assert any(".1." in name for name in names)
    assert not any(".0." in name or "embeddings" in name or "word_embedding" in name for name in names)


def test_encoder_and_head_have_their_own_rates(build, trainer):
    run = trainer(build("linear", "bert"), learning_rate=1e-4, head_learning_rate=1e-2, layer_decay=0.5)
    rates = {id(weight): group["lr"] for group in run.create_optimizer().param_groups for weight in group["params"]}
    backbone = run.model.encoder.backbone
    parts = [run.model.head, backbone.encoder.layer[1], backbone.encoder.layer[0], backbone.embeddings]
    assert [{rates[id(weight)] for weight in part.parameters()} for part in parts] == [{1e-2}, {1e-4}, {5e-5}, {2.5e-5}]


@pytest.mark.parametrize("encoder", ["bert", "roberta/diabert", "xlnet", "modernbert"])
def test_lora_changes_matrices_by_a_low_rank_and_saves_an_ordinary_model(build, trainer, encoder, tmp_path):
    model = build("darer", encoder)
    before = copy.deepcopy(model.encoder.state_dict())
    run = trainer(model, lora_rank=2, learning_rate=1e-2, load_best_model_at_end=True)
    run.train()
    run.save_model()
    loaded = turntag.load(tmp_path / "run").model
    assert_close(loaded.state_dict(), model.state_dict())
    assert_close(turntag.load(run.state.best_model_checkpoint).model.state_dict(), model.state_dict())
    changes = [value - before[name] for name, value in loaded.encoder.state_dict().items()]
    assert {int(torch.linalg.matrix_rank(c, atol=1e-5)) for c in changes if c.ndim == 2} - {1} == {0, 2}


@pytest.mark.parametrize("settings", [{}, {"freeze_layers": 1}, {"lora_rank": 2}], ids=str)
def test_activation_checkpointing_changes_no_weight(build, trainer, settings):
    models = [build("darer", "bert") for _ in range(2)]
    for model, checkpointing in zip(models, (False, True), strict=True):
        trainer(model, overwrite=True, activation_checkpointing=checkpointing, **settings).train()
    assert models[1].encoder.backbone.is_activation_checkpointing
    assert_close(models[0].state_dict(), models[1].state_dict())


@pytest.mark.parametrize("encoder", ["bilstm", "bert/diabert"])
@pytest.mark.parametrize("head", ["bcdcn", "darer"])
def test_bf16_trains_and_keeps_float32_weights(build, trainer, head, encoder):
    run = trainer(build(head, encoder), bf16=True, use_cpu=True, learning_rate=1e-3)
    loss = run.evaluate(run.train_dataset)["eval_loss"]
    run.train()
    assert run.evaluate(run.train_dataset)["eval_loss"] < loss
    assert run.model.dtype == torch.float32


@pytest.mark.parametrize("encoder", ["bert", "bilstm"])
def test_plain_training_arguments_give_the_head_its_own_rate(build, tmp_path, encoder):
    args = TrainingArguments(tmp_path, num_train_epochs=1, dataloader_pin_memory=False)
    run = DialogueTrainer(build("linear", encoder), args, None, DATA)
    assert run.train().global_step == 5
    rates = {weight: group["initial_lr"] for group in run.optimizer.param_groups for weight in group["params"]}
    assert [set(map(rates.get, part.parameters())) for part in (run.model.encoder, run.model.head)] == [{5e-5}, {1e-3}]


@pytest.mark.parametrize(("text", "expected"), [("good tea !", True), ("Good tea!", False)])
def test_the_training_data_decides_on_normalisation(build, trainer, text, expected):
    data = [[{"text": text, "act": "request"}]]
    assert trainer(build("linear", "roberta"), data, data).model.processor.normalize is expected


def test_prior_correction_favours_rare_labels(build, trainer):
    data = [[{"text": "a", "act": act} for act in ["question"] * 15 + ["request"] * 3]]
    run = trainer(build(temperatures={"act": 2}), data, data, prior_correction={"act": 0.5})
    assert run.model.config.temperatures == {"act": 2}
    run.train()
    assert run.model.config.temperatures == {}
    assert np.exp(run.model.config.logit_offsets["act"]) == pytest.approx([1, 2, 4])


def test_calibration_finds_the_temperature():
    logits = torch.randn(5000, 4, generator=torch.Generator().manual_seed(0)) * 2
    gold = logits.softmax(-1).multinomial(1, generator=torch.Generator().manual_seed(1))[:, 0]
    assert fit_temperature(3 * logits.numpy(), gold.numpy()) == pytest.approx(3, rel=0.1)


def test_nothing_is_overwritten_unasked(build, trainer, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/README.md").write_text("My notes")
    run = trainer(build())
    run.train()
    with pytest.raises(InputError, match="earlier run"):
        trainer(build()).train()
    with pytest.raises(InputError, match="other data"):
        trainer(build(), DATA[:20]).train(resume_from_checkpoint=True)
    with pytest.raises(InputError, match="learning_rate"):
        trainer(build(), learning_rate=0.5).train(resume_from_checkpoint=True)
    run.save_model()
    with pytest.raises(InputError, match="finished model"):
        trainer(build()).train()
    with pytest.raises(InputError, match="finished model"):
        trainer(build()).save_model()
    run = trainer(build("linear"), overwrite=True)
    run.train()
    assert json.loads((tmp_path / "run/config.json").read_text())["model_type"] == "turntag-darer"
    run.save_model()
    assert turntag.load(tmp_path / "run").model.config.model_type == "turntag-linear"
    assert (tmp_path / "run/README.md").read_text() == "My notes"


def test_a_diverged_run_is_refused(build, trainer):
    model = build()
    model.head.classifiers["act"].bias.data.fill_(torch.nan)
    with pytest.raises(InputError, match="diverged"):
        trainer(model).train()


def test_a_folder_that_only_looks_like_a_checkpoint_is_kept(build, trainer, tmp_path):
    (tmp_path / "run/checkpoint-1").mkdir(parents=True)
    (tmp_path / "run/checkpoint-1/mine.pt").touch()
    with pytest.raises(InputError, match="not from a training run"):
        trainer(build()).train()
    assert (tmp_path / "run/checkpoint-1/mine.pt").exists()


def test_more_metrics_and_several_development_sets_work(build, tmp_path):
    args = DialogueTrainingArguments(tmp_path, num_train_epochs=1)
    sets = {"first": DATA[:5], "second": DATA[5:9]}
    run = DialogueTrainer(build(), args, train_dataset=DATA, eval_dataset=sets, compute_metrics=lambda _: {"mine": 7})
    run.train()
    metrics = run.evaluate()
    assert (metrics["eval_second_mine"], metrics["eval_first_f1"]) == (7, run.state.best_metric)
    assert DialogueTrainer(run.model, args).predict(DATA).metrics["test_act_turns"] == sum(map(len, DATA))


def test_a_run_that_keeps_its_last_weights_does_not_stop_early(build, trainer):
    run = trainer(build(), num_train_epochs=3, early_stopping_patience=1, load_best_model_at_end=False)
    run.compute_metrics = lambda prediction: {"f1": 0.5}
    run.train()
    assert run.state.epoch == 3


def test_an_evaluation_after_the_run_is_not_reported_as_an_epoch(build, trainer, capsys):
    run = trainer(build(), num_train_epochs=2)
    run.train()
    run.evaluate()
    assert re.findall(r"Epoch (\d+):", capsys.readouterr().err) == ["1", "2"]


def test_a_log_file_gets_no_cursor_movements(build, trainer, capsys):
    trainer(build(), disable_tqdm=False).train()
    messages = capsys.readouterr().err
    assert "Epoch 2" in messages
    assert "\x1b" not in messages


def test_development_data_without_labels_is_refused_before_training(build, trainer, tmp_path):
    for label in (None, "question|request"):
        with pytest.raises(InputError, match="development data has no act or sentiment labels"):
            trainer(build(), DATA, [[{"text": "tea", "act": label}]]).train()
    assert not list((tmp_path / "run").iterdir())


@pytest.mark.parametrize(("turns", "asked", "kept"), [(99, None, -1), (100, None, 0), (5, True, 0)])
def test_the_last_epoch_is_kept_with_too_little_to_choose_on(build, trainer, caplog, turns, asked, kept):
    snapshots, scores = Snapshots(), iter([0.9, 0.1, 0.0])
    development = [[{"text": "tea", "act": "request"}] * turns]
    run = trainer(build(), DATA, development, callbacks=[snapshots], load_best_model_at_end=asked)
    run.compute_metrics = lambda prediction: {"f1": next(scores)}
    run.train()
    assert_close(run.model.state_dict(), snapshots.weights[kept])
    assert ("the last is kept" in caplog.text) == (kept == -1)
    assert run.model.config.provenance["settings"]["load_best_model_at_end"] == (kept == 0)
    assert run.evaluate()["eval_act_turns"] == turns


@pytest.mark.parametrize(("data", "fraction"), [(DATA, 0), (DATA[:1], 0.1)])
def test_with_nothing_to_hold_out_all_is_trained_on(build, trainer, data, fraction):
    run = trainer(build(), data, dev_fraction=fraction)
    run.train()
    assert (run.train_dataset, run.state.epoch) == (data, 2)
    with pytest.raises(InputError, match="No dialogues are held out"):
        run.evaluate()


def test_a_mac_trains_on_its_cpu_unless_asked(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    args = DialogueTrainingArguments(tmp_path)
    assert (args.use_cpu, args.device.type) == (True, "cpu")


def test_unlabelled_dialogues_get_predictions_and_no_score(build, trainer):
    assert "test_f1" not in trainer(build()).predict([["tea?", "good."]]).metrics


def test_dropping_the_only_batch_is_refused(build, trainer):
    with pytest.raises(InputError, match="dataloader_drop_last"):
        trainer(build(), DATA[:8], dataloader_drop_last=True).train()
