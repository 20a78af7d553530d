"""Read the text formats in which DailyDialog, Mastodon and MRDA are published."""

import re
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from itertools import zip_longest

from turntag.data.readers.codes import DAILYDIALOG, MASTODON, MRDA, MRDA_BASIC
from turntag.data.readers.columns import quoted
from turntag.data.readers.grouping import read_table
from turntag.data.readers.places import at, placed
from turntag.data.readers.reading import Reading
from turntag.data.readers.table import Table
from turntag.data.schema import Dialogue, Task, as_turns
from turntag.errors import InputError

DAILYDIALOG_LABELS = "dialogues_(act|emotion|topic)"
MASTODON_LINE = re.compile(r"(\d{1,9}) ([-+*])_([A-Z]) (.*)")
MRDA_LINE = re.compile(r"([^|\n]*)\|([^|\n]*)\|([SBDFQ])\|([a-z%]+)\|([a-z%\d]+)[ ]*$", re.MULTILINE)

# One training dialogue has 12 texts and 11 labels, because a stray marker splits its fifth turn.
_SPLIT_TURN = {"77e53ab534cfd8e86ac9745419c89f02790478a52674826b0ba6fb0866b6b30b": 4}


def read_dailydialog(name: str, text: str, beside: Callable[[str], str | None], reading: Reading) -> Iterator[Dialogue]:
    """Read a dialogue a line. `beside` gives the text of a label file in the same folder, if there is one."""
    reading.notes.format = "DailyDialog"
    suffix = name.removeprefix("dialogues").removeprefix("_text")
    kinds: dict[Task, str] = {"act": "act", "sentiment": "emotion"}
    files = {task: found for task, kind in kinds.items() if (found := beside(f"dialogues_{kind}{suffix}"))}
    sheets = [lines.rstrip().split("\n") for lines in (text, *files.values())]
    for number, (line, *codes) in enumerate(zip_longest(*sheets, fillvalue=""), 1):
        tasks = list(files)
        if len(cells := line.rstrip().split("\t")) == 4 and not files:  # XDailyDialog adds the topic and the labels.
            line, codes, tasks = cells[0], cells[2:], list(kinds)
        texts = [part.strip() for part in line.strip().removesuffix("__eou__").split("__eou__")] if line.strip() else []
        if len(texts) == 12 and (split := _SPLIT_TURN.get(sha256("\n".join(texts).encode()).hexdigest())):
            texts[split : split + 2] = [" ".join(texts[split : split + 2])]
        with at(f"line {number}"):
            turns = as_turns(texts)
            for task, labels in zip(tasks, map(str.split, codes), strict=True):
                if len(labels) != len(turns):
                    raise InputError(
                        f"There are {len(turns)} turns but {len(labels)} {task} labels. Give one for each."
                    )
                for turn, code in zip(turns, labels, strict=True):
                    turn[task] = _word(DAILYDIALOG[task], code)
        if turns:
            yield {"turns": turns}


def read_mastodon(text: str, reading: Reading) -> Iterator[Dialogue]:
    """Read lines of `index sentiment_act text`, where index 0 starts a dialogue."""
    reading.notes.format, dialogue = "Mastodon", -1

    def row(index: str, sentiment: str, act: str, said: str) -> tuple[object, ...]:
        nonlocal dialogue
        dialogue += int(index) == 0
        return dialogue, said.strip(), _word(MASTODON["act"], act.lower()), _word(MASTODON["sentiment"], sentiment)

    table = _table(text, MASTODON_LINE, "index sentiment_act text", ("dialogue_id", "text", "act", "sentiment"), row)
    return read_table(table, reading)


def read_mrda(text: str, reading: Reading) -> Iterator[Dialogue]:
    """Read a meeting. The act is the `full` tag, unless the user maps it to `general` or `basic`."""

    def row(speaker: str, said: str, basic: str, general: str, full: str) -> tuple[object, ...]:
        return speaker, said, MRDA_BASIC[basic], _word(MRDA, general), _word(MRDA, full)

    reading.notes.format = "MRDA"
    names = ("speaker", "text", "basic", "general", "full")
    return read_table(_table(text, MRDA_LINE, "|".join(names), names, row), reading.unless_chosen(act=("full",)))


def _table(
    text: str, pattern: re.Pattern[str], form: str, names: tuple[str, ...], row: Callable[..., tuple[object, ...]]
) -> Table:
    rows, numbers = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                if not (match := pattern.fullmatch(line)):
                    raise InputError(f"The line is not `{form}` like the first. Correct it.")
                rows.append(row(*match.groups()))
            except InputError as error:
                raise placed(f"line {number}", error) from None
            numbers.append(number)
    return Table(names, list(zip(*rows, strict=True)), lambda index: f"line {numbers[index]}")


def _word(words: Mapping[str, str], code: str) -> str:
    if code not in words:
        raise InputError(f"{quoted(code)} is not one of the corpus's codes. Use one of: {' '.join(words)}.")
    return words[code]
