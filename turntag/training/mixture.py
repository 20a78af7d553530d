"""A recipe's data: one source, or several brought to one set of labels."""

import math
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from turntag.data import (
    CORPORA,
    TASKS,
    Dialogue,
    Task,
    Turn,
    as_label,
    find_corpus,
    read_dialogues,
    read_splits,
    split_label,
)
from turntag.errors import require
from turntag.validation import check_names, check_types

PRIVATE_DATA = "own-data"  # What a model card calls a user's files.
_SURE = 0.8
_PUNCTUATION = re.compile(r"[.,!?;:\"()]")


@dataclass
class Source:
    """One entry of a recipe's `data`.

    Args:
        name: Anything that `load_dialogues` takes.
        columns, encoding: See `load_dialogues`.
        relabel: For a task, what each label becomes: another label, `a|b` for one of several, or null for none.
            The key `*` stands for all other labels.
        max_turns: Cut longer dialogues into parts of at most this many turns.
        having: Keep only the training dialogues in which a turn has one of these labels.
        repeat: How many times the training dialogues count. Below 1, a random share of them.
        teacher: A turntag model that labels the training turns that have no label, and settles each `a|b`.
        when_unsure: For a task, the label that a turn gets if the teacher's has a probability below 0.8.
        draw: Whether to draw the teacher's labels by their probabilities, anew for each repeat, and not to take the
            likeliest. The student then learns the teacher's doubt too.
        unpunctuated: The share of training dialogues to strip of punctuation, as a speech recogniser would.
        cut_off: The share of training dialogues to end at a random turn, as a live conversation does.
        development: Whether the source's development split helps to choose the checkpoint.
    """

    name: str
    columns: dict[str, Any] | None = None
    encoding: str | None = None
    relabel: dict[str, dict[str, str | None]] = field(default_factory=dict)
    max_turns: int | None = None
    having: list[str] = field(default_factory=list)
    repeat: float = 1.0
    teacher: str | None = None
    when_unsure: dict[str, str] = field(default_factory=dict)
    draw: bool = False
    unpunctuated: float = 0.0
    cut_off: float = 0.0
    development: bool = True

    @classmethod
    def from_entry(cls, entry: str | dict[str, Any]) -> "Source":
        settings = {"name": entry} if isinstance(entry, str) else entry
        check_names(settings, [field.name for field in fields(cls)], "A data source")
        require("name" in settings, "Each data source needs a name.")
        source = cls(**settings)
        check_types(source)
        require(source.repeat > 0, "A data source's repeat must be positive.")
        check_names([*source.relabel, *source.when_unsure], TASKS, "A data source")
        return source

    @property
    def is_corpus(self) -> bool:
        """Whether it is certainly public: a corpus by its name, and not a user's folder of that name."""
        return self.name.lower() in CORPORA and not Path(self.name).exists()

    @property
    def public_name(self) -> str:
        """What a model card may call it: a corpus's name or a Hub id, and never a path."""
        if corpus := find_corpus(self.name):
            return corpus.name.removesuffix("-original")
        is_hub_id = re.fullmatch(r"\w[\w-]*/[\w.-]+", self.name) and not Path(self.name).exists()
        return self.name if is_hub_id else PRIVATE_DATA

    def load(self) -> tuple[list[list[Turn]], list[list[Turn]]]:
        """The training dialogues, and the development ones if there are any."""
        splits = read_splits(self.name, columns=self.columns, encoding=self.encoding)
        name = None if None in splits else "train"
        require(name in splits, f"{self.name} has no training split, only: {', '.join(map(str, splits))}.")
        return self._convert(splits[name]), self._convert(splits.get("validation", ()) if self.development else ())

    def read(self, split: str) -> list[list[Turn]]:
        return self._convert(read_dialogues(self.name, split=split, columns=self.columns, encoding=self.encoding))

    def _convert(self, read: Iterable[Dialogue]) -> list[list[Turn]]:
        relabel = {
            task: {as_label(old): as_label(new) for old, new in pairs.items()} for task, pairs in self.relabel.items()
        }
        dialogues = []
        for turns in (dialogue["turns"] for dialogue in read):
            for task, changes in relabel.items():
                for turn in turns:
                    if (label := turn[task]) is not None:  # type: ignore[literal-required]
                        turn[task] = changes.get(label, changes.get("*", label))  # type: ignore[literal-required]
            size = self.max_turns or len(turns) or 1
            dialogues += [turns[start : start + size] for start in range(0, len(turns), size)]
        return dialogues

    def augment(self, dialogues: list[list[Turn]]) -> list[list[Turn]]:
        """Apply the settings that are for training dialogues alone."""
        if wanted := set(map(as_label, self.having)) - {None}:
            dialogues = [turns for turns in dialogues if any(turn[task] in wanted for turn in turns for task in TASKS)]
            require(dialogues, f"{self.name} has no training turn labelled {' or '.join(self.having)}.")
        chance = random.Random(self.name)
        copies = math.floor(self.repeat)
        chosen = dialogues * copies + chance.sample(dialogues, round((self.repeat - copies) * len(dialogues)))
        if self.teacher:
            chosen = self._pseudo_labelled(chosen, self.teacher, chance)
        resampled = []
        for turns in chosen:
            if chance.random() < self.cut_off:
                turns = turns[: chance.randint(1, len(turns))]
            if chance.random() < self.unpunctuated:
                turns = [{**turn, "text": _PUNCTUATION.sub(" ", turn["text"])} for turn in turns]
            resampled.append(turns)
        return resampled

    def _pseudo_labelled(self, dialogues: list[list[Turn]], teacher: str, chance: random.Random) -> list[list[Turn]]:
        """Copies with the teacher's labels. It reads a repeated dialogue once."""
        from turntag.inference import load

        tagger, distinct = load(teacher), {id(turns): turns for turns in dialogues}
        guesses: dict[int, Any] = dict(zip(distinct, tagger.stream(distinct.values(), probabilities=True), strict=True))
        labelled = [[turn.copy() for turn in turns] for turns in dialogues]
        for turns, copies in zip(dialogues, labelled, strict=True):
            for turn, guess in zip(copies, guesses[id(turns)], strict=True):
                for task in tagger.model.config.labels:
                    probabilities = {as_label(name) or name: p for name, p in guess[f"{task}_probabilities"].items()}
                    turn[task] = self._settle(task, turn[task], probabilities, chance)
        return labelled

    def _settle(self, task: Task, label: str | None, probabilities: dict[str, float], chance: random.Random) -> str:
        """One label among those that a turn may have."""
        if label is None and task in self.when_unsure and max(probabilities.values()) < _SURE:
            return self.when_unsure[task].casefold()
        allowed = split_label(label) or list(probabilities)
        weights = [probabilities.get(name, 0) for name in allowed]
        if self.draw and any(weights):
            return chance.choices(allowed, weights)[0]
        return allowed[weights.index(max(weights))]
