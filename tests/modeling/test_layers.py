import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from tests import plain, tiny
from turntag.modeling import layers, onednn
from turntag.modeling.layers import BiLstm
from turntag.modeling.onednn import linear
from turntag.modeling.packing import blocks, pack
from turntag.modeling.structure import Groups

lengths = st.lists(st.integers(1, 40), min_size=1, max_size=60).map(np.array)


@given(lengths, st.integers(0, 1), st.integers(1, 64))
def test_packing_keeps_sequences_whole_apart_and_compact(lengths, gap, min_width):
    packing = pack(lengths, "cpu", gap=gap, min_width=min_width)
    owners = torch.arange(len(lengths)).repeat_interleave(torch.tensor(lengths))
    grid = packing.to_grid(owners, -1)
    assert (grid >= 0).sum() == lengths.sum()
    for owner, length in enumerate(lengths):
        assert packing.rows[owners == owner].unique().numel() == 1
        assert packing.columns[owners == owner].diff().tolist() == [1] * (length - 1)
        assert packing.positions[owners == owner].tolist() == list(range(length))
    touching = (grid[:, 1:] != grid[:, :-1]) & (grid[:, 1:] >= 0) & (grid[:, :-1] >= 0)
    assert not (gap and touching.any())
    assert grid.numel() <= 3 * (lengths + gap).sum()


def test_little_work_goes_to_padding():
    lengths = np.random.default_rng(0).geometric(1 / 15, 128)
    packing = pack(lengths, "cpu")
    assert packing.height * packing.width < 1.1 * lengths.sum()


@given(lengths, st.integers(1, 300))
def test_blocks_cover_every_sequence_in_order(lengths, budget):
    groups = blocks(lengths, budget)
    assert np.concatenate(groups).tolist() == list(range(len(lengths)))
    assert all(0 < lengths[group].sum() <= budget + lengths.max() for group in groups)


@pytest.mark.parametrize("sizes", [[1], [5, 1, 2, 9, 1, 3]])
@pytest.mark.parametrize("steps", [2, 100])
def test_sequences_that_share_a_row_get_the_plain_lstm_result_and_gradient(sizes, steps, monkeypatch):
    monkeypatch.setattr(layers, "_STEPS", steps)
    torch.manual_seed(0)
    lstm, inputs = BiLstm(3, 8), (5 * torch.randn(sum(sizes), 3)).requires_grad_()
    packed = lstm(inputs, pack(np.array(sizes), "cpu", gap=1))
    expected = torch.cat([plain.bilstm(lstm, sequence) for sequence in inputs.split(sizes)])
    assert_close(packed, expected)
    direction, weights = torch.randn_like(packed), [inputs, *lstm.parameters()]
    assert_close(*(torch.autograd.grad(states, weights, direction) for states in (packed, expected)))


@given(st.lists(st.integers(0, 3), min_size=1, max_size=8))
def test_running_sums_equal_plain_sums(keys):
    values = torch.randn(len(keys), 2, dtype=torch.float64, requires_grad=True)
    groups = Groups(torch.tensor(keys))
    earlier, later = groups.sums(values)
    for i, key in enumerate(keys):
        assert_close(earlier[i], values[[j for j in range(i) if keys[j] == key]].sum(0))
        assert_close(later[i], values[[j for j in range(i + 1, len(keys)) if keys[j] == key]].sum(0))
    assert torch.autograd.gradcheck(groups.sums, values)


def test_running_sums_keep_their_precision_after_a_long_dialogue():
    values = 100 + torch.rand(200_002, 1)
    earlier, later = Groups(torch.tensor([0] * 200_000 + [1, 1])).sums(values)
    assert_close(earlier[-1], values[-2])
    assert_close(later[199_998], values[199_999])


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("has_bias", [False, True])
def test_large_products_equal_the_standard_ones(frozen, has_bias, monkeypatch):
    monkeypatch.setattr(onednn, "_ENABLED", torch.backends.mkldnn.is_available())
    inputs, weight = torch.randn(4, 64, 128, requires_grad=True), torch.randn(256, 128, requires_grad=not frozen)
    bias = torch.randn(256, requires_grad=not frozen) if has_bias else None
    leaves = [tensor for tensor in (inputs, weight, bias) if tensor is not None and tensor.requires_grad]
    ours, standard = linear(inputs, weight, bias), torch.nn.functional.linear(inputs, weight, bias)
    assert_close(ours, standard, atol=1e-4, rtol=1e-4)
    assert_close(*(torch.autograd.grad(result.sum(), leaves) for result in (ours, standard)), atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("head", ["bcdcn", "darer"])
def test_working_by_rows_changes_no_result_or_gradient(build, head, monkeypatch):
    model = tiny.scramble(build(head))
    batch = model.processor(tiny.dialogues(3, longest=50))
    whole = model(**batch)
    monkeypatch.setattr(layers, "_ROWS", 3)
    in_parts = model(**batch)
    assert_close(in_parts.act_logits, whole.act_logits)
    assert_close(*(torch.autograd.grad(output.loss, [*model.parameters()]) for output in (in_parts, whole)))
