import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from tests import tiny
from turntag.modeling import encoders
from turntag.modeling.pooling import pool


@given(st.lists(st.integers(-1, 3), min_size=2, max_size=30), st.sampled_from([0, 1, 300]), st.data())
def test_pooling_in_parts_is_one_softmax_for_each_turn(turns, spread, data):
    torch.manual_seed(0)
    turns, cut = torch.tensor(turns), data.draw(st.integers(1, len(turns) - 1))
    vectors, scores = torch.randn(len(turns), 3).double(), (spread * torch.randn(len(turns))).double().requires_grad_()
    parts = [pool(turns[part], vectors[part], scores[part]) for part in (slice(cut), slice(cut, None))]
    pooled = pool(*map(torch.cat, zip(*parts, strict=True))).vectors
    expected = torch.stack([scores[turns == turn].softmax(0) @ vectors[turns == turn] for turn in turns.unique()])
    assert_close(pooled, expected)
    assert_close(*(torch.autograd.grad(result.square().sum(), scores) for result in (pooled, expected)))


@pytest.mark.parametrize("encoder", ["bert", "xlnet", "roberta/diabert"])
def test_attention_starts_as_the_mean_and_does_not_depend_on_the_batch(build, encoder, monkeypatch):
    model, mean = build("linear", encoder, pooling="attention"), build("linear", encoder, pooling="mean")
    dialogue = ["good", "tea " * 150 + "bad", "cat?"]
    batch = model.processor(dialogue)
    assert_close(model.encode(**batch), mean.encode(**batch))
    tiny.scramble(model.encoder.scorer)
    alone = model.encode(**batch)
    assert not torch.allclose(alone, mean.encode(**batch), atol=1e-2)
    monkeypatch.setattr(encoders, "_token_budget", lambda *_: 60)
    assert_close(model.encode(**model.processor([["rain " * 70], dialogue]))[1:], alone, atol=1e-4, rtol=0)


def test_attention_learns_to_let_one_word_outweigh_a_long_turn(build):
    model = build("linear", "bert", pooling="attention", dropout=0.0)
    batch = model.processor(
        [[{"text": "tea " * 90 + word, "sentiment": name}] for name, word in tiny.SENTIMENTS.items()]
    )
    model.encoder.backbone.requires_grad_(False)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(120):
        optimizer.zero_grad()
        (loss := model(**batch).loss).backward()
        optimizer.step()
    assert loss < 0.8  # With the mean it stays at chance, 1.1.
