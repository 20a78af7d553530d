"""What the report's page shows, as JSON values. `assets/data.js` reads them.

Users' strings are values and never keys, since JavaScript reorders keys that look like numbers.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from turntag.data.writers.rows import Row
from turntag.evaluation.tagged import score_tagged
from turntag.reporting.actions import KINDS, find_actions
from turntag.reporting.collection import Collection, RankedDialogue, count_labels, labels_of
from turntag.reporting.tone import OUTCOMES, speaker_name, speaker_numbers, tones
from turntag.reporting.verdicts import REASONS

COMMONEST_LABELS = 3


def page_content(collection: Collection, protocol: str) -> dict[str, Any]:
    """Lay out the turns as columns, dialogue after dialogue in ranked order, beside the summaries and the scores."""
    dialogues, speakers = collection.dialogues, collection.speakers()
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    speaker_index = {speaker.name: index for index, speaker in enumerate(speakers)}
    outcomes = Counter(dialogue.verdict.trend.outcome for dialogue in dialogues if dialogue.verdict)
    several = {task for task in collection.mix if any(isinstance(turn.get(task), list) for turn in turns)}
    scores = score_tagged([turns], protocol, [task for task in collection.mix if task not in several])
    ranked = collection.polarity and "sentiment" in collection.mix
    return {
        "protocol": protocol,
        "outcomes": [[outcome, outcomes[outcome]] for outcome in OUTCOMES] if ranked else None,
        "reasons": list(REASONS.items()),
        "dialogues": list(map(_dialogue, dialogues)),
        "actions": _actions(dialogues) if KINDS.keys() & collection.mix.get("act", {}).keys() else None,
        "speakers": [
            {
                "name": speaker.name,
                "dialogues": speaker.dialogues,
                "turns": len(speaker.turns),
                **collection.balance(speaker.turns),
                "commonest": [count_labels(speaker.turns, t).most_common(COMMONEST_LABELS) for t in collection.mix],
            }
            for speaker in speakers
        ],
        "turns": {
            "number": [int(turn.get("turn", at)) for dialogue in dialogues for at, turn in enumerate(dialogue.turns)],
            "sentence": [int(turn.get("sentence", 0)) for turn in turns] if collection.has_sentences else None,
            "time": _texts(turns, "time") if any(turn.get("time") is not None for turn in turns) else None,
            "text": _texts(turns, "text"),
            "speaker": [speaker_index[speaker_name(turn)] for turn in turns],
            "speakerNumber": [number for dialogue in dialogues for number in speaker_numbers(dialogue.turns)],
            "tone": [round(tone, 2) or 0 for tone in tones(turns, collection.polarity)],
        },
        "notUnderstood": [at for at, turn in enumerate(turns) if turn.get("understood") is False],
        "tasks": [_task(task, turns, collection, scores.get(task), task in several) for task in collection.mix],
    }


def _texts(turns: Sequence[Row], field: str) -> list[str]:
    return ["" if turn.get(field) is None else str(turn[field]) for turn in turns]


def _dialogue(dialogue: RankedDialogue) -> dict[str, Any]:
    """A dialogue and its verdict, whose turns are counted from the dialogue's first."""
    name, position, turns, side, verdict = dialogue
    content: dict[str, Any] = {"id": name, "position": position, "turns": len(turns)}
    if side and verdict:
        content |= {"outcome": verdict.trend.outcome, "risk": round(verdict.risk, 2), "deciding": verdict.deciding}
        content |= {"reasons": list(verdict.reasons.items())} if verdict.reasons else {}
        content |= {"customer": sorted(side.speakers), "basis": side.basis} if side.speakers else {}
    return content


def _actions(dialogues: Sequence[RankedDialogue]) -> list[Sequence[Any]]:
    """Each action as `[turn, kind, status, reply]`, in the order of the input."""
    found, start = [], 0
    for dialogue in dialogues:
        for at, kind, status, reply in find_actions(dialogue.turns):
            found.append((dialogue.position, (start + at, kind, status, None if reply is None else start + reply)))
        start += len(dialogue.turns)
    return [action for _, action in sorted(found)]


def _task(
    task: str, turns: Sequence[Row], collection: Collection, scores: dict[str, Any] | None, several: bool
) -> dict[str, Any]:
    """One task's labels from commonest to rarest, each turn's as an index into them (-1 for none), and the scores.

    Where a turn may have `several` labels, it has a list of indices and a list of scores.
    """
    mix = collection.mix[task]
    labels = list(dict.fromkeys([*dict(mix.most_common()), *(scores["classes"] if scores else ())]))
    index: dict[str | None, int] = {label: number for number, label in enumerate(labels)}
    if scores:
        scores = {**scores, "classes": [{"label": index[label], **row} for label, row in scores["classes"].items()]}
    predicted = [[index[label] for label in labels_of(turn, task)] for turn in turns]
    chances = [[round(float(score), 4) for score in labels_of(turn, f"{task}_score")] for turn in turns]
    return {
        "name": task,
        "labels": labels,
        "counts": [mix[label] for label in labels],
        "polarity": [collection.polarity.get(label, 0) for label in labels] if task == "sentiment" else None,
        "several": several,
        "predicted": predicted if several else [each[0] if each else -1 for each in predicted],
        "score": chances if several else [each[0] if each else 0 for each in chances],
        "gold": [index.get(turn.get(f"gold_{task}"), -1) for turn in turns] if scores else None,
        "scores": scores,
    }
