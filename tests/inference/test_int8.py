import platform

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

import turntag
from tests import tiny
from turntag import DialogueTaggingPipeline, InputError
from turntag.inference.int8 import quantize_encoder, round_weights

pytestmark = pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="int8 needs x86")
DIALOGUES = [*([turn["text"] for turn in turns] for turns in tiny.dialogues(60)), ["", "tea " * 200]]


def vectors(model, dialogues=DIALOGUES):
    with torch.no_grad():
        return model.encode(**model.processor(dialogues))


def error(model):
    """How far int8 moves the turns' vectors, as a share of how far they are apart."""
    exact = vectors(model)
    quantize_encoder(model)
    return (vectors(model) - exact).norm() / (exact - exact.mean(0)).norm()


@pytest.mark.parametrize("encoder", ["bert", "bert/diabert", "roberta", "xlm-roberta", "distilbert"])
def test_it_stays_close_and_a_dialogues_vectors_are_its_own(build, encoder):
    model = build("linear", encoder, pooling="mean")
    assert 1e-4 < error(model) < 0.1
    assert (vectors(model) - torch.cat([vectors(model, [dialogue]) for dialogue in DIALOGUES])).abs().max() < 1e-5


def test_a_huge_channel_does_not_drown_the_others(build):
    model = build("linear", "bert", pooling="mean")
    backbone = model.encoder.backbone
    with torch.no_grad():
        backbone.embeddings.LayerNorm.bias[0] = 300
        attention = backbone.encoder.layer[0].attention
        for layer in (attention.self.query, attention.self.key, attention.self.value):
            layer.bias -= 300 * layer.weight[:, 0]
        attention.output.dense.bias[0] -= 300
    assert error(model) < 0.1


@given(st.integers(1, 6), st.integers(2, 41), st.floats(-3, 3))
def test_no_pair_of_weights_can_saturate_16_bits(rows, columns, mean):
    weight = torch.randn(rows, columns, generator=torch.Generator().manual_seed(columns)) + mean
    rounded, scales = round_weights(weight)
    pairs = nn.functional.pad(rounded.int(), (0, columns % 2)).view(rows, -1, 2)
    assert 255 * max(pairs.clamp(min=0).sum(-1).max(), -pairs.clamp(max=0).sum(-1).min()) < 2**15
    assert ((rounded * scales[:, None] - weight).abs() <= 0.501 * scales[:, None]).all()


def test_every_load_gives_the_same_model_and_none_can_be_saved(build, tmp_path):
    build("darer", "bert").save_pretrained(tmp_path)
    first, second = turntag.load(tmp_path, int8=True), turntag.load(tmp_path, int8=True)
    second(["another text first"])
    assert first(DIALOGUES) == second(DIALOGUES)
    with pytest.raises(InputError, match="cannot be saved"):
        first.save_pretrained(tmp_path)
    assert turntag.load(tmp_path)(DIALOGUES) != first(DIALOGUES)


def test_other_processors_run_float32_with_a_warning(build, monkeypatch, caplog):
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    assert error(model := build("linear", "bert")) == 0
    assert "runs in float32" in caplog.text
    assert DialogueTaggingPipeline(model)("tea")


@pytest.mark.parametrize("encoder", ["bilstm", "modernbert"])
def test_other_encoders_are_refused(build, encoder):
    with pytest.raises(InputError, match="int8 is for"):
        quantize_encoder(build("linear", encoder))
