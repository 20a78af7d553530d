"""A Trainer whose run can be killed at any point, and that overwrites nothing unasked."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from transformers import PrinterCallback, ProgressCallback, Trainer
from transformers.trainer import OPTIMIZER_NAME, SCHEDULER_NAME
from transformers.trainer_utils import TrainOutput
from transformers.utils import SAFE_WEIGHTS_NAME

from turntag.errors import require
from turntag.inference.sharding import pause_at_exit
from turntag.training.callbacks import ProgressBars, ProgressMessages
from turntag.training.folder import check_folder, damaged_file, exclusive, last_intact_checkpoint, remove_checkpoints


class ResumableTrainer(Trainer):
    """A subclass sets a run up in `_before_run`, puts what is to be undone on `_run`, and ends in `_after_run`."""

    _run: ExitStack
    _trained_in: frozenset[Path] = frozenset()  # Where this trainer's last run went to its end.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.args.save_total_limit == 1:  # With 1, a kill during the Trainer's last clean-up leaves no way on.
            self.args.save_total_limit = 2
        if self.args.world_size > 1:
            pause_at_exit()
        self.remove_callback(PrinterCallback)
        if self.pop_callback(ProgressCallback):
            self.add_callback(ProgressBars)
        self.add_callback(ProgressMessages)

    @property
    def _is_sharded(self) -> bool:
        return self.is_fsdp_enabled or self.is_deepspeed_enabled

    def train(
        self, resume_from_checkpoint: Any = None, trial: Any = None, ignore_keys_for_eval: Any = None
    ) -> TrainOutput:
        """Train. `resume_from_checkpoint=True` goes on from the last intact checkpoint, or starts if there is none."""
        folder = Path(self._get_output_dir(trial))
        overwrite = getattr(self.args, "overwrite", False) or folder.resolve() in self._trained_in
        with exclusive(folder, self.args.should_save), ExitStack() as self._run:
            check_folder(folder, bool(resume_from_checkpoint), overwrite)
            start = self._checkpoint_to_resume(folder, resume_from_checkpoint)
            self._before_run(start)
            self._trained_in -= {folder.resolve()}
            self.accelerator.wait_for_everyone()
            if self.args.should_save and not isinstance(resume_from_checkpoint, str | Path):
                remove_checkpoints(folder, after=start)
            self.accelerator.wait_for_everyone()
            self._run.callback(setattr, self, "is_in_train", False)  # The base class leaves it set after an error.
            output = super().train(str(start) if start else None, trial, ignore_keys_for_eval)
            self._trained_in |= {folder.resolve()}
            self._after_run()
        return output

    def _checkpoint_to_resume(self, folder: Path, asked: Any) -> Path | None:
        """The checkpoint that `resume_from_checkpoint` names or, if it is true, the folder's last intact one."""
        needed = [] if self._is_sharded else ["config.json", SAFE_WEIGHTS_NAME]
        if isinstance(asked, str | Path):
            file = damaged_file(Path(asked), needed)
            require(file is None, f"{file} is damaged or missing. Resume from another checkpoint.")
            return Path(asked)
        if not (self._is_sharded or self.args.save_only_model):
            needed += [OPTIMIZER_NAME, SCHEDULER_NAME]  # Without them transformers would silently start both afresh.
        return last_intact_checkpoint(folder, needed) if asked else None

    def _before_run(self, start: Path | None) -> None:
        """`start` is the checkpoint that the run will go on from."""

    def _after_run(self) -> None:
        """Called only if the run went to its end."""

    def _save_rng_state(self, output_dir: str) -> None:
        """Every process must have written its part before the first marks the checkpoint as complete."""
        super()._save_rng_state(output_dir)
        self.accelerator.wait_for_everyone()

    def floating_point_ops(self, inputs: Any) -> int:
        """Not counted: the estimate walks all parameters at each step, and means little here."""
        return 0
