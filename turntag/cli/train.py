"""Train a tagger on labelled conversations."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from turntag.cli.options import add_output_dir, add_reading, given, reading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", metavar="RECIPE", help="a YAML file or the name of a paper's recipe")
    parser.add_argument("--data", help="a file, a folder, a corpus name or a Hub dataset")
    parser.add_argument("--dev-data", help="default: the data's development split, or a tenth of its dialogues")
    parser.add_argument("--model", help="a turntag model to fine-tune")
    parser.add_argument("--head", choices=["bcdcn", "darer", "linear"], help="default: darer")
    parser.add_argument("--encoder", help="bilstm (the default), or a transformer's Hub id or folder")
    parser.add_argument("--layout", choices=["utterance", "diabert"])
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any recipe setting, such as training.lora_rank=8 or config.hidden_size=256; may be repeated",
    )
    add_output_dir(parser)
    add_reading(parser)


def run(args: Namespace) -> None:
    from turntag.training import Recipe, run_recipe

    changes: dict[str, Any] = given(args, "data", "dev_data", "model", "head", "encoder")
    changes |= {"config": given(args, "layout"), "training": given(args, "num_train_epochs", "seed")}
    recipe = Recipe.load(args.recipe, *args.set, **changes)
    if options := {name: value for name, value in reading(args).items() if value}:
        recipe.data = [asdict(source) | options for source in recipe.sources]
    run_recipe(recipe, args.output_dir, resume=args.resume, overwrite=args.overwrite)
    logging.getLogger("turntag").info("The model is in %s", args.output_dir)
