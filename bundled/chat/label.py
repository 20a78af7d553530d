"""Label every turn of the open corpora with the mean probabilities of some teachers.

    python -m bundled.chat.label OUTPUT.npz TEACHER...

The file has an array for each corpus, with a row for each turn in the order of `corpora.py`, and no text.
"""

import sys
from typing import Any

import numpy as np
import torch

import turntag
from bundled.chat.corpora import CORPORA, Turn
from bundled.chat.examples import ACTS, RATED, SCALE, SENTIMENTS, SIGNALS, as_example, corpus

TRUST = 5  # How many times likelier a label becomes when the corpus's own label allows it.


def probabilities(tagger: Any, dialogues: list[list[Turn]]) -> np.ndarray:
    with torch.autocast("cuda", torch.bfloat16, enabled=tagger.device.type == "cuda"):
        rows = [
            [*turn["act_probabilities"].values(), *turn["sentiment_probabilities"].values(), *turn["signals"].values()]
            for turns in tagger.stream(dialogues, probabilities=True, signals=True)
            for turn in turns
        ]
    return np.array(rows, dtype=np.float32)


def label(taggers: list[Any], source: str) -> np.ndarray:
    dialogues = list(corpus(source).values())
    rows = np.mean([probabilities(tagger, dialogues) for tagger in taggers], axis=0)
    act, sentiment, signals = np.split(rows, [len(ACTS), len(ACTS) + len(SENTIMENTS)], axis=1)
    given = as_example([turn for turns in dialogues for turn in turns])
    for guess, allowed in ((act, given.act), (sentiment, given.sentiment)):
        guess *= TRUST**allowed
        guess /= guess.sum(1, keepdims=True)
    assert signals.shape[1] == len(SIGNALS)
    signals *= source in RATED
    return (rows * SCALE).round().astype(np.uint8)


if __name__ == "__main__":
    teachers = [turntag.load(name) for name in sys.argv[2:]]
    labels = {source: label(teachers, source) for source in CORPORA if source != "multiwoz-zh"}
    np.savez_compressed(sys.argv[1], **labels, **{"multiwoz-zh": labels["multiwoz"]})  # A turn-by-turn translation.
