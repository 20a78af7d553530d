"""Without gradients a CPU takes a faster road through BERT's layers. With them it runs the backbone's own code."""

import pytest
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch.testing import assert_close

from tests import tiny
from turntag.modeling import onednn, unpadded


def check(model, dialogues):
    inputs = {name: value for name, value in model.processor(dialogues).items() if not name.endswith("_labels")}
    with torch.no_grad():
        fast = model.encode(**inputs)
    assert_close(fast, model.encode(**inputs), atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize(
    "through_onednn", {False, torch.backends.mkldnn.is_available() and torch.backends.mkl.is_available()}
)
@pytest.mark.parametrize("encoder", ["bert", "bert/diabert", "roberta", "xlm-roberta", "distilbert"])
def test_it_gives_the_backbones_vectors_also_after_the_weights_change(build, encoder, through_onednn, monkeypatch):
    monkeypatch.setattr(onednn, "_ENABLED_WITHOUT_GRADIENTS", through_onednn)
    model = build("linear", encoder, pooling="attention")
    assert unpadded.is_plain(model.encoder.backbone)
    many = [*tiny.dialogues(10), ["", "tea " * 5000]]  # Enough tokens for the weights to be prepacked.
    check(model, many)
    check(tiny.scramble(model), many)
    check(model, ["tea"])


def test_adapters_and_hooks_are_not_passed_over(build):
    adapted, hooked = build("linear", "bert"), build("linear", "bert")
    inject_adapter_in_model(LoraConfig(target_modules=["query"], init_lora_weights=False), adapted.encoder.backbone)
    hooked.encoder.backbone.encoder.layer[0].output.register_forward_hook(lambda _, inputs, states: 2 * states)
    for model in (adapted.eval(), hooked):
        check(model, tiny.dialogues(3))
