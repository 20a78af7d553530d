"""How a dialogue's sentiment develops.

A turn's *tone* is its sentiment's polarity (+1, -1 or 0) times the model's score for that sentiment.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turntag.data.schema import number_speakers, speaker_key
from turntag.data.writers.rows import Row

Polarity = Mapping[str, int]

OUTCOMES = ("ends badly", "turns sour", "ends neutral", "recovers", "ends well")
CLOSING_TURNS = 4
PRIOR_TURNS = 2


class Trend(NamedTuple):
    """A dialogue's outcome, one of `OUTCOMES`, and the tones that decide it."""

    outcome: str
    ending: float
    first_half: float
    second_half: float

    def risk(self, turns: int) -> float:
        """A risk from 0 to 1, from tone alone. A short dialogue's second half is weak evidence, so counts less."""
        return 0.5 - (self.ending + self.second_half * turns / (turns + PRIOR_TURNS)) / 4


def tones(turns: Sequence[Row], polarity: Polarity) -> list[float]:
    """Each turn's tone, from -1 to 1."""
    return [
        sign * float(turn["sentiment_score"]) if (sign := polarity.get(turn.get("sentiment", ""))) else 0.0
        for turn in turns
    ]


def expected_tone(turn: Row, polarity: Polarity) -> float:
    """A turn's tone over all its sentiments' probabilities, where it has them. This also hears a hint of annoyance."""
    chances = turn.get("sentiment_probabilities") or {turn.get("sentiment", ""): turn.get("sentiment_score", 0)}
    return sum(polarity.get(name, 0) * float(chance) for name, chance in chances.items())


def speaker_name(turn: Row) -> str | None:
    """A turn's speaker as text, since a table may number its speakers."""
    return None if turn.get("speaker") is None else str(turn["speaker"])


def speaker_numbers(turns: Sequence[Row]) -> list[int]:
    """Each turn's speaker by number, as a model counts them."""
    return number_speakers(speaker_key(speaker_name(turn), turn.get("turn", at)) for at, turn in enumerate(turns))


def sentiment_trend(values: Sequence[float], speakers: Sequence[int]) -> Trend:
    """Follow the tones of some turns, given with their speakers' numbers, from their first half to their ending.

    The ending is the lowest of the speakers' last tones in the closing turns, neutral ones aside. So one speaker's
    cheerful goodbye does not hide the other's anger, while the angry speaker's own thanks do put it right.
    """
    middle = len(values) // 2
    first_half, second_half = mean(values[:middle]), mean(values[middle:])
    closing = max(2, min(CLOSING_TURNS, len(values) - middle))
    last = {number: tone for number, tone in zip(speakers[-closing:], values[-closing:], strict=True) if tone}
    ending = min(last.values(), default=0.0)
    if ending < 0:
        outcome = "ends badly"
    elif second_half < min(0, first_half):
        outcome = "turns sour"
    elif ending == 0:
        outcome = "ends neutral"
    else:
        outcome = "recovers" if first_half < 0 else "ends well"
    return Trend(outcome, round(ending, 4), first_half, second_half)


def balance(turns: Sequence[Row], polarity: Polarity) -> dict[str, float | None]:
    """The mean tone of the turns that have a sentiment, and the shares of them that are negative and positive."""
    values = tones([turn for turn in turns if turn.get("sentiment") is not None], polarity)
    columns: dict[str, Sequence[float]] = {
        "tone": values,
        "negative_share": [tone < 0 for tone in values],
        "positive_share": [tone > 0 for tone in values],
    }
    return {name: mean(column) if values else None for name, column in columns.items()}


def mean(values: Sequence[float]) -> float:
    """The mean to four places, or 0 for no values."""
    return round(sum(values) / len(values), 4) if values else 0.0
