"""Tagging a conversation while it goes on."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
import torch

from turntag.data.schema import as_turns, number_speakers, speaker_key
from turntag.data.tagged import TaggedTurn
from turntag.inference.decoding import Decoder, Prediction
from turntag.inference.language import Evidence, foreign_turns, weigh
from turntag.inference.past import HISTORY, context_free_vectors, past_logits
from turntag.modeling import TaggerModel
from turntag.processing import EncodedDialogue


class _PastTurn(NamedTuple):
    speaker: str | int
    language: Evidence
    tokens: list[int]
    vector: Any  # None under DiaBERT.


class Conversation:
    """A running dialogue, from `tagger.start()`. It keeps the last 16 turns, so every turn costs the same.

    ```python
    conversation = turntag.load("tiny").start()
    conversation.add("My order hasn't arrived.", speaker="customer")
    print(conversation.add("What is its number?", speaker="agent")["turn"])
    # 1
    ```
    """

    def __init__(self, model: TaggerModel, decoder: Decoder, probabilities: bool = False) -> None:
        self.model = model
        self.probabilities = probabilities
        self.turns = 0
        self._decoder = decoder
        self._history: deque[_PastTurn] = deque(maxlen=HISTORY)

    @torch.inference_mode()
    def add(self, text: str, speaker: str | None = None) -> TaggedTurn:
        """Tag the next turn, as `context="past"` would."""
        model, position = self.model, self.turns
        (turn,) = as_turns([{"speaker": speaker, "text": text}])
        (tokens,) = model.processor.tokenize([turn["text"]])
        vector = context_free_vectors(model, [EncodedDialogue([tokens], [0], {})])
        language = weigh(turn["text"], model.config.languages)
        self._history.append(_PastTurn(speaker_key(turn["speaker"], position), language, tokens, vector))
        self.turns += 1

        speakers, languages, ids, vectors = map(list, zip(*self._history, strict=True))
        history, last = EncodedDialogue(ids, number_speakers(speakers), {}), np.array([len(ids) - 1])
        logits = past_logits(model, history, None if vector is None else torch.cat(vectors), last, last)
        prediction = Prediction([turn], [position], logits, foreign_turns(languages)[-1:])
        return self._decoder(prediction, self.probabilities)[0]
