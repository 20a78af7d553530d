"""Continue an encoder's masked-word pretraining on unlabelled conversations, in DiaBERT's layout."""

import logging
from argparse import ArgumentParser, Namespace

from turntag.cli.options import add_output_dir, add_reading, given, reading
from turntag.data import read_dialogues


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", required=True, help="a file, a folder, a corpus name or a Hub dataset")
    parser.add_argument("--encoder", required=True, help="a transformer's Hub id or folder")
    add_output_dir(parser)
    add_reading(parser)


def run(args: Namespace) -> None:
    dialogues = list(read_dialogues(args.data, split="train", **reading(args)))

    from turntag.training.pretraining import pretrain

    settings = given(args, "num_train_epochs", "seed", "resume", "overwrite")
    pretrain(dialogues, args.encoder, args.output_dir, **settings)
    logging.getLogger("turntag").info("The encoder is in %s. Train on it with --layout diabert.", args.output_dir)
