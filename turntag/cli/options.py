"""Options and steps that several commands share."""

import gc
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from turntag.data import Dialogue
from turntag.data.tagged import TaggedTurn
from turntag.progress import with_progress

if TYPE_CHECKING:
    from turntag.inference import DialogueTaggingPipeline


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def add_reading(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        type=assignment,
        default=[],
        metavar="FIELD=NAME",
        help="the column of text, speaker, dialogue_id, order, response, act or sentiment, or of a taught task's "
        "labels in teach, suggest and evaluate; may be repeated",
    )
    parser.add_argument("--encoding", help="the files' encoding, such as cp1251 (default: detected)")


def reading(args: Namespace) -> dict[str, Any]:
    """The readers' keywords. A field that is given twice spans both columns."""
    columns: dict[str, Any] = {}
    for field, name in args.column:
        columns.setdefault(field, []).append(name)
    columns = {field: names if len(names) > 1 else names[0] for field, names in columns.items()}
    return {"columns": columns or None, "encoding": args.encoding}


def take_columns(args: Namespace, is_taught: Callable[[str], bool]) -> dict[str, str]:
    """Take the taught tasks' columns out of `--column`, since the readers do not know those fields."""
    taught = {field: name for field, name in args.column if is_taught(field)}
    args.column = [pair for pair in args.column if pair[0] not in taught]
    return taught


def add_model(parser: ArgumentParser, int8: bool = True) -> None:
    parser.add_argument("--model", help="a bundled model such as tiny, a folder or a Hub id (default: chat)")
    parser.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")
    if int8:
        parser.add_argument(
            "--int8", action="store_true", help="run the encoder in 8 bits on the CPU: faster, slightly less exact"
        )


def add_tagging(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--context", choices=["full", "past"], default="full", help="past: never look at later turns")
    add_reading(parser)


def add_units(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--unit", choices=["turn", "sentence"], default="turn", help="what gets a label (default: turn)"
    )
    parser.add_argument(
        "--only",
        action="append",
        metavar="SPEAKER",
        help="tag only this speaker, and read the others in part, as context; may be repeated",
    )


def add_output_dir(parser: ArgumentParser) -> None:
    parser.add_argument("--output-dir", required=True, help="where the model goes")
    parser.add_argument("--epochs", type=float, dest="num_train_epochs", metavar="N")
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument("--resume", action="store_true", help="go on with the run in the output folder")
    parser.add_argument("--overwrite", action="store_true", help="replace the model or run in the output folder")


def given(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


@contextmanager
def _without_collection() -> Iterator[None]:
    """torch and a model bring many lasting objects. Scanning them would be a third of the start."""
    if "torch" in sys.modules or not gc.isenabled():  # Then this is some other program's process.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_without_collection()
def load_tagger(args: Namespace) -> "DialogueTaggingPipeline":
    from turntag.inference import load

    return load(**given(args, "model", "device", "int8"))


def tag(
    tagger: "DialogueTaggingPipeline", dialogues: Iterable[Dialogue], turns: int, args: Namespace, **options: Any
) -> Iterator[tuple[Dialogue, list[TaggedTurn]]]:
    """Each dialogue with its tagged turns. `turns` is how many there are in all, for the progress bar."""
    from turntag.inference.sharding import tag_in_shards

    return with_progress(tag_in_shards(tagger, dialogues, **given(args, "context", "unit", "only"), **options), turns)
