"""Measure the report's ranking against ratings of whole dialogues: the figures of docs/report.md.

    TURNTAG_CORPORA=corpora python scripts/benchmark_ranking.py [MODEL] [--rated SGD.txt ReDial.txt]

The rated files are in `dataset/` of github.com/sunnweiwei/user-satisfaction-simulation.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import spearmanr

import turntag
from turntag.reporting import summarize_dialogues
from turntag.reporting.tone import tones

sys.path.append(str(Path(__file__).parents[1]))
from bundled.chat.examples import held_out
from scripts.benchmark_field import maia_dialogues

Rated = Iterable[tuple[list[dict[str, Any]], float]]
FIRST = 300  # Dialogues of each rated file.
SPEAKERS = {"USER": "customer", "SYSTEM": "agent"}


def rated_file(path: Path) -> Rated:
    """A line for each turn, and after them one whose text is OVERALL, with several people's ratings."""
    turns = []
    for line in filter(None, path.read_text("utf-8").split("\n")):
        speaker, text, *_, ratings = line.split("\t")
        if text == "OVERALL":
            yield turns, fmean(map(int, ratings.split(",")))
            turns = []
        else:
            turns.append({"speaker": SPEAKERS[speaker], "text": text})


def rated_sets(paths: Iterable[Path]) -> Iterator[tuple[str, Rated]]:
    yield "MAIA, English", maia_dialogues(english=True)
    yield "MAIA, German and Portuguese", maia_dialogues(english=False)
    yield "Our held-out dialogues", ((each["turns"], each["rating"]) for each in held_out() if each.get("rating"))
    yield from ((path.stem, islice(rated_file(path), FIRST)) for path in paths)


def figures(tagged: list[Any], ratings: Iterable[float], polarity: dict[str, int]) -> str:
    """Spearman's correlation of the risk and of the customer's mean tone, and how often the customer is inferred."""
    rows = summarize_dialogues(tagged, polarity)
    ranked = [(row["risk"], int(row["dialogue_id"])) for row in rows if row["rank"]]
    wanted = [list(ratings)[at] for _, at in ranked]
    tone = [fmean(tones([t for t in tagged[at] if t["speaker"] == "customer"], polarity) or [0]) for _, at in ranked]
    unnamed = [[t | {"speaker": "A" if t["speaker"] == "customer" else "B"} for t in turns] for turns in tagged]
    found = [row["customer"] for row in summarize_dialogues(unnamed, polarity) if row["rank"]]
    return (
        f"{len(ranked)} | {-spearmanr([risk for risk, _ in ranked], wanted).statistic:.2f} "
        f"| {spearmanr(tone, wanted).statistic:.2f} | {found.count('A') / len(found):.0%} "
        f"| {found.count('B') / len(found):.0%}"
    )


if __name__ == "__main__":
    parser = ArgumentParser(description="Measure the report's ranking against ratings.")
    parser.add_argument("model", nargs="?", default="chat")
    parser.add_argument("--rated", nargs="*", type=Path, default=[], metavar="FILE")
    args = parser.parse_args()
    tagger = turntag.load(args.model)
    print("| Dialogues | Ranked | Risk | Mean tone | Customer inferred rightly | Wrongly |")
    for name, rated in rated_sets(args.rated):
        dialogues, ratings = zip(*rated, strict=True)
        tagged = tagger(dialogues, signals=True, probabilities=True)
        print(f"| {name} | {figures(tagged, ratings, tagger.model.config.polarity)} |")
