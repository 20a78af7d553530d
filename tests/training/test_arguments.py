"""Whatever `transformers.Trainer` takes works, or is refused by name before training."""

import inspect
import re
from dataclasses import fields

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close
from transformers import Trainer, TrainingArguments

from tests.training.conftest import DATA
from turntag import DialogueTrainer, InputError

# Settings that go well together share a run.
WORKING = [
    {
        "num_train_epochs": 2, "per_device_train_batch_size": 3, "per_device_eval_batch_size": 5, "learning_rate": 1e-2,
        "lr_scheduler_type": "cosine_with_min_lr", "lr_scheduler_kwargs": {"min_lr": 1e-5}, "warmup_steps": 1,
        "weight_decay": 0.1, "adam_beta1": 0.8, "adam_beta2": 0.9, "adam_epsilon": 1e-6, "max_grad_norm": 0.5,
        "gradient_accumulation_steps": 2, "seed": 1, "data_seed": 2, "use_cpu": True, "use_cache": True,
        "torch_empty_cache_steps": 1000, "auto_find_batch_size": True, "skip_memory_metrics": True,
    },
    {
        "max_steps": 4, "eval_strategy": "steps", "eval_steps": 2, "eval_delay": 1, "eval_on_start": True,
        "save_strategy": "steps", "save_steps": 2, "save_total_limit": 1, "save_only_model": True,
        "logging_strategy": "steps", "logging_steps": 1, "logging_first_step": True, "logging_nan_inf_filter": True,
        "load_best_model_at_end": True, "metric_for_best_model": "loss", "greater_is_better": False,
        "optim": "sgd", "optim_args": "momentum=0.9", "disable_tqdm": False,
    },
    {"prediction_loss_only": True, "load_best_model_at_end": True},
    {"eval_do_concat_batches": False, "per_device_eval_batch_size": 3, "eval_accumulation_steps": 1},
    {"batch_eval_metrics": True, "per_device_eval_batch_size": 3, "include_for_metrics": ["inputs", "loss"]},
    {"dataloader_drop_last": True, "per_device_train_batch_size": 3, "remove_unused_columns": True},
    {
        "dataloader_num_workers": 1, "dataloader_persistent_workers": True, "dataloader_prefetch_factor": 1,
        "dataloader_multiprocessing_context": "fork", "dataloader_in_order": True, "dataloader_pin_memory": False,
    },
    {"activation_checkpointing": True, "activation_checkpointing_kwargs": {"use_reentrant": False}},
    {"gradient_checkpointing": True, "gradient_checkpointing_kwargs": {"use_reentrant": False}},
    {"bf16": True, "use_cpu": True, "tf32": False},
    {"label_smoothing_factor": 0.1, "neftune_noise_alpha": 5.0, "label_names": ["act_labels", "sentiment_labels"]},
    {"train_sampling_strategy": "sequential", "accelerator_config": {"split_batches": True}, "hub_strategy": "end"},
    {"debug": "underflow_overflow", "ignore_data_skip": True, "restore_callback_states_from_checkpoint": True},
    {"torch_compile": True, "torch_compile_backend": "eager", "torch_compile_mode": None},
]  # fmt: skip
REFUSED = {
    "accelerator_config": {"dispatch_batches": True},
    "average_tokens_across_devices": False,
    "bf16_full_eval": True,
    "eval_use_gather_object": True,
    "fp16_full_eval": True,
    "hub_always_push": True,
    "hub_strategy": "checkpoint",
    "include_num_input_tokens_seen": "all",
    "label_names": ["labels"],
    "label_smoothing_factor": 1.5,
    "liger_kernel_config": {"rope": True},
    "neftune_noise_alpha": 5.0,  # Over the BiLSTM.
    "optim_target_modules": ["query"],
    "parallelism_config": object(),
    "train_sampling_strategy": "group_by_length",
    "use_liger_kernel": True,
}
# These concern the process, the launcher, a logger or a script, and never meet the model or its batches.
ELSEWHERE = """output_dir do_train do_eval do_predict resume_from_checkpoint length_column_name full_determinism
enable_jit_checkpoint log_on_each_node log_level log_level_replica report_to run_name project trackio_space_id
trackio_bucket_id trackio_static_space_id save_on_each_node local_rank ddp_find_unused_parameters ddp_bucket_cap_mb
ddp_broadcast_buffers ddp_static_graph ddp_backend ddp_timeout"""
WITH_A_HUB = "push_to_hub hub_token hub_private_repo hub_model_id hub_revision"
WITH_A_GPU = "fp16 fsdp fsdp_config deepspeed"


def test_every_field_has_been_considered():
    tried = {name for settings in WORKING for name in settings} | REFUSED.keys()
    others = set(f"{ELSEWHERE} {WITH_A_HUB} {WITH_A_GPU}".split())
    assert {field.name for field in fields(TrainingArguments)} == tried | others


@pytest.mark.filterwarnings("ignore:`gradient_checkpointing")
@pytest.mark.parametrize("settings", WORKING, ids=lambda settings: next(iter(settings)))
def test_a_setting_works(build, trainer, settings):
    model, data = build("linear", "bert"), DATA[:8]
    before = model.head.classifiers["act"].weight.clone()
    run = trainer(model, data, data, **{"num_train_epochs": 1} | settings)
    run.train()
    (result,) = model.config.provenance["results"]
    assert result["scores"]["act"]["turns"] == sum(map(len, data))
    assert run.evaluate(DATA[:3])["eval_act_turns"] == sum(map(len, DATA[:3]))
    assert not torch.equal(before, model.head.classifiers["act"].weight)


@pytest.mark.parametrize("name", REFUSED)
def test_a_setting_is_refused_by_name(build, trainer, name, tmp_path):
    with pytest.raises(InputError, match=name):
        trainer(build(), use_cpu=True, **{name: REFUSED[name]}).train()
    assert not list(tmp_path.glob("run/*"))


def test_the_private_methods_that_we_rely_on_are_still_there():
    own = [base for base in DialogueTrainer.__mro__ if base.__module__.startswith("turntag")]
    overridden = {name for base in own for name in vars(base) if re.match("_[a-z]", name) and hasattr(Trainer, name)}
    assert overridden == {"_save", "_save_rng_state", "_load_from_checkpoint", "_load_best_model"}
    source = inspect.getsource(Trainer)
    for name in (*overridden, "_get_output_dir", "_hp_search_setup"):
        assert f"self.{name}(" in source
    for name in overridden:
        ours, theirs = (inspect.signature(getattr(kind, name)).parameters for kind in (DialogueTrainer, Trainer))
        assert list(ours) == list(theirs)


def cross_entropy(logits, labels, **options):
    pairs = zip(logits, labels, strict=True)
    return sum(functional.cross_entropy(rows.flatten(0, 1), gold.flatten(), **options) for rows, gold in pairs)


def test_labels_are_smoothed(build, trainer):
    output = trainer(build("linear"), label_smoothing_factor=0.3).predict(DATA)
    logits, labels = (map(torch.from_numpy, arrays) for arrays in output[:2])
    expected = cross_entropy(logits, labels, label_smoothing=0.3).item()
    assert output.metrics["test_loss"] == pytest.approx(expected, abs=1e-5)


def test_a_loss_function_gets_the_labels(build, trainer):
    def loss(outputs, labels, num_items_in_batch):
        return cross_entropy([outputs.act_logits], labels[:1])

    model = build("linear")
    before = {task: layer.weight.clone() for task, layer in model.head.classifiers.items()}
    trainer(model, options={"compute_loss_func": loss}).train()
    assert [torch.equal(before[task], layer.weight) for task, layer in model.head.classifiers.items()] == [False, True]


@pytest.mark.parametrize("by_batch", [False, True])
def test_metrics_get_preprocessed_logits_and_leave_the_scores_alone(build, trainer, by_batch):
    hits = []

    def metrics(prediction, compute_result=True):
        hits.append(int((prediction.predictions == prediction.label_ids[0])[prediction.label_ids[0] >= 0].sum()))
        return {"hits": sum(hits)}

    options = {"compute_metrics": metrics, "preprocess_logits_for_metrics": lambda logits, _: logits[0].argmax(-1)}
    scores = trainer(build(), options=options, batch_eval_metrics=by_batch, per_device_eval_batch_size=7).evaluate(DATA)
    assert scores["eval_hits"] == round(scores["eval_act_accuracy"] * sum(map(len, DATA)))


def test_a_number_of_steps_is_enough_to_log_evaluate_and_save_by(build, trainer, capsys, tmp_path):
    trainer(build(), logging_steps=1, save_steps=3, max_steps=4).train()
    lines = re.findall(r"step (\d): training loss \d\.\d+(, development)?", capsys.readouterr().err)
    assert [(int(step), bool(scores)) for step, scores in lines][:3] == [(1, False), (2, False), (3, True)]
    assert (tmp_path / "run/checkpoint-3").is_dir()


def test_a_compiled_model_trains_and_keeps_its_best_epoch(build, trainer, tmp_path):
    model = build("linear")
    run = trainer(torch.compile(model, backend="eager"), DATA[:4], DATA[:4], load_best_model_at_end=True)
    scores = iter([1, 0])
    run.compute_metrics = lambda prediction: {"f1": next(scores)}
    run.train()
    assert_close(model.state_dict(), type(model).from_pretrained(tmp_path / "run/checkpoint-1").state_dict())


def test_model_init_gives_each_run_the_same_start(build, trainer):
    run = trainer(None, options={"model_init": lambda: build("linear", "bert")}, lora_rank=2)
    run.train()
    first = run.model
    run.train()
    assert run.model is not first
    assert_close(run.model.state_dict(), first.state_dict())


def test_a_search_finds_the_trial_with_the_best_score(build, trainer):
    import optuna

    def space(trial):
        return {"learning_rate": trial.suggest_categorical("learning_rate", [1e-9, 3e-2])}

    model_init = {"model_init": lambda trial: build("linear", hidden_size=32, dropout=0.0)}
    run = trainer(None, DATA, DATA, options=model_init, per_device_train_batch_size=4)
    grid = optuna.samplers.GridSampler({"learning_rate": [1e-9, 3e-2]}, seed=0)
    best = run.hyperparameter_search(space, n_trials=2, backend="optuna", sampler=grid)
    assert best.hyperparameters == {"learning_rate": 3e-2}
    assert 0.6 < best.objective <= 1
    run.args.learning_rate = 3e-2
    run.train()
    assert run.evaluate()["eval_f1"] == pytest.approx(best.objective)


def test_gathered_weights_are_the_ones_saved(build, trainer, tmp_path):
    run = trainer(build())
    gathered = {name: value + 1 for name, value in run.model.state_dict().items()}
    run._save(str(tmp_path / "out"), state_dict=dict(gathered))
    assert_close(type(run.model).from_pretrained(tmp_path / "out").state_dict(), gathered)


def test_the_card_takes_a_licence_that_a_later_model_does_not_inherit(build, trainer, tmp_path):
    run = trainer(build(), max_steps=1)
    run.create_model_card(license="mit")
    assert "license: mit" in (tmp_path / "run/README.md").read_text()
    run.train()
    run.save_model()
    assert "license: mit" in (tmp_path / "run/README.md").read_text()
    trainer(run.model, folder="next").save_model()
    assert "license: mit" not in (tmp_path / "next/README.md").read_text()
