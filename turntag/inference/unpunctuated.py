"""Finding sentences in speech that has no punctuation, by logistic regression on the words around each gap.

`bundled/sentences.py` fits the weights.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import regex

WEIGHTS = Path(__file__).with_name("sentence_weights.npz")
SIZE = 2**22
SPANS = ((-1, 0), (0, 1), (-2, -1), (1, 2), (-2, 0), (-1, 1), (0, 2), (-3, 0), (0, 3))  # In words from the gap.
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\w'’]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", flags=regex.VERSION1
)
_SPACE = regex.compile(r"\s+")


def features(words: Sequence[str]) -> np.ndarray:
    """For the gap before each word but the first, the hash of each of the `SPANS`: `[words - 1, spans]`."""
    padded = ["", "", "", *(word.casefold().replace("’", "'") for word in words), "", ""]
    grams = (f"{a}{b} {' '.join(padded[gap + a : gap + b])}" for gap in range(4, len(words) + 3) for a, b in SPANS)
    return np.fromiter((zlib.crc32(gram.encode()) % SIZE for gram in grams), np.int32).reshape(-1, len(SPANS))


@cache
def _weights() -> tuple[np.ndarray, int]:
    with np.load(WEIGHTS) as stored:
        return stored["weights"], int(stored["threshold"])


def sentence_starts(text: str) -> Iterator[int]:
    """Where the sentences after the first begin. Of neighbouring gaps, only the likelier can be a boundary."""
    words = list(WORD.finditer(text))
    weights, threshold = _weights()
    scores = np.pad(weights[features([word[0] for word in words])].sum(1), 1, constant_values=-(2**15))
    peaks = (scores[1:-1] > np.maximum(threshold, scores[:-2])) & (scores[1:-1] >= scores[2:])
    for gap in np.flatnonzero(peaks).tolist():
        before, after = words[gap].end(), words[gap + 1].start()
        if before == after:
            yield after
        elif space := _SPACE.search(text, before, after):  # Marks without one are inside a link or a number.
            yield space.end()
