"""A transformer encoder in 8-bit integers, run by ONNX Runtime. The graph is traced from the model itself."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn

from turntag.errors import InputError, require
from turntag.modeling import TaggerModel
from turntag.modeling.encoders import TransformerEncoder

try:
    from onnxruntime import InferenceSession, SessionOptions
except ImportError:
    raise InputError('int8 needs ONNX Runtime. Install turntag with its extra: pip install ".[int8]"') from None


class _Positional(nn.Module):
    """The backbone, as the exporter wants it: tensors in by position, one tensor out."""

    def __init__(self, backbone: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.backbone, self.names = backbone, names

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.backbone(**dict(zip(self.names, tensors, strict=True)))[0]


class _Quantized(nn.Module):
    """Stands in for the backbone."""

    dtype = torch.float32

    def __init__(self, path: Path) -> None:
        super().__init__()
        options = SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # The head needs the cores next.
        self.session = InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def forward(self, **inputs: Tensor) -> tuple[Tensor]:
        (states,) = self.session.run(None, {name: tensor.numpy() for name, tensor in inputs.items()})
        return (torch.from_numpy(states),)

    def _save_to_state_dict(self, *args: Any) -> None:
        raise InputError("A model in int8 cannot be saved. Load it without int8 for that.")


@contextmanager
def _silence() -> Iterator[None]:
    """The exporter and the quantiser give advice that is meant for us, and the latter sets up logging on import."""
    disabled, placeholder = logging.root.manager.disable, logging.NullHandler()
    logging.disable(logging.WARNING)
    logging.root.addHandler(placeholder)  # `basicConfig` leaves a logger that has a handler alone.
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(placeholder)
        logging.disable(disabled)


def quantize_encoder(model: TaggerModel) -> None:
    """Replace the backbone of `model` with its int8 form."""
    encoder: Any = model.encoder
    require(
        isinstance(encoder, TransformerEncoder) and encoder.packs,
        "int8 is for encoders of the BERT, RoBERTa, XLM-R and DistilBERT families. Run this model without it.",
    )
    example: dict[str, Tensor] = {}
    with encoder.backbone.register_forward_pre_hook(lambda _, args, kwargs: example.update(kwargs), with_kwargs=True):
        model.eval().encode(**model.processor([["a " * 30] * 3, ["a"]]))
    axes = {name: {0: "rows", 1: "width"} for name in example} | {"attention_mask": {0: "rows", 2: "width", 3: "width"}}
    with TemporaryDirectory() as folder, _silence(), torch.no_grad():
        from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

        exact, small = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        traced = _Positional(encoder.backbone, list(example)).eval()
        torch.onnx.export(
            traced, tuple(example.values()), exact, input_names=list(example), dynamic_axes=axes, dynamo=False
        )
        # Scales for each block of each token. One scale for a whole tensor is faster, but it moves BERT's states by a
        # third, and makes a dialogue's result depend on its batch.
        quantizer = MatMulNBitsQuantizer(str(exact), bits=8, block_size=128, is_symmetric=True, accuracy_level=4)
        quantizer.process()
        # One file: ONNX Runtime keeps external weights mapped, and Windows refuses to delete a mapped file.
        quantizer.model.save_model_to_file(str(small), use_external_data_format=False)
        encoder.backbone = _Quantized(small)
