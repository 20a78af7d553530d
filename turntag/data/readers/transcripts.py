"""Read chats and transcripts in plain text: `Speaker: text`, with time stamps, wrapped lines and notices."""

import re
from collections.abc import Iterator, Sequence

from turntag.data.readers.labels import Label, find_speakers, find_stamp
from turntag.data.readers.layouts import HEADING, NOTICE, SAME, Openings, Stamps, find_openings
from turntag.data.readers.reading import Reading, at
from turntag.data.schema import MAX_TURNS, Dialogue, as_turn
from turntag.errors import require

# Marks of writing direction, and narrow or unbreakable spaces.
_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufeff"
_PLAIN = str.maketrans("\u00a0\u2009\u202f", "   ", _MARKS)
_NOTICE = re.compile(
    r"""Transcribed\ by\ \S*otter\.ai | This\ (?:editable\ )?transcript\ was\ (?:computer\ )?generated\ .*
    | (?!I\ |We\ )[^:]{1,80}\ (?:(?:started|stopped)\ transcription|(?:joined|left)\ the\ meeting)
    | [^:]{1,80}\ (?:hat\ die|a\ arrêté\ la|(?:detuvo|ha\ detenido)\ la)\ [Tt]rans[ck]rip\w+(?:\ beendet)?
    | Transcription\ ended\ after\ .* | \*{3,4}\ .*\ \*{3,4} | ---\ (?:(?:Log|Day)\ .*|.*\d{4}\ ---)
    | Session\ (?:(?:Start|Close|Time):\ \w{3}\ \w{3}\ \d.*|Ident:\ \S+)
    | (?:\*|-!-|===)\ .{1,200}\ (?:has\ (?:joined|left|quit)|is\ now\ known\ as)\b.*""",
    re.VERBOSE,
)
# Text copied from Teams' recap gives each heading twice, below any initials, and spells its time out.
_RECAP = re.compile(
    r"^(?:(?:\w{1,2}\n\n?)?(.{1,80})\n\d[\w ]{1,40}:.*\n\1|(.{1,80}?))"
    r" (?:(\d+) hours? )?(\d+) minutes?(?: (\d+) seconds?)?$",
    re.MULTILINE,
)
_ZOOM_REACTION = re.compile(r'Reacted to ".*" with \S+|Removed a \S+ reaction from ".*"')
_ZOOM_QUOTE = re.compile(r'^Replying to ".{0,200}?" ')
# What WhatsApp writes for a picture, a file or an edit, in any language. On an iPhone it starts with a mark.
_ATTACHMENT = re.compile(
    r"^<(?![a-z]+>)[^<>\d/=]{2,40}(?:: [^<>]+)?>$|^\S+\.(?!com|org|net)\w{3,4} \([^()]{4,30}\)$"
    r"|(?:\u200e<[^<>]*|<This [\w ]+)>$"
)


def read_transcript(text: str, reading: Reading) -> Iterator[Dialogue]:
    """Read a transcript as one dialogue. If it names no speakers, each line is a turn."""
    if re.search(r"\d (?:second|minute)s?\d{1,2}:\d\d", text):
        text = _RECAP.sub(lambda m: f"{m[1] or m[2]}  {m[3] or 0}:{m[4]:0>2}:{m[5] or 0:0>2}", text)
    filled = [(n, raw, line) for n, raw in enumerate(text.split("\n"), 1) if (line := _plain(raw))]
    require(len(filled) <= MAX_TURNS, f"The transcript is over the limit of {MAX_TURNS:,} lines. Split it.")
    chat = filled and opens_chat(filled[0][2])  # Its notices have stamps, so any other line is somebody's words.
    kept = filled if chat else [entry for entry in filled if not _NOTICE.fullmatch(entry[2], 0, 500)]
    reading.notes.passed["notice"] += len(filled) - len(kept)
    if not kept:
        return
    numbers, raw, lines = zip(*kept, strict=True)
    stamps = list(map(find_stamp, lines))
    stamped = find_openings(lines, stamps)
    reading.notes.format = "time-stamped transcript" if stamped else "transcript"
    openings = stamped or _typed(raw, lines, stamps)
    drafts: list[tuple[int, Label, list[str]]] = []
    for index, (line, stamp) in enumerate(zip(lines, stamps, strict=True)):
        # What stands above the first time-stamped turn is a title.
        if (label := openings.get(index, None if drafts else NOTICE)) is None:
            drafts[-1][2].append(line)
        elif label is not HEADING:
            label = _without_attachment(label, raw[index]) if stamp and stamp.dated else label
            drafts.append((numbers[index], label, [label.text]))
    turns, times, speaker = [], [], None
    for number, label, parts in drafts:
        said = " ".join(parts).strip()
        if label is NOTICE or _ZOOM_REACTION.fullmatch(said, 0, 500):
            reading.notes.passed["notice"] += len(parts)
            continue
        speaker = speaker if label.speaker == SAME else label.speaker
        with at(f"line {number}"):
            turns.append(as_turn({"speaker": speaker, "text": _ZOOM_QUOTE.sub("", said)}))
        times.append(label.time)
    if turns:
        yield {"turns": turns, "extras": {"time": times}} if any(times) else {"turns": turns}


def opens_chat(line: str) -> bool:
    """Whether a line has a date, a time and a message, as each of a messenger's has."""
    return bool((stamp := find_stamp(line)) and stamp.dated and stamp.rest and stamp.delimited)


def _plain(line: str) -> str:
    return (line if line.isascii() else line.translate(_PLAIN)).strip()


def _without_attachment(label: Label, line: str) -> Label:
    """A message with only a picture has no text. An iPhone marks its line and its text, and only a notice's text."""
    text = line.partition(": ")[2].strip()
    if text.startswith("\u200e") and label is not NOTICE:
        if line.startswith("\u200e[") or text.endswith("omitted"):
            return label._replace(text="")
        if line[0] == "[" and (str(label.speaker) in text or not re.search("[?!>\U0001f000-\U0001faff]$", text)):
            return NOTICE
    found = _ATTACHMENT.search(text.lstrip(_MARKS)) if text.endswith((">", ")")) else None
    return label._replace(text=label.text.removesuffix(_plain(found[0]))) if found and label is not NOTICE else label


def _typed(raw: Sequence[str], lines: Sequence[str], stamps: Stamps) -> Openings:
    """`Ana: Hi`. An indented line goes on with the turn above, unless a known speaker opens it."""
    labels = find_speakers(lines)
    found: Openings = {}
    known: set[str | None] = set()
    named, opened, margin, time = any(labels), False, 0, None
    for index, (line, label, stamp) in enumerate(zip(lines, labels, stamps, strict=True)):
        indent = len(raw[index].expandtabs()) - len(raw[index].expandtabs().lstrip())
        # A bare time may be part of a sentence, unless the file opens with one like it.
        timed = stamp and stamp.time and (stamp.marked or (stamps[0] and stamps[0].style == stamp.style))
        between = index + 1 < len(lines) and labels[index + 1] and lines[index - 1][-1] in ".?!"
        if label and (not known or indent <= margin + 1 or label.sure or label.speaker in known):
            found[index] = label._replace(time=label.time or time)
            known.add(label.speaker)
            opened, margin, time = True, indent, None
        elif stamp and stamp.time and not stamp.rest and (timed or between):
            found[index], time = HEADING, stamp.time
        elif not (named and opened):
            found[index] = Label(None, stamp.time, stamp.rest) if stamp and timed else Label(None, time, line)
            opened, time = True, None
    return found
