"""Encoders: a batch's tokens in, a vector per turn out."""

import inspect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel

from turntag.configuration import BiLstmConfig, TurntagConfig
from turntag.modeling.attention import ATTENTION
from turntag.modeling.layers import BiLstm, Dropout, joined, speed_up
from turntag.modeling.packing import blocks, pack, pad, ranges
from turntag.modeling.pooling import Pooled, TokenScorer, pool

# Architectures in which an attention mask and restarted positions fully separate the sequences of a row.
_PACKABLE = {"bert", "roberta", "xlm-roberta", "distilbert"}


class Tokens(NamedTuple):
    """A batch's sequences, end to end. `turn_ids` gives the turn that a token speaks for, or -1 if it is context."""

    input_ids: Tensor
    sequence_lengths: np.ndarray
    turn_ids: Tensor
    token_type_ids: Tensor

    def select(self, groups: list[np.ndarray]) -> Iterator["Tokens"]:
        """The tokens of each group of sequences."""
        starts = self.sequence_lengths.cumsum() - self.sequence_lengths
        for group in groups:
            lengths = self.sequence_lengths[group]
            index = torch.from_numpy(ranges(starts[group], lengths)).to(self.input_ids.device)
            yield Tokens(self.input_ids[index], lengths, self.turn_ids[index], self.token_type_ids[index])


def _token_budget(tokens: Tokens, on_cpu: int) -> int:
    return on_cpu if tokens.input_ids.is_cpu else 65536


class BiLstmEncoder(nn.Module):
    """Word vectors through a BiLSTM, max-pooled (BCDCN's equation 1, DARER's utterance encoder)."""

    def __init__(self, config: BiLstmConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(config.vocab_size, config.embedding_size)
        self.word_counts = nn.Buffer(torch.zeros(config.vocab_size, dtype=torch.int32))
        self.dropout = Dropout(config.dropout)
        self.lstm = BiLstm(config.embedding_size, config.hidden_size)

    def drop_words(self, input_ids: Tensor) -> Tensor:
        """Make rare words unknown now and then, so that the unknown word gets a trained vector."""
        chance = self.config.word_dropout / (self.word_counts[input_ids] + 5)
        return input_ids.masked_fill(torch.rand_like(chance) < chance, self.config.unk_token_id)

    def forward(self, tokens: Tokens, num_turns: int) -> Tensor:
        vectors = []
        for block in tokens.select(blocks(tokens.sequence_lengths, _token_budget(tokens, 4096))):
            words = self.dropout(self.embedding(self.drop_words(block.input_ids) if self.training else block.input_ids))
            with torch.autocast(words.device.type, enabled=False):
                states = self.lstm(words, pack(block.sequence_lengths, words.device, gap=1))
            turns = (block.turn_ids - block.turn_ids[0])[:, None].expand_as(states)
            floor = states.new_full((len(block.sequence_lengths), states.shape[1]), -torch.inf)
            vectors.append(floor.scatter_reduce(0, turns, states, "amax"))
        return joined(vectors)


class TransformerEncoder(nn.Module):
    """A transformer over single turns, or over DiaBERT's windows (BCDCN's equation 15): the tokens decide which."""

    def __init__(self, config: TurntagConfig, backbone: PreTrainedModel | None = None) -> None:
        super().__init__()
        self.config = config
        self.backbone = backbone if backbone is not None else AutoModel.from_config(config.encoder_config)
        config.encoder_config = self.backbone.config
        if hasattr(self.backbone, "pooler"):
            self.backbone.pooler = None
        speed_up(self.backbone)
        self.packs = config.encoder_config.model_type in _PACKABLE
        if self.packs and self.backbone.config._attn_implementation == "sdpa":
            self.backbone.set_attn_implementation(ATTENTION)
        self.first_position = first_position(self.backbone)
        self.keywords = set(inspect.signature(self.backbone.forward).parameters)
        self.scorer = TokenScorer(config.encoder_config.hidden_size) if config.pooling == "attention" else None

    def forward(self, tokens: Tokens, num_turns: int) -> Tensor:
        if self.config.pooling == "cls":
            tokens = tokens._replace(
                turn_ids=tokens.turn_ids.where(tokens.input_ids.eq(self.config.cls_token_id or 0), -1)
            )
        parts = [self._pooled(block) for block in tokens.select(self._groups(tokens))]
        pooled = parts[0] if len(parts) == 1 else pool(*map(torch.cat, zip(*parts, strict=True)))
        return pooled.vectors[-num_turns:]  # Before them comes turn -1, if some tokens are only context.

    def _pooled(self, block: Tokens) -> Pooled:
        states = self._states(block)
        with torch.autocast(states.device.type, enabled=False):
            scores = (
                states.new_zeros(len(states)) if self.scorer is None else self.scorer(states.to(self.backbone.dtype))
            )
            return pool(block.turn_ids, states.float(), scores.float())

    def _groups(self, tokens: Tokens) -> list[np.ndarray]:
        """The sequences that go through the backbone together: any if they share rows, else those of like length."""
        lengths, budget = tokens.sequence_lengths, _token_budget(tokens, 2048)
        if self.packs:
            return blocks(lengths, budget)
        classes = np.ceil(2 * np.log2(np.maximum(lengths, 16)))
        alike = [np.flatnonzero(classes == value) for value in np.unique(classes)]
        return [group[block] for group in alike for block in blocks(lengths[group], budget)]

    def _states(self, block: Tokens) -> Tensor:
        """The backbone's last states, `[tokens, hidden]`."""
        lengths, device = block.sequence_lengths, block.input_ids.device
        packing = pack(lengths, device, min_width=48) if self.packs else pad(lengths, device)
        inputs: dict[str, Tensor | bool] = {
            "input_ids": packing.to_grid(block.input_ids, self.config.encoder_config.pad_token_id or 0)
        }
        if self.packs:
            sequences = packing.to_grid(packing.columns - packing.positions, -1)
            apart = sequences[:, None, :, None] != sequences[:, None, None, :]
            dtype = self.backbone.dtype  # The mask must be additive: eager attention misreads a boolean one.
            inputs["attention_mask"] = torch.zeros_like(apart, dtype=dtype).masked_fill_(apart, torch.finfo(dtype).min)
            inputs["position_ids"] = packing.to_grid(packing.positions + self.first_position)
        else:
            inputs["attention_mask"] = packing.to_grid(torch.ones_like(block.input_ids))
        if "token_type_ids" in self.keywords:
            inputs["token_type_ids"] = packing.to_grid(block.token_type_ids)
        if "use_mems" in self.keywords:
            inputs["use_mems"] = False
        return self.backbone(**inputs)[0][packing.rows, packing.columns]


def first_position(backbone: nn.Module) -> int:
    """The position id of a sequence's first token. RoBERTa and its kin count on from their padding id."""
    return getattr(getattr(backbone, "embeddings", None), "padding_idx", -1) + 1
