"""What the report's page shows, as JSON values. `assets/data.js` reads them.

Users' strings are values and never keys, since JavaScript reorders keys that look like numbers.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from turntag.data.schema import Task
from turntag.data.writers.rows import Row
from turntag.evaluation.tagged import score_tagged
from turntag.reporting.summaries import Collection, count_labels
from turntag.reporting.tone import OUTCOMES, speaker_name, speaker_numbers, tones

COMMONEST_LABELS = 3


def page_content(collection: Collection, protocol: str) -> dict[str, Any]:
    """Lay out the turns as columns, dialogue after dialogue in ranked order, beside the summaries and the scores."""
    dialogues, speakers = collection.dialogues, collection.speakers()
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    speaker_index = {speaker.name: index for index, speaker in enumerate(speakers)}
    outcomes = Counter(dialogue.trend.outcome for dialogue in dialogues if dialogue.trend)
    scores = score_tagged([turns], protocol)
    return {
        "protocol": protocol,
        "outcomes": [[outcome, outcomes[outcome]] for outcome in OUTCOMES] if outcomes else None,
        "dialogues": [
            {
                "id": dialogue.id,
                "position": dialogue.position,
                "turns": len(dialogue.turns),
                "outcome": dialogue.trend.outcome if dialogue.trend else None,
            }
            for dialogue in dialogues
        ],
        "speakers": [
            {
                "name": speaker.name,
                "dialogues": speaker.dialogues,
                "turns": len(speaker.turns),
                **collection.balance(speaker.turns),
                **{task: count_labels(speaker.turns, task).most_common(COMMONEST_LABELS) for task in collection.mix},
            }
            for speaker in speakers
        ],
        "turns": {
            "number": [int(turn.get("turn", at)) for dialogue in dialogues for at, turn in enumerate(dialogue.turns)],
            "text": [str(turn.get("text", "")) for turn in turns],
            "speaker": [speaker_index[speaker_name(turn)] for turn in turns],
            "speakerNumber": [number for dialogue in dialogues for number in speaker_numbers(dialogue.turns)],
            "tone": [round(tone, 2) or 0 for tone in tones(turns, collection.polarity)],
        },
        "tasks": [_task(task, turns, collection, scores.get(task)) for task in collection.mix],
    }


def _task(task: Task, turns: Sequence[Row], collection: Collection, scores: dict[str, Any] | None) -> dict[str, Any]:
    """One task's labels from commonest to rarest, each turn's as an index into them (-1 for none), and the scores."""
    mix = collection.mix[task]
    labels = list(dict.fromkeys([*dict(mix.most_common()), *(scores["classes"] if scores else ())]))
    index: dict[str | None, int] = {label: number for number, label in enumerate(labels)}
    if scores:
        scores = {**scores, "classes": [{"label": index[label], **row} for label, row in scores["classes"].items()]}
    return {
        "name": task,
        "labels": labels,
        "counts": [mix[label] for label in labels],
        "polarity": [collection.polarity.get(label, 0) for label in labels] if task == "sentiment" else None,
        "predicted": [index.get(turn.get(task), -1) for turn in turns],
        "score": [round(float(turn.get(f"{task}_score") or 0), 4) for turn in turns],
        "gold": [index.get(turn.get(f"gold_{task}"), -1) for turn in turns] if scores else None,
        "scores": scores,
    }
