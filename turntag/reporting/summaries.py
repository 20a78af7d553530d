"""A row of figures for each dialogue and for each speaker."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from turntag.data.schema import TASKS
from turntag.data.writers.rows import Row
from turntag.evaluation.tagged import tagged_dialogues
from turntag.reporting.tone import Polarity, Trend, balance, sentiment_trend, speaker_name, speaker_numbers


class RankedDialogue(NamedTuple):
    """A dialogue, its position in the input, and its sentiment trend where the polarity is known."""

    id: str
    position: int
    turns: Sequence[Row]
    trend: Trend | None


class Speaker(NamedTuple):
    """All that was said under one name, and in how many dialogues."""

    name: str | None
    dialogues: int
    turns: Sequence[Row]


class Collection:
    """Tagged dialogues, worst first, with what the summaries and the report both need to know of them."""

    def __init__(self, dialogues: Iterable[Any], polarity: Polarity | None) -> None:
        pairs = tagged_dialogues(dialogues)
        turns = [turn for _, turns in pairs for turn in turns]
        self.mix = {task: counts for task in TASKS if (counts := count_labels(turns, task))}
        self.polarity = polarity if polarity and "sentiment" in self.mix else {}
        self.dialogues = [
            RankedDialogue(name, position, turns, sentiment_trend(turns, self.polarity) if self.polarity else None)
            for position, (name, turns) in enumerate(pairs)
        ]
        self.dialogues.sort(key=lambda dialogue: dialogue.trend.order(len(dialogue.turns)) if dialogue.trend else ())
        self._columns = {task: {label: f"{task}_{label}" for label in sorted(mix)} for task, mix in self.mix.items()}

    def speakers(self) -> list[Speaker]:
        """The speakers, from most turns to fewest and then by name. Turns without a speaker count as one speaker's."""
        turns: dict[str | None, list[Row]] = defaultdict(list)
        dialogues: Counter[str | None] = Counter()
        for dialogue in self.dialogues:
            dialogues.update(set(map(speaker_name, dialogue.turns)))
            for turn in dialogue.turns:
                turns[speaker_name(turn)].append(turn)
        speakers = [Speaker(name, dialogues[name], said) for name, said in turns.items()]
        return sorted(speakers, key=lambda speaker: (-len(speaker.turns), speaker.name or ""))

    def balance(self, turns: Sequence[Row]) -> dict[str, float]:
        """The columns for tone, or none where the polarity is unknown."""
        return balance(turns, self.polarity) if self.polarity else {}

    def label_counts(self, turns: Sequence[Row]) -> dict[str, int]:
        """A column for every label in the collection, so that all rows have the same columns."""
        row = {}
        for task, columns in self._columns.items():
            counts = count_labels(turns, task)
            row.update({column: counts.get(label, 0) for label, column in columns.items()})
        return row


def summarize_dialogues(dialogues: Iterable[Any], polarity: Polarity | None = None) -> list[dict[str, Any]]:
    """One flat dict for each dialogue, with those that end badly or turn sour first.

    Args:
        dialogues: Tagged dialogues, each `{"id": ..., "turns": [...]}` or a bare list of tagged turns.
        polarity: `{sentiment: +1 or -1}`, as in `tagger.model.config.polarity`. Without it the dialogues keep their
            order, and the rows have no rank, outcome or tone.
    """
    collection = Collection(dialogues, polarity)
    return [
        {
            "dialogue_id": dialogue.id,
            **({"rank": rank, **dialogue.trend._asdict()} if dialogue.trend else {}),
            "turns": len(dialogue.turns),
            "speakers": len(set(speaker_numbers(dialogue.turns))),
            **collection.balance(dialogue.turns),
            **collection.label_counts(dialogue.turns),
        }
        for rank, dialogue in enumerate(collection.dialogues, 1)
    ]


def summarize_speakers(dialogues: Iterable[Any], polarity: Polarity | None = None) -> list[dict[str, Any]]:
    """One flat dict for each speaker, from most turns to fewest. The arguments are those of `summarize_dialogues`."""
    collection = Collection(dialogues, polarity)
    return [
        {
            "speaker": speaker.name,
            "dialogues": speaker.dialogues,
            "turns": len(speaker.turns),
            **collection.balance(speaker.turns),
            **collection.label_counts(speaker.turns),
        }
        for speaker in collection.speakers()
    ]


def count_labels(turns: Sequence[Row], task: str) -> Counter[str]:
    """How often each of a task's labels was predicted."""
    return Counter(turn[task] for turn in turns if turn.get(task) is not None)
