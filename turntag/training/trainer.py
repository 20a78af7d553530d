"""`DialogueTrainer`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from transformers import EvalPrediction, TrainingArguments, set_seed
from transformers.trainer_utils import TrainOutput

from turntag.configuration.validation import check_names
from turntag.data import TASKS, Task, label_counts
from turntag.data.schema import IGNORED
from turntag.errors import require
from turntag.evaluation import score_task
from turntag.modeling import TaggerModel
from turntag.modeling.lora import adapters, merge_adapters
from turntag.processing import DialogueProcessor
from turntag.processing.normalization import is_corpus_spelling
from turntag.sharing.hub import push_folder
from turntag.training.arguments import DialogueTrainingArguments
from turntag.training.calibration import correct_for_priors, fit_temperature
from turntag.training.callbacks import EarlyStopping
from turntag.training.folder import FINISHED, is_finished
from turntag.training.parameters import choose_trainable, parameter_groups
from turntag.training.provenance import PRIVATE_DATA, check_same_run, record_results, record_run
from turntag.training.resumable import ResumableTrainer
from turntag.training.splits import as_list, hold_out

_UNMERGED = "unmerged.safetensors"
_METRICS = ("f1", "precision", "recall", "accuracy", "turns")


def _for_model(given: TrainingArguments, model: TaggerModel) -> DialogueTrainingArguments:
    """A copy of the arguments, with what batches of dialogues need."""
    args = DialogueTrainingArguments.from_any(given)
    args.remove_unused_columns = False
    args.label_names = [f"{task}_labels" for task in model.config.labels]
    args.average_tokens_across_devices = True
    args._n_gpu = min(args.n_gpu, 1)  # DataParallel cannot split these batches. Several GPUs take a launcher.
    require(
        args.train_sampling_strategy in ("random", "sequential"),
        'Batches have no padding to save: leave train_sampling_strategy at "random".',
    )
    return args


def _attach_processor(model: TaggerModel, processor: Any) -> DialogueProcessor:
    require(
        isinstance(processor, DialogueProcessor),
        "Training needs a DialogueProcessor. from_encoder, from_bilstm and from_pretrained give a model one.",
    )
    model.processor = processor
    processor.act_labels, processor.sentiment_labels = model.config.act_labels, model.config.sentiment_labels
    return processor


def _check_metric(metric: str, model: TaggerModel) -> None:
    known = ["f1", "loss", *(f"{task}_{name}" for task in model.config.labels for name in _METRICS)]
    check_names([metric.removeprefix("eval_")], known, "metric_for_best_model")


class DialogueTrainer(ResumableTrainer):
    """A `transformers.Trainer` for taggers.

    It takes datasets as `load_dialogues` gives them, or lists of dialogues, and tokenises them once. With no
    `eval_dataset` it holds out whole dialogues. `evaluate` reports each task's F1, precision, recall and accuracy,
    and their mean F1 as `f1`. `predict` returns `[dialogues, turns, labels]` logits for each task, in order.
    Any `compute_metrics` adds to those metrics, and `data_names` is what the model card calls the data.
    """

    model: TaggerModel
    args: DialogueTrainingArguments
    train_dataset: Any

    def __init__(
        self,
        model: TaggerModel,
        args: TrainingArguments | None = None,
        *,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        compute_metrics: Callable[[EvalPrediction], dict] | None = None,
        data_names: Sequence[str] = (PRIVATE_DATA,),
        **kwargs: Any,
    ) -> None:
        args = _for_model(args or DialogueTrainingArguments(), model)
        processor = _attach_processor(model, processing_class or model.processor)
        self._data_names, self._more_metrics = data_names, compute_metrics
        self._encoded: dict[int, tuple[Any, list]] = {}  # Holding the dataset keeps its id from being reused.
        self._own_folders: set[Path] = set()
        self._frozen_before = {id(weight) for weight in model.parameters() if not weight.requires_grad}
        if train_dataset is None:
            args.eval_strategy, args.load_best_model_at_end = "no", False
        else:
            train_dataset = [turns for turns in as_list(train_dataset) if turns]
            if eval_dataset is None and args.eval_strategy != "no":
                train_dataset, eval_dataset = hold_out(train_dataset, args.dev_fraction, args.data_seed or 0)
            if processor.normalize is None:
                processor.normalize = is_corpus_spelling(turn["text"] for turns in train_dataset for turn in turns)
            set_seed(args.seed)  # LoRA's adapters start at random.
            choose_trainable(model, args)
        if isinstance(eval_dataset, dict) and args.metric_for_best_model == "f1":
            args.metric_for_best_model = f"{next(iter(eval_dataset))}_f1"
        elif not isinstance(eval_dataset, dict) and args.metric_for_best_model and not compute_metrics:
            _check_metric(args.metric_for_best_model, model)
        kwargs = {"compute_metrics": self._metrics, "data_collator": processor.collate} | kwargs
        super().__init__(model, args, train_dataset=train_dataset, eval_dataset=eval_dataset, **kwargs)
        self.add_callback(EarlyStopping)

    def train(self, *args: Any, **kwargs: Any) -> TrainOutput:
        """Train, then merge any adapters, calibrate if asked, and note the development scores for the card."""
        require(self.train_dataset, "There is nothing to train on. Give a train_dataset.")
        for dataset in (self.train_dataset, *self._development_sets()):
            self._encode(dataset)  # A label that the model lacks is refused now, not after the first epoch.
        correct_for_priors(self.model.config, label_counts(self.train_dataset), self.args.prior_correction or {})
        record_run(self.model, self.args, self._data_names, self.train_dataset, self.eval_dataset)
        output = super().train(*args, **kwargs)
        self._own_folders.add(Path(self.args.output_dir or "").resolve())
        require(
            all(weight.isfinite().all() for weight in self.model.parameters()),
            "Training diverged: the weights are not finite. Lower the learning rate.",
        )
        merge_adapters(self.model)
        for weight in self.model.parameters():
            weight.requires_grad = id(weight) not in self._frozen_before
        for dataset in self._development_sets()[:1]:
            outputs = self._by_task(self.predict(dataset))
            for task, (logits, gold) in outputs.items():
                if self.args.calibrate and (gold >= 0).any():
                    self.model.config.temperatures[task] = fit_temperature(logits, gold)
            record_results(self.model.config, self.args.protocol, self._scores(outputs))
        return output

    def _development_sets(self) -> list[Any]:
        sets = self.eval_dataset
        return [] if sets is None else list(sets.values()) if isinstance(sets, dict) else [sets]

    def _encode(self, dataset: Any) -> list:
        """Tokenise a dataset. The run's own ones are tokenised once."""
        if not any(dataset is own for own in (self.train_dataset, *self._development_sets())):
            return self.model.processor.encode(as_list(dataset))
        if id(dataset) not in self._encoded:
            self._encoded[id(dataset)] = dataset, self.model.processor.encode(as_list(dataset))
        return self._encoded[id(dataset)][1]

    def _get_dataloader(self, dataset: Any, *args: Any, **kwargs: Any) -> Any:
        return super()._get_dataloader(self._encode(dataset), *args, **kwargs)  # type: ignore[arg-type]

    def _get_num_items_in_batch(self, batch_samples: list, device: torch.device) -> torch.Tensor:
        """Each task's labelled turns over all parts of an update, so that every turn weighs the same."""
        names = [f"{task}_labels" for task in TASKS]
        counts = [
            sum(int((batch[name] != IGNORED).sum()) for batch in batch_samples if name in batch) for name in names
        ]
        return self.accelerator.reduce(torch.tensor(counts, device=device), "sum")

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            optimizer, options = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(
                self.args, self.model
            )
            self.optimizer = optimizer(parameter_groups(self.model, self.args), **options)
        return self.optimizer

    def _by_task(self, output: Any) -> dict[Task, tuple[np.ndarray, np.ndarray]]:
        """Each task's logits and gold labels."""
        logits, gold = (v if isinstance(v, tuple) else (v,) for v in (output.predictions, output.label_ids))
        return dict(zip(self.model.config.labels, zip(logits, gold, strict=True), strict=True))

    def _scores(self, outputs: dict[Task, tuple[np.ndarray, np.ndarray]]) -> dict[Task, dict[str, Any]]:
        labels = self.model.config.labels
        return {
            task: score_task(gold[gold >= 0], logits[gold >= 0].argmax(-1), labels[task], task, self.args.protocol)
            for task, (logits, gold) in outputs.items()
            if (gold >= 0).any()
        }

    def _metrics(self, prediction: EvalPrediction) -> dict[str, float]:
        scores = self._scores(self._by_task(prediction))
        metrics = {f"{task}_{name}": values[name] for task, values in scores.items() for name in _METRICS}
        metrics["f1"] = float(np.mean([values["f1"] for values in scores.values()] or 0))
        return metrics | (self._more_metrics(prediction) if self._more_metrics else {})

    def _save(self, output_dir: str | None = None, state_dict: dict | None = None) -> None:
        """Every saved folder is an ordinary model. During a run with LoRA it also holds what resuming needs."""
        if self.args.should_save:
            folder = Path(output_dir or self.args.output_dir or "").resolve()
            may_replace = self.is_in_train or self.args.overwrite or folder in self._own_folders
            require(may_replace or not is_finished(folder), FINISHED.format(folder))
            self.model.save_pretrained(folder)
            self._own_folders.add(folder)
            if adapters(self.model) and self.is_in_train:
                trained = {name: value.detach() for name, value in self.model.named_parameters() if value.requires_grad}
                save_file(trained, folder / _UNMERGED)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        folder = Path(resume_from_checkpoint)
        check_same_run(folder, self.model.config)
        lora = bool(adapters(self.model))
        self.model.load_state_dict(load_file(folder / (_UNMERGED if lora else "model.safetensors")), strict=not lora)

    def _load_best_model(self) -> None:
        self._load_from_checkpoint(str(self.state.best_model_checkpoint))

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """Every save writes the card."""

    def init_hf_repo(self, *args: Any, **kwargs: Any) -> None:
        """The repository is made at the first push."""

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        """Only a finished model goes to the Hub."""

    def push_to_hub(self, commit_message: str | None = "End of training", **options: Any) -> str | None:  # type: ignore[override]
        """Save the model and upload it to `hub_model_id`, privately unless `hub_private_repo=False`."""
        args = self.args
        self._save()
        if not self.is_world_process_zero():
            return None
        folder = Path(args.output_dir or "").resolve()
        options = {"private": args.hub_private_repo, "token": args.hub_token, "revision": args.hub_revision} | options
        return push_folder(folder, args.hub_model_id or folder.name, commit_message=commit_message, **options)
