"""A list that is kept on disk."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """Items to go through again, in flat memory. Their file has no name, so it goes with the process."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._count = 0
        with ExitStack() as stack:
            self._file = stack.enter_context(tempfile.TemporaryFile())
            for item in items:
                pickle.dump(item, self._file)
                self._count += 1
            self._file.flush()
            self.close = stack.pop_all().close

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)
