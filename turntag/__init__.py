"""Label every turn of a conversation with a dialogue act and a sentiment.

```python
import turntag

tagger = turntag.load("tiny")
print(list(tagger(["Is it ready?", "Yes, thanks!"])[0]))
# ['turn', 'speaker', 'text', 'act', 'act_score', 'sentiment', 'sentiment_score']
```

Importing turntag registers its Auto classes and the `dialogue-tagging` pipeline.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from turntag.configuration import BcdcnConfig, BiLstmConfig, DarerConfig, DiaBertConfig, LinearTaggerConfig
    from turntag.data import load_dialogues
    from turntag.errors import InputError
    from turntag.evaluation import evaluate
    from turntag.inference import DialogueTaggingPipeline, load
    from turntag.modeling import (
        BcdcnForDialogueTagging,
        DarerForDialogueTagging,
        DiaBertModel,
        LinearTaggerForDialogueTagging,
    )
    from turntag.processing import DialogueProcessor
    from turntag.training import DialogueTrainer, DialogueTrainingArguments, labels_of

__version__ = "0.2.0"

__all__ = [
    "BcdcnConfig",
    "BcdcnForDialogueTagging",
    "BiLstmConfig",
    "DarerConfig",
    "DarerForDialogueTagging",
    "DiaBertConfig",
    "DiaBertModel",
    "DialogueProcessor",
    "DialogueTaggingPipeline",
    "DialogueTrainer",
    "DialogueTrainingArguments",
    "InputError",
    "LinearTaggerConfig",
    "LinearTaggerForDialogueTagging",
    "evaluate",
    "labels_of",
    "load",
    "load_dialogues",
]

# Where the public names are, from the quickest to import to the slowest.
_MODULES = ("errors", "data", "evaluation", "configuration", "processing", "modeling", "inference", "training")


def __getattr__(name: str) -> Any:
    """Import a public name at its first use, so that only those who train wait for the training stack."""
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"turntag.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def _is_the_command() -> bool:
    """Whether this process is `turntag` or `python -m turntag`, and not a program that imports it."""
    program = sys.argv[0] if sys.argv else ""
    if program == "-m":  # Python is still importing the package of the module that it is to run.
        program = sys.orig_argv[-len(sys.argv)].removeprefix("-m")
    return os.path.basename(program) in ("turntag", "turntag.exe")  # noqa: PTH119


# Registering takes torch and transformers, so seconds. The command puts that off until it needs a model.
if not _is_the_command():
    import_module("turntag.inference")
