"""`DialogueTrainer`."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from transformers import TrainingArguments
from transformers.trainer_optimizer import is_optimizer_factory

from turntag.data import TASKS, Task, label_counts
from turntag.data.schema import IGNORED
from turntag.errors import require
from turntag.processing import DialogueProcessor
from turntag.processing.normalization import is_corpus_spelling
from turntag.training.arguments import DialogueTrainingArguments
from turntag.training.calibration import correct_for_priors, fit_temperature
from turntag.training.callbacks import EarlyStopping
from turntag.training.dataset import Dialogues
from turntag.training.mixture import PRIVATE_DATA
from turntag.training.parameters import check_encoder, has_adapters, learning_rates, parameter_groups, trainable_weights
from turntag.training.provenance import is_fine_tuning, record_data, record_results, record_settings
from turntag.training.retention import collate_with_soft_labels, retention_loss, soft_labels
from turntag.training.saving import SavingTrainer
from turntag.training.scoring import METRICS, ScoringTrainer
from turntag.training.splits import ENOUGH_TO_CHOOSE, hold_out, scored_turns
from turntag.validation import check_names

logger = logging.getLogger("turntag")

_TOO_FEW = "%d labelled development turns are too few to choose an epoch (it takes %d): the last is kept."


@contextmanager
def _replaced(owner: Any, **values: Any) -> Iterator[None]:
    """Give attributes other values for the time of a call to the base class."""
    before = {name: getattr(owner, name) for name in values}
    vars(owner).update(values)
    try:
        yield
    finally:
        vars(owner).update(before)


class DialogueTrainer(SavingTrainer, ScoringTrainer):
    """A `transformers.Trainer` for taggers.

    It takes datasets as `load_dialogues` gives them, or lists of dialogues, and tokenises them once. With no
    `eval_dataset` it holds out some of the dialogues. `evaluate` reports each task's F1, precision, recall and
    accuracy, and their mean F1 as `f1`; any `compute_metrics` adds to those. `predict` returns
    `[dialogues, turns, labels]` logits for each task, in order. `data_names` is what the model card calls the data.

    ```python
    dialogues = turntag.load_dialogues("examples/labelled.jsonl")
    model = turntag.DarerForDialogueTagging.from_bilstm(dialogues, **turntag.labels_of(dialogues))
    args = turntag.DialogueTrainingArguments("trained", num_train_epochs=2)
    trainer = turntag.DialogueTrainer(model, args, train_dataset=dialogues)
    trainer.train()
    trainer.save_model()
    print([name for name in trainer.evaluate() if name.endswith("f1")])
    # ['eval_act_f1', 'eval_sentiment_f1', 'eval_f1']
    ```
    """

    args: DialogueTrainingArguments
    train_dataset: Any
    eval_dataset: Any
    is_in_train = False
    _kept_task: Task | None = None
    _soft_labels: Sequence[Tensor] = ()
    _owns_optimizer = False

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        data_collator: Any = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        *,
        data_names: Sequence[str] = (PRIVATE_DATA,),
        **kwargs: Any,
    ) -> None:
        args = DialogueTrainingArguments.from_any(args or DialogueTrainingArguments())
        training, development = _splits(train_dataset, eval_dataset, args)
        if development is None:
            args.skip_evaluation()
        super().__init__(model, args, data_collator, training, development, **kwargs)
        self._data_names, self._given_processor, self._given_collator = data_names, processing_class, data_collator
        self.label_smoother = None  # The model smooths its own losses.
        self.add_callback(EarlyStopping)
        self._adopt_model()

    def _adopt_model(self) -> None:
        """Take the processor and the labels from a new `self.model`."""
        model = self.tagger
        processor = model.processor = self._given_processor or model.processor
        require(
            isinstance(processor, DialogueProcessor),
            "Training needs a DialogueProcessor. from_encoder, from_bilstm and from_pretrained give a model one.",
        )
        processor.act_labels, processor.sentiment_labels = model.config.act_labels, model.config.sentiment_labels
        if self.train_dataset:
            model.config.provenance.pop("card", None)  # An earlier model's name and licence are not this one's.
            if processor.normalize is None:
                processor.normalize = is_corpus_spelling(turn["text"] for turns in self.train_dataset for turn in turns)
        self.data_collator = self._given_collator or processor.collate
        self.labels = model.config.labels
        self.label_names = [f"{task}_labels" for task in self.labels]
        require(self.args.label_names in (None, self.label_names), f"label_names can only be {self.label_names}.")

    def call_model_init(self, trial: Any = None) -> Any:
        """A run's new model is prepared with the settings of its trial, which the base class would apply too late."""
        model = super().call_model_init(trial)
        if self.is_in_train:
            self.model = model
            self._hp_search_setup(trial)
            self._adopt_model()
            self._prepare_model()
        return model

    def _before_run(self, start: Path | None) -> None:
        require(self.train_dataset, "There is nothing to train on. Give a train_dataset.")
        self.train_dataset, self._start = Dialogues.parse(self.train_dataset), start
        if self._owns_optimizer:  # It belongs to the weights that the last run trained.
            self.optimizer = None
        if self.model_init is None:
            self._prepare_model()

    def _prepare_model(self) -> None:
        """Refuse what would fail later, and then set the model up for this run."""
        model, args = self.tagger, self.args
        counts = label_counts(self.train_dataset)
        require(
            any(counts[task] for task in self.labels), f"The training data has no {' or '.join(self.labels)} labels."
        )
        self._encode(self.train_dataset)  # This refuses a label that the model lacks.
        require(
            not args.dataloader_drop_last or len(self.train_dataset) >= args.train_batch_size * args.world_size,
            "dataloader_drop_last would drop all the dialogues, as they do not fill one batch.",
        )
        self._check_development()
        check_encoder(model, args)
        adapted = args.lora_rank is not None or has_adapters(model)
        require(not (adapted and self._is_sharded), "lora_rank and PEFT adapters do not work with fsdp or deepspeed.")
        require(
            args.lora_rank is None or self.optimizer is None, "lora_rank adds weights that `optimizers` would lack."
        )

        record_data(model.config, self._data_names, self.train_dataset, self.eval_dataset, self._start)
        self._keep_missing_task(counts)
        model.drop_signals()
        model.drop_taught()
        with_peft = hasattr(model, "peft_config")  # Its adapter will be reloaded over the base's weights and config.
        if not with_peft:
            model.name_or_path = ""  # The weights are about to change, so no later adapter may name this base.
        if args.prior_correction or not with_peft:
            correct_for_priors(model.config, counts, args.prior_correction or {})
        self._run.enter_context(trainable_weights(model, args))
        record_settings(model.config, args, learning_rates(model, args))

    def _keep_missing_task(self, counts: dict[Task, Counter[str]]) -> None:
        """Have a trained model supply the labels of a task that the data lacks."""
        model = self.tagger
        teacher = vars(model).pop("original", model)  # `with_labels` leaves there the model that it copied.
        self._kept_task, self._soft_labels = None, ()
        for task, names in self.labels.items():
            if is_fine_tuning(model.config) and not counts[task] and teacher.config.labels.get(task) == names:
                logger.info("The data has no %s labels, so the model is trained to keep its own.", task)
                self._kept_task = task
                self._soft_labels = soft_labels(teacher, self.train_dataset, task, self.args.device)

    def _check_development(self) -> None:
        """Refuse development data that cannot be scored, and do not choose an epoch on too little of it."""
        args, sets = self.args, self._development_sets()
        sizes = [scored_turns(self._encode(dataset)) for dataset in sets]
        if not sets or args.eval_strategy == "no":
            return
        require(
            all(sizes),
            f"The development data has no {' or '.join(self.labels)} labels, so it cannot be scored. Label it, or "
            "leave it out to have some training dialogues held out.",
        )
        if args.metric_for_best_model == "f1":
            args.metric_for_best_model = f"{self._main_set_prefix()}f1"
        if args.metric_for_best_model and not (self.compute_metrics or self._main_set_prefix()):
            scored = [task for task, counts in label_counts(sets[0]).items() if counts and task in self.labels]
            known = ["f1", "loss", *(f"{task}_{name}" for task in scored for name in METRICS)]
            check_names([args.metric_for_best_model.removeprefix("eval_")], known, "metric_for_best_model")
        if args.load_best_model_at_end and args.best_is_default and sizes[0] < ENOUGH_TO_CHOOSE:
            args.load_best_model_at_end = False
            if self.is_world_process_zero():
                logger.warning(_TOO_FEW, sizes[0], ENOUGH_TO_CHOOSE)

    def _after_run(self) -> None:
        """Calibrate if asked, and note the development scores for the card."""
        config = self.tagger.config
        require(
            all(weight.isfinite().all() for weight in self.tagger.parameters() if weight.requires_grad),
            "Training diverged: the weights are not finite. Lower the learning rate.",
        )
        for dataset in self._development_sets()[:1]:
            self.evaluation_loop(self.get_test_dataloader(dataset), "Evaluation", prediction_loss_only=True)
            if self.args.calibrate:
                for task, (logits, gold) in self._by_task().items():
                    config.temperatures[task] = config.temperatures.get(task, 1) * fit_temperature(logits, gold)
            record_results(config, self.args.protocol, self._scores())

    def _development_sets(self) -> list[Any]:
        sets = self.eval_dataset
        return [] if sets is None else list(sets.values()) if isinstance(sets, dict) else [sets]

    def _encode(self, dataset: Any) -> Any:
        return Dialogues.parse(dataset).encode(self.tagger.processor)

    def get_train_dataloader(self) -> DataLoader:
        examples, collate = self._encode(self.train_dataset), self.data_collator
        if self._kept_task:
            examples = list(zip(examples, self._soft_labels, strict=True))
            collate = partial(collate_with_soft_labels, collate)
        with _replaced(self, train_dataset=examples, data_collator=collate):
            return super().get_train_dataloader()

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        if eval_dataset is None or isinstance(eval_dataset, str):
            eval_dataset = self.eval_dataset if eval_dataset is None else self.eval_dataset[eval_dataset]
        require(eval_dataset is not None, "No dialogues are held out. Give some to score: trainer.evaluate(dialogues).")
        return self.get_test_dataloader(eval_dataset)

    def get_test_dataloader(self, test_dataset: Any) -> DataLoader:
        with _replaced(self.args, dataloader_drop_last=False, dataloader_persistent_workers=False):
            return super().get_test_dataloader(self._encode(test_dataset))

    def get_batch_samples(
        self, epoch_iterator: Iterator, num_batches: int, device: torch.device
    ) -> tuple[list, Tensor]:
        """An update's batches and each task's labelled turns in them, over all processes, so that turns weigh alike."""
        batches, _ = super().get_batch_samples(epoch_iterator, num_batches, device)
        counts = [sum(self._labelled_turns(batch, task) for batch in batches) for task in TASKS]
        return batches, self.accelerator.reduce(torch.tensor(counts, device=device), "sum")

    def _labelled_turns(self, batch: dict[str, Tensor], task: Task) -> int:
        if task == self._kept_task:
            return int((batch["speaker_ids"] >= 0).sum())
        return int((batch[f"{task}_labels"] != IGNORED).sum()) if f"{task}_labels" in batch else 0

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """The model's loss, or that of `compute_loss_func`, whose labels are laid out as `predict` returns them."""
        inputs = dict(inputs)
        probabilities = inputs.pop("soft_labels", None)
        if self.args.label_smoothing_factor:
            inputs["label_smoothing"] = self.args.label_smoothing_factor
        if self.compute_loss_func:
            labels = tuple(inputs[name] for name in self.label_names)
            inputs["labels"] = labels if len(labels) > 1 else labels[0]
        loss, outputs = super().compute_loss(model, inputs, True, num_items_in_batch)
        if probabilities is not None and self._kept_task:
            turns = num_items_in_batch[TASKS.index(self._kept_task)] / self.accelerator.num_processes
            loss = loss + retention_loss(outputs[f"{self._kept_task}_logits"], probabilities) / turns
        return (loss, outputs) if return_outputs else loss

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            with _replaced(self.args, learning_rate=learning_rates(self.tagger, self.args).encoder):
                kind, options = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(
                    self.args, self.tagger
                )
            require(
                not is_optimizer_factory(kind) and not options.keys() & {"params", "model", "optimizer_dict"},
                "This optim groups the weights by itself, so the head cannot have its own rate. Choose another.",
            )
            self.optimizer, self._owns_optimizer = kind(parameter_groups(self.tagger, self.args), **options), True
        return self.optimizer


def _splits(training: Any, development: Any, args: DialogueTrainingArguments) -> tuple[Dialogues | None, Any]:
    """The parsed training dialogues, and the development ones: given, held out or None."""
    if isinstance(development, dict):
        development = {name: Dialogues.parse(dataset) for name, dataset in development.items()}
    elif development is not None:
        development = Dialogues.parse(development)
    if training is None:
        return None, development
    training = Dialogues(filter(None, Dialogues.parse(training)))
    if development is None and args.eval_strategy != "no":
        training, held = hold_out(training, args.dev_fraction, args.data_seed or 0)
        return training, held or None
    return training, development
