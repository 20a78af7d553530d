"""The Trainer, its arguments, and recipes that drive it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from turntag.training.recipe import Recipe, run_recipe

if TYPE_CHECKING:
    from turntag.training.arguments import DialogueTrainingArguments
    from turntag.training.splits import labels_of
    from turntag.training.trainer import DialogueTrainer

__all__ = ["DialogueTrainer", "DialogueTrainingArguments", "Recipe", "labels_of", "run_recipe"]

_MODULES = {"DialogueTrainer": "trainer", "DialogueTrainingArguments": "arguments", "labels_of": "splits"}


def __getattr__(name: str) -> Any:
    """Import what needs torch at its first use, so that a recipe's faults are reported at once."""
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
