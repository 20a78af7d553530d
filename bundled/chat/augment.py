"""Training batches: dialogues drawn from the sources, and varied in the ways in which users' files vary."""

import random
from itertools import accumulate, groupby
from typing import Any

import numpy as np
import regex
import torch

from bundled.chat.examples import ACTS, SENTIMENTS, SIGNALS, Example
from turntag.data import as_turns

# Which act a turn gets when it does several things: see docs/labels.md.
_RANKS = [
    ("yes_no_question", "open_question", "request", "offer", "suggestion"),
    ("commitment", "disagreement", "agreement", "answer"),
    ("statement",),
    ("farewell",),
    ("thanking", "apology", "sympathy", "greeting", "performative"),
    ("exclamation", "acknowledgement"),
]
RANK = np.array([next(rank for rank, acts in enumerate(_RANKS) if act in acts) for act in ACTS])
NEGATIVE, NEUTRAL, POSITIVE = range(len(SENTIMENTS))
STATEMENT = ACTS.index("statement")
_PUNCTUATION = regex.compile(r"[^\P{P}'’-]")
_NEED_THE_ENDING = [SIGNALS.index(name) for name in ("risk", "deciding", "no_answer")]


def excerpt(example: Example, start: int, stop: int) -> Example:
    part = Example(*(field[start:stop] for field in example))
    signals = part.signals.copy()
    signals[:, _NEED_THE_ENDING if start == 0 else slice(None)] = -1
    return part._replace(signals=signals)


def merged(example: Example) -> Example:
    """Each speaker's consecutive turns as one."""
    turns = []
    for speaker, group in groupby(range(len(example.texts)), example.speakers.__getitem__):
        own = list(group)
        for run in (own[start : start + 4] for start in range(0, len(own), 4)):
            act = min(reversed(run), key=lambda index: RANK[example.act[index].argmax()])
            sentiment = max(reversed(run), key=lambda index: example.sentiment[index] @ [1.5, 0, 1])
            text = " ".join(example.texts[index] for index in run)
            labels = example.act[act], example.sentiment[sentiment], example.signals[run].max(0), example.support[act]
            turns.append((speaker, text, *labels))
    speakers, texts, *arrays = zip(*turns, strict=True)
    return Example(list(speakers), list(texts), *map(np.stack, arrays))


def lengthened(example: Example, calm: list[str], chance: random.Random) -> Example:
    """One turn amid up to a thousand words of calm statements, which leave its sentiment as it is."""
    index = chance.choices(
        range(len(example.texts)), 0.2 + example.sentiment[:, NEGATIVE] + example.sentiment[:, POSITIVE]
    )[0]
    sentences = chance.choices(chance.sample(calm, chance.choice([2, 10, 100, 100])), k=round(100 ** chance.random()))
    sentences.insert(chance.choice([0, len(sentences), len(sentences), len(sentences) // 2]), example.texts[index])
    texts, act = example.texts.copy(), example.act.copy()
    texts[index] = " ".join(sentences)
    if RANK[act[index].argmax()] > RANK[STATEMENT]:
        act[index] = np.arange(len(ACTS)) == STATEMENT
    return example._replace(texts=texts, act=act)


def varied(example: Example, calm: list[str], chance: random.Random) -> Example:
    if chance.random() < 0.25:
        example = merged(example)
    size, draw = len(example.texts), chance.random()
    if draw < 0.15:  # A conversation that is still going on.
        example = excerpt(example, 0, chance.randint(1, size))
    elif draw < 0.4 and size > 5:  # A short one was written for its context.
        start = chance.randrange(size)
        example = excerpt(example, start, start + chance.choice([1, 2, 2, 3, 5, 16]))
    if chance.random() < 0.06:
        example = lengthened(example, calm, chance)
    if chance.random() < 0.15:  # A speech recogniser's output.
        example = example._replace(texts=[_PUNCTUATION.sub(" ", text) for text in example.texts])
    if chance.random() < 0.05:
        example = example._replace(speakers=[None] * len(example.texts))
    return example


class Batches(torch.utils.data.Dataset):
    """`steps` batches of about `size` turns, of which each source has its share."""

    def __init__(
        self,
        sources: dict[str, list[Example]],
        shares: dict[str, float],
        processor: Any,
        size: int,
        steps: int,
        seed: int,
    ) -> None:
        self.processor, self.size, self.steps, self.seed = processor, size, steps, seed
        self.examples = [example for name in shares for example in sources[name]]
        weights = {name: share / sum(len(example.texts) for example in sources[name]) for name, share in shares.items()}
        self.cumulative = list(accumulate(weights[name] for name in shares for _ in sources[name]))
        self.calm = [
            text
            for example in sources["written"]
            for text, act, sentiment in zip(example.texts, example.act, example.sentiment, strict=True)
            if act[STATEMENT] and sentiment[NEUTRAL] == 1 and text.isascii() and text.endswith(".") and len(text) < 160
        ]

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, step: int) -> dict[str, torch.Tensor]:
        chance, examples, turns = random.Random(f"{self.seed}/{step}"), [], 0
        while turns < self.size:
            examples.append(varied(chance.choices(self.examples, cum_weights=self.cumulative)[0], self.calm, chance))
            turns += len(examples[-1].texts)
        batch = self.processor.collate(self.processor.encode([as_turns(e.turns) for e in examples], labels=False))
        for name in ("act", "sentiment", "signals", "support"):
            batch[name] = torch.from_numpy(np.concatenate([getattr(example, name) for example in examples]))
        return batch
