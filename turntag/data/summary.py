"""Say how the input was read."""

import logging
from collections import Counter

from turntag.data.readers.reading import Notes
from turntag.data.schema import Dialogue

logger = logging.getLogger(__name__)

LISTED = 3  # More files than this share one line, and more warnings than this are only counted.


class Summary:
    """What some files held, and how they were read."""

    def __init__(self) -> None:
        self.dialogues = self.turns = 0
        self.speakers: set[str | None] = set()
        self.notes: list[tuple[str, Notes]] = []

    def count(self, dialogue: Dialogue) -> None:
        self.dialogues += 1
        self.turns += len(dialogue["turns"])
        self.speakers.update(turn["speaker"] for turn in dialogue["turns"])

    def note(self, place: str, notes: Notes) -> None:
        self.notes.append((place, notes))

    def log(self, level: int) -> None:
        """Log any warnings, and then one line. It is a warning too if an encoding was guessed."""
        warnings = [f"{place}: {warning}" for place, notes in self.notes for warning in dict.fromkeys(notes.warnings)]
        for warning in warnings[:LISTED]:
            logger.warning("%s", warning)
        if warnings[LISTED:]:
            logger.warning("And %s.", _counted(len(warnings) - LISTED, "more warning"))
        source = self.notes[0][0] if len(self.notes) == 1 else _counted(len(self.notes), "file")
        formats = list(dict.fromkeys(_format(notes) for _, notes in self.notes))
        sizes = {"dialogue": self.dialogues, "turn": self.turns, "speaker": len(self.speakers - {None})}
        line = f"{source}: {' or '.join(formats[:LISTED])}{' or others' * (len(formats) > LISTED)}; {_listed(sizes)}."
        if passed := sum((notes.passed for _, notes in self.notes), Counter[str]()):
            line += f" Passed over {_listed(passed)}."
        if guesses := [(place, notes.guess) for place, notes in self.notes if notes.guess]:
            where = f" of {_counted(len(guesses), 'file')}, such as {guesses[0][0]}," * (len(self.notes) > 1)
            line += f" The encoding{where} is a guess: {guesses[0][1]}. If that is garbled, name it with --encoding."
        logger.log(logging.WARNING if guesses else level, "%s", line)


def _format(notes: Notes) -> str:
    """The format, and the column of each field."""
    columns = ", ".join(field if name == field else f"{field}={name[:50]}" for field, name in notes.columns.items())
    return f"{notes.format} ({columns})" if columns else notes.format


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(_counted(count, thing) for thing, count in counts.items())


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
