"""Tagging a conversation while it goes on."""

from collections import deque
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from turntag.data.schema import as_turns, number_speakers, speaker_key
from turntag.inference.language import foreign_turns, weigh
from turntag.inference.past import HISTORY, encode, past_logits
from turntag.processing import EncodedDialogue

if TYPE_CHECKING:
    from turntag.inference.pipeline import DialogueTaggingPipeline


class _Heard(NamedTuple):
    speaker: str | int
    text: str
    tokens: list[int]
    vector: Any  # None under DiaBERT.


class Conversation:
    """A running dialogue, from `tagger.start()`. It keeps the last 16 turns, so every turn costs the same."""

    def __init__(self, tagger: "DialogueTaggingPipeline", probabilities: bool = False) -> None:
        self.tagger = tagger
        self.probabilities = probabilities
        self.turns = 0
        self._history: deque[_Heard] = deque(maxlen=HISTORY)

    @torch.inference_mode()
    def add(self, text: str, speaker: str | None = None) -> dict[str, Any]:
        """Tag the next turn, as `context="past"` would."""
        model: Any = self.tagger.model
        (turn,) = as_turns([{"speaker": speaker, "text": text}])
        (tokens,) = model.processor.tokenize([turn["text"]])
        vector = encode(model, [EncodedDialogue([tokens], [0], {})]) if model.config.layout == "utterance" else None
        self._history.append(_Heard(speaker_key(turn["speaker"], self.turns), turn["text"], tokens, vector))
        self.turns += 1

        speakers, texts, ids, vectors = map(list, zip(*self._history, strict=True))
        last = np.array([len(ids) - 1])
        known: Tensor | None = None if vector is None else torch.cat(vectors)
        logits = past_logits(model, EncodedDialogue(ids, number_speakers(speakers), {}), known, last, last)
        foreign = foreign_turns([weigh(text, model.config.languages) for text in texts])[-1:]
        outputs = {"logits": logits, "dialogues": [[turn]], "foreign": foreign}
        return self.tagger.postprocess(outputs, self.probabilities)[0][0] | {"turn": self.turns - 1}
