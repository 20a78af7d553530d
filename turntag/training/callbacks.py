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
    """A line on standard error for each evaluation within a run. A later one may be of any data and any epoch."""

    training = False

    def on_train_begin(self, *args: Any, **kwargs: Any) -> None:
        self.training = True

    def on_train_end(self, *args: Any, **kwargs: Any) -> None:
        self.training = False

    def on_evaluate(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        metrics = kwargs["metrics"]
        scores = [f"{task} F1 {100 * metrics[key]:.1f}" for task in TASKS if (key := f"eval_{task}_f1") in metrics]
        losses = [entry["loss"] for entry in state.log_history if "loss" in entry]
        if self.training and state.is_world_process_zero and losses and scores:
            line = f"Epoch {state.epoch:.4g}: training loss {losses[-1]:.3f}, development {', '.join(scores)}"
            tqdm.write(line, file=sys.stderr)
