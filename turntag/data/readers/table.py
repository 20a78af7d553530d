"""The table that most readers make of their input."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from turntag.data.readers.columns import plain, quoted
from turntag.data.readers.reading import placed
from turntag.data.schema import as_text
from turntag.errors import InputError


class Table(NamedTuple):
    """Named columns of equal length. `place` names a row, given its index, as the user would look for it."""

    names: tuple[str, ...]
    values: Sequence[Sequence[Any]]
    place: Callable[[int], str]

    @classmethod
    def from_records(cls, records: Sequence[Mapping[str, Any]], place: Callable[[int], str]) -> "Table":
        """Make a column of every key that any record has."""
        names = {name: None for record in records for name in record}
        if len(names) > 100 and len(names) * len(records) > 100 * sum(map(len, records)):
            raise InputError(f"The turns have {len(names):,} different keys between them. Give them the same keys.")
        return cls(tuple(map(str, names)), [[record.get(name) for record in records] for name in names], place)

    def find(self, name: str) -> int | None:
        """The index of a column, whatever the case and punctuation of its name."""
        return next((index for index, own in enumerate(self.names) if plain(own) == name), None)

    def named(self, name: str, convert: Callable[[Any], Any]) -> Sequence[Any]:
        """Convert the cells of the column with this name, which are all None if there is no such column."""
        return [None] * len(self.values[0]) if (column := self.find(name)) is None else self.read(column, convert)

    def read(self, column: int, convert: Callable[[Any], Any]) -> Sequence[Any]:
        """Convert a column's cells, and name the first that cannot be."""
        cells = self.values[column]
        if convert is not as_text and len(cells) > 100 and set(map(type, cells)) == {str}:  # Names and labels repeat.
            convert = cache(convert)
        converted = []
        try:
            for cell in cells:
                converted.append(convert(cell))
        except InputError as error:
            raise placed(f"{self.place(len(converted))}, {quoted(self.names[column])}", error) from None
        return converted
