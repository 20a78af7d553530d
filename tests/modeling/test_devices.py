"""Other machines than this one, by mocks."""

import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from turntag.modeling import layers, onednn
from turntag.modeling.structure import Groups, _running_sums


@pytest.mark.parametrize(
    ("amd", "instructions", "expected"), [(True, "AVX512", True), (True, "AVX2", False), (False, "AVX512", False)]
)
def test_onednn_is_only_for_amd_with_avx512(amd, instructions, expected, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"sse4a": amd}, raising=False)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: instructions)
    assert onednn.is_faster() == (expected and torch.backends.mkl.is_available())


def test_an_encoder_keeps_its_weights_with_onednn_and_its_layers_without(build, monkeypatch):
    models = []
    for enabled in (False, True):
        monkeypatch.setattr(onednn, "_ENABLED", enabled)
        models.append(build("linear", "bert"))
        assert any(isinstance(module, onednn.Linear) for module in models[-1].encoder.modules()) == enabled
    assert_close(*(model.state_dict() for model in models))


@pytest.mark.parametrize("precision", ["tf32", "ieee"])
def test_cudnn_is_exact_whichever_way_tf32_was_set(precision, monkeypatch):
    rnn = torch.backends.cudnn.rnn
    monkeypatch.setattr(rnn, "fp32_precision", precision)
    monkeypatch.setattr(torch.backends, "fp32_precision", precision)  # What transformers' `enable_tf32` sets.
    with layers._exact_cudnn():
        assert rnn.fp32_precision == "ieee"
    assert rnn.fp32_precision == precision


def test_no_float64_goes_to_an_apple_gpu():
    devices = set()

    class Float64(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **kwargs or {})
            devices.update(
                leaf.device.type for leaf in tree_leaves(result) if getattr(leaf, "dtype", 0) == torch.double
            )
            return result

    groups = Groups(torch.tensor([0, 0, 1]))
    with FakeTensorMode(allow_non_fake_inputs=True), Float64():
        sums = _running_sums(torch.empty(3, 4, device="mps"), groups)
    assert devices == {"cpu"}
    assert [part.device.type for part in sums] == ["mps", "mps"]
