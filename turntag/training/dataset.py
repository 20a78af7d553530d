"""Dialogues as the Trainer holds them: parsed once, and tokenised once."""

from collections.abc import Iterable, Mapping
from typing import Any

from turntag.data import Turn, Turns, as_turns
from turntag.errors import InputError
from turntag.processing import DialogueProcessor, EncodedDialogue


class Dialogues(list[list[Turn]]):
    """A list of dialogues whose turns are parsed already."""

    _cache: tuple[DialogueProcessor, list[EncodedDialogue]] | None = None

    def __init__(self, parsed: Iterable[list[Turn]] = ()) -> None:
        super().__init__(map(Turns, parsed))

    @classmethod
    def parse(cls, dataset: Any) -> "Dialogues":
        """The dialogues of a `datasets.Dataset`, or of any iterable of dialogues."""
        if isinstance(dataset, cls):
            return dataset
        if isinstance(dataset, Mapping):
            raise InputError('Expected a list of dialogues, not a mapping. Of splits, choose one: dataset["train"].')
        return cls(map(as_turns, dataset.to_list() if hasattr(dataset, "to_list") else dataset))

    def encode(self, processor: DialogueProcessor) -> list[EncodedDialogue]:
        if self._cache is None or self._cache[0] is not processor:
            self._cache = processor, processor.encode(self)
        return self._cache[1]
