"""A run is killed before each change that it makes to its folder, and in the middle of each file."""

import os
import resource
import shutil
import sys

import pytest
from filelock import FileLock
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import TrainerCallback

from tests import tiny
from turntag import InputError
from turntag.cli import main
from turntag.training import Recipe, run_recipe

CHANGES = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir"}


class Recorder:
    """Copies the folder before each change to it. Each copy is what a kill at that moment leaves behind."""

    folder = None

    def __call__(self, event, arguments):
        folder = self.folder
        if folder is None or event not in CHANGES or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            return
        self.folder = None
        if folder.exists():
            self.copies.append(shutil.copytree(folder, folder.with_name(f"killed-{len(self.copies)}")))
            if event == "open" and str(arguments[0]).startswith(f"{folder}/"):
                self.copies.append(shutil.copytree(folder, folder.with_name(f"killed-{len(self.copies)}")))
                (self.copies[-1] / os.path.relpath(arguments[0], folder)).write_text('{"cut o')
        self.folder = folder


recorder = Recorder()
sys.addaudithook(recorder)


@pytest.mark.parametrize(
    ("encoder", "settings", "every"),
    [
        (None, {"num_train_epochs": 2}, 1),
        (None, {"num_train_epochs": 30, "early_stopping_patience": 1}, 7),
        (None, {"eval_strategy": "steps", "save_strategy": "steps", "eval_steps": 2, "save_steps": 2}, 7),
        ("bert", {"lora_rank": 2, "gradient_accumulation_steps": 2}, 7),
    ],
)
def test_a_killed_run_ends_with_the_weights_of_an_uninterrupted_one(encoders, encoder, settings, every, tmp_path):
    recipe = Recipe(
        data=tiny.write_dialogues(tmp_path / "data.jsonl", tiny.dialogues(14)),
        encoder=encoders.get(encoder),
        config={"hidden_size": 8, "num_steps": 1},
        training={"num_train_epochs": 2, "per_device_train_batch_size": 4, "disable_tqdm": True}
        | {"load_best_model_at_end": True}
        | settings,
    )
    folder = tmp_path / "run"
    recorder.copies, recorder.folder = [], folder
    try:
        run_recipe(recipe, folder)
    finally:
        recorder.folder = None
    expected = load_file(folder / "model.safetensors")
    assert len(recorder.copies) > 30
    for killed in recorder.copies[::every]:
        shutil.rmtree(folder)
        killed.rename(folder)
        run_recipe(recipe, folder, resume=True)
        assert_close(load_file(folder / "model.safetensors"), expected, atol=0, rtol=0, msg=killed.name)


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize("name", ["optimizer.pt", "model.safetensors", "rng_state.pth", "config.json"])
def test_a_cut_file_sends_the_run_back_to_an_intact_checkpoint(build, trainer, tmp_path, caplog, name):
    settings = {"metric_for_best_model": "loss"}
    first, again = trainer(build(), **settings), trainer(build(), **settings)
    first.train()
    cut(tmp_path / "run/checkpoint-6" / name)
    with pytest.raises(InputError, match=f"{name} is damaged"):
        again.train(str(tmp_path / "run/checkpoint-6"))
    again.train(resume_from_checkpoint=True)
    assert f"checkpoint-6/{name} is damaged" in caplog.text
    assert_close(again.model.state_dict(), first.model.state_dict(), atol=0, rtol=0)
    for file in tmp_path.glob(f"run/checkpoint-*/{name}"):
        cut(file)
    with pytest.raises(InputError, match="no intact checkpoint"):
        again.train(resume_from_checkpoint=True)


@pytest.mark.parametrize("name", ["optimizer.pt", "model.safetensors"])
def test_a_missing_file_sends_the_run_back_too(build, trainer, tmp_path, name):
    first, again = (trainer(build(), metric_for_best_model="loss") for _ in range(2))
    first.train()
    (tmp_path / "run/checkpoint-6" / name).unlink()
    again.train(resume_from_checkpoint=True)
    assert again.state.global_step == 6
    assert (tmp_path / "run/checkpoint-6" / name).exists()
    assert_close(again.model.state_dict(), first.model.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize("share", [0.5, 1.2], ids=["weights", "optimizer"])
def test_a_failed_write_gets_a_message_and_the_run_goes_on_later(tmp_path, capsys, share):
    data = tiny.write_dialogues(tmp_path / "data.jsonl", tiny.dialogues(9))
    line = ["train", f"--data={data}", "--epochs=1", "--output-dir"]
    assert main([*line, str(tmp_path / "free")]) == 0
    expected, limits = tmp_path / "free/model.safetensors", resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * expected.stat().st_size), limits[1]))
    try:
        status = main([*line, str(tmp_path / "full")])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2
    assert "turntag: " in capsys.readouterr().err
    assert main([*line, str(tmp_path / "full"), "--resume"]) == 0
    assert_close(load_file(tmp_path / "full/model.safetensors"), load_file(expected))


def test_a_second_run_into_a_folder_is_refused_at_once(build, trainer, tmp_path):
    class Rival(TrainerCallback):
        def on_save(self, *args, **kwargs):
            with pytest.raises(TimeoutError):
                FileLock(tmp_path / "run/.lock").acquire(timeout=0)

    run = trainer(build(), callbacks=[Rival()], overwrite=True)
    run.train()
    files = set(tmp_path.glob("run/**/*"))
    with FileLock(tmp_path / "run/.lock"):
        for start in (run.train, run.save_model, lambda: run_recipe(Recipe("unread"), tmp_path / "run", resume=True)):
            with pytest.raises(InputError, match="Another run is writing"):
                start()
    assert set(tmp_path.glob("run/**/*")) - {tmp_path / "run/.lock"} == files


@pytest.mark.parametrize("settings", [{}, {"lora_rank": 2}], ids=str)
def test_the_advice_for_a_notebook_cell_that_runs_again_works(build, trainer, settings):
    class Interrupt(TrainerCallback):
        def on_step_end(self, args, state, control, **kwargs):
            if state.global_step == 5:
                raise KeyboardInterrupt

    expected, model = build("linear", "bert"), build("linear", "bert")
    trainer(expected, folder="other", **settings).train()
    with pytest.raises(KeyboardInterrupt):
        trainer(model, callbacks=[Interrupt()], **settings).train()
    with pytest.raises(InputError, match=r"trainer.train\(resume_from_checkpoint=True\).*overwrite=True"):
        trainer(model, **settings).train()
    trainer(model, **settings).train(resume_from_checkpoint=True)
    assert_close(model.state_dict(), expected.state_dict(), atol=0, rtol=0)
    assert trainer(model, overwrite=True, **settings).train().global_step == 6
