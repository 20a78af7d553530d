"""How badly a dialogue went, where that shows, and why."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from turntag.data.tagged import tasks_of
from turntag.data.writers.rows import Row
from turntag.reporting.customers import Side
from turntag.reporting.tone import Polarity, Trend, expected_tone, mean, sentiment_trend, speaker_numbers, tones

# `upset` is a negative sentiment's score. The others are a model's signals, and all but `refused` mark the customer's
# turn. The signal `repeats` is too often wrong to be a reason.
REASONS = {
    "upset": "is upset",
    "asks_for_person": "asks for a person",
    "refused": "is refused",
    "no_answer": "gets no answer",
    "leaves": "leaves",
}
THRESHOLDS = dict.fromkeys(REASONS, 0.8) | {"upset": 0.9}  # The probability that a reason needs.
UNSETTLED = 0.625  # The model's estimate for a rating of 2.5 out of 5.
TOLERATED = 0.05  # The share of a ranked dialogue's turns that may be in an unknown language.


class Verdict(NamedTuple):
    """What is said of a dialogue. `deciding` and the values of `reasons` are indices into its turns."""

    risk: float
    trend: Trend
    deciding: int | None
    reasons: dict[str, int]


def not_understood(turns: Sequence[Row]) -> int:
    """How many turns are in a language that the model does not know."""
    return sum(turn.get("understood") is False for turn in turns)


def judge(turns: Sequence[Row], side: Side, polarity: Polarity) -> Verdict | None:
    """Judge a dialogue by the turns of one side. There is no verdict if they are not tagged or not understood."""
    tagged = [at for at, turn in enumerate(turns) if tasks_of(turn)]
    numbers = speaker_numbers(turns)
    own = [at for at in tagged if side.speakers is None or numbers[at] in side.speakers]
    if (unknown := not_understood(turns)) > TOLERATED * (unknown + len(tagged)) or (turns and not own):
        return None
    tone = dict(zip(own, tones([turns[at] for at in own], polarity), strict=True))
    trend = sentiment_trend(list(tone.values()), [numbers[at] for at in own])
    chances = {"upset": {at: -value for at, value in tone.items()}}
    # Signals were learnt from dialogues that have a customer, and mean nothing in a meeting.
    if side.speakers is not None and all({"risk", "deciding"} <= turns[at].get("signals", {}).keys() for at in tagged):
        signals = {at: turns[at]["signals"] for at in tagged}
        estimate = fmean(signals[at]["risk"] for at in tagged[len(tagged) // 2 :])
        late_tone = mean([expected_tone(turns[at], polarity) for at in own[len(own) // 2 :]])
        risk = (estimate + (1 - late_tone) / 2) / 2
        deciding = max(reversed(own), key=lambda at: signals[at]["deciding"], default=None)
        for name in REASONS.keys() & signals[tagged[0]].keys():
            chances[name] = {at: signals[at][name] for at in tagged if (at in tone) != (name == "refused")}
        trend = trend._replace(outcome="ends badly") if estimate >= UNSETTLED else trend
    else:
        risk, deciding = trend.risk(len(own)), _telling_turn(tone, trend)
    likeliest = {name: max(each, key=each.__getitem__) for name, each in chances.items() if each}
    reasons = {name: at for name, at in likeliest.items() if chances[name][at] >= THRESHOLDS[name]}
    in_order = dict(sorted(reasons.items(), key=lambda reason: (reason[1], reason[0])))
    return Verdict(round(risk, 4), trend, deciding, in_order)


def _telling_turn(tone: dict[int, float], trend: Trend) -> int | None:
    """The last turn whose tone agrees with the outcome, or else the last."""
    sign = -1 if trend.outcome == "turns sour" else trend.ending
    return max((at for at, value in tone.items() if value * sign > 0), default=max(tone, default=None))
