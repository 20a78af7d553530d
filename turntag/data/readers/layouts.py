"""Learn from all of a transcript how its turns open, if they open with a time stamp.

A layout gives the lines that open a turn or a notice, by their indices, or nothing if the file is not laid out so.
"""

import re
from collections import Counter
from collections.abc import Sequence

from turntag.data.readers.labels import (
    BRACKETED,
    NICK,
    TIME,
    Label,
    Stamp,
    find_label,
    find_speakers,
    guess_stamp,
    looks_like_name,
)

Openings = dict[int, Label]
Stamps = Sequence[Stamp | None]

NOTICE = Label(None, None, "notice")
HEADING = Label(None, None, "heading")  # A line that only gives a turn's time or speaker.
SAME = ""  # The speaker of the turn above.

_TITLE_LINES = 15
_TABBED = re.compile(r"[~&@%+]?(\w[^\t:]{0,59})\t")
# After a time stamp any name will do, but a colon within quotation marks is part of a notice.
_COLON = re.compile(r'(?![-=*<]\S{0,2}\s)((?:[^:："“„«\t]|["“„«][^:"“”»]{1,30}["“”»]){1,120}?)\s?(?::(?![\d/])|：)')
_ZOOM = re.compile(r"From\s+(.+?)(?:\s+[Tt]o\s.+)?|(?:Von|D[ae]|Van)\s+(.+?)\s+(?:an|[aà]|para|aan)\s.+")
_NAME_AND_TIME = re.compile(
    rf"""(?P<name>[^:\t]{{1,80}}?) (?P<gap>\s{{2,20}}|\t|,?\ [-–—|•]\ |,?\ ) (?P<open>[\[(])?(?P<time>{TIME})[\])]?:?
    (?:(?:\t|\ \ )\s{{0,20}}(?P<text>\S.*))?""",
    re.VERBOSE,
)
_EVENT = re.compile(r"[-=*<]|[^.?!]*\b(joined|left|entered|ended|transferred|(dis)?connected)( the \w+| to .*)?\.?$")
_CLOCK = re.compile(r"\d:\d\d")
_PREPOSITION = re.compile(r"(?i)\b(at|by|to|for|is|until|um|à|las)$")


def find_openings(lines: Sequence[str], stamps: Stamps) -> Openings:
    """The openings in the first layout that accounts for the file, and not just for a passage that is quoted in it."""
    for layout in (_stamp_first, _name_first, _name_beside_stamp, _any_stamp_first):
        if not (found := layout(lines, stamps)):
            continue
        start, turns = min(found), sum(label not in (NOTICE, HEADING) for label in found.values())
        if start == 0 and layout is _stamp_first:
            return found
        others = [i for i in range(len(lines)) if not stamps[i] and found.get(i, NOTICE) is NOTICE]
        labels = zip(others, find_speakers([lines[i] for i in others]), strict=True)
        typed = {index: label.speaker for index, label in labels if label}
        above = [name for index, name in typed.items() if index < start]
        recurring = sum(count for count in Counter(typed.values()).values() if count > 1)
        outnumbered = recurring > turns or ((above or turns == 1) and len(typed) >= turns + (layout is _stamp_first))
        silent = sum(not label.text and found.get(i + 1, HEADING) is not HEADING for i, label in found.items())
        if not outnumbered and start <= max(_TITLE_LINES, turns) and 2 * silent < turns:
            return found
    return {}


def _any_stamp_first(lines: Sequence[str], stamps: Stamps) -> Openings:
    return _stamp_first(lines, list(map(guess_stamp, lines)))


def _stamp_first(lines: Sequence[str], stamps: Stamps) -> Openings:
    """`[10:40] Ana: Hi`, as in WhatsApp, IRC and Zoom's chat. A line without such a stamp goes on with its turn."""
    styles = Counter(stamp.style for stamp in stamps if stamp and stamp.rest)
    opening = stamps[0].style if stamps[0] and stamps[0].dated and find_label(lines[0]) else None
    style = opening or max(styles, key=styles.__getitem__, default=None)
    own = {index: stamp for index, stamp in enumerate(stamps) if stamp and stamp.style == style and stamp.rest}
    sample = [stamp.rest for stamp in own.values()][:2000]
    form = max((NICK, _TABBED, BRACKETED, _COLON), key=lambda form: sum(bool(form.match(rest)) for rest in sample))
    found: Openings = {}
    for index, stamp in own.items():
        if match := form.match(stamp.rest):
            name = re.sub(r"^\[(.*)\]$", r"\1", match[match.lastindex or 1].strip(" *"))
            found[index] = Label(name, stamp.time, stamp.rest[match.end() :].removeprefix("**").strip())
    if not found:
        return {}
    senders = {name: _ZOOM.fullmatch(str(name)) for name in {label.speaker for label in found.values()}}
    if all(senders.values()):
        names = {name: sender[1] or sender[2] for name, sender in senders.items() if sender}
        found = {index: label._replace(speaker=names[label.speaker]) for index, label in found.items()}
    elif form is not NICK and not _is_log(lines, own, found):
        return {}
    for index in range(min(own), len(lines)) if form is NICK else own:  # IRC has a message a line.
        if form in (NICK, _TABBED) or own[index].dated or _EVENT.match(own[index].rest, 0, 80):
            found.setdefault(index, NOTICE)
        elif own[index].marked:
            found.setdefault(index, Label(SAME, own[index].time, own[index].rest))
    rules = (index for index in range(max(own), len(lines)) if re.fullmatch("[=_-]{10,}", lines[index]))
    return found if own[max(own)].dated else found | dict.fromkeys(rules, NOTICE)  # A footer follows such a line.


def _is_log(lines: Sequence[str], own: dict[int, Stamp], found: Openings) -> bool:
    """Whether stamps open all turns: not only some, and not only a list or a log that is quoted within one."""
    start, stamp, speakers = min(own), own[min(found)], {label.speaker for label in found.values()}
    recurring = len(speakers) < len(found)
    if stamp.dated and start == 0 and len(own) > 1:
        return 2 * len(found) >= len(own) or recurring or stamp.marked or bool(stamp.style[-1])
    typed = {
        index: label.speaker for index, line in enumerate(lines) if index not in own and (label := find_label(line))
    }
    above, below = ([name for index, name in typed.items() if (index < start) == side] for side in (True, False))
    if len(found) < 2 or (2 * len(found) < len(own) and not recurring):
        return False
    titles = len(set(above)) == len(above) and set(above).isdisjoint(below) and len(found) > 2 * len(below)
    if above and not (titles and (stamp.marked or stamp.dated or recurring)):
        return False
    return stamp.dated or not below or (len(speakers) > 1 and speakers.isdisjoint(below))


def _name_first(lines: Sequence[str], stamps: Stamps) -> Openings:
    """`Ana  0:03` above the text, as in Teams, Otter and Zoom's captions."""
    timed = (index for index, line in enumerate(lines) if not stamps[index] and _CLOCK.search(line, 0, 120))
    matches = {index: match for index in timed if (match := _NAME_AND_TIME.fullmatch(lines[index]))}
    marked = {index for index, m in matches.items() if m["gap"] != " " or m["open"] or m["name"].endswith("]")}
    if 2 * len(marked) > len(matches):
        kept, sure = marked, True
    else:  # One space before a time is usual within a sentence too.
        counts = Counter(match["name"] for match in matches.values())
        names = {name for name in counts if looks_like_name(name) or counts[name] > 1 or name[0].isupper()}
        kept = {index for index, m in matches.items() if m["name"] in names and not _PREPOSITION.search(m["name"])}
        sure = False
    if len(kept) < 2 - (sure and 0 in kept):
        return {}
    found = {i: Label(matches[i]["name"].strip("[]*"), matches[i]["time"], matches[i]["text"] or "") for i in kept}
    alone = ((index, stamp) for index, stamp in enumerate(stamps) if stamp and stamp.time and not stamp.rest)
    start = min(kept)
    return found | {
        i: Label(SAME, stamp.time, "")
        for i, stamp in alone
        if start < i < len(lines) - 1 and i + 1 not in found and i - 1 not in found
    }


def _name_beside_stamp(lines: Sequence[str], stamps: Stamps) -> Openings:
    """A name with no colon: after a stamp, or on the line below or above one, with the text on the next lines."""
    timed = {index: stamp for index, stamp in enumerate(stamps) if stamp and stamp.time}
    alone = [index for index, stamp in timed.items() if not stamp.rest]
    choices = [
        {index: (index, stamp.rest) for index, stamp in timed.items() if stamp.rest and index + 1 not in timed},
        {index: (index + 1, lines[index + 1]) for index in alone if index + 2 < len(lines) and index + 2 not in timed},
        {index: (index - 1, lines[index - 1]) for index in alone if 0 not in timed and index - 2 not in timed},
    ]

    def score(names: dict[int, tuple[int, str]]) -> int:
        counts = Counter(name for _, name in names.values() if len(name) <= 80 and ": " not in name)
        return sum(n for name, n in counts.items() if looks_like_name(name) or (n > 1 and name[-1].isalnum()))

    names = max(choices, key=score)
    teams = alone and "-->" in lines[alone[0]] and len(lines) == 3 * len(alone) + alone[0]
    if score(names) < (1 if teams else max(2, 0.6 * len(timed))):
        return {}
    found = {index: Label(None, timed[index].time, "") for index in alone if names is choices[1]}
    for index, (line, name) in names.items():
        found |= {max(index, line): HEADING, min(index, line): Label(name.strip("[]*:"), timed[index].time, "")}
    return found
