"""Write a self-contained HTML report on conversations."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from turntag.cli.gold import spell_gold
from turntag.cli.options import add_tagging, load_tagger, reading, tag
from turntag.data import atomic_file, check_output, check_path, read_dialogues, write_rows
from turntag.errors import require
from turntag.evaluation import with_gold
from turntag.reporting import render_report, summarize_dialogues, summarize_speakers

logger = logging.getLogger("turntag")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--output", required=True, metavar="PATH", help="the page to write")
    parser.add_argument("--dialogues", metavar="PATH", help="also write a summary of each dialogue as a table")
    parser.add_argument("--speakers", metavar="PATH", help="also write a summary of each speaker as a table")
    add_tagging(parser)


def run(args: Namespace) -> None:
    summaries = {args.dialogues: summarize_dialogues, args.speakers: summarize_speakers}
    paths = [Path(path).resolve() for path in (args.output, args.dialogues, args.speakers) if path]
    require(len(set(paths)) == len(paths), "--output, --dialogues and --speakers each need a file of their own.")
    check_path(args.output, args.files)
    for path in filter(None, summaries):
        check_output(path, None, args.files)
    dialogues = list(read_dialogues(args.files, **reading(args)))
    tagger = load_tagger(args)
    for task, names in tagger.model.config.labels.items():
        if problem := spell_gold(dialogues, task, names):
            logger.warning("In %s, so that task's gold labels are left out.", problem)
    tagged, polarity = [with_gold(*result) for result in tag(tagger, dialogues, args)], tagger.model.config.polarity
    with atomic_file(args.output) as file:
        file.write_text(render_report(tagged, polarity), encoding="utf-8")
    for path in filter(None, summaries):
        write_rows(summaries[path](tagged, polarity), path, None)
    logger.info("Wrote %s", args.output)
