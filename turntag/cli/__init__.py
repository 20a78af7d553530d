"""The `turntag` command. Each subcommand is a module with `add_arguments` and `run`.

They import torch and transformers inside `run`, after checking their input, so that help and refusals come at once.
"""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from turntag import __version__
from turntag.cli.stopping import INTERRUPTED, explain, interruptible

COMMANDS = ("predict", "report", "evaluate", "teach", "suggest", "train", "pretrain", "push", "serve")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        from turntag.data import printable

        return printable(record.getMessage())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="turntag", description="Label every turn of a conversation with a dialogue act and a sentiment."
    )
    parser.add_argument("--version", action="version", version=f"turntag {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        command = import_module(f"turntag.cli.{name}")
        options = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(options)
        options.set_defaults(run=command.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its status: 0, 2 for a fault that the user can put right, or 130 after Ctrl-C."""
    logger, handler = logging.getLogger("turntag"), logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    try:
        with interruptible():
            from turntag.progress import is_first_process

            logger.setLevel(logging.INFO if is_first_process() else logging.WARNING)
            args = _parser().parse_args(arguments)
            args.run(args)
            sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        _drop_unwritten_output()
    except KeyboardInterrupt:
        logger.error(INTERRUPTED)
        return 130
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        logger.error("turntag: %s", message)
        _drop_unwritten_output()
        return 2
    finally:
        logger.removeHandler(handler)
    return 0


def _drop_unwritten_output() -> None:
    """If standard output takes no more, keep Python from trying again, and failing loudly, as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
