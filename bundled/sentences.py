"""Fit the weights that find sentences in speech without punctuation, and score them on development data.

    TURNTAG_CORPORA=corpora python -m bundled.sentences

The training text is `chat`'s, with its sentences joined and their punctuation taken out.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, groupby
from operator import itemgetter

import numpy as np
from scipy.sparse import csr_array
from sentencex import segment
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import precision_recall_curve

from bundled.chat.examples import corpus, is_held_out, labelled
from scripts.benchmark_field import maia_dialogues
from turntag.data import read_dialogues
from turntag.inference.unpunctuated import SIZE, SPANS, WEIGHTS, WORD, features, sentence_starts

SOURCES = ("ami", "multiwoz", "multiwoz-zh", "multidogo", "persuasion", "casino", "dbdc3")
WRITTEN_REPEATS = 3
SCALE = 16  # Weights are stored as multiples of 1 / SCALE.
LEAST = 0.3  # Smaller weights become 0, which makes the file a quarter of the size.
Run = list[list[str]]  # Sentences in a row, as words.


def as_run(texts: Iterable[str]) -> Run:
    return list(filter(None, map(WORD.findall, texts)))


def training_runs(held: bool) -> Iterator[Run]:
    """Each dialogue as one run. Subtitles stand alone, so ten are joined."""

    def dialogues(source: str) -> list[list[dict]]:
        return [turns for name, turns in corpus(source).items() if is_held_out(source, name) == held]

    written = [d["turns"] for d in labelled() if d["source"] == "written" and is_held_out("written", d["id"]) == held]
    lines = list(chain(*dialogues("xed")))
    subtitles = (lines[start : start + 10] for start in range(0, len(lines), 10))
    for turns in chain(*map(dialogues, SOURCES), written * WRITTEN_REPEATS, subtitles):
        yield as_run(sentence for turn in turns for sentence in segment("en", turn["text"]))


def gaps(all_runs: Iterable[Run]) -> tuple[np.ndarray, np.ndarray]:
    """Every gap's features, and whether a sentence begins there."""
    hashes, begins = [], []
    for run in filter(None, all_runs):
        hashes.append(features([word for sentence in run for word in sentence]))
        begins += [at == 0 for sentence in run for at in range(len(sentence))][1:]
    return np.concatenate(hashes), np.array(begins)


def fit() -> None:
    hashes, begins = gaps(training_runs(held=False))
    rows = np.arange(0, hashes.size + 1, len(SPANS), dtype=np.int32)
    table = csr_array((np.ones(hashes.size, np.float32), hashes.ravel(), rows), shape=(len(hashes), SIZE))
    model = SGDClassifier("log_loss", alpha=1e-6, max_iter=6, tol=None, average=True, random_state=0).fit(table, begins)
    weights = (model.coef_[0] * (abs(model.coef_[0]) > LEAST) * SCALE).round().clip(-127, 127).astype(np.int8)
    hashes, begins = gaps(training_runs(held=True))
    precision, recall, thresholds = precision_recall_curve(begins, weights[hashes].sum(1))
    threshold = thresholds[np.argmax(precision * recall / (precision + recall + 1e-9))]  # The best F1.
    np.savez_compressed(WEIGHTS, weights=weights, threshold=threshold)


def score(name: str, dialogues: Iterable[list[dict]]) -> None:
    """Join what one speaker says in a row, given as a sentence a turn, and find the sentences again."""
    right = found = wanted = 0
    for _, said in (group for turns in dialogues for group in groupby(turns, itemgetter("speaker"))):
        run = as_run(turn["text"] for turn in said)
        sentences = [" ".join(sentence) + " " for sentence in run]
        gold, starts = set(accumulate(map(len, sentences[:-1]))), set(sentence_starts("".join(sentences)))
        right, found, wanted = right + len(gold & starts), found + len(starts), wanted + len(gold)
    print(f"{name}: precision {100 * right / found:.0f}, recall {100 * right / wanted:.0f}, of {wanted} boundaries")


if __name__ == "__main__":
    fit()
    for name, english in {"English": True, "German and Portuguese": False}.items():
        score(f"MAIA, {name}", (turns for turns, _ in maia_dialogues(english)))
    score("MRDA", (meeting["turns"] for meeting in read_dialogues("mrda", split="validation")))
