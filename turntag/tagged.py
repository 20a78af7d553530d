"""What tagging returns."""

from typing import Required, TypedDict


class TaggedTurn(TypedDict, total=False):
    """A turn with its labels. A model with one task leaves out the other's keys.

    Attributes:
        turn: Its place in the dialogue, from 0.
        speaker: As given, or `None`.
        text: As given.
        act: The likeliest act, whose probability is `act_score`.
        sentiment: The likeliest sentiment, whose probability is `sentiment_score`.
        act_probabilities: With `probabilities=True`, every act's probability. `sentiment_probabilities` is its like.
        signals: With `signals=True`, the probability of each of the model's signals.
        understood: `False` if the model does not know the turn's language. Other turns lack this key.
    """

    turn: Required[int]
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
