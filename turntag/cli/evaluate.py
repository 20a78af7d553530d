"""Score a model on labelled conversations."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from turntag.cli.options import add_tagging, load_tagger, reading, take_columns
from turntag.data import Dialogue, label_counts, printable, read_dialogues, shared_dialogues
from turntag.data.readers.columns import ALIASES, FIELDS
from turntag.data.taught import gold_labels
from turntag.errors import InputError, require
from turntag.progress import is_first_process


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", required=True, help="a file, a folder, a corpus name or a Hub dataset")
    parser.add_argument("--split", default="test", help="for data that has splits (default: %(default)s)")
    parser.add_argument("--protocol", choices=["macro", "mastodon"], help="default: a named corpus's own, or macro")
    parser.add_argument("--task", help="score only this task, such as act or sentiment")
    parser.add_argument("--unseen", action="store_true", help="leave out dialogues that stand in the training split")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    add_tagging(parser)


def run(args: Namespace) -> None:
    taught = take_columns(args, lambda field: args.model and field not in (*FIELDS, *ALIASES))
    dialogues = list(read_dialogues(args.data, split=args.split, **reading(args)))
    if args.unseen:
        seen = set(shared_dialogues(read_dialogues(args.data, split="train", **reading(args)), dialogues))
        dialogues = [dialogue for index, dialogue in enumerate(dialogues) if index not in seen]
        require(dialogues, f"{args.data}: --unseen leaves no dialogue. It needs data with a separate training split.")
    labelled = any(label_counts(dialogues).values()) or (args.model and any("extras" in each for each in dialogues))
    require(labelled, f"{args.data} has no act or sentiment labels. Name a column with --column.")

    from turntag.evaluation import evaluate, protocol_of

    tagger, protocol = load_tagger(args), args.protocol or protocol_of(args.data)
    for field in taught:
        require(field in tagger.model.config.taught, f"--column: there is no field or taught task {field!r}.")
    columns = dict.fromkeys(tagger.model.config.taught) | taught
    gold = [_with_taught(dialogue, columns) for dialogue in dialogues]
    try:
        scores = evaluate(tagger, gold, protocol=protocol, tasks=args.task, context=args.context, distributed=True)
    except InputError as error:
        raise InputError(f"{args.data}: {error}") from None
    if is_first_process():
        print(json.dumps({"protocol": protocol} | scores, indent=2) if args.json else _table(scores, protocol))


def _with_taught(dialogue: Dialogue, columns: dict[str, str | None]) -> dict[str, Any]:
    """A dialogue with its gold labels alone, all in its turns."""
    turns: list[dict[str, Any]] = [dict(turn) for turn in dialogue["turns"]]
    for task, column in columns.items():
        for turn, label in zip(turns, gold_labels(dialogue, task, column), strict=True):
            turn[task] = label
    return {"id": dialogue["id"], "turns": turns}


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
