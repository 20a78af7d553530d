"""Refusing a model that would run, and give labels that mean nothing."""

import hashlib
import json
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedTokenizerFast

from turntag.configuration import BiLstmConfig, TurntagConfig
from turntag.errors import require


def vocabulary_hash(tokenizer: PreTrainedTokenizerFast) -> str:
    """A digest of the vocabulary's size and of about 2,000 evenly spaced tokens. Added tokens do not count."""
    backend: Any = tokenizer.backend_tokenizer
    size = backend.get_vocab_size(with_added_tokens=False)
    sample = [backend.id_to_token(index) for index in range(0, size, size // 2000 + 1)]
    return hashlib.sha256(json.dumps([size, sample]).encode()).hexdigest()[:16]


def check_tokenizer(tokenizer: PreTrainedTokenizerFast, config: TurntagConfig) -> None:
    """Refuse another model's tokenizer. Format 1 has no digest: there, only its size and its first token can tell."""
    if config.vocabulary_hash is not None:
        fits = vocabulary_hash(tokenizer) == config.vocabulary_hash
    elif isinstance(config.encoder_config, BiLstmConfig):
        fits = len(tokenizer) == config.encoder_config.vocab_size
    else:
        fits = (
            tokenizer.vocab_size <= config.encoder_config.vocab_size and tokenizer.cls_token_id == config.cls_token_id
        )
    require(fits, "The tokenizer belongs to another model. Use the tokenizer.json that was saved with these weights.")


def check_weights(model: nn.Module) -> None:
    for name, weight in model.named_parameters():
        require(
            weight.is_meta or not weight.numel() or torch.stack(weight.detach().aminmax()).isfinite().all(),
            f"The weights are damaged: {name} holds NaN or infinity. Restore the file, or train again at a lower rate.",
        )
