"""Recipes: a training run in a small YAML file."""

import re
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import yaml

from turntag.configuration.validation import check_names, check_types
from turntag.errors import InputError, require
from turntag.training.mixture import Source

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
