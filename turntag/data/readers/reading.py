"""What the user asked of a reading, and what it tells them: its notes, and the place of a fault."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from turntag.data.readers.columns import Columns
from turntag.errors import InputError


@dataclass
class Notes:
    """How an input was read: the columns of each field, counts of what was no turn, and what deserves a warning."""

    format: str = "records"
    columns: dict[str, str] = field(default_factory=dict)
    passed: Counter[str] = field(default_factory=Counter)
    guess: str = ""
    warnings: list[str] = field(default_factory=list)


class Reading(NamedTuple):
    columns: Columns
    encoding: str | None
    notes: Notes

    def unless_chosen(self, **fields: tuple[str, ...]) -> "Reading":
        """Name the columns of the fields that the user has left open. No column turns a field off."""
        return self._replace(columns=tuple((fields | dict(self.columns)).items()))


class PlacedError(InputError):
    """A fault whose message starts with its place."""


def placed(place: str, fault: object) -> PlacedError:
    """Put a place before a fault, from the outside in: `chat.xlsx, row 3: ...`."""
    return PlacedError(f"{place}{',' if isinstance(fault, PlacedError) else ':'} {fault}")


@contextmanager
def at(place: str) -> Iterator[None]:
    """Add a place to any fault that is found within."""
    try:
        yield
    except InputError as error:
        raise placed(place, error) from error.__cause__
