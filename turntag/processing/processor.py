"""The processor: it tokenises dialogues once, and lays any batch of them out as tensors."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import BatchFeature, PreTrainedTokenizerFast, ProcessorMixin

from turntag.configuration import Layout
from turntag.data.schema import IGNORED, TASKS, Task, Turn, as_label, number_speakers, speaker_key, split_label
from turntag.errors import InputError
from turntag.processing.inputs import as_dialogues
from turntag.processing.normalization import normalize
from turntag.processing.windows import overlapping_windows

ONE_OF = -1


class EncodedDialogue(NamedTuple):
    """For each turn: its token ids, its speaker's number, and by task the labels that it may have (none if unknown)."""

    tokens: list[list[int]]
    speakers: list[int]
    labels: dict[Task, list[tuple[int, ...]]]


class DialogueProcessor(ProcessorMixin):
    """Prepares dialogues for a turntag model. `model.processor` is the one that fits a model.

    ```python
    batch = turntag.load("tiny").processor([["Is it ready?", "Yes."], ["Thanks!"]])
    print(batch["speaker_ids"].tolist())
    # [[0, 1], [0, -1]]
    ```

    Args:
        layout: Whether the encoder reads each turn alone (`"utterance"`) or the entire dialogue (`"diabert"`).
        max_length: The most tokens that the encoder reads at once. Longer text is read in several parts.
        normalize: Whether to bring text to one spelling first. `None` leaves it to `DialogueTrainer`, which turns
            it on for training data that is spelled like the public corpora.
    """

    tokenizer: PreTrainedTokenizerFast

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerFast,
        layout: Layout = "utterance",
        max_length: int | None = None,
        normalize: bool | None = None,
        act_labels: Sequence[str] = (),
        sentiment_labels: Sequence[str] = (),
    ) -> None:
        super().__init__(tokenizer)
        self.layout = layout
        self.max_length = max_length
        self.normalize = normalize
        self.act_labels = list(act_labels)
        self.sentiment_labels = list(sentiment_labels)

    def __call__(self, dialogues: Any, return_tensors: str = "pt") -> BatchFeature:  # type: ignore[override]
        """Turn one dialogue or many into a model's inputs, with their labels if they have any."""
        encoded = self.encode(list(as_dialogues(dialogues)[0]))
        if not any(any(labels) for dialogue in encoded for labels in dialogue.labels.values()):
            encoded = [dialogue._replace(labels={}) for dialogue in encoded]
        return BatchFeature(self.collate(encoded), tensor_type=return_tensors)

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **kwargs: Any) -> str:  # type: ignore[override]
        """Upload the processor alone. As for a model, a new repository is private unless `private` is `False`."""
        return super().push_to_hub(repo_id, private=private is not False, **kwargs)

    def tokenize(self, texts: Iterable[str]) -> list[list[int]]:
        """All the token ids of each text. A control token's spelling is read as plain characters."""
        backend = self.tokenizer.backend_tokenizer
        if backend.truncation or backend.padding or not backend.encode_special_tokens:
            backend.no_truncation()
            backend.no_padding()
            backend.encode_special_tokens = True
        texts = list(map(normalize, texts) if self.normalize else texts)
        encoded = [encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=False)]
        spellings = self._control_spellings
        controls = spellings.keys()
        return [
            ids if controls.isdisjoint(ids) else [part for token in ids for part in spellings.get(token, (token,))]
            for ids in encoded
        ]

    def encode(self, dialogues: Sequence[Sequence[Turn]], labels: bool = True) -> list[EncodedDialogue]:
        """Tokenise dialogues, number their speakers and, unless `labels` is off, look up their labels."""
        tokens = iter(self.tokenize(turn["text"] for turns in dialogues for turn in turns))
        indices = {
            task: {as_label(name) or name: index for index, name in enumerate(names)}
            for task in TASKS
            if labels and (names := getattr(self, f"{task}_labels"))
        }
        encoded = []
        for turns in dialogues:
            speakers = number_speakers(speaker_key(turn["speaker"], position) for position, turn in enumerate(turns))
            gold = {task: [_look_up(turn[task], index, task) for turn in turns] for task, index in indices.items()}
            encoded.append(EncodedDialogue(list(islice(tokens, len(turns))), speakers, gold))
        return encoded

    def collate(self, dialogues: Sequence[EncodedDialogue]) -> dict[str, torch.Tensor]:
        """Lay out a batch. See `TaggerModel.forward` for the tensors."""
        lengths = np.array([len(dialogue.speakers) for dialogue in dialogues])
        present = np.arange(lengths.max(initial=0)) < lengths[:, None]

        def padded(values: Any, fill: int) -> np.ndarray:
            grid = np.full(present.shape, fill)
            grid[present] = values
            return grid

        batch = {"speaker_ids": padded([number for dialogue in dialogues for number in dialogue.speakers], -1)}
        batch |= self._lay_out(dialogues)
        for task in dialogues[0].labels if dialogues else ():
            gold = [ids for dialogue in dialogues for ids in dialogue.labels[task]]
            single = [ids[0] if len(ids) == 1 else ONE_OF if ids else IGNORED for ids in gold]
            batch[f"{task}_labels"] = padded(single, IGNORED)
            if ONE_OF in single:
                classes = range(len(getattr(self, f"{task}_labels")))
                choices = np.zeros((*present.shape, len(classes)), dtype=bool)
                choices[present] = [[index in ids for index in classes] for ids in gold]
                batch[f"{task}_choices"] = choices
        return {name: torch.from_numpy(array) for name, array in batch.items()}

    def _lay_out(self, dialogues: Sequence[EncodedDialogue]) -> dict[str, np.ndarray]:
        """Join the batch's tokens into sequences that fit the encoder, and say which turn each token belongs to."""
        if self.layout == "utterance":
            pieces, turns = self._pieces([ids for dialogue in dialogues for ids in dialogue.tokens])
            sequence_lengths = list(map(len, pieces))
        else:
            pieces, turns, sequence_lengths, segments, first = [], [], [], [], 0
            for dialogue in dialogues:
                parts, owners = self._pieces(dialogue.tokens)
                windows, best = overlapping_windows(list(map(len, parts)), self.max_length or 2**31)
                for number, window in enumerate(windows):
                    pieces += (parts[i] for i in window)
                    turns += (first + owners[i] if best[i] == number else -1 for i in window)
                    segments += [(owners[i] - owners[window.start]) % 2 for i in window]
                    sequence_lengths.append(sum(len(parts[i]) for i in window))
                first += len(dialogue.tokens)
        sizes = list(map(len, pieces))
        batch = {
            "input_ids": np.fromiter(chain.from_iterable(pieces), dtype=np.int64),
            "sequence_lengths": np.array(sequence_lengths, dtype=np.int64),
            "turn_ids": np.array(turns, dtype=np.int64).repeat(sizes),
        }
        if self.layout == "diabert":
            batch["token_type_ids"] = np.array(segments, dtype=np.int64).repeat(sizes)
        return batch

    def _pieces(self, tokens: Sequence[list[int]]) -> tuple[list[list[int]], list[int]]:
        """Each turn between its control tokens, in equal parts if it is too long, and the turn of each such piece."""
        before, after = self._frame
        room = (self.max_length or 2**31) - len(before) - len(after)
        pieces, turns = [], []
        for turn, ids in enumerate(tokens):
            parts = -(-len(ids) // room) or 1
            for part in range(parts):
                piece = before + ids[len(ids) * part // parts : len(ids) * (part + 1) // parts] + after
                pieces.append(piece or [self.tokenizer.unk_token_id])
                turns.append(turn)
        return pieces, turns

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The control tokens that the tokenizer puts before and after a text."""
        encoding = self.tokenizer.backend_tokenizer.encode("a")
        text = [index for index, special in enumerate(encoding.special_tokens_mask) if not special]
        return encoding.ids[: text[0]], encoding.ids[text[-1] + 1 :]

    @cached_property
    def _control_spellings(self) -> dict[int, list[int]]:
        """The characters of each control token. A unigram vocabulary matches `</s>` in text even when told not to."""
        backend = self.tokenizer.backend_tokenizer
        return {
            index: backend.encode(" ".join(token), add_special_tokens=False).ids
            for token, index in zip(self.tokenizer.all_special_tokens, self.tokenizer.all_special_ids, strict=True)
            if index != self.tokenizer.unk_token_id
        }


def _look_up(label: str | None, index: dict[str, int], task: Task) -> tuple[int, ...]:
    """The indices that a gold label allows: its own, or those of `a|b` for a turn that is one of the two."""
    if label is None:
        return ()
    label = label.casefold()
    try:
        return (index[label],) if label in index else tuple(index[name] for name in split_label(label))
    except KeyError:
        raise InputError(
            f"The data has the {task} {label!r}, which the model lacks. Its labels are: {', '.join(index)}. "
            "Rename the label in the data, or train a model on these labels."
        ) from None
