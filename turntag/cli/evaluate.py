"""Score a model on labelled conversations."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from turntag.cli.gold import spell_gold
from turntag.cli.options import add_tagging, load_tagger, reading, tag
from turntag.data import label_counts, printable, read_dialogues, shared_dialogues
from turntag.errors import InputError, require
from turntag.evaluation import PROTOCOLS, score_tagged, with_gold
from turntag.inference.sharding import is_first_process


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", required=True, help="a file, a folder, a corpus name or a Hub dataset")
    parser.add_argument("--split", default="test", help="for data that has splits (default: %(default)s)")
    parser.add_argument("--protocol", choices=PROTOCOLS, help="default: mastodon for that corpus, otherwise macro")
    parser.add_argument("--task", choices=["act", "sentiment"], help="score only this task")
    parser.add_argument("--unseen", action="store_true", help="leave out dialogues that stand in the training split")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    add_tagging(parser)


def run(args: Namespace) -> None:
    dialogues = list(read_dialogues(args.data, split=args.split, **reading(args)))
    if args.unseen:
        seen = set(shared_dialogues(read_dialogues(args.data, split="train", **reading(args)), dialogues))
        dialogues = [dialogue for index, dialogue in enumerate(dialogues) if index not in seen]
        require(dialogues, f"{args.data}: --unseen leaves no dialogue. It needs data with a separate training split.")
    counts = {task: labels for task, labels in label_counts(dialogues).items() if labels and args.task in (None, task)}
    require(counts, f"{args.data} has no {args.task or 'act or sentiment'} labels. Name a column with --column.")
    tagger = load_tagger(args)
    known = {task: names for task, names in tagger.model.config.labels.items() if task in counts}
    require(known, f"{args.data} has only {' and '.join(counts)} labels, which this model does not give.")
    for task, names in known.items():
        if problem := spell_gold(dialogues, task, names):
            raise InputError(
                f"{args.data}, {problem}. It has: {', '.join(names)}. "
                "Use a model trained on these labels, or score the other --task alone."
            )

    tagged = [with_gold(*result) for result in tag(tagger, dialogues, args)]
    protocol = args.protocol or (
        "mastodon" if Path(args.data).name.lower() in ("mastodon", "mastodon-original") else "macro"
    )
    for dialogue in tagged if args.task else ():
        for turn in dialogue["turns"]:
            del turn["gold_sentiment" if args.task == "act" else "gold_act"]
    scores = score_tagged(tagged, protocol)
    if is_first_process():
        print(json.dumps({"protocol": protocol} | scores, indent=2) if args.json else _table(scores, protocol))


def _table(scores: dict[str, Any], protocol: str) -> str:
    lines = []
    for task, result in scores.items():
        rows = {printable(label): values for label, values in result["classes"].items()}
        rows[f"all ({protocol} protocol)"] = result | {"support": result["turns"]}
        width = max(map(len, rows))
        lines.append(f"{task:<{width}}  precision  recall     F1   turns")
        for label, row in rows.items():
            precision, recall, f1 = (100 * row[name] for name in ("precision", "recall", "f1"))
            lines.append(f"{label:<{width}}  {precision:9.1f}  {recall:6.1f}  {f1:5.1f}  {row['support']:6}")
        lines.append(
            f"accuracy {100 * result['accuracy']:.1f}, weighted F1 {100 * result['weighted_f1']:.1f}, "
            f"calibration error {result['calibration_error']:.3f}\n"
        )
    return "\n".join(lines).rstrip()
