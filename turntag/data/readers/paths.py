"""Paths into JSON values.

`a.b` is the `b` of `a`, or of each item if `a` is a list. `a|b` is `b` where there is no `a`, and `a+b` is both.
"""

import re
from functools import cache
from typing import Any


def find(value: Any, path: str) -> list[Any]:
    """The values at a path that are neither null nor empty."""
    results = []
    for choices in _parse(path):
        for keys in choices:
            found = [value]
            for key in keys:
                above, found = found, []
                for item in above:
                    inner = item.get(key) if isinstance(item, dict) else None
                    if isinstance(inner, list):
                        found += [part for part in inner if part is not None and part != ""]
                    elif inner is not None and inner != "":
                        found.append(inner)
            if found:
                results += found
                break
    return results


def first(value: Any, path: str) -> Any:
    """The first value at a path that is no object or list."""
    return next((item for item in find(value, path) if not isinstance(item, dict | list)), None)


def holds(value: Any, condition: str) -> bool:
    """Whether there is a value at `path`, or for `path=pattern` one that matches."""
    path, _, pattern = condition.partition("=")
    return any(not pattern or re.fullmatch(pattern, str(item)) for item in find(value, path))


@cache
def _parse(path: str) -> list[list[list[str]]]:
    return [[choice.split(".") for choice in part.split("|")] for part in path.split("+") if part]
