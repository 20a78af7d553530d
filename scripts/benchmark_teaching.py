"""Measure `teach` and `suggest` on label sets that the model has not seen: every figure of docs/teaching.md.

    TURNTAG_CORPORA=corpora python scripts/benchmark_teaching.py [MODEL] [--only accuracy,none] [--sets mrda]

Examples are drawn from one half of a set's dialogues, whose other turns stay unlabelled, and macro F1 is taken on the
other half. The halves change places from draw to draw.
"""

import copy
import logging
import random
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from itertools import groupby
from statistics import mean
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from teaching_sets import DESCRIPTIONS, SETS, Turns, halves

import turntag
from turntag.data import read_dialogues
from turntag.modeling.encoders import Tokens
from turntag.teaching.suggesting import MARK, suggest

BASELINE = "sentence-transformers/all-MiniLM-L6-v2"
Place = tuple[int, int]  # A dialogue, and a turn in it.
Figures = Iterator[tuple[str, float]]


class Remembering(torch.nn.Module):
    """An encoder that reads each text once for all draws, and that taught copies of its model share."""

    def __init__(self, encoder: torch.nn.Module) -> None:
        super().__init__()
        self.encoder, self.vectors = encoder, dict[tuple[int, ...], torch.Tensor]()

    def __deepcopy__(self, memo: Any) -> "Remembering":
        return self

    def forward(self, tokens: Tokens, num_turns: int) -> torch.Tensor:
        ids = [tuple(part.tolist()) for part in tokens.input_ids.split(tokens.turn_ids.bincount().tolist())]
        if new := {key: turn for turn, key in enumerate(ids) if key not in self.vectors}:
            turns = torch.tensor(sorted(new.values()))
            owners = tokens.turn_ids[tokens.sequence_lengths.cumsum() - 1]
            (part,) = tokens.select([np.flatnonzero(torch.isin(owners, turns))])
            vectors = self.encoder(part._replace(turn_ids=torch.searchsorted(turns, part.turn_ids)), len(turns))
            self.vectors.update(zip((ids[turn] for turn in turns), vectors, strict=True))
        return torch.stack([self.vectors[key] for key in ids])


def remembering(model: Any) -> Any:
    model = copy.deepcopy(model)
    if model.config.layout == "utterance":
        model.encoder = Remembering(model.encoder)
    return turntag.DialogueTaggingPipeline(model.eval(), device="cpu")


def draws(name: str, count: int) -> Iterator[tuple[random.Random, list[Turns], list[Turns]]]:
    first, second = halves(name)
    return ((random.Random(seed), *((second, first) if seed % 2 else (first, second))) for seed in range(count))


def places(pool: list[Turns]) -> list[Place]:
    return [(number, at) for number, turns in enumerate(pool) for at, turn in enumerate(turns) if turn["label"]]


def balanced(pool: list[Turns], each: int, chance: random.Random) -> list[Place]:
    """So many turns of each label, or all that it has."""

    def label(place: Place) -> str:
        return pool[place[0]][place[1]]["label"]

    groups = (list(group) for _, group in groupby(sorted(places(pool), key=label), label))
    return [place for group in groups for place in chance.sample(group, min(each, len(group)))]


def showing(pool: list[Turns], shown: list[Place], everything: bool = False) -> list[Turns]:
    """The dialogues of the `shown` turns, with no other label."""
    kept, numbers = set(shown), range(len(pool)) if everything else sorted({number for number, _ in shown})
    return [[t if (n, at) in kept else t | {"label": None} for at, t in enumerate(pool[n])] for n in numbers]


def pairs(tagger: Any, test: list[Turns], **options: Any) -> list[tuple[str, Any]]:
    """The gold and the given label of each labelled turn."""
    tagged = tagger(test, **options)
    return [(test[number][at]["label"], tagged[number][at]["label"]) for number, at in places(test)]


def macro_f1(both: list[tuple[str, str]]) -> float:
    return 100 * f1_score(*zip(*both, strict=True), average="macro")


def regression(baseline: Any, examples: list[Turns], test: list[Turns]) -> float:
    """Logistic regression on the frozen baseline's unit vectors of the labelled turns."""

    def read(dialogues: list[Turns]) -> tuple[torch.Tensor, list[str]]:
        turns = [turn for own in dialogues for turn in own if turn["label"]]
        with torch.no_grad():
            vectors = baseline.model.encode(**baseline.model.processor([turn["text"] for turn in turns]))
        return torch.nn.functional.normalize(vectors), [turn["label"] for turn in turns]

    vectors, gold = read(test)
    predicted = LogisticRegression(C=10, max_iter=1000).fit(*read(examples)).predict(vectors)
    return macro_f1(list(zip(gold, predicted, strict=True)))


def accuracy(tagger: Any, name: str, count: int) -> Figures:
    baseline = remembering(
        turntag.LinearTaggerForDialogueTagging.from_encoder(BASELINE, act_labels=["a"], pooling="mean", normalize=False)
    )
    described = tagger.teach(task="label", labels=DESCRIPTIONS[name], allow_none=False)
    yield "teach, 0", macro_f1(pairs(described, [turns for half in halves(name) for turns in half]))
    for each in (2, 8, 32):
        for chance, pool, test in draws(name, count):
            examples = showing(pool, balanced(pool, each, chance))
            taught = tagger.teach(examples, task="label")
            yield f"teach, {each}", macro_f1(pairs(taught, test))
            yield f"regression, {each}", regression(baseline, examples, test)


def suggestions(tagger: Any, name: str, count: int) -> Figures:
    """From 2 examples a label, four rounds of 25 picks by `suggest`, or 100 picks at random."""
    only = {"esconv": ["1"], "talkmoves": ["teacher"], "persuasion": ["0.0"]}.get(name)
    for chance, pool, test in draws(name, count):
        start = balanced(pool, 2, chance)
        shown = list(start)
        for _ in range(4):
            model = tagger.teach(showing(pool, shown), task="label").model
            rows = suggest(model, list(read_dialogues(showing(pool, shown, everything=True))), "label", 25, only)
            shown += [(int(row["dialogue_id"].split("#")[0]), row["turn"]) for row in rows if row[MARK]]
        others = [place for place in places(pool) if place not in start]
        for way, picks in (("suggested", shown), ("at random", start + chance.sample(others, 100))):
            yield way, macro_f1(pairs(tagger.teach(showing(pool, picks), task="label"), test))


def none(tagger: Any, name: str, count: int) -> Figures:
    """Three labels are taught, from texts alone or in their dialogues. The others' turns should get `none`."""
    for chance, pool, test in draws(name, count):
        names = chance.sample(list(DESCRIPTIONS[name])[-4:], 3)
        shown = [(n, at) for n, at in balanced(pool, 8, chance) if pool[n][at]["label"] in names]
        texts = {label: [pool[n][at]["text"] for n, at in shown if pool[n][at]["label"] == label] for label in names}
        described = {label: DESCRIPTIONS[name][label] for label in names}
        ways: dict[str, dict[str, Any]] = {
            "descriptions": {"labels": described},
            "with 3 texts": {"labels": {n: {"description": described[n], "examples": texts[n][:3]} for n in names}},
            "8 turns": {"dialogues": showing(pool, shown), "allow_none": True},
        }
        for way, lesson in ways.items():
            both = pairs(tagger.teach(task="label", **lesson), test)
            yield f"{way}: found", 100 * mean(gold == given for gold, given in both if gold in names)
            yield f"{way}: false alarms", 100 * mean(given != "none" for gold, given in both if gold not in names)


def multiple(tagger: Any, name: str, count: int) -> Figures:
    """Each two turns are joined into one, which has the labels of both."""

    def join(two: Turns) -> dict[str, Any]:
        labels = sorted({turn["label"] for turn in two if turn["label"]})
        return two[0] | {"text": " ".join(turn["text"] for turn in two), "label": labels or None}

    for chance, *both in draws(name, count):
        shown = sorted({(number, at // 2) for number, at in balanced(both[0], 8, chance)})
        pool, test = ([[join(own[at : at + 2]) for at in range(0, len(own), 2)] for own in half] for half in both)
        taught = tagger.teach(showing(pool, shown), task="label", multiple=True)
        yield "teach, 8", 100 * turntag.evaluate(taught, test)["label"]["f1"]


def speed(tagger: Any, name: str, count: int) -> Figures:
    for chance, pool, _ in draws(name, count):
        examples, start, clock = showing(pool, balanced(pool, 8, chance)), time.process_time(), time.perf_counter()
        tagger.teach(examples, task="label")
        yield "CPU seconds, 8", time.process_time() - start
        yield "seconds, 8", time.perf_counter() - clock


def table(measure: Callable[..., Figures], tagger: Any, names: list[str], count: int) -> str:
    """The mean over the draws of each figure, in Markdown."""
    figures: dict[str, dict[str, list[float]]] = {}
    for name in names:
        for row, value in measure(tagger, name, count):
            figures.setdefault(row, {}).setdefault(name, []).append(value)
    rows = [[row, *(f"{mean(own[name]):.1f}" for name in names)] for row, own in figures.items()]
    return "".join(
        f"| {' | '.join(row)} |\n" for row in [[measure.__name__, *names], ["---"] * (len(names) + 1), *rows]
    )


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (accuracy, suggestions, none, multiple, speed)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="chat")
    parser.add_argument("--only", default=",".join(measures), help="default: %(default)s")
    parser.add_argument("--sets", default=",".join(read.__name__ for read in SETS), help="default: %(default)s")
    parser.add_argument("--draws", type=int, default=5)
    options = parser.parse_args()
    logging.getLogger("turntag").setLevel(logging.ERROR)
    plain = turntag.load(options.model, device="cpu")
    quick = remembering(plain.model)
    for key in options.only.split(","):
        chosen = plain if key == "speed" else quick
        print(table(measures[key], chosen, options.sets.split(","), options.draws), flush=True)
