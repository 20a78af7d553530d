"""Tagging sentences in place of turns, or only some speakers."""

from collections.abc import Iterable, Sequence
from typing import Any

from turntag.data.schema import Turn, check_length, speaker_key
from turntag.data.speakers import folded
from turntag.data.tagged import TaggedTurn
from turntag.errors import require
from turntag.inference.sentences import split_sentences

CONTEXT = 120  # Characters that are read at each end of a turn that is only context.


def check_units(unit: Any, only: Any) -> None:
    require(unit in ("turn", "sentence"), 'unit must be "turn" or "sentence".')
    names = only if isinstance(only, list | tuple | set) else [only]
    named = all(isinstance(name, str) for name in names) and folded(names)
    require(only is None or named, 'only must be a name, such as "user", or a list of names.')


class Units:
    """A dialogue as the model reads it, and the way back from the model's results to the dialogue's turns.

    Args:
        unit: `"turn"` or `"sentence"`.
        only: The speakers to tag, or None for all.
    """

    def __init__(self, turns: Sequence[Turn], unit: str = "turn", only: str | Iterable[str] | None = None) -> None:
        self.turns = turns
        self._places: list[Any] | None = None
        if unit == "turn" and only is None:
            return
        wanted = None if only is None else folded(only)
        self.turns, self._places = [], []
        for number, turn in enumerate(turns):
            place = {"turn": number, "speaker": turn["speaker"]}
            places: list[Any]
            if wanted is not None and wanted.isdisjoint(folded(turn["speaker"])):
                texts, places = [_ends(turn["text"])], [None]
            elif unit == "sentence":
                texts = split_sentences(turn["text"])
                places = [{"turn": number, "sentence": at} | place for at in range(len(texts))]
            else:
                texts, places = [turn["text"]], [place]
            # Turns without speakers alternate, and their sentences must not.
            speaker = repr(speaker_key(turn["speaker"], number))
            self.turns += [{**turn, "speaker": speaker, "text": text} for text in texts]
            self._places += places
            check_length(len(self.turns))

    def __len__(self) -> int:
        return len(self.turns)

    def restore(self, tagged: Iterable[TaggedTurn]) -> list[TaggedTurn]:
        """Give the results their turns' numbers and speakers, and leave out the context."""
        if self._places is None:
            return list(tagged)
        return [place | row | place for row, place in zip(tagged, self._places, strict=True) if place]


def _ends(text: str) -> str:
    """A text's opening, which replies to the turn before, and its close, to which the next turn replies."""
    return text if len(text) <= 2 * CONTEXT else f"{text[:CONTEXT]} … {text[-CONTEXT:]}"
