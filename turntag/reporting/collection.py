"""Tagged dialogues, with what the summaries and the page both need to know of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from turntag.data.schema import TASKS
from turntag.data.speakers import folded
from turntag.data.tagged import tasks_of
from turntag.data.writers.rows import Row
from turntag.evaluation.tagged import tagged_dialogues
from turntag.reporting.customers import Side, choose_side
from turntag.reporting.tone import Polarity, balance, speaker_name
from turntag.reporting.verdicts import Verdict, judge

Names = str | Iterable[str] | None


class RankedDialogue(NamedTuple):
    """A dialogue and its position in the input. It has a side and a verdict if it is ranked."""

    id: str
    position: int
    turns: Sequence[Row]
    side: Side | None = None
    verdict: Verdict | None = None


class Speaker(NamedTuple):
    """All that was said under one name, and in how many dialogues."""

    name: str | None
    dialogues: int
    turns: Sequence[Row]


class Collection:
    """Tagged dialogues, worst first and unranked last. A turn that was not understood loses its labels."""

    def __init__(self, dialogues: Iterable[Any], polarity: Polarity | None = None, customer: Names = None) -> None:
        pairs = [(name, list(map(_without_guesses, turns))) for name, turns in tagged_dialogues(dialogues)]
        turns = [turn for _, turns in pairs for turn in turns]
        shapes = {tuple(turn): turn for turn in turns}.values()
        tasks = dict.fromkeys([*TASKS, *(task for turn in shapes for task in tasks_of(turn))])
        self.mix = {task: counts for task in tasks if (counts := count_labels(turns, task))}
        self.has_sentences = any("sentence" in turn for turn in shapes)
        has_sentiment = "sentiment" in self.mix or any(turn.get("understood") is False for turn in turns)
        self.polarity = polarity if polarity and has_sentiment else {}
        self.dialogues = [RankedDialogue(name, position, turns) for position, (name, turns) in enumerate(pairs)]
        if self.polarity:
            given = folded(customer)
            self.dialogues = [self._judged(dialogue, given) for dialogue in self.dialogues]
            self.dialogues.sort(key=lambda dialogue: -dialogue.verdict.risk if dialogue.verdict else 1)

    def _judged(self, dialogue: RankedDialogue, given: set[str]) -> RankedDialogue:
        side = choose_side(dialogue.turns, given)
        verdict = judge(dialogue.turns, side, self.polarity)
        return dialogue._replace(side=side, verdict=verdict) if verdict else dialogue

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

    def balance(self, turns: Sequence[Row]) -> dict[str, float | None]:
        """The columns for tone, or none where the polarity is unknown."""
        return balance(turns, self.polarity) if self.polarity else {}


def labels_of(turn: Row, task: str) -> Sequence[str]:
    """A turn's predicted labels for a task: none, one, or several for a task that allows them."""
    value = turn.get(task)
    return () if value is None else value if isinstance(value, list) else (value,)


def count_labels(turns: Sequence[Row], task: str) -> Counter[str]:
    """How often each of a task's labels was predicted."""
    return Counter(label for turn in turns for label in labels_of(turn, task))


def _without_guesses(turn: Row) -> Row:
    if turn.get("understood") is not False:
        return turn
    guesses = {key for task in tasks_of(turn) for key in (task, f"{task}_score")}
    return {key: value for key, value in turn.items() if key not in guesses} | {"tagged": False}
