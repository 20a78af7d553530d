"""Encoders: a batch's tokens in, a vector per turn out."""

import inspect
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel

from turntag.configuration import BiLstmConfig, TurntagConfig
from turntag.modeling import unpadded
from turntag.modeling.layers import BiLstm, joined
from turntag.modeling.memory import within_budget
from turntag.modeling.onednn import product, replace_linears
from turntag.modeling.packing import blocks, pack, pad, ranges, uncompiled
from turntag.modeling.pooling import Pooled, TokenScorer, pool

# Architectures in which an attention mask and restarted positions fully separate the sequences of a row.
_PACKABLE = {"bert", "roberta", "xlm-roberta", "distilbert"}
_MIN_WIDTH = 48  # Tokens in a packed row.
_UNPADDED_BLOCK = 512  # Tokens whose states stay in a CPU's cache from one step of a layer to the next.


class Tokens(NamedTuple):
    """A batch's sequences, end to end. `turn_ids` gives the turn that a token is pooled into, or -1 for context."""

    input_ids: Tensor
    sequence_lengths: np.ndarray
    turn_ids: Tensor
    token_type_ids: Tensor

    @torch.compiler.disable
    def select(self, groups: list[np.ndarray]) -> list["Tokens"]:
        """The tokens of each group of sequences."""
        starts, selected = self.sequence_lengths.cumsum() - self.sequence_lengths, []
        for group in groups:
            lengths = self.sequence_lengths[group]
            index = torch.from_numpy(ranges(starts[group], lengths)).to(self.input_ids.device)
            selected.append(Tokens(self.input_ids[index], lengths, self.turn_ids[index], self.token_type_ids[index]))
        return selected


def _token_budget(tokens: Tokens, on_cpu: int) -> int:
    """The tokens that go through the encoder together. Apple's GPUs share a laptop's memory, so they count as CPUs."""
    return on_cpu if tokens.input_ids.device.type in ("cpu", "mps") else 32 * on_cpu


class BiLstmEncoder(nn.Module):
    """Word vectors through a BiLSTM, max-pooled (BCDCN's equation 1, DARER's utterance encoder)."""

    def __init__(self, config: BiLstmConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(config.vocab_size, config.embedding_size)
        self.word_counts = nn.Buffer(torch.zeros(config.vocab_size, dtype=torch.int32))
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = BiLstm(config.embedding_size, config.hidden_size)

    def drop_words(self, input_ids: Tensor) -> Tensor:
        """Make rare words unknown now and then, so that the unknown word gets a trained vector."""
        chance = self.config.word_dropout / (self.word_counts[input_ids] + 5)
        return input_ids.masked_fill(torch.rand_like(chance) < chance, self.config.unk_token_id)

    @torch.compiler.disable
    def forward(self, tokens: Tokens, num_turns: int) -> Tensor:
        parts = tokens.select(blocks(tokens.sequence_lengths, _token_budget(tokens, 4096)))
        floats = 8 * self.config.embedding_size + 48 * self.config.hidden_size
        return joined(
            within_budget(self._pooled, parts, lambda block: floats * len(block.input_ids), tokens.input_ids.device)
        )

    def _pooled(self, block: Tokens) -> Tensor:
        words = self.dropout(self.embedding(self.drop_words(block.input_ids) if self.training else block.input_ids))
        with torch.autocast(words.device.type, enabled=False):
            states = self.lstm(words, pack(block.sequence_lengths, words.device, gap=1))
        turns = (block.turn_ids - block.turn_ids[0])[:, None].expand_as(states)
        floor = states.new_full((len(block.sequence_lengths), states.shape[1]), -torch.inf)
        return floor.scatter_reduce(0, turns, states, "amax")


class TransformerEncoder(nn.Module):
    """A transformer over single turns, or over DiaBERT's windows (BCDCN's equation 15): the tokens decide which."""

    def __init__(self, config: TurntagConfig, backbone: PreTrainedModel | None = None) -> None:
        super().__init__()
        self.config = config
        self.backbone = backbone if backbone is not None else AutoModel.from_config(config.encoder_config)
        config.encoder_config = self.backbone.config
        if hasattr(self.backbone, "pooler"):
            self.backbone.pooler = None
        replace_linears(self.backbone)
        self.packs = config.encoder_config.model_type in _PACKABLE
        self.first_position = first_position(self.backbone)
        self.keywords = set(inspect.signature(self.backbone.forward).parameters)
        self.scorer = TokenScorer(config.encoder_config.hidden_size) if config.pooling == "attention" else None

    @uncompiled
    def forward(self, tokens: Tokens, num_turns: int) -> Tensor:
        if self.config.pooling == "cls":
            tokens = tokens._replace(
                turn_ids=tokens.turn_ids.where(tokens.input_ids.eq(self.config.cls_token_id or 0), -1)
            )
        if layers := self._unpadded_layers(tokens):
            order = np.argsort(tokens.sequence_lengths, kind="stable")
            groups = [order[block] for block in blocks(tokens.sequence_lengths[order], _UNPADDED_BLOCK)]
            parts = [self._pooled(block, layers) for block in tokens.select(groups)]
        else:
            selected = tokens.select(self._groups(tokens))
            parts = within_budget(self._pooled, selected, self._floats, tokens.input_ids.device)
        pooled = parts[0] if len(parts) == 1 else pool(*map(torch.cat, zip(*parts, strict=True)))
        return pooled.vectors[-num_turns:]  # Before them comes turn -1, if some tokens are only context.

    @uncompiled
    def _pooled(self, block: Tokens, layers: list[unpadded.Layer] | None = None) -> Pooled:
        states = self._unpadded_states(block, layers) if layers else self._states(block)
        with torch.autocast(states.device.type, enabled=False):
            scores = (
                states.new_zeros(len(states)) if self.scorer is None else self.scorer(states.to(self.backbone.dtype))
            )
            return pool(block.turn_ids, states.float(), scores.float())

    @torch.compiler.disable
    def _unpadded_layers(self, tokens: Tokens) -> list[unpadded.Layer]:
        """The layers' faster form, or none where it does not apply. It is made anew, as the weights may change."""
        is_float32 = self.backbone.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        is_tagging = tokens.input_ids.is_cpu and not torch.is_grad_enabled() and not torch.jit.is_tracing()
        if not (self.packs and is_float32 and is_tagging and unpadded.is_plain(self.backbone)):
            return []
        products = partial(product, prepack=len(tokens.input_ids) > 8 * _UNPADDED_BLOCK)
        return [unpadded.Layer(layer, products) for layer in unpadded.layers_of(self.backbone)]

    @torch.compiler.disable
    def _unpadded_states(self, block: Tokens, layers: list[unpadded.Layer]) -> Tensor:
        lengths = block.sequence_lengths
        positions = torch.from_numpy(ranges(np.full_like(lengths, self.first_position), lengths))
        inputs = {"input_ids": block.input_ids, "token_type_ids": block.token_type_ids, "position_ids": positions}
        embed: Any = self.backbone.embeddings
        states = embed(**{name: ids[None] for name, ids in inputs.items() if name in self.keywords})
        return unpadded.run(layers, states[0], lengths.tolist(), self.config.encoder_config.num_attention_heads)

    @torch.compiler.disable
    def _floats(self, block: Tokens) -> int:
        """About how many activations the backward pass needs of a block: its layers' states, and attention weights."""
        config, width = self.config.encoder_config, max(_MIN_WIDTH, int(block.sequence_lengths.max()))
        per_layer = 24 * config.hidden_size + 3 * getattr(config, "num_attention_heads", 0) * width
        if self.backbone.is_activation_checkpointing:
            per_layer = config.hidden_size
        return len(block.input_ids) * getattr(config, "num_hidden_layers", 12) * per_layer

    @torch.no_grad()
    def is_exact(self, sequences: list[list[int]]) -> bool:
        """Whether these sequences get the states that the backbone gives each alone, with no padding or segments."""
        ids = [torch.tensor(sequence) for sequence in sequences]
        zeros = torch.zeros_like(torch.cat(ids))
        together = self._states(Tokens(torch.cat(ids), np.array(list(map(len, ids))), zeros, zeros))
        alone = torch.cat([self.backbone(input_ids=sequence[None])[0][0] for sequence in ids])
        return bool((together - alone).abs().max() <= 1e-4 * alone.abs().max())

    @torch.compiler.disable
    def _groups(self, tokens: Tokens) -> list[np.ndarray]:
        """The sequences that go through the backbone together: those of like length, loosely so if they share rows."""
        lengths, budget = tokens.sequence_lengths, _token_budget(tokens, 512 if self.training else 2048)
        if self.packs:  # A long sequence would widen every row of its block, and attention grows with the width.
            classes = (lengths > 2 * _MIN_WIDTH) & (lengths.sum() > budget)
        else:
            classes = np.ceil(2 * np.log2(np.maximum(lengths, 16)))
        alike = [np.flatnonzero(classes == value) for value in np.unique(classes)]
        costs = lengths + lengths**2 // 512  # Attention weights take about as much memory as states do at 512 tokens.
        return [group[block] for group in alike for block in blocks(costs[group], budget)]

    @uncompiled
    def _states(self, block: Tokens) -> Tensor:
        """The backbone's last states, `[tokens, hidden]`."""
        lengths, device = block.sequence_lengths, block.input_ids.device
        packing = pack(lengths, device, min_width=_MIN_WIDTH) if self.packs else pad(lengths, device)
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
