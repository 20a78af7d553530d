"""The `turntag` command."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from turntag.cli import evaluate, predict, pretrain, push, report, train
from turntag.data import printable
from turntag.errors import InputError
from turntag.inference.sharding import is_first_process


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="turntag", description="Label every turn of a conversation with a dialogue act and a sentiment."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (predict, report, evaluate, train, pretrain, push):
        options = commands.add_parser(
            command.__name__.rpartition(".")[2], help=command.__doc__, description=command.__doc__
        )
        command.add_arguments(options)
        options.set_defaults(run=command.run)
    args = parser.parse_args(arguments)

    logger, handler = logging.getLogger("turntag"), logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if is_first_process() else logging.WARNING)
    try:
        args.run(args)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        logger.error("turntag: %s", error)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
