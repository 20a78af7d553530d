"""Turns as rows of numbers, in which each kind of feature has a set share of the variance."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from turntag.data import Turn
from turntag.inference.past import model_inputs
from turntag.inference.pipeline import batched
from turntag.modeling import TaggerModel
from turntag.modeling.structure import Structure
from turntag.modeling.taught import feature_sizes

VARIANCES = {
    "vector": 1.0,
    "wording": 1.0,
    "logits": 0.2,
    "previous_vector": 0.06,
    "previous_labels": 0.04,
    "speaker": 0.04,
    "echo": 0.15,
}
# The features that mean something for a row that is not a turn of a dialogue.
_KNOWN = {"text": ("vector", "wording", "logits"), "description": ("vector",)}


@torch.no_grad()
def extract(model: TaggerModel, dialogues: Iterable[Sequence[Turn]]) -> Tensor:
    """What the model's taught tasks read: `[all turns, features]`, on the CPU."""
    parts = []
    for batch in batched(dialogues, 1024):
        inputs = model_inputs(model, model.processor.encode(batch, labels=False))
        vectors, structure = model.encode(**inputs), Structure(inputs["speaker_ids"])
        outputs = model(inputs["speaker_ids"], turn_vectors=vectors, output_signals=False, return_dict=True)
        logits = [structure.flatten(outputs[f"{task}_logits"]) for task in model.config.labels]
        blocks = model.turn_features(vectors, logits, inputs["input_ids"], inputs["turn_ids"], structure)
        parts.append(torch.cat(blocks, dim=1).cpu())
    return torch.cat(parts)


class Scaled(NamedTuple):
    """`values` is `(features - center) * scale`."""

    values: Tensor
    center: Tensor
    scale: Tensor


def standardize(model: TaggerModel, features: Tensor, kinds: Sequence[str]) -> Scaled:
    """Centre and scale the features, in place. What a row's kind leaves unknown is put at the centre."""
    sizes, centers, scales = feature_sizes(model.config), [], []
    for name, block in zip(sizes, features.split(list(sizes.values()), dim=1), strict=True):
        known = torch.tensor([name in _KNOWN.get(kind, sizes) for kind in kinds])
        center = block[known].mean(0).nan_to_num()
        block.sub_(center).mul_(known[:, None])
        scale = (VARIANCES[name] / (block.square().sum() / known.sum().clamp(min=1) + 0.01)).sqrt()
        block.mul_(scale)
        centers.append(center)
        scales.append(scale.expand(len(center)))
    return Scaled(features, torch.cat(centers), torch.cat(scales))
