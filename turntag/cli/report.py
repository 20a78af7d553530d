"""Write a self-contained HTML report on conversations."""

import logging
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from turntag.cli.options import add_tagging, add_units, load_tagger, reading, tag
from turntag.data import atomic_file, check_output, check_path, read_dialogues, write_rows
from turntag.data.speakers import check_speakers
from turntag.errors import require
from turntag.progress import is_first_process

logger = logging.getLogger("turntag")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--output", required=True, metavar="PATH", help="the page to write")
    parser.add_argument(
        "--customer",
        action="append",
        default=[],
        metavar="SPEAKER",
        help="judge dialogues by this speaker's side, or by everyone; may be repeated (default: found in each)",
    )
    parser.add_argument("--dialogues", metavar="PATH", help="also write a summary of each dialogue as a table")
    parser.add_argument("--speakers", metavar="PATH", help="also write a summary of each speaker as a table")
    parser.add_argument("--actions", metavar="PATH", help="also write the questions, requests and commitments")
    add_units(parser)
    add_tagging(parser)


def run(args: Namespace) -> None:
    tables = list(filter(None, (args.dialogues, args.speakers, args.actions)))
    paths = {Path(path).resolve() for path in (args.output, *tables)}
    require(len(paths) > len(tables), "--output, --dialogues, --speakers and --actions each need a file of their own.")
    check_path(args.output, args.files)
    for path in tables:
        check_output(path, None, args.files)
    dialogues = list(read_dialogues(args.files, **reading(args)))
    check_speakers(dialogues, args.only, "--only")
    check_speakers(dialogues, [name for name in args.customer if name.casefold() != "everyone"], "--customer")

    from turntag.evaluation import spell_gold
    from turntag.reporting import list_actions, render_report, summarize_dialogues, summarize_speakers
    from turntag.reporting.joining import with_input

    tagger = load_tagger(args)
    config, turns = tagger.model.config, sum(len(dialogue["turns"]) for dialogue in dialogues)
    single = {task: names for task, names in config.all_labels.items() if not config.is_multiple(task)}
    scored = single if args.unit == "turn" else {}  # A turn's gold label is not that of each of its sentences.
    for task, names in scored.items():
        if problem := spell_gold(dialogues, task, names):
            logger.warning("In %s, so that task's gold labels are left out.", problem)
    signals = bool(config.signals) and args.context == "full"
    results = tag(tagger, dialogues, turns, args, signals=signals, probabilities=signals)
    tagged = [with_input(*result, scored) for result in results]
    if not is_first_process():
        return
    with atomic_file(args.output) as file:
        file.write(render_report(tagged, config.polarity, customer=args.customer).encode())
    rows = summarize_dialogues(tagged, config.polarity, customer=args.customer)
    for cause, count in Counter(_why_unranked(row) for row in rows if row.get("rank", 1) is None).items():
        logger.warning("%d of %d dialogues are not ranked: %s.", count, len(rows), cause)
    if args.dialogues:
        write_rows(rows, args.dialogues)
    if args.speakers:
        write_rows(summarize_speakers(tagged, config.polarity), args.speakers)
    if args.actions:
        write_rows(list_actions(tagged), args.actions)
    logger.info("Wrote %s", ", ".join([args.output, *tables]))


def _why_unranked(row: dict[str, Any]) -> str:
    if row["not_understood"]:
        return "they are in a language that the model does not know"
    return "their customer was not tagged. Add that speaker with --only"
