"""Read timed cues: WebVTT, SRT, SBV, and the segments of speech recognisers.

The caption libraries change the words without a message. webvtt-py drops a cue with faulty times and the text between
`<` and `>`, and gives two voices in a cue to the first. pysubs2 takes cue names and the remains of a cut-off file for
speech. srt is strict, but reads no WebVTT. So `_lines` reads them all.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from turntag.data.readers.labels import Label, find_label, find_speakers
from turntag.data.readers.reading import Reading, placed
from turntag.data.readers.table import Table
from turntag.data.schema import Dialogue, as_name, as_text, as_turns, check_length
from turntag.errors import require

MAX_PAUSE = 3.0

_TIME = r"(?=\d{1,6}[:.,]\d)(?:(?:(\d{1,4}):)?(\d\d?):)?(\d{1,6})(?:[.,](\d{1,9}))?"
_TIMING = re.compile(rf"{_TIME}(?:[ \t]{{0,9}}-->[ \t]{{0,9}}|(?<=:\d\d\.\d{{3}}),){_TIME}(?!\S)")
_BROKEN_TIMING = re.compile(r"[\d:.,]{5,20} ?--?>")
_PRINTED = re.compile(r"(?m)^\[([\d:.]{3,14})s? --?> ([\d:.]{3,14})s?\]")  # As Whisper prints its segments.
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,99})?\s([^<>]{1,200})>")
_MARKUP = re.compile(
    r"""</?(?:[biuc]|ruby|rt)(?:\.[^\s<>]{0,200})?> | </?(?:v|lang|font)(?:[.\s][^<>]{0,200})?>
    | <[\d:.]{5,14}> | \{\\[^{}]{1,99}\}""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_TIMED_WORD = re.compile(r"<[\d:.]{5,14}><c[.>]")
_NEW_VOICE = re.compile(r"(?:>>|[-‒–—―](?![\d-]))\s*")
_SENTENCE_END = re.compile(r"[.?!…。？！؟।][\"'”’»)\]]*$")


class Cue(NamedTuple):
    """Text on screen for a while. `opens` is set where a dash marks a change of speaker."""

    start: float | None
    end: float | None
    speaker: str | None
    text: str
    opens: bool = False


def is_captions(head: str) -> bool:
    """Whether text starts as WebVTT, SRT or SBV does. Teams' older transcripts have arrows too, but no cue numbers."""
    first, second, *_ = *map(str.strip, head.split("\n", 2)), ""
    numbered = first.isdecimal() and _TIMING.match(second)
    sbv = _TIMING.match(first) and ("-->" not in first or _VOICE.match(second))
    return bool(first.startswith("WEBVTT") or numbered or sbv or _PRINTED.match(first))


def read_captions(text: str, reading: Reading) -> Iterator[Dialogue]:
    """Read cues. A line that names no speaker goes on with the one before it."""
    reading.notes.format = "captions"
    lines = list(_lines(text))
    cues, speaker = [], None
    for line, label in zip(lines, _labels(lines), strict=True):
        if label and not line.speaker:
            line = line._replace(speaker=label.speaker, text=label.text)
        speaker = line.speaker or (None if line.opens else speaker)
        cues.append(line._replace(speaker=speaker))
    return _join(cues)


def _labels(lines: list[Cue]) -> list[Label | None]:
    """Each line's speaker. If every cue opens with one, as in Zoom, any name will do."""
    labels = find_speakers([line.text for line in lines])
    starts = [index for index, line in enumerate(lines) if index == 0 or line[:2] != lines[index - 1][:2]]
    every = {index: label for index in starts if (label := find_label(lines[index].text)) and not label.tight}
    mostly = 2 * sum(bool(labels[index]) for index in starts) >= len(starts)
    if len(every) == len(starts) and (mostly or 1 < len({label.speaker for label in every.values()}) < len(starts)):
        return [every.get(index, label) for index, label in enumerate(labels)]
    names = [label.speaker for label in labels if label]
    # A few words before colons, and never the same, are speech.
    return labels if mostly or labels[0] or len(set(names)) < len(names) else [None] * len(labels)


def read_segments(table: Table) -> Iterator[Dialogue]:
    """Read a speech recogniser's segments, which have a `text` as Whisper's do."""
    require(table.find("text") is not None, 'A segment looks like {"start": 0.0, "end": 1.5, "text": "Hi"}.')
    parsers = {"start": _offset, "end": _offset, "speaker": as_name, "text": as_text, "speakerturnnext": bool}
    starts, ends, speakers, texts, changes = (table.named(name, parse) for name, parse in parsers.items())
    return _join(map(Cue, starts, ends, speakers, map(str.strip, texts), [False, *changes]))


def _offset(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e15 else None


def _lines(text: str) -> Iterator[Cue]:
    """Each line of each cue. Text outside any cue is refused."""
    raw = _PRINTED.sub(r"\1 --> \2\n", text).replace("[br]", " ").split("\n")
    lines = [line.strip() for line in raw]
    timings = [_TIMING.match(line) for line in lines]
    span, skipping, voice, waiting = None, False, None, False
    # YouTube's automatic captions roll: a line comes with its words' times, and then again without them.
    rolling, shown = bool(_TIMED_WORD.search(text)), None
    for index, (line, timing) in enumerate(zip(lines, timings, strict=True)):
        opens_block = index == 0 or not lines[index - 1]
        names_cue = index + 1 < len(lines) and timings[index + 1] and (opens_block or line.isdecimal())
        if timing:
            span, skipping, voice = (_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])), False, None
            waiting = True
        elif not line or names_cue:
            skipping = False
        elif skipping or (opens_block and re.match(r"(WEBVTT|NOTE|STYLE|REGION)\b", line)):
            skipping = True
        elif span is None or (opens_block and not raw[index - 1] and not waiting) or _BROKEN_TIMING.match(line):
            fault = "This is not part of a cue with times such as 00:00:01.000 --> 00:00:02.500."
            raise placed(f"line {index + 1}", f"{fault} Correct it, or export the file again if it is cut off.")
        elif rolling and not _TIMED_WORD.search(line) and _MARKUP.sub("", line).strip() == shown:
            waiting = False
        else:
            waiting, shown = False, _MARKUP.sub("", line).strip() or shown
            parts = _VOICE.split(line)
            for name, part in zip([voice, *parts[1::2]], parts[::2], strict=True):
                voice, said = name, _unescape(_MARKUP.sub("", part)).strip()
                dash = None if name else _NEW_VOICE.match(said)
                if said := said[dash.end() if dash else 0 :]:
                    yield Cue(*span, name and as_name(_unescape(name)), said, bool(dash))


def _unescape(text: str) -> str:
    """Only complete entities: `html.unescape` also finds `&not` in `Q&notes`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _seconds(hours: str | None, minutes: str | None, seconds: str, fraction: str | None) -> float:
    return float(f"{int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds)}.{fraction or 0}")


def _continues(last: Cue, cue: Cue) -> bool:
    """Whether a cue is the same speaker's same sentence, or another line of the same cue."""
    if cue.opens or cue.speaker != last.speaker:
        return False
    if not last.text or (cue.start is not None and (cue.start, cue.end) == (last.start, last.end)):
        return True
    if cue.start is not None and last.end is not None and cue.start - last.end > MAX_PAUSE and not cue.speaker:
        return False
    trails = last.text.endswith(("...", "…")) and cue.text.lstrip(".… ")[:1].islower()
    return trails or not _SENTENCE_END.search(last.text[-8:])


def _join(cues: Iterable[Cue]) -> Iterator[Dialogue]:
    runs: list[list[Cue]] = []
    for cue in cues:
        if runs and _continues(runs[-1][-1], cue):
            runs[-1].append(cue)
        elif cue.text or cue.speaker:
            runs.append([cue])
            check_length(len(runs))
    turns = as_turns({"speaker": run[0].speaker, "text": " ".join(cue.text for cue in run if cue.text)} for run in runs)
    extras = {"start": [run[0].start for run in runs], "end": [run[-1].end for run in runs]}
    if turns:
        yield {"turns": turns, "extras": extras}
