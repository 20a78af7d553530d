"""The table that most readers make of their input."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from turntag.data.readers.columns import plain, quoted
from turntag.data.readers.places import placed
from turntag.data.schema import MAX_CHARACTERS, as_text, well_formed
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

    def read(self, column: int, convert: Callable[[Any], Any]) -> Sequence[Any]:
        """Convert a column's cells, and name the first that cannot be."""
        cells = self.values[column]
        try:
            if set(map(type, cells)) != {str}:
                return list(map(convert, cells))
            if convert is not as_text:
                return list(map({cell: convert(cell) for cell in set(cells)}.get, cells))
            joined = "".join(cells)
            sound = max(map(len, cells)) <= MAX_CHARACTERS and well_formed(joined) == joined
            return cells if sound else list(map(convert, cells))
        except InputError:
            for row, cell in enumerate(cells):
                try:
                    convert(cell)
                except InputError as error:
                    raise placed(f"{self.place(row)}, {quoted(self.names[column])}", error) from None
            raise
