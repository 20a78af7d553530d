"""Finding the speakers that a user names."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from turntag.data.schema import as_name
from turntag.errors import InputError


def folded(names: str | Iterable[str] | None) -> set[str]:
    """One name, several or none, in the form in which they are compared: without case or extra spaces."""
    several = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return {name.casefold() for name in map(as_name, several) if name}


def check_speakers(dialogues: Iterable[Mapping[str, Any]], names: Sequence[str] | None, option: str) -> None:
    """Refuse a name that no turn has, as a slip of the pen would otherwise pass unseen."""
    missing, seen = folded(names), dict[str, None]()
    for dialogue in dialogues:
        if not missing:
            return
        speakers = dict.fromkeys(turn["speaker"] for turn in dialogue["turns"] if turn.get("speaker") is not None)
        missing -= folded(speakers)
        seen |= speakers if len(seen) < 10 else {}
    if missing:
        others = ", ".join(repr(str(name)[:40]) for name in islice(seen, 10))
        known = f"Its speakers include {others}." if seen else "It names no speakers."
        name = next(name for name in names or () if folded(name) & missing)
        raise InputError(f"{option}: the input has no speaker {name!r}. {known}")
