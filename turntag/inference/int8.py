"""A transformer encoder whose matrix products are in 8-bit integers, through the oneDNN kernels that PyTorch ships.

Rounding turns a difference in a float's last bit into one in a probability's second decimal. So that a dialogue's
result is its own, every token has its own scale, and attention never sees padding or a neighbour.
"""

import logging
import platform
from operator import attrgetter
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from turntag.errors import InputError, require
from turntag.modeling import TaggerModel, unpadded
from turntag.modeling.encoders import Tokens, TransformerEncoder
from turntag.processing import EncodedDialogue

logger = logging.getLogger("turntag")


def round_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Each row in int8, and its scale.

    Without VNNI, a processor adds the products of two adjacent weights in 16 bits, and saturates. That cannot happen
    if neither they nor their sum is over 128, as 255 * 128 < 2**15. It costs less than dropping a bit would.
    """
    sums = weight[:, :-1:2] + weight[:, 1::2]
    scales = torch.maximum(weight.abs().amax(1), sums.abs().amax(1)).clamp(min=1e-12) / 127
    return (weight / scales[:, None]).round_().to(torch.int8), scales


class _Product:
    """Linear layers that read the same input, as one. It rounds its weights when it first sees an input.

    A few of BERT's channels are far larger than the rest, for any text, and would take up all of a token's range. So
    the input is centred, and part of each channel's size is moved into the weights (SmoothQuant, Xiao et al., 2023).
    """

    def __init__(self, *layers: nn.Linear) -> None:
        self.layers, self.after_activation = layers, False

    def _prepare(self, sample: Tensor) -> None:
        weight, self.bias = (torch.cat(list(map(attrgetter(name), self.layers))) for name in ("weight", "bias"))
        if not self.after_activation:  # Which channels of an activation are large depends on the text.
            self.center = sample.mean(0)
            sizes = (sample - self.center).abs().amax(0)
            sizes = sizes.clamp(min=float(sizes.median()) / 2 + 1e-6)
            self.smoothing = (weight.abs().amax(0).clamp(min=1e-6) / sizes).sqrt()
            self.bias += (weight * self.center).sum(1)
            weight /= self.smoothing
        rounded, scales = round_weights(weight)
        self.weight = (
            torch.ops.onednn.qlinear_prepack(rounded, None),
            scales,
            torch.zeros(len(scales), dtype=torch.long),
        )
        self.layers = ()

    def __call__(self, inputs: Tensor) -> Tensor:
        """An activation's `inputs` are overwritten."""
        if self.layers:
            self._prepare(inputs)
        if not self.after_activation:
            inputs = (inputs - self.center).mul_(self.smoothing)
        zero = 16 if self.after_activation else 128  # The byte that stands for 0. GELU is never far below it.
        steps = torch.maximum(inputs.amax(1, True) / (255 - zero), inputs.amin(1, True) / -zero).clamp_(min=1e-12)
        # Floats convert to int8 five times as fast as to uint8, which is the same but for the top bit.
        rounded = inputs.div_(steps).add_(zero - 128).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128)
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, zero, *self.weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products.mul_(steps).add_(self.bias)


class Int8Encoder(TransformerEncoder):
    """Takes over an encoder's embeddings and pooling, and replaces its layers."""

    def __init__(self, encoder: TransformerEncoder) -> None:
        vars(self).update(vars(encoder))
        exact = unpadded.layers_of(self.backbone)
        self.layers = [unpadded.Layer(layer, _Product) for layer in exact]
        for layer in self.layers:
            cast(_Product, layer.contract).after_activation = True
        del exact[:]

    def _unpadded_layers(self, tokens: Tokens) -> list[unpadded.Layer]:
        require(tokens.input_ids.is_cpu, "A model in int8 runs on the CPU. Load it without int8 for another device.")
        return self.layers

    @torch.no_grad()
    def forward(self, tokens: Tokens, num_turns: int) -> Tensor:
        return super().forward(tokens, num_turns)

    def _save_to_state_dict(self, *args: Any) -> None:
        raise InputError("A model in int8 cannot be saved. Load it without int8 for that.")


@torch.no_grad()
def quantize_encoder(model: TaggerModel) -> None:
    """Replace the encoder of `model` with its int8 form."""
    encoder: Any = model.eval().encoder
    require(
        isinstance(encoder, TransformerEncoder) and encoder.packs and unpadded.is_plain(encoder.backbone),
        "int8 is for encoders of the BERT, RoBERTa, XLM-R and DistilBERT families. Run this model without it.",
    )
    if platform.machine().lower() not in ("x86_64", "amd64") or not torch.backends.mkldnn.is_available():
        logger.warning("int8 needs an x86 processor, so this model runs in float32.")
        return
    model.encoder = Int8Encoder(encoder)
    # The first input sets each layer's smoothing. Random tokens serve as well as text, and favour no language.
    words = np.random.RandomState(0).randint(len(model.processor.tokenizer), size=(16, 14)).tolist()
    model.encode(**model.processor.collate([EncodedDialogue(words, [0] * len(words), {})]))
