"""The Trainer's own scores, which leave `compute_metrics` and its options to the user."""

from typing import Any

import numpy as np
from transformers import Trainer
from transformers.trainer_utils import BestRun, EvalLoopOutput

from turntag.data import Task
from turntag.evaluation import score_task
from turntag.training.arguments import DialogueTrainingArguments

METRICS = ("f1", "precision", "recall", "accuracy", "turns")


class ScoringTrainer(Trainer):
    """Adds each task's scores to every evaluation."""

    args: DialogueTrainingArguments
    labels: dict[Task, list[str]]
    _scored: list[list[tuple[np.ndarray, np.ndarray]]]  # By dialogue and task: the labelled turns' logits and labels.

    def prediction_step(self, model: Any, inputs: Any, prediction_loss_only: bool, ignore_keys: Any = None) -> Any:
        loss, logits, gold = super().prediction_step(model, inputs, False, ignore_keys)
        tasks = [
            [(rows[known >= 0], known[known >= 0]) for rows, known in zip(*_arrays(*pair), strict=True)]
            for pair in zip(_tuple(logits), _tuple(gold), strict=True)
        ]
        self._scored += self.accelerator.gather_for_metrics(list(zip(*tasks, strict=True)), use_gather_object=True)
        return (loss, None, None) if prediction_loss_only else (loss, logits, gold)

    def evaluation_loop(
        self,
        dataloader: Any,
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> EvalLoopOutput:
        self._scored = []
        output = super().evaluation_loop(dataloader, description, prediction_loss_only, ignore_keys, metric_key_prefix)
        scores = self._scores()
        metrics = {f"{task}_{name}": values[name] for task, values in scores.items() for name in METRICS}
        if scores:
            metrics["f1"] = float(np.mean([values["f1"] for values in scores.values()]))
        named = {f"{metric_key_prefix}_{name}": value for name, value in metrics.items()}
        return output._replace(metrics=named | (output.metrics or {}))

    def _by_task(self) -> dict[Task, tuple[np.ndarray, np.ndarray]]:
        """The logits and gold labels of the last evaluation, for each task that had labelled turns."""
        joined = {
            task: (np.concatenate([logits for logits, _ in pairs]), np.concatenate([gold for _, gold in pairs]))
            for task, pairs in zip(self.labels, zip(*self._scored, strict=True), strict=False)
        }
        return {task: (logits, gold) for task, (logits, gold) in joined.items() if len(gold)}

    def _scores(self) -> dict[Task, dict[str, Any]]:
        return {
            task: score_task(gold, logits.argmax(-1), self.labels[task], task, self.args.protocol)
            for task, (logits, gold) in self._by_task().items()
        }

    def hyperparameter_search(  # type: ignore[override]
        self,
        hp_space: Any = None,
        compute_objective: Any = None,
        n_trials: int = 20,
        direction: Any = None,
        **kwargs: Any,
    ) -> BestRun | list[BestRun]:
        """With no `compute_objective`, look for the highest mean F1 or, with `direction="minimize"`, the lowest loss.

        The base class would minimise the sum of all metrics, and so choose the worst trial.
        """
        if compute_objective is None:
            direction = direction or "maximize"
            name = "f1" if direction == "maximize" else "loss"
            key = f"eval_{self._main_set_prefix()}{name}"

            def compute_objective(metrics: dict[str, float]) -> float:
                return metrics[key]

        return super().hyperparameter_search(hp_space, compute_objective, n_trials, direction or "minimize", **kwargs)

    def _main_set_prefix(self) -> str:
        """Of several development sets, the first is the one to choose by."""
        return f"{next(iter(self.eval_dataset))}_" if isinstance(self.eval_dataset, dict) else ""


def _tuple(values: Any) -> tuple:
    return values if isinstance(values, tuple) else (values,)


def _arrays(logits: Any, gold: Any) -> tuple[np.ndarray, np.ndarray]:
    return logits.float().cpu().numpy(), gold.cpu().numpy()
