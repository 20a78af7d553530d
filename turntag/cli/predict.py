"""Label the turns of conversations."""

from argparse import ArgumentParser, Namespace
from collections import deque

from turntag.cli.options import add_tagging, add_units, load_tagger, reading, tag
from turntag.data import FORMATS, check_output, read_dialogues, write_tagged
from turntag.data.speakers import check_speakers
from turntag.data.writing import checked
from turntag.progress import is_first_process


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--format", choices=FORMATS, help="default: by extension")
    parser.add_argument("--output", metavar="PATH", help="default: standard output")
    parser.add_argument("--probabilities", action="store_true", help="add every label's probability")
    add_units(parser)
    add_tagging(parser)


def run(args: Namespace) -> None:
    format = check_output(args.output, args.format, args.files)
    row_a_turn = args.unit == "turn" and not args.only  # Otherwise the input does not show what a sheet must hold.
    with checked(read_dialogues(args.files, **reading(args)), format if row_a_turn else "jsonl") as (dialogues, turns):
        check_speakers(dialogues, args.only, "--only")
        results = tag(load_tagger(args), dialogues, turns, args, probabilities=args.probabilities)
        if is_first_process():
            write_tagged(results, args.output, format, inputs=args.files)
        else:
            deque(results, maxlen=0)
