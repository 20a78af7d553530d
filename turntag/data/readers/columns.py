"""Find which column holds what."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from reprlib import Repr
from typing import Any

from turntag.data.schema import TASKS
from turntag.errors import InputError

# The user's choices: a field, and the columns that hold it. It is hashable, so that each header is worked out once.
Columns = tuple[tuple[str, tuple[str, ...]], ...]
# Each field that a table has, and the indices of its columns.
Fields = Mapping[str, tuple[int, ...]]

FIELDS = ("text", "speaker", "act", "sentiment", "dialogue_id", "order", "response")
ALIASES = {"dialogue": "dialogue_id", "id": "dialogue_id", "time": "order", "turn": "order"}

_THINGS = "chat thread session ticket call meeting case interaction transcript interview incident issue room"
_KEYS = " ".join(_THINGS.replace(" ", f"{end}|") + end for end in ("id", "number", "no", "nr", "ref", "key"))
# The usual names of each field, best first. Names joined by a bar are equally good, so two of them are ambiguous.
_NAMES = {
    "text": """text|utterance|message|content|body|messagetext|utterancetext|messagebody|messagecontent fulltext
        comment|commentbody|sentence|transcript|transcription|msg|utt|tweet value
        prompt|question|query|usermessage|customermessage|userinput""",
    "response": "response|reply|answer|completion|botresponse|agentresponse|assistantresponse|botreply|agentreply",
    "speaker": """speaker speakername speakerid speakerlabel author authorname authorid sender sendername senderid from
        fromname participant participantname displayname fullname nickname nick username screenname userscreenname user
        role authorrole participantrole userid who character name""",
    "act": "goldact act dialogueact|dialogact|da|acttag|actlabel|speechact|turntype metaact",
    "sentiment": "goldsentiment sentiment sentimentlabel|polarity emotion metasentiment",
    "dialogue_id": f"""dialogueid dialogid|conversationid|convid|convoid
        conversation|dialogue|dialog|root|conversationno|conversationnumber|conversationuuid
        {_KEYS} linkid|submissionid contactid chat|thread|session|ticket|meeting|case""",
    "number": """turn turnid turnindex turnidx turnnumber turnno turnnum utteranceid utteranceidx utteranceindex
        messageindex messagenumber sequence seq""",
    "time": """timestamp datetime sentat sent createdat created createdtime createdutc timestampms ts
        starttime start time""",
    "date": "date",
    "id": "idstr tweetid commentid id messageid",
    "reply_to": """replyto replytoid replytomessageid inreplyto inreplytoid inreplytostatusidstr inreplytostatusid
        inreplytotweetid inresponsetotweetid parentid parentcommentid parentmessageid""",
}
# A label with one of these beside it is some model's prediction.
_SCORES = re.compile(r"(?<=.)(?:score|confidence|probabilit).*")
_USUAL = {field: [set(equals.split("|")) for equals in names.split()] for field, names in _NAMES.items()}
_KNOWN = {field: set().union(*usual) for field, usual in _USUAL.items()}

_brief = Repr()
_brief.maxlist, _brief.maxstring = 20, 50
quoted = _brief.repr


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


def as_columns(columns: Mapping[str, Any] | None) -> Columns:
    """Check the user's `columns` option."""
    chosen = {}
    for field, value in (columns or {}).items():
        field = ALIASES.get(field, field)
        if field not in FIELDS:
            raise InputError(f"There is no field {field!r} to map a column to. Choose among: {', '.join(FIELDS)}.")
        names = value if isinstance(value, list | tuple) else [] if value in (None, "") else [value]
        if field not in ("dialogue_id", "order") and len(names) > 1:
            raise InputError(f"The {field} is one column, not {quoted(names)}. Name one.")
        chosen[field] = tuple(map(str, names))
    return tuple(chosen.items())


def only(columns: Columns, field: str) -> Columns:
    """The user's choice for one field, with the others turned off."""
    return (*(own for own in columns if own[0] == field), *((other, ()) for other in FIELDS if other != field))


@lru_cache(maxsize=256)
def predictions(names: tuple[str, ...]) -> dict[str, str]:
    """The task of each label column that has a score beside it, or that comes from Amazon's call analytics."""
    keys = set(map(plain, names))
    scored = {_SCORES.sub("", key) for key in keys if _SCORES.search(key)}
    scored |= {"sentiment"} if "beginoffsetmillis" in keys else set()
    return {name: task for name in names for task in TASKS if plain(name) in scored & _KNOWN[task]}


def header_score(names: Sequence[str], columns: Columns, *fields: str) -> int:
    """How many fields, or how many of these fields, a row would name if it were the header."""
    present = {plain(name) for name in names if len(name) < 200 and not re.search(r"[,;\t|]\w", name)}
    known = _KNOWN | {field: set(map(plain, choice)) for field, choice in columns}
    return sum(not present.isdisjoint(known[field]) for field in fields or known)


@lru_cache(maxsize=256)
def find_fields(names: tuple[str, ...], columns: Columns) -> Fields:
    """The indices of the columns that hold each field. Fields that no column holds are left out."""
    keys = [plain(name) for name in names]
    found = {field: _chosen(names, field, choice) for field, choice in columns}
    taken = {index for indices in found.values() for index in indices}
    scored = predictions(names)
    for field, usual in _USUAL.items():
        if field in found or (field in ("number", "time", "date", "reply_to") and "order" in found):
            continue
        free = [i for i, name in enumerate(names) if i not in taken and name not in scored]
        matches = (tuple(index for index in free if keys[index] in equals) for equals in usual)
        found[field] = next(filter(None, matches), ())
        if len(found[field]) > 1 and field in FIELDS:
            rivals = [names[index] for index in found[field]]
            raise InputError(f"The {field} could be in any of {quoted(rivals)}. {remedy(field, rivals[0])}")
    return {field: indices for field, indices in found.items() if indices}


def remedy(field: str, name: str = "NAME") -> str:
    """How to name a field's column."""
    return f"Name its column with --column {field}={name}, or columns={{{field!r}: {name!r}}} in Python."


def _chosen(names: tuple[str, ...], field: str, choice: tuple[str, ...]) -> tuple[int, ...]:
    keys = [plain(name) for name in names]
    if field in ("dialogue_id", "order") and len(choice) == 1 and choice[0] not in names:
        choice = tuple(choice[0].split(","))
    for name in choice:
        if plain(name) not in keys:
            raise InputError(f"There is no column {name!r} for the {field}. Choose among {quoted(list(names))}.")
    return tuple(names.index(name) if name in names else keys.index(plain(name)) for name in choice)
