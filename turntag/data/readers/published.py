"""Read the text formats in which DailyDialog, Mastodon and MRDA are published."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from hashlib import sha256
from itertools import accumulate, zip_longest

from turntag.data.readers.codes import DAILYDIALOG, MASTODON, MRDA, MRDA_BASIC
from turntag.data.readers.columns import quoted
from turntag.data.readers.grouping import read_table
from turntag.data.readers.reading import Reading, at, placed
from turntag.data.readers.table import Table
from turntag.data.schema import Dialogue, Task, as_turns
from turntag.errors import InputError, require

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
                fault = f"There are {len(turns)} turns but {len(labels)} {task} labels. Give one for each."
                require(len(labels) == len(turns), fault)
                for turn, code in zip(turns, labels, strict=True):
                    turn[task] = _word(DAILYDIALOG[task], code)
        if turns:
            yield {"turns": turns}


def read_mastodon(text: str, reading: Reading) -> Iterator[Dialogue]:
    """Read lines of `index sentiment_act text`, where index 0 starts a dialogue."""
    reading.notes.format = "Mastodon"
    table = _table(text, MASTODON_LINE, "index sentiment_act text")
    ids = list(accumulate((int(index) == 0 for index in table.values[0]), initial=-1))[1:]
    sentiments = table.read(1, partial(_word, MASTODON["sentiment"]))
    acts = table.read(2, lambda code: _word(MASTODON["act"], code.lower()))
    values = [ids, table.read(3, str.strip), acts, sentiments]
    return read_table(Table(("dialogue_id", "text", "act", "sentiment"), values, table.place), reading)


def read_mrda(text: str, reading: Reading) -> Iterator[Dialogue]:
    """Read a meeting. The act is the `full` tag, unless the user maps it to `general` or `basic`."""
    reading.notes.format = "MRDA"
    table = _table(text, MRDA_LINE, "speaker|text|basic|general|full")
    tags = (table.read(column, partial(_word, words)) for column, words in enumerate((MRDA_BASIC, MRDA, MRDA), 2))
    return read_table(table._replace(values=[*table.values[:2], *tags]), reading.unless_chosen(act=("full",)))


def _table(text: str, pattern: re.Pattern[str], form: str) -> Table:
    """A column for each of the pattern's groups, named by the words of the lines' `form`."""
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        if match := pattern.fullmatch(line):
            rows[number] = match.groups()
        elif line.strip():
            raise placed(f"line {number}", f"The line is not `{form}` like the first. Correct it.")
    names, values = tuple(re.findall("[a-z]+", form)), list(zip(*rows.values(), strict=True))
    return Table(names, values, lambda index: f"line {list(rows)[index]}")


def _word(words: Mapping[str, str], code: str) -> str:
    if code not in words:
        raise InputError(f"{quoted(code)} is not one of the corpus's codes. Use one of: {' '.join(words)}.")
    return words[code]
