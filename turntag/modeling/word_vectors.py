"""What a new BiLSTM starts from: a vocabulary, and a vector for each word."""

import logging
from collections.abc import Iterable
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional
from transformers import PreTrainedTokenizerFast

from turntag.configuration import BiLstmConfig
from turntag.data.schema import as_turns
from turntag.errors import InputError, require
from turntag.modeling.pretrained import load_backbone, load_tokenizer
from turntag.processing import DialogueProcessor, normalization
from turntag.processing.vocabulary import MIN_DIALOGUES, word_tokenizer

logger = logging.getLogger("turntag")


class Words(NamedTuple):
    """A tokenizer, and how often the training data has each of its tokens. See `from_bilstm` for the arguments."""

    tokenizer: PreTrainedTokenizerFast
    counts: Tensor

    @classmethod
    def of(
        cls,
        dialogues: Iterable[Any],
        encoder: str | PathLike | None,
        max_size: int | None,
        normalize: bool,
        private: bool,
    ) -> Self:
        spell = normalization.normalize if normalize else str
        texts = [[spell(turn["text"]) for turn in as_turns(dialogue)] for dialogue in dialogues]
        tokenizer = load_tokenizer(encoder) if encoder else word_tokenizer(texts, max_size, private)
        ids = chain.from_iterable(DialogueProcessor(tokenizer).tokenize(chain.from_iterable(texts)))
        counts = torch.tensor(list(ids), dtype=torch.long).bincount(minlength=len(tokenizer))
        if private and not encoder and (unknown := counts[tokenizer.unk_token_id] / counts.sum()) > 0.3:
            logger.warning(
                "%.0f%% of the data's words are too rare to be saved with a model, so it will learn little. Start from "
                "a pretrained model or encoder, or set private_vocabulary to false if the data is public.",
                100 * unknown,
            )
        # An encoder's word pieces are public, but their counts would tell which rare ones the data holds.
        return cls(tokenizer, counts.clamp(min=MIN_DIALOGUES) if private else counts)

    def table(self, source: str | PathLike | None, size: int | None, spread: float) -> Tensor:
        """The `[vocabulary, size]` vectors: those of `source`, or random ones."""
        require(isinstance(spread, int | float), "embedding_std must be a number.")
        require(size is None or (isinstance(size, int) and size > 0), "embedding_size must be a positive integer.")
        if source:
            return load_word_vectors(source, self.tokenizer.get_vocab(), size)
        return torch.randn(len(self.tokenizer), size or BiLstmConfig.embedding_size) * spread


def load_word_vectors(source: str | PathLike, vocabulary: dict[str, int], size: int | None) -> Tensor:
    """A `[vocabulary, size]` table from a GloVe or word2vec text file, or from an encoder's embedding table.

    Wider vectors are cut to their `size` principal components. Words that the source lacks start at random.
    """
    found = _read_text(Path(source), vocabulary) if Path(source).is_file() else _read_encoder(source, vocabulary)
    if not found:
        raise InputError(f"{source} has a vector for none of the training words.")
    vectors = torch.stack(list(found.values()))
    if size is not None and size > vectors.shape[1]:
        raise InputError(f"{source} has vectors of size {vectors.shape[1]}, fewer than the embedding_size of {size}.")
    if size is not None and size < vectors.shape[1]:
        vectors = vectors - vectors.mean(0)
        vectors = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
    table = torch.randn(len(vocabulary), vectors.shape[1]) * vectors.std(correction=0)
    table[list(found)] = vectors
    return table


def _read_text(path: Path, vocabulary: dict[str, int]) -> dict[int, Tensor]:
    found: dict[int, Tensor] = {}
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            word, _, rest = line.rstrip().partition(" ")
            if not word or (number == 1 and word.isdigit() and rest.isdigit()):  # word2vec starts with its shape.
                continue
            size = size or len(rest.split())
            if word not in vocabulary or len(values := rest.split()) > size:  # GloVe has a few words with spaces.
                continue
            try:
                found.setdefault(vocabulary[word], torch.tensor([float(value) for value in values]).view(size))
            except (ValueError, RuntimeError):
                raise InputError(
                    f"{path}, line {number}: expected a word and {size} numbers. Give GloVe or word2vec text."
                ) from None
    return found


def _read_encoder(name: str | PathLike, vocabulary: dict[str, int]) -> dict[int, Tensor]:
    """A word's vector is the mean of its pieces' rows, scaled so that a row's values have about the size of GloVe's."""
    tokenizer = load_tokenizer(name)
    table = load_backbone(name).get_input_embeddings().get_parameter("weight").detach()
    table = functional.layer_norm(table - table.mean(0), table.shape[1:]) * 0.4
    if vocabulary == tokenizer.get_vocab():
        return dict(enumerate(table[: len(vocabulary)]))
    pieces = tokenizer([f" {word}" for word in vocabulary], add_special_tokens=False)["input_ids"]
    return {index: table[ids].mean(0) for index, ids in zip(vocabulary.values(), pieces, strict=True) if ids}
