"""Add a task with your own labels to a model, from a few examples."""

import logging
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from turntag.cli.options import add_model, add_reading, given, reading
from turntag.errors import require

logger = logging.getLogger("turntag")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--task", required=True, metavar="NAME", help="the task's name, and that of its column")
    parser.add_argument(
        "--data", nargs="+", action="extend", metavar="FILE", help="conversations in which some turns have a label"
    )
    parser.add_argument(
        "--labels",
        metavar="YAML",
        help="lines such as `refund: Asks for money back`, or a label with `description:` and `examples:` under it",
    )
    parser.add_argument("--multiple", action="store_true", help="let a turn have any number of labels, written a|b")
    parser.add_argument(
        "--allow-none",
        action=BooleanOptionalAction,
        help="label a turn that fits no label as none (default: on with --labels)",
    )
    add_model(parser, int8=False)
    parser.add_argument("--output-dir", required=True, help="where the taught model goes")
    parser.add_argument("--overwrite", action="store_true", help="replace the model in the output folder")
    add_reading(parser)


def run(args: Namespace) -> None:
    from turntag.teaching.advice import describe
    from turntag.teaching.lesson import read_lesson
    from turntag.training.folder import exclusive, is_finished

    folder = Path(args.output_dir)
    with exclusive(folder):
        require(
            args.overwrite or not is_finished(folder),
            f"{folder} holds a finished model. Choose another folder, or replace it with --overwrite.",
        )
        lesson = read_lesson(
            args.task, args.data, args.labels, multiple=args.multiple, allow_none=args.allow_none, **reading(args)
        )

        from turntag.inference import load
        from turntag.teaching.teaching import teach

        model = teach(load(**given(args, "model", "device")).model, lesson)
        model.save_pretrained(folder)
    print(describe(args.task, model.config.taught[args.task]))
    logger.info("Wrote %s", folder)
