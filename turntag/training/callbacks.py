"""Early stopping and progress messages."""

import sys
from typing import Any

from tqdm.auto import tqdm
from transformers import ProgressCallback, TrainerCallback, TrainerControl, TrainerState

from turntag.data.schema import TASKS


class EarlyStopping(TrainerCallback):
    """Stops by the run's log alone, and saves nothing at the stop, so that a resumed run stops at the same step."""

    def on_evaluate(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        if args.early_stopping_patience is None or not args.load_best_model_at_end:
            return
        key = "eval_" + args.metric_for_best_model.removeprefix("eval_")
        scores = [entry[key] if args.greater_is_better else -entry[key] for entry in state.log_history if key in entry]
        if scores and len(scores) - 1 - scores.index(max(scores)) >= max(args.early_stopping_patience, 1):
            control.should_training_stop, control.should_save = True, False


class ProgressBars(ProgressCallback):
    def on_log(self, *args: Any, **kwargs: Any) -> None:
        """Leave the messages to `ProgressMessages`."""

    def on_prediction_step(self, *args: Any, **kwargs: Any) -> None:
        if sys.stderr.isatty():  # A second bar moves the cursor, which would litter a log file.
            super().on_prediction_step(*args, **kwargs)


class ProgressMessages(TrainerCallback):
    """A line on standard error for each loss and evaluation of a run. A later evaluation may be of any data."""

    training = False

    def on_train_begin(self, *args: Any, **kwargs: Any) -> None:
        self.training = True

    def on_train_end(self, *args: Any, **kwargs: Any) -> None:
        self.training = False

    def on_log(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        if "loss" in kwargs["logs"] and not control.should_evaluate:
            self._write(args, state, [])

    def on_evaluate(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        scores = [
            f"{key.removeprefix('eval_').removesuffix('_f1').replace('_', ' ')} F1 {100 * value:.1f}"
            for key, value in kwargs["metrics"].items()
            if key.endswith(tuple(f"_{task}_f1" for task in TASKS))
        ]
        if self.training and scores:
            self._write(args, state, [f"development {', '.join(scores)}"])

    def _write(self, args: Any, state: TrainerState, facts: list[str]) -> None:
        losses = [f"training loss {entry['loss']:.3f}" for entry in state.log_history if "loss" in entry]
        step = f", step {state.global_step}" if "steps" in (args.logging_strategy, args.eval_strategy) else ""
        if state.is_world_process_zero:
            tqdm.write(f"Epoch {state.epoch or 0:.4g}{step}: {', '.join(losses[-1:] + facts)}", file=sys.stderr)
