import shutil

import pytest
import torch
from huggingface_hub import constants
from huggingface_hub.utils import httpx
from safetensors.torch import load_file
from torch.testing import assert_close

import turntag
from tests import tiny
from turntag import DialogueTrainer, DialogueTrainingArguments
from turntag.modeling.compact import CHANGES, load_compact, save_compact


@pytest.mark.parametrize("encoder", ["bert", "roberta/diabert"])
def test_the_compact_form_of_lora_loads_and_saves_as_the_whole_model(build, encoders, encoder, tmp_path):
    model = build("darer", encoder, normalize=True)
    model.config.provenance |= {"base_model": encoders[encoder.partition("/")[0]], "base_revision": None}
    args = DialogueTrainingArguments(tmp_path / "run", num_train_epochs=2, lora_rank=2, learning_rate=1e-2)
    DialogueTrainer(model, args, train_dataset=tiny.dialogues(30)).train()
    save_compact(model, tmp_path / "compact", rank=2)
    load_compact(tmp_path / "compact").save_pretrained(tmp_path / "whole")
    whole = turntag.load(tmp_path / "whole").model
    assert_close(whole.state_dict(), model.state_dict(), atol=1e-3, rtol=0)
    assert whole.processor.to_dict() == model.processor.to_dict()


def test_a_fully_tuned_encoder_is_stored_in_int8_without_its_frozen_tensors(build, encoders, tmp_path):
    model = build("darer", "bert", pooling="attention", signals=["risk"])
    model.config.provenance |= {"base_model": encoders["bert"], "base_revision": None}
    for name, weight in model.state_dict().items():
        if "word_embeddings" not in name:
            weight[1:].add_(0.02 * torch.randn_like(weight[1:]))  # The first row's scale is zero.
    save_compact(model, tmp_path)
    stored = load_file(tmp_path / CHANGES)
    assert not any("word_embeddings" in name for name in stored)
    assert stored["encoder.backbone.encoder.layer.0.output.dense.weight.int8"].dtype == torch.int8
    assert_close(load_compact(tmp_path).state_dict(), model.state_dict(), atol=5e-4, rtol=1e-3)


def test_a_cached_base_is_loaded_without_asking_the_hub(build, encoders, tmp_path, monkeypatch):
    revision, model = "a" * 40, build("linear", "bert")
    shutil.copytree(encoders["bert"], tmp_path / "cache/models--ana--base/snapshots" / revision)
    model.config.provenance = {"base_model": "ana/base", "base_revision": revision}
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(httpx.Client, "send", lambda *_, **__: pytest.fail("It asked the Hub."))
    save_compact(model, tmp_path / "compact")
    assert load_compact(tmp_path / "compact").config.provenance["base_model"] == "ana/base"
