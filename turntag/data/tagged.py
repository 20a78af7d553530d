"""What a tagger returns for a turn."""

from collections.abc import Mapping
from typing import Required, TypedDict


class TaggedTurn(TypedDict, total=False):
    """A turn with its predictions. It has the three keys of a task only if the model has that task.

    A taught task such as `topic` adds the same three. With multiple labels, `topic` and `topic_score` are lists.

    Attributes:
        turn: Its position in the dialogue, from 0.
        sentence: Its position in its turn, from 0, with `unit="sentence"`.
        speaker: As given, or None.
        text: As given, or the sentence.
        act: The likeliest act.
        act_score: That act's probability.
        act_probabilities: Every act's probability, with `probabilities=True`.
        sentiment: The likeliest sentiment, with `sentiment_score` and `sentiment_probabilities` as for the act.
        signals: The probability of each of the model's signals, with `signals=True`.
        understood: False on a turn in a language that the model does not know, and absent from the others.
    """

    turn: Required[int]
    sentence: int
    speaker: Required[str | None]
    text: Required[str]
    act: str
    act_score: float
    act_probabilities: dict[str, float]
    sentiment: str
    sentiment_score: float
    sentiment_probabilities: dict[str, float]
    signals: dict[str, float]
    understood: bool


def tasks_of(turn: Mapping[str, object]) -> list[str]:
    """The tasks that a tagged turn has predictions for. A label without a score beside it is not one."""
    return [name for name in turn if f"{name}_score" in turn]
