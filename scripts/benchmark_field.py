"""Score a model on real conversations: every development figure of the cards of `chat` and `tiny`.

    TURNTAG_CORPORA=corpora python scripts/benchmark_field.py [MODEL] [--only maia,behaviour] [--json]

bundled/chat/README.md says which files the folder needs. The model must have `chat`'s labels, or some of them.
"""

import json
import os
import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

import turntag
from turntag.data import read_dialogues, split_label
from turntag.evaluation import calibration_error

sys.path.append(str(Path(__file__).parents[1]))
from bundled.chat.examples import HERE, held_out

Figures = Iterator[tuple[str, float]]

MAIA_UPSET = {3: True, 5: True, 6: True, 0: False, 1: False, 2: False}  # Confusion and anxiety are not scored.
DAILYDIALOG_POLARITY = {"0": "neutral", "4": "positive", **dict.fromkeys("1235", "negative")}  # Nor is surprise.
BROAD_ACTS = {  # Our acts in each, and MRDA's.
    "statement": ("statement answer", "statement explanation expansion summary"),
    "question": ("yes_no_question open_question", "yes_no_question wh_question open_question or_question"),
    "directive": ("request suggestion offer", "directive offer"),
    "commitment": ("commitment", "commit"),
    "assent": ("acknowledgement agreement", "continuer acknowledgement accept"),
    "disagreement": ("disagreement", "reject"),
    "thanking": ("thanking", "thanking"),
    "apology": ("apology sympathy", "apology sympathy"),
}


def development(name: str) -> Path:
    return Path(os.environ["TURNTAG_CORPORA"], "development", name)


def flat(dialogues: Any) -> list[Any]:
    return [turn for turns in dialogues for turn in turns]


def macro_f1(gold: list[Any], guesses: list[Any]) -> float:
    """Over the labels that `gold` has. A turn whose gold label is None is left out."""
    pairs = [pair for pair in zip(gold, guesses, strict=True) if pair[0] is not None]
    return 100 * f1_score(*zip(*pairs, strict=True), labels=sorted({label for label, _ in pairs}), average="macro")


def maia_dialogues(english: bool) -> Iterator[tuple[list[dict[str, Any]], float]]:
    """Each chat with a sentence a turn, and its rating. Customers wrote German or Portuguese, agents English."""
    for path in sorted(development("maia").glob("*.json")):
        for dialogue in json.loads(path.read_bytes()):
            turns = []
            for message in dialogue["turns"]:
                customer = message["floor"] == "inbound"
                sentences = zip(
                    message["text_mt" if customer == english else "text_src"], message["Emotion"], strict=False
                )
                speaker = "customer" if customer else "agent"
                turns += [{"speaker": speaker, "text": text, "upset": MAIA_UPSET.get(code)} for text, code in sentences]
            yield turns, dialogue["dialog"]["Task Sucess"]


def maia(tagger: Any) -> Figures:
    for language, english in {"English": True, "German and Portuguese": False}.items():
        dialogues = [turns for turns, _ in maia_dialogues(english)]
        tagged = tagger(dialogues, probabilities=True)
        turns = [
            turn | guess for turn, guess in zip(flat(dialogues), flat(tagged), strict=True) if turn["upset"] is not None
        ]
        customers = [turn for turn in turns if turn["speaker"] == "customer"]
        upset = [turn["upset"] for turn in customers]
        chances = [turn["sentiment_probabilities"]["negative"] for turn in customers]
        agents = [turn["sentiment"] == "negative" for turn in turns if turn["speaker"] == "agent" and not turn["upset"]]
        yield (
            f"{language}: upset customers, F1",
            100 * f1_score(upset, [t["sentiment"] == "negative" for t in customers]),
        )
        yield f"{language}: upset customers, AP", 100 * average_precision_score(upset, chances)
        yield f"{language}: agents' calm turns called negative, %", 100 * np.mean(agents)


def xdailydialog(tagger: Any) -> Figures:
    for language in ("en", "de", "it", "zh"):
        dialogues, acts, emotions = [], [], []
        for line in development(f"xdailydialog/{language}_dev_human.txt").read_text("utf-8").strip().split("\n"):
            text, _, *codes = line.rsplit("\t", 3)
            turns, (act, emotion) = text.strip().removesuffix("__eou__").split("__eou__"), map(str.split, codes)
            if len(turns) == len(act) == len(emotion):
                dialogues.append(turns)
                acts += act
                emotions += emotion
        tagged = flat(tagger(dialogues))
        asks = [turn["act"].endswith("question") for turn in tagged]
        polarity = list(map(DAILYDIALOG_POLARITY.get, emotions))
        yield f"{language}: questions, F1", 100 * f1_score([act == "2" for act in acts], asks)
        yield f"{language}: polarity, macro F1", macro_f1(polarity, [turn["sentiment"] for turn in tagged])


def behaviour(tagger: Any, file: str = "behaviour.jsonl") -> Figures:
    """A case passes if its last turn gets one of the acts and one of the sentiments that it allows."""
    cases = list(map(json.loads, (HERE / file).read_bytes().splitlines()))
    passed = defaultdict(list)
    for case, (*_, last) in zip(cases, tagger([case["turns"] for case in cases]), strict=True):
        passed[case["kind"]].append(
            all(last[task] in split_label(case[task]) for task in ("act", "sentiment") if task in case)
        )
    yield f"all {len(cases)} cases, % passed", 100 * np.mean(flat(passed.values()))
    yield from ((f"{kind}, % passed", 100 * np.mean(results)) for kind, results in passed.items())


def behaviour_test(tagger: Any) -> Figures:
    return behaviour(tagger, "behaviour-test.jsonl")


def own(tagger: Any) -> Figures:
    """The held-out tenth of our own labels."""
    dialogues = [dialogue["turns"] for dialogue in held_out()]
    gold = flat(dialogues)
    readings = {
        "in context": flat(tagger(dialogues)),
        "from past turns": flat(tagger(dialogues, context="past")),
        "each turn alone": flat(tagger([[turn] for turn in gold])),
    }
    for task in ("act", "sentiment"):
        labels = [turn[task] for turn in gold]
        for reading, tagged in readings.items():
            yield f"{task}, macro F1 {reading}", macro_f1(labels, [turn[task] for turn in tagged])
        right = [turn[task] == label for turn, label in zip(readings["in context"], labels, strict=True)]
        yield f"{task}, accuracy", 100 * np.mean(right)
        yield (
            f"{task}, calibration error",
            calibration_error([t[f"{task}_score"] for t in readings["in context"]], right),
        )


def unseen(tagger: Any, split: str = "validation") -> Figures:
    """The papers' corpora. Their labels follow other guidelines than ours, so ours are mapped to the nearest."""

    def tag(corpus: str) -> tuple[list[Any], list[Any]]:
        dialogues = [dialogue["turns"] for dialogue in read_dialogues(corpus, split=split)]
        return flat(dialogues), flat(tagger(dialogues))

    gold, tagged = tag("mastodon")
    nearest = {"apology": "sympathy", "commitment": "offer", "farewell": "greeting"}
    sentiments = [[turn["sentiment"] for turn in turns] for turns in (gold, tagged)]
    acts = [[nearest.get(turn["act"], turn["act"]) for turn in turns] for turns in (gold, tagged)]
    yield (
        "Mastodon: positive and negative, mean F1",
        100 * f1_score(*sentiments, labels=["positive", "negative"], average="macro"),
    )
    yield "Mastodon: act, weighted F1", 100 * f1_score(*acts, average="weighted")
    sentiments = [[turn["sentiment"] for turn in turns] for turns in tag("meld")]
    yield "MELD: sentiment, weighted F1", 100 * f1_score(*sentiments, average="weighted")
    ours, theirs = ({act: broad for broad, acts in BROAD_ACTS.items() for act in acts[side].split()} for side in (0, 1))
    gold, tagged = tag("mrda")
    yield (
        "MRDA: 8 broad acts, macro F1",
        macro_f1([theirs.get(t["act"]) for t in gold], [ours.get(t["act"], "") for t in tagged]),
    )


def unseen_test(tagger: Any) -> Figures:
    return unseen(tagger, "test")


PARTS = {part.__name__: part for part in (maia, xdailydialog, behaviour, behaviour_test, own, unseen, unseen_test)}

if __name__ == "__main__":
    parser = ArgumentParser(description="Score a model on real conversations.")
    parser.add_argument("model", nargs="?", default="chat")
    parser.add_argument("--only", default="maia,xdailydialog,behaviour,own,unseen", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--int8", action="store_true")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    model = turntag.load(args.model, int8=args.int8)
    figures = {f"{part}, {name}": float(value) for part in args.only.split(",") for name, value in PARTS[part](model)}
    lines = (f"{value:7.{3 if abs(value) < 1 else 1}f}  {name}" for name, value in figures.items())
    print(json.dumps(figures) if args.json else "\n".join(lines))
