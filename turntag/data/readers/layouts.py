"""Learn from all of a transcript how its turns open, if they open with a time stamp.

A layout gives the lines that open a turn or a notice, by their indices, or nothing if the file is not laid out so.
"""

import re
from collections import Counter, defaultdict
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
    is_prose,
    looks_like_name,
)

Openings = dict[int, Label]
Stamps = Sequence[Stamp | None]

NOTICE = Label(None, None, "notice")
HEADING = Label(None, None, "heading")  # A line that only gives a turn's time or speaker.
SAME = ""  # The speaker of the turn above.

_TITLE_LINES = 15
_TABBED = re.compile(r"[~&@%+]?(\w[^\t:]{0,59})\t")
# After a time stamp any name will do, but a colon within quotation marks or after a sentence is part of a notice.
_COLON = re.compile(
    r"""(?![-=*<][-=*<>!]{0,2}\s | [^:]{0,120}[^\W\dA-Z]{6}\.\ )
    ((?:[^:："“„«\t]|["“„«][^:"“”»]{1,30}["“”»]){1,120}?) \s?(?::(?![\d/])|：)""",
    re.VERBOSE,
)
_ZOOM = re.compile(r"From\s+(.+?)(?:\s+[Tt]o\s.+)?|(?:Von|D[ae]|Van)\s+(.+?)\s+(?:an|[aà]|para|aan)\s.+")
_NAME_AND_TIME = re.compile(
    rf"""(?P<name>[^:\t]{{1,80}}?) (?P<gap>\s{{2,20}}|\t|,?\ [-–—|•]\ |,?\ ) (?P<open>[\[(])?(?P<time>{TIME})[\])]?:?
    (?:(?:\t|\ \ )\s{{0,20}}(?P<text>\S.*))?""",
    re.VERBOSE,
)
_EVENT = re.compile(r"[-=*<]|[^.?!]*\b(joined|left|entered|ended|transferred|(dis)?connected)( the \w+| to .*)?\.?$")
_FOOTER = re.compile(r"[=_-]{10,}$|---\nExported from ", re.MULTILINE)
_CLOCK = re.compile(r"\d:\d\d")
_PREPOSITION = re.compile(r"(?i)\b(at|by|to|for|is|until|after|before|around|um|à|las)$")


def find_openings(lines: Sequence[str], stamps: Stamps) -> Openings:
    """The openings in the layout that accounts for most of the file."""
    found = _stamp_first(lines, stamps)
    if 0 in found and ((len(found) > 1 and stamps[0] and stamps[0].dated) or _is_complete(found, lines, stamps)):
        return found
    layouts = (found, _headings(lines, stamps), _stamp_first(lines, list(map(guess_stamp, lines))))
    complete = (found for found in layouts if _is_complete(found, lines, stamps))
    return max(complete, key=lambda found: (0 in found, max(found) - min(found)), default={})


def _is_complete(found: Openings, lines: Sequence[str], stamps: Stamps) -> bool:
    """Whether these open all turns. Typed speakers on other lines may show them to be only some, or a quoted list."""
    if not (turns := [label for label in found.values() if label.speaker]):
        return False
    others = [i for i, stamp in enumerate(stamps) if i not in found or (found[i] is NOTICE and not stamp)]
    labels = zip(others, find_speakers([lines[index] for index in others]), strict=True)
    typed = {index: label.speaker for index, label in labels if label}
    start = min(index for index, label in found.items() if label.speaker)
    counts, speakers = Counter(typed.values()), {label.speaker for label in turns}
    if above := [name for index, name in typed.items() if index < start]:
        titles = all(counts[name] == 1 for name in above) and len(typed) < len(turns)
        complete = titles and (turns[0].sure or len(speakers) < len(turns))
    elif turns[0].text and not (len(turns) > 1 and (stamp := stamps[start]) and stamp.dated):
        complete = not typed or (len(speakers) > 1 and speakers.isdisjoint(counts))
    else:
        complete = sum(count for count in counts.values() if count > 1) <= len(turns)
    return complete and min(found) <= max(_TITLE_LINES, len(turns))


def _stamp_first(lines: Sequence[str], stamps: Stamps) -> Openings:
    """`[10:40] Ana: Hi`, as in WhatsApp, IRC and Zoom's chat. A line without such a stamp goes on with its turn."""
    styles = Counter(stamp.style for stamp in stamps if stamp and stamp.rest)
    opening = stamps[0].style if stamps[0] and (find_label(lines[0]) or not stamps[0].time) else None
    style = opening or max(styles, key=styles.__getitem__, default=None)
    own = {index: stamp for index, stamp in enumerate(stamps) if stamp and stamp.style == style and stamp.rest}
    sample = [stamp.rest for stamp in own.values()][:2000]
    form = max((NICK, _TABBED, BRACKETED, _COLON), key=lambda form: sum(bool(form.match(rest)) for rest in sample))
    found: Openings = {}
    for index, stamp in own.items():
        if match := form.match(stamp.rest):
            name = re.sub(r"^\[(.*)\]$", r"\1", match[match.lastindex or 1].strip(" *"))
            text = stamp.rest[match.end() :].removeprefix("**").strip()
            found[index] = Label(name, stamp.time, text, stamp.marked or stamp.dated or form is NICK)
    if not found:
        return {}
    senders = {name: _ZOOM.fullmatch(str(name)) for name in {label.speaker for label in found.values()}}
    nameless = {index for index in own.keys() - found.keys() if not _EVENT.match(own[index].rest, 0, 80)}
    exported = (stamp := own[min(found)]).dated and stamp.delimited
    if all(senders.values()):
        names = {name: sender[1] or sender[2] for name, sender in senders.items() if sender}
        found = {index: label._replace(speaker=names[label.speaker], sure=True) for index, label in found.items()}
    elif form is _COLON and not exported and len(senders) == len(found) <= max(len(nameless), len(own) == 1):
        return {}  # A few words before colons, and never the same.
    for index in range(min(own), len(lines)) if form is NICK else own:  # IRC has a message a line.
        if form in (NICK, _TABBED) or stamp.dated or index not in nameless:
            found.setdefault(index, NOTICE)
        elif stamp.marked:
            found[index] = Label(SAME, own[index].time, own[index].rest)
    below = () if stamp.dated else range(max(own), len(lines))
    return found | {index: NOTICE for index in below if _FOOTER.match("\n".join(lines[index : index + 2]))}


def _headings(lines: Sequence[str], stamps: Stamps) -> Openings:
    """A name and a time above each text, as in Teams, Otter and Zoom's captions, in the arrangement that fits best."""
    arrangements: dict[str, Openings] = defaultdict(dict)
    for index, (line, stamp) in enumerate(zip(lines, stamps, strict=True)):
        if stamp and stamp.time and stamp.rest:
            label = Label(stamp.rest, stamp.time, "", stamp.marked and stamp.dated)
            arrangements["[time] name" if stamp.marked else "time name"][index] = label
        elif stamp and stamp.time and index + 1 < len(lines):
            teams = bool(re.match(r"\d:\d\d?:[\d.]+ -->", line))
            arrangements["time\nname"][index] = Label(lines[index + 1], stamp.time, "", teams)
            if index:
                arrangements["name\ntime"][index - 1] = Label(lines[index - 1], stamp.time, "")
        elif _CLOCK.search(line, 0, 120) and (match := _NAME_AND_TIME.fullmatch(line)):
            sure = bool(match["gap"] != " " or match["open"] or match["name"].endswith("]"))
            if sure or not _PREPOSITION.search(match["name"]):  # One space before a time is usual in a sentence too.
                arrangements["name time"][index] = Label(match["name"], match["time"], match["text"] or "", sure)
    tried = (_named(labels, 1 + form.count("\n"), len(lines)) for form, labels in arrangements.items())
    _, found = max(tried, key=lambda trial: trial[0], default=(0, {}))
    # A time alone among the headings opens another turn. Above them, it may be the title's.
    start = min(found, default=len(lines))
    return found | {
        index: Label(None if "-->" in stamp.time else SAME, stamp.time, "")
        for index, stamp in enumerate(stamps[:-1] if found else ())
        if stamp and stamp.time and not stamp.rest and found.keys().isdisjoint((index - 1, index, index + 1))
        if index > start or stamp.time.startswith("0")
    }


def _named(labels: Openings, height: int, length: int) -> tuple[int, Openings]:
    """A score and the openings, if most of these headings of `height` lines are a name with a text below."""
    counts = Counter(label.speaker for label in labels.values())
    sure = 2 * sum(label.sure for label in labels.values()) > len(labels)
    found: Openings = {}
    score = spoken = 0
    for index, label in labels.items():
        name, below = str(label.speaker).strip("[]*:"), index + height
        has_text = label.text or (below < length and below not in labels)
        points = looks_like_name(name) + (counts[label.speaker] > 1)
        apart = has_text and index - height not in labels
        fits = (has_text or height == 1) if label.sure else not sure and (points or apart)
        if fits and not is_prose(name.rstrip(".") if label.sure and name.istitle() else name):
            found |= dict.fromkeys(range(index, below), HEADING) | {index: label._replace(speaker=name)}
            spoken += bool(has_text and (points or label.sure or name.count(" ") < 2))
            score += bool(has_text) + points
    enough = spoken >= max(2 - (sure and 0 in found), 0.6 * len(labels))
    return (score, found) if enough else (0, {})
