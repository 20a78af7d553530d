"""Pick the turns whose labels would teach a task the most, and write them to a spreadsheet."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from turntag.cli.options import add_model, add_reading, load_tagger, reading, take_columns
from turntag.data import check_output, read_dialogues, write_rows
from turntag.data.speakers import check_speakers
from turntag.data.taught import check_task_name
from turntag.errors import require

logger = logging.getLogger("turntag")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="conversations, and the files labelled so far")
    parser.add_argument("--task", required=True, metavar="NAME", help="the task to find examples for")
    parser.add_argument("--count", type=int, default=50, metavar="N", help="turns to pick (default: %(default)s)")
    parser.add_argument("--only", action="append", metavar="SPEAKER", help="pick only this speaker; may be repeated")
    parser.add_argument("--output", required=True, metavar="PATH", help="a new file, such as todo.xlsx or todo.csv")
    add_model(parser)
    add_reading(parser)


def run(args: Namespace) -> None:
    check_task_name(args.task)
    require(args.count > 0, "--count must be at least 1.")
    check_output(args.output, None, args.files)
    require(
        not Path(args.output).expanduser().is_file(), f"{args.output} exists, and may hold labels. Name a new file."
    )
    column = take_columns(args, lambda field: field == args.task).get(args.task)
    dialogues = list(read_dialogues(args.files, **reading(args)))
    check_speakers(dialogues, args.only, "--only")

    from turntag.teaching.suggesting import MARK, suggest

    model = load_tagger(args).model
    if args.task not in model.config.taught:
        logger.warning("The model has no task %s, so these are varied turns without a guess.", args.task)
    rows = suggest(model, dialogues, args.task, args.count, args.only, column)
    write_rows(rows, args.output)
    logger.info(
        "Wrote %d turns to %s. In each marked row, put the right label in the column %s, or none if no label fits, or "
        "empty the cell to skip the turn. Then add the file to the --data of teach.",
        sum(bool(row[MARK]) for row in rows),
        args.output,
        column or args.task,
    )
