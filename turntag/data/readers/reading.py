"""What the user asked of a reading, and what it has to tell them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from turntag.data.readers.columns import Columns


@dataclass
class Notes:
    """How an input was read: the columns of each field, counts of what was no turn, and what deserves a warning."""

    format: str = "records"
    columns: dict[str, str] = field(default_factory=dict)
    passed: Counter[str] = field(default_factory=Counter)
    guess: str = ""
    warnings: dict[str, None] = field(default_factory=dict)


class Reading(NamedTuple):
    columns: Columns
    encoding: str | None
    notes: Notes

    def unless_chosen(self, **fields: tuple[str, ...]) -> "Reading":
        """Name the columns of the fields that the user has left open. No column turns a field off."""
        return self._replace(columns=tuple((fields | dict(self.columns)).items()))
