import copy

import pytest
import torch

from tests import tiny
from turntag import DialogueTrainer, DialogueTrainingArguments

DATA = tiny.dialogues(40)


@pytest.fixture(autouse=True)
def no_collection(monkeypatch):
    """The Trainer's one call of the garbage collector takes longer than these runs."""
    monkeypatch.setattr("gc.collect", lambda *generation: 0)


@pytest.fixture
def trainer(tmp_path):
    def trainer(model, data=DATA, development=None, folder="run", callbacks=None, options=None, **settings):
        args = DialogueTrainingArguments(tmp_path / folder, **{"num_train_epochs": 2, "disable_tqdm": True} | settings)
        return DialogueTrainer(model, args, None, data, development, callbacks=callbacks, **options or {})

    return trainer


def changed(model, run):
    """The names of the weights that a run changes."""
    before = copy.deepcopy(model.state_dict())
    run(model).train()
    return {name for name, value in model.state_dict().items() if not torch.equal(value, before[name])}
