"""Label the turns of conversations."""

from argparse import ArgumentParser, Namespace
from collections import deque
from itertools import chain, islice

from turntag.cli.options import add_tagging, load_tagger, reading, tag
from turntag.data import check_output, read_dialogues, write_tagged
from turntag.inference.sharding import is_first_process


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--format", choices=["table", "jsonl", "csv", "xlsx", "parquet"], help="default: by extension")
    parser.add_argument("--output", metavar="PATH", help="default: standard output")
    parser.add_argument("--probabilities", action="store_true", help="add every label's probability")
    add_tagging(parser)


def run(args: Namespace) -> None:
    check_output(args.output, args.format, args.files)
    dialogues = read_dialogues(args.files, **reading(args))
    first = list(islice(dialogues, 1000))  # So that most bad input is refused before a model loads.
    results = tag(load_tagger(args), chain(first, dialogues), args, probabilities=args.probabilities)
    if is_first_process():
        write_tagged(results, args.output, args.format, inputs=args.files)
    else:
        deque(results, maxlen=0)
