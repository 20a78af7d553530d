"""A row of figures for each dialogue and for each speaker, and a row for each question, request and commitment."""

from collections.abc import Iterable, Sequence
from typing import Any

from turntag.data.writers.rows import Row
from turntag.reporting.actions import find_actions
from turntag.reporting.collection import Collection, Names, RankedDialogue, count_labels
from turntag.reporting.tone import Polarity, Trend, speaker_name, speaker_numbers
from turntag.reporting.verdicts import REASONS, not_understood

_VERDICT = ("rank", "risk", *Trend._fields, "customer", "customer_basis", "deciding_turn", "deciding_text", "reasons")


def summarize_dialogues(
    dialogues: Iterable[Any], polarity: Polarity | None = None, *, customer: Names = None
) -> list[dict[str, Any]]:
    """One flat dict for each dialogue, from the highest risk to the lowest.

    Args:
        dialogues: Tagged dialogues, each `{"id": ..., "turns": [...]}` or a bare list of tagged turns. Tag them with
            `signals=True` and `probabilities=True`, or they are judged by their sentiment labels alone.
        polarity: `{sentiment: +1 or -1}`, as in `tagger.model.config.polarity`. Without it the dialogues keep their
            order, and the rows have no rank, risk, outcome or tone.
        customer: The speaker or speakers whose side counts, or `"everyone"`. By default it is found in each dialogue.
    """
    collection = Collection(dialogues, polarity, customer)
    return [
        {
            "dialogue_id": dialogue.id,
            **(dict(zip(_VERDICT, _verdict(dialogue, rank), strict=True)) if collection.polarity else {}),
            **_figures(collection, dialogue.turns, speakers=len(set(speaker_numbers(dialogue.turns)))),
        }
        for rank, dialogue in enumerate(collection.dialogues, 1)
    ]


def summarize_speakers(dialogues: Iterable[Any], polarity: Polarity | None = None) -> list[dict[str, Any]]:
    """One flat dict for each speaker, from most turns to fewest. The arguments are those of `summarize_dialogues`."""
    collection = Collection(dialogues, polarity)
    return [
        {"speaker": speaker.name, "dialogues": speaker.dialogues, **_figures(collection, speaker.turns)}
        for speaker in collection.speakers()
    ]


def list_actions(dialogues: Iterable[Any]) -> list[dict[str, Any]]:
    """One flat dict for each question, request and commitment, in the order of the input."""
    collection, rows = Collection(dialogues), []
    for name, _, turns, *_ in collection.dialogues:
        for at, kind, status, reply_at in find_actions(turns):
            turn, reply = turns[at], {} if reply_at is None else {"turn": reply_at, **turns[reply_at]}
            rows.append(
                {
                    "dialogue_id": name,
                    "turn": turn.get("turn", at),
                    **({"sentence": turn.get("sentence")} if collection.has_sentences else {}),
                    "time": turn.get("time"),
                    "speaker": speaker_name(turn),
                    "kind": kind,
                    "text": turn.get("text"),
                    "score": round(float(turn["act_score"]), 4),
                    "status": status,
                    **{f"reply_{field}": reply.get(field) for field in ("turn", "speaker", "text")},
                }
            )
    return rows


def _verdict(dialogue: RankedDialogue, rank: int) -> Sequence[Any]:
    _, _, turns, side, verdict = dialogue
    if not (side and verdict):
        return [None] * len(_VERDICT)
    places = [turn.get("turn", at) for at, turn in enumerate(turns)]
    names = dict(zip(speaker_numbers(turns), map(speaker_name, turns), strict=True))
    customer = ", ".join(names[number] or f"Speaker {number + 1}" for number in sorted(side.speakers or ()))
    deciding = (
        (None, None) if verdict.deciding is None else (places[verdict.deciding], turns[verdict.deciding].get("text"))
    )
    reasons = "; ".join(f"{REASONS[name]} (turn {places[at]})" for name, at in verdict.reasons.items())
    return rank, verdict.risk, *verdict.trend, customer or None, side.basis, *deciding, reasons


def _figures(collection: Collection, turns: Sequence[Row], **counts: int) -> dict[str, Any]:
    """Counts and tones, with a column for every label in the collection, so that all rows have the same columns."""
    row: dict[str, Any] = {"turns": sum(not turn.get("sentence") for turn in turns)}
    row |= {"sentences": len(turns)} if collection.has_sentences else {}
    row |= {**counts, "not_understood": not_understood(turns), **collection.balance(turns)}
    for task, mix in collection.mix.items():
        found = count_labels(turns, task)
        row |= {f"{task}_{label}": found.get(label, 0) for label in sorted(mix)}
    return row
