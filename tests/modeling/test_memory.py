import pytest
import torch
from torch.testing import assert_close

from tests import tiny
from turntag.modeling import encoders, memory


def step(model, batch):
    """The gradients of a training step, and the bytes that the encoder keeps for the backward pass."""
    kept = {}

    def note(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    torch.manual_seed(0)
    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        vectors = model.encode(**batch)
    weights = list(model.encoder.parameters())
    return torch.autograd.grad(vectors, weights, torch.randn_like(vectors), allow_unused=True), sum(kept.values())


@pytest.mark.parametrize("encoder", ["bilstm", "bert", "xlnet", "roberta/diabert"])
def test_past_the_budget_memory_stops_growing_and_gradients_stay_the_same(build, encoder, monkeypatch):
    monkeypatch.setattr(encoders, "_token_budget", lambda *_: 100)
    model = build("linear", encoder, pooling="attention").train()  # With dropout, which must be drawn alike.
    batch = model.processor([turn["text"] for turns in tiny.dialogues(50) for turn in turns])
    expected, unbounded = step(model, batch)
    monkeypatch.setattr(memory, "_CPU_BUDGET", unbounded // 8)
    gradients, bounded = step(model, batch)
    assert bounded < unbounded / 4
    assert_close(gradients, expected)
