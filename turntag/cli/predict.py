"""Label the turns of conversations."""

from argparse import ArgumentParser, Namespace
from collections import deque

from turntag.cli.options import add_tagging, load_tagger, reading, tag
from turntag.data import FORMATS, check_output, read_dialogues, write_tagged
from turntag.data.writing import checked
from turntag.progress import is_first_process


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--format", choices=FORMATS, help="default: by extension")
    parser.add_argument("--output", metavar="PATH", help="default: standard output")
    parser.add_argument("--probabilities", action="store_true", help="add every label's probability")
    add_tagging(parser)


def run(args: Namespace) -> None:
    format = check_output(args.output, args.format, args.files)
    with checked(read_dialogues(args.files, **reading(args)), format) as (dialogues, turns):
        results = tag(load_tagger(args), dialogues, turns, args, probabilities=args.probabilities)
        if is_first_process():
            write_tagged(results, args.output, format, inputs=args.files)
        else:
            deque(results, maxlen=0)
