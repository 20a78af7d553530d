"""The output folder: what it may be trained into, and where a killed run goes on from."""

import json
import logging
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open

from turntag.errors import InputError, require

logger = logging.getLogger("turntag")

TRAINER_STATE_NAME = "trainer_state.json"
OVERWRITE = "--overwrite (in Python, DialogueTrainingArguments(..., overwrite=True))"
FINISHED = "{} holds a finished model. Choose another folder, or replace it with " + OVERWRITE + "."
_EARLIER_RUN = (
    "{} holds the checkpoints of an earlier run. Go on with --resume (in Python, "
    "trainer.train(resume_from_checkpoint=True)), or start again with " + OVERWRITE + "."
)
_RUN_FILES = re.compile(
    r"((generation_|processor_|tokenizer_)?config|tokenizer|trainer_state)\.json|(model|unmerged)\.safetensors|README\.md"
    r"|(optimizer|scheduler|scaler)\.pt|rng_state(_\d+)?\.pth|training_args\.bin|\.saving|\.tmp\w+"
    r"|checkpoint-is-incomplete\.txt"
)
_locked: set[Path] = set()


@contextmanager
def exclusive(folder: str | Path, needed: bool = True) -> Iterator[None]:
    """Keep other processes' runs out of a folder. The system frees the lock of a process that is killed."""
    require(not Path(folder).is_file(), f"{folder} is a file. Give a folder for the output.")
    path = Path(folder).resolve()
    if not needed or path in _locked:
        yield
        return
    is_new, lock = not path.exists(), FileLock(path / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}. Wait for it, or choose another folder.") from None
    _locked.add(path)
    try:
        yield
    finally:
        _locked.remove(path)
        with suppress(OSError):  # Windows keeps a file that is open, and a folder with files in it stays.
            (path / ".lock").unlink()
            if is_new:
                path.rmdir()
        lock.release()


def is_finished(folder: str | Path) -> bool:
    return Path(folder, "config.json").exists()


def checkpoints(folder: str | Path) -> list[Path]:
    """The Trainer's checkpoints, oldest first."""
    found = [path for path in Path(folder).glob("checkpoint-*") if re.fullmatch(r"checkpoint-\d+", path.name)]
    return sorted(found, key=lambda path: int(path.name.removeprefix("checkpoint-")))


def _state(checkpoint: Path) -> dict:
    """The Trainer writes its state last, so it is empty for a checkpoint that a kill left half written."""
    try:
        return json.loads((checkpoint / TRAINER_STATE_NAME).read_bytes())
    except (OSError, ValueError):
        return {}


def _is_readable(file: Path) -> bool:
    """Whether a file is of its full length, which each of these formats records."""
    try:
        if file.suffix == ".safetensors":
            with safe_open(file, "pt"):
                pass
        elif file.suffix == ".json":
            json.loads(file.read_bytes())
    except (OSError, ValueError, SafetensorError):
        return False
    return file.suffix not in (".pt", ".pth") or zipfile.is_zipfile(file)


def damaged_file(checkpoint: Path, needed: Sequence[str]) -> Path | None:
    """A file that resuming from here cannot read: one of its own, one of `needed`, or the best epoch's weights."""
    best = checkpoint.with_name(Path(_state(checkpoint).get("best_model_checkpoint") or checkpoint).name)
    files = [checkpoint / name for name in (TRAINER_STATE_NAME, *needed)]
    files += [*sorted(checkpoint.glob("*")), *best.glob("*.safetensors")]
    return next((file for file in files if not _is_readable(file)), None)


def _complete_checkpoints(folder: str | Path) -> list[Path]:
    return list(filter(_state, checkpoints(folder)))


def nothing_to_resume(folder: str | Path, resume: bool, overwrite: bool) -> bool:
    """Whether the run to resume has ended already. If not, the folder must be one that may be trained into."""
    ended = is_finished(folder) and Path(folder, "tokenizer.json").exists() and not _complete_checkpoints(folder)
    if ended and resume and not overwrite:
        logger.info("%s holds a finished model: there is nothing to resume.", folder)
        return True
    check_folder(folder, resume, overwrite)
    return False


def check_folder(folder: str | Path, resume: bool, overwrite: bool) -> None:
    """Refuse to train over a model or a run that the user has not given up."""
    complete = _complete_checkpoints(folder)
    for checkpoint in set(checkpoints(folder)) - set(complete):
        if not checkpoint.is_dir() or not all(_RUN_FILES.fullmatch(file.name) for file in checkpoint.iterdir()):
            raise InputError(f"{checkpoint} is not from a training run, which would delete it. Choose another folder.")
    require(overwrite or not is_finished(folder) or (resume and complete), FINISHED.format(folder))
    require(overwrite or resume or not complete, _EARLIER_RUN.format(folder))


def last_intact_checkpoint(folder: str | Path, needed: Sequence[str]) -> Path | None:
    """The checkpoint to go on from, or None if the run has made none."""
    complete = _complete_checkpoints(folder)
    for checkpoint in reversed(complete):
        if (file := damaged_file(checkpoint, needed)) is None:
            return checkpoint
        logger.warning("%s is damaged or missing, so the run cannot go on from %s.", file, checkpoint.name)
    require(not complete, f"{folder} holds no intact checkpoint. Start again, not resuming, with {OVERWRITE}.")
    return None


def remove_checkpoints(folder: str | Path, after: Path | None = None) -> None:
    """Delete all checkpoints, or those newer than `after`: the damaged ones, and those half written."""
    found = checkpoints(folder)
    for checkpoint in reversed(found[found.index(after) + 1 :] if after else found):
        (checkpoint / TRAINER_STATE_NAME).unlink(missing_ok=True)
        shutil.rmtree(checkpoint)
