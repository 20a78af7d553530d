"""Label turns of the open corpora with a teacher's probabilities, for a stage that learns from it.

    python -m bundled.chat.label TEACHER OUTPUT.npz CORPUS=TURNS...

The file has an array for each corpus, with a row for each of its first turns in the order of `corpora.py`, and no text.
"""

import sys
from itertools import accumulate
from typing import Any

import numpy as np

import turntag
from bundled.chat.examples import ACTS, SCALE, as_example, corpus

TRUST = 5  # How many times likelier a label becomes when the corpus's own label allows it.


def label(teacher: Any, source: str, limit: int) -> np.ndarray:
    dialogues = list(corpus(source).values())
    dialogues = dialogues[: sum(total <= limit for total in accumulate(map(len, dialogues)))]
    rows = np.array(
        [
            [*turn["act_probabilities"].values(), *turn["sentiment_probabilities"].values()]
            for turns in teacher.stream(dialogues, probabilities=True)
            for turn in turns
        ]
    )
    given = as_example([turn for turns in dialogues for turn in turns])
    for guess, allowed in zip(np.split(rows, [len(ACTS)], axis=1), (given.act, given.sentiment), strict=True):
        guess *= TRUST**allowed
        guess /= guess.sum(1, keepdims=True)
    return (rows * SCALE).round().astype(np.uint8)


if __name__ == "__main__":
    name, output, *limits = sys.argv[1:]
    tagger = turntag.load(name, int8=True)
    tagger.model.config.language = None  # The teacher's guess is better than none.
    pairs = (limit.split("=") for limit in limits)
    np.savez_compressed(output, **{source: label(tagger, source, int(turns)) for source, turns in pairs})
