"""Recipes: a training run in a small YAML file. A recipe and its data are checked before torch is imported."""

import re
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import yaml

from turntag.data import TASKS, Turn
from turntag.errors import InputError, require
from turntag.progress import is_first_process
from turntag.training.folder import exclusive, nothing_to_resume
from turntag.training.mixture import Source
from turntag.validation import check_names, check_types

RECIPES = Path(__file__).parent / "recipes"


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with `changes`, of which mappings are merged and all else replaces."""
    both = {
        key for key in base.keys() & changes.keys() if isinstance(base[key], dict) and isinstance(changes[key], dict)
    }
    return base | changes | {key: _merged(base[key], changes[key]) for key in both}


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads `1e-3` as text and `no` as false. Nobody who writes a recipe means that."""

    yaml_implicit_resolvers = {
        first: [
            (tag, pattern) for tag, pattern in resolvers if not tag.endswith(":bool") or first in ("t", "T", "f", "F")
        ]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^-?[\d.]+[eE][-+]?\d+$"), list("-0123456789"))


def _parse(text: str | bytes, place: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{place} is not valid YAML: {' '.join(str(error).split())}") from None


def _nested(key: str, value: str) -> dict[str, Any]:
    """`_nested("training.seed", "1")` is `{"training": {"seed": 1}}`."""
    first, _, rest = key.partition(".")
    return {first: _nested(rest, value) if rest else _parse(value, f"The value of {key}")}


class RecipeData(NamedTuple):
    """Each source's training and development dialogues, and those of `dev_data` if the recipe has it."""

    splits: list[tuple[list[list[Turn]], list[list[Turn]]]]
    development: list[list[Turn]] | None


@dataclass
class Recipe:
    """What to train, on what, and how. `docs/training.md` describes each field."""

    data: str | list[str | dict[str, Any]] | None = None
    dev_data: str | None = None
    head: Literal["bcdcn", "darer", "linear"] | None = None
    encoder: str | None = None
    model: str | list[str] | None = None
    config: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_types(self)

    @property
    def sources(self) -> list[Source]:
        if not self.data:
            raise InputError("There is nothing to train on. Give --data, or a recipe that has data.")
        return [Source.from_entry(entry) for entry in ([self.data] if isinstance(self.data, str) else self.data)]

    def read_data(self) -> RecipeData:
        sources = self.sources
        splits = [source.load() for source in sources]
        require(
            any(source.teacher for source in sources) or any(_has_labels(training) for training, _ in splits),
            "The training data has no act or sentiment labels. Name a column with --column.",
        )
        if not self.dev_data:
            return RecipeData(splits, None)
        development = replace(sources[0], name=self.dev_data).read("validation")
        require(
            _has_labels(development),
            f"{self.dev_data} has no act or sentiment labels, so it cannot be scored. Label it, or leave it out.",
        )
        return RecipeData(splits, development)

    @classmethod
    def load(cls, name: str | PathLike | dict[str, Any] | None = None, *assignments: str, **changes: Any) -> Self:
        """Read an installed recipe or a file. Apply `changes`, then `assignments` such as "training.seed=1"."""
        settings = _merged(_read(name or {}), changes)
        for assignment in assignments:
            key, equals, value = assignment.partition("=")
            require(equals, f"Expected KEY=VALUE, such as training.seed=1, not {assignment!r}.")
            settings = _merged(settings, _nested(key, value))
        check_names(
            settings,
            [field.name for field in fields(cls)],
            f"The recipe {name if isinstance(name, str) else ''}".strip(),
        )
        return cls(**settings)


def run_recipe(recipe: Recipe, output_dir: str | PathLike, *, resume: bool = False, overwrite: bool = False) -> None:
    """Train, and leave the finished model in `output_dir`. With `resume`, a finished run is left as it is."""
    folder = Path(output_dir)
    with exclusive(folder, is_first_process()):
        if nothing_to_resume(folder, resume, overwrite):
            return
        data = recipe.read_data()

        from turntag.training.run import train

        train(recipe, data, folder, resume, overwrite)


def _has_labels(dialogues: list[list[Turn]]) -> bool:
    return any(turn[task] is not None for turns in dialogues for turn in turns for task in TASKS)


def _read(name: str | PathLike | dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """A recipe's settings, over those of the recipe that it `extends`."""
    require(depth < 20, f"{name}: recipes extend each other in a circle.")
    if isinstance(name, dict):
        settings = dict(name)
    else:
        path = RECIPES / f"{name}.yaml" if name in recipe_names() else Path(name)
        require(path.is_file(), f"{name}: no such recipe. Give a YAML file, or one of: {', '.join(recipe_names())}.")
        settings = _parse(path.read_bytes(), path)
        require(isinstance(settings, dict), f"{path} should hold settings such as `head: darer`.")
    parent = settings.pop("extends", None)
    return _merged(_read(parent, depth + 1), settings) if parent else settings
