"""Find the time stamps and the speakers' names that open lines of text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from turntag.data.readers.times import MONTHS

_WORD = r"[^\W\d_]{2,12}\.?"
_WEEKDAY = r"(?i:mon|tue|wed|thu|fri|sat|sun)\w{0,6}"
_DATE = rf"""(?:{_WORD},\ |{_WEEKDAY}\ )?
    (?: \d{{1,4}}[/.年년-]\ ?\d\d?[/.月월-]\ ?\d{{1,4}}[.日일]? | \d\d?[/.]\d\d?\.?(?=,|\ \d\d?:) | Today | Yesterday
    | \d\d?(?:\.|th|st|nd|rd)?[ -](?:de\ )?{_WORD},?[ -](?:de\ )?\d{{4}} | {_WORD}\ \d\d?\w{{0,2}},?\ \d{{4}}
    | (?i:{MONTHS})[a-z]{{0,6}}\ \d\d?(?=\]|,?\ (?:(?:at\ )?\d\d?:\d\d|-\ )) | \d\d?\ (?i:{MONTHS})[a-z]{{0,6}}\b )"""
_CLOCK = r"\d{1,3}:(?:\d\d?:\d\d?|\d\d)(?:[.,]\d{1,9})?"
_DOTTED = rf"(?:{_CLOCK}|\d\d?(?:\.|\ ?h\ ?)\d\d(?:\.\d\d)?)"
_AFTER = r"(?:\ ?[AaPp]\.?\ ?[Mm]\b\.?|\ Uhr)?(?:Z|\ (?:UTC|GMT|[A-Z]{1,2}[SDE]T)\b)?(?:\ ?[-+]\d\d:?\d\d(?!:))?"
# Between a date and a time stand words such as `at`, `klo` or `下午`.
_DATED = rf"{_DATE}[,،]?(?:T|\ (?:[^\s\d:]{{1,10}}\ ?){{0,2}}){_DOTTED}{_AFTER} | {_DOTTED}{_AFTER},?\ {_DATE}"
TIME = rf"(?:{_DATED} | {_CLOCK}{_AFTER}(?:\ ?(?:-->|-|–)\ ?{_CLOCK})? | (?<=\()\ ?(?:\d\d?[hms]\ ){{1,3}})"
# After a time, and before a bracket or a dash, stand words such as `da tarde`, `nachm.` or `م`.
_STAMP = re.compile(
    rf"""(?: (?P<open>[\[(]) (?P<marked>(?:{TIME}|{_DATE})[^\[\]()\d:]{{0,20}}) [\])]
    | (?P<dashed>(?:{_DATED})[^\d:A-Z<]{{0,20}}?)(?=\ [-–]\ ) | (?P<bare>{TIME})(?=[:,]?(?!\S))
    | (?:[\[(]?\d{{1,13}}[.)\]]|(?P<bullet>[-•*>]))(?=\s)
    | (?:\#|Turn\ )?\d{{1,6}}[.:]?(?=(?:\ -\ |\s|(?<=\.))[A-Z][^:]{{0,40}}:\s) )
    (?:\s{{0,9}}(?P<after>[-–|:,])(?!\S))?\s{{0,20}}""",
    re.VERBOSE,
)
# Any other stamp that has a clock time in it: within brackets, before a dash, or with no more than a day before it.
_ANY_STAMP = re.compile(
    rf"""(?P<open>[\[(<])? (?P<time>[^:\[\]()]{{0,40}}?\d[:.]\d\d(?::\d\d)?[^:\[\]()]{{0,30}}?) (?(open)[\])>]|\ [-–])\s
    | (?P<bare>(?:{_WEEKDAY},?\ |\d{{8}}\ )?{_DOTTED}{_AFTER})\s""",
    re.VERBOSE,
)
_HAS_DATE = re.compile(_DATE, re.VERBOSE)
_LABEL = re.compile(
    rf"""(?: \[(?P<marked>[^\[\]]{{1,60}})\] | \*\*(?P<bold>[^*:]{{1,60}})(?:\*\*)? | (?P<name>[^:：?!"“<]{{1,120}}?) )
    (?: \s{{0,4}}[\[(](?P<time>{TIME})[\])] | \s{{1,4}}(?:-\ )?(?P<bare>{_CLOCK}{_AFTER}) )?
    (?: \s?:(?:\*\*)?(?:\s|$) | ： | (?<=\S):(?=[^\W\d]\w|[I"“¿]) | (?P<tight>(?<=[^\s\d]):(?![/\\])) )""",
    re.VERBOSE,
)
NICK = re.compile(r"<[ ~&@%+]?([^\s<>/:]{1,60})>(?:\s|$)")
BRACKETED = re.compile(r"(?:\[([^\[\]]{1,60})\]|\((speaker [\d?]+)\))\s+(?=[^\s:])")
# Words that a name or a role may have in lower case.
_NAME_WORD = re.compile(
    "al|bin|d[aeiu]|de[lr]|dos|l[ae]|v[ao]n|one|two|three"
    "|agent|assistant|bot|caller|customer|manager|member|rep|representative|service|speaker|support|team|user"
)
# What stands before a colon in a form, a list or a note, or in brackets for a sound.
_NOT_A_NAME = re.compile(
    r"""(?:step|option|part|item|tip|rule|reason|phase|chapter)\ \w+ | p\.?s\.? | first | second | third
    | finally | important | next | remember | dob
    | (?:(?:\w+\ ){1,2}(?=(?-i:[a-z])|name|number|address|id|date|code))?(?:
    account|address|agenda|amount|applause|city|code|date|description|details|duration|e-?mail|edit|error|example|fyi|id
    |inaudible|invoice|issue|item|laughs|laughter|link|location|music|name|notes?|number|order|password|phone|place
    |postcode|price|problem|quantity|reason|ref|reference|status|subject|summary|tel|ticket|time|title|todo|topic|total
    |tracking|update|url|username|version|warning|website|zip)(?:\ (?:\#|no\.?))?""",
    re.IGNORECASE | re.VERBOSE,
)


class Stamp(NamedTuple):
    """A time, or a turn's number or bullet, and the text after it.

    A `marked` one stands in brackets. A `delimited` one does too, has a dash after it, or is a bullet.
    """

    time: str | None
    rest: str
    marked: bool = False
    delimited: bool = False
    dated: bool = False

    @property
    def style(self) -> tuple[bool, ...]:
        """What the stamps that one program wrote have in common."""
        return not self.time, self.marked, self.delimited, self.dated


class Label(NamedTuple):
    """What seems to open a turn, and the text after it.

    A `sure` one has brackets or a time stamp to mark it. A `tight` one, as in `ID:42`, has no space after its colon.
    """

    speaker: str | None
    time: str | None
    text: str
    sure: bool = False
    tight: bool = False


def find_stamp(line: str) -> Stamp | None:
    if not (match := _STAMP.match(line)):
        return None
    time = match["marked"] or match["dashed"] or match["bare"]
    dated = bool(match["dashed"] or (time and len(time) > 8 and _HAS_DATE.search(time)))
    delimited = bool(match["open"] or match["after"] or match["bullet"])
    return Stamp(time, line[match.end() :], bool(match["open"]), delimited, dated)


def guess_stamp(line: str) -> Stamp | None:
    match = _ANY_STAMP.match(line)
    return match and Stamp(match["time"] or match["bare"], line[match.end() :], delimited=bool(match["open"]))


def find_label(line: str) -> Label | None:
    stamp = find_stamp(line)
    time, rest = (stamp.time, stamp.rest) if stamp and stamp.time else (None, line)
    match = _LABEL.match(rest) if ":" in rest or "：" in rest else None
    if not (match and match["marked"]) and (bare := NICK.match(rest) or BRACKETED.match(rest)):
        return Label(bare[bare.lastindex or 1], time, rest[bare.end() :].strip())
    if not match or (stamp and not stamp.time):
        return None
    speaker = (match["marked"] or match["bold"] or match["name"]).strip()
    if speaker.isascii() and not (any(map(str.isalpha, speaker)) or re.fullmatch(r"\+?\d[\d ()-]*", speaker)):
        return None
    sure = bool(match["marked"] or match["time"] or (time and stamp and stamp.marked))
    text = rest[match.end() :].strip()
    if not time and text.startswith(("[", "(")) and (stamp := find_stamp(text)):
        time, text = stamp.time, stamp.rest if stamp.time else text
    return Label(speaker, time or match["time"] or match["bare"], text, sure, bool(match["tight"]))


def looks_like_name(text: str) -> bool:
    """Whether a few words have capitals where a name has them, and do not end like a sentence.

    After a full name and a dash or a bar, anything may follow, such as a company.
    """
    text = re.sub(r"^(\S+ \S.*?) [-–|] .*", r"\1", text[:200])
    words = re.sub(r"\([^()]*\)", "", text).split()
    capitals = all(not word[0].islower() or _NAME_WORD.fullmatch(word) for word in words)
    return 0 < len(words) <= 5 and capitals and not is_prose(text)


def is_prose(text: str) -> bool:
    return len(text) > 80 or bool(re.search(r"[?!。？！:,]$|\w{3}\.$|: ", text))


def find_speakers(lines: Sequence[str]) -> list[Label | None]:
    """For each line, the speaker's label that opens it.

    Words before a colon are a speaker if they are marked as one, look like a name, or open several lines. One label
    in the middle of a text that has no others is only words before a colon.
    """
    labels = [find_label(line.strip()) for line in lines]
    counts = Counter(label.speaker for label in labels if label)
    lower_case = bool(labels and labels[0] and str(labels[0].speaker)[0].islower())
    total, regulars = counts.total(), sum(count > 1 for count in counts.values()) > 1

    def is_speaker(label: Label, line: str, above: str) -> bool:
        name, words = str(label.speaker), str(label.speaker).split()
        if label.sure or line.startswith("<"):
            return True
        if _NOT_A_NAME.fullmatch(name):
            return counts[name] > max(2, total / 3) and not line.startswith("[")
        if line.startswith("[") and name.islower() and "_" not in name:  # `[sighs] Fine.`
            return False
        if counts[name] > 1 or label.tight:
            return counts[name] > 1 and (len(words) <= 5 or sum(word[0].islower() for word in words) < len(words) / 2)
        form = above.endswith(":") or re.fullmatch(r"\S*(?:\d{3}|@|//)\S*", label.text[:200])
        if regulars and form:
            return False
        handle = len(words) == 1 and (not name.isalpha() or above[-1:] in ".?!")
        return looks_like_name(name) or handle or (lower_case and len(words) <= 2)

    found = [
        label if label and is_speaker(label, lines[index].strip(), lines[index - 1].strip() if index else ".") else None
        for index, label in enumerate(labels)
    ]
    return found if found and (found[0] or sum(map(bool, found)) > 1) else [None] * len(found)
