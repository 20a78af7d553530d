"""Checks for settings, which transformers would accept whatever their name or type."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from huggingface_hub.dataclasses import type_validator

from turntag.errors import InputError


def check_names(given: Iterable[str], known: Collection[str], owner: str) -> None:
    """Refuse a setting that `owner` does not have."""
    for name in given:
        if name not in known:
            close = get_close_matches(str(name), known, n=1)
            raise InputError(f"{owner} has no setting {name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))


def check_types(settings: Any, skip: Collection[str] = ()) -> None:
    """Refuse a dataclass field whose value is not of its declared type. An integer may stand for a float."""
    for field in fields(settings):
        if field.name in skip or getattr(settings, field.name) is field.default:
            continue
        try:
            _validate(field.name, getattr(settings, field.name), field.type)
        except TypeError as error:
            raise InputError(f"{type(settings).__name__}: {error}") from None


def _validate(name: str, value: Any, kind: Any) -> None:
    try:
        type_validator(name, value, kind)
    except TypeError:
        type_validator(name, _with_floats(value), kind)


def _with_floats(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_floats, value))
    return float(value) if type(value) is int else value
