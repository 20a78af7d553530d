"""Write a self-contained HTML report on conversations."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from turntag.cli.options import add_tagging, load_tagger, reading, tag
from turntag.data import atomic_file, check_output, check_path, read_dialogues, write_rows
from turntag.errors import require
from turntag.progress import is_first_process

logger = logging.getLogger("turntag")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--output", required=True, metavar="PATH", help="the page to write")
    parser.add_argument("--dialogues", metavar="PATH", help="also write a summary of each dialogue as a table")
    parser.add_argument("--speakers", metavar="PATH", help="also write a summary of each speaker as a table")
    add_tagging(parser)


def run(args: Namespace) -> None:
    paths = [Path(path).resolve() for path in (args.output, args.dialogues, args.speakers) if path]
    require(len(set(paths)) == len(paths), "--output, --dialogues and --speakers each need a file of their own.")
    check_path(args.output, args.files)
    for path in filter(None, (args.dialogues, args.speakers)):
        check_output(path, None, args.files)
    dialogues = list(read_dialogues(args.files, **reading(args)))

    from turntag.evaluation import spell_gold, with_gold
    from turntag.reporting import render_report, summarize_dialogues, summarize_speakers

    tagger = load_tagger(args)
    config, turns = tagger.model.config, sum(len(dialogue["turns"]) for dialogue in dialogues)
    for task, names in config.labels.items():
        if problem := spell_gold(dialogues, task, names):
            logger.warning("In %s, so that task's gold labels are left out.", problem)
    tagged = [with_gold(*result, config.labels) for result in tag(tagger, dialogues, turns, args)]
    if not is_first_process():
        return
    with atomic_file(args.output) as file:
        file.write(render_report(tagged, config.polarity).encode())
    for path, summarize in ((args.dialogues, summarize_dialogues), (args.speakers, summarize_speakers)):
        if path:
            write_rows(summarize(tagged, config.polarity), path, None)
    logger.info("Wrote %s", args.output)
