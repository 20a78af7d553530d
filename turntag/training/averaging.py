"""Weight averaging (Wortsman et al., ICML 2022): one model that keeps some of an ensemble's gain."""

from typing import Any

from turntag.errors import require
from turntag.inference import load_model
from turntag.modeling import TaggerModel


def average_models(names: list[str]) -> TaggerModel:
    """The mean of models that were trained from the same start. It carries the terms of all their data."""
    first, *others = names
    mean = load_model(first)
    weights, provenance, start = dict(mean.named_parameters()), mean.config.provenance, _start(mean)
    for count, name in enumerate(others, 2):
        model = load_model(name)
        require(
            _start(model) == start,
            f"{first} and {name} cannot be averaged: their head, encoder, labels, vocabulary and seed must agree. "
            "To vary a run, change its data or training.data_seed.",
        )
        for key, weight in model.named_parameters():
            weights[key].data.lerp_(weight.data, 1 / count)
        for key in ("earlier_data", "data"):
            provenance[key] = provenance.get(key, []) + model.config.provenance.get(key, [])
    return mean


def _start(model: TaggerModel) -> tuple[Any, ...]:
    """What two models have in common if a weight means the same in both."""
    provenance = model.config.provenance
    return (
        {name: weight.shape for name, weight in model.named_parameters()},
        model.processor.to_dict(),
        model.processor.tokenizer.get_vocab(),
        provenance.get("base_model"),
        provenance.get("settings", {}).get("seed"),
    )
