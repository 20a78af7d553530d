"""What a dialogue is, and how Python values become one."""

import re
from collections.abc import Container, Iterable, Mapping, Set
from typing import Any, Literal, NotRequired, TypedDict
from unicodedata import normalize

from turntag.errors import InputError

Task = Literal["act", "sentiment"]
TASKS: tuple[Task, ...] = ("act", "sentiment")

SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation")

IGNORED = -100  # The index of no label, as in PyTorch.

MAX_TURNS = 1_000_000
MAX_CHARACTERS = 4_000_000

# How R, pandas, SQL and spreadsheets write a missing value. `na` is one of MRDA's acts, and `none` is a common class.
_MISSING = re.compile(r"NA|(?i:n/a|<na>|-?nan|null|\\n|#(?:n/a|na|nv|value!|ref!|name\?|div/0!|null!|num!))")
_INTEGER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?")
_UNSPOKEN_ROLES = {"system", "tool", "function", "function_call", "observation", "ipython"}
_UNSPOKEN_PARTS = re.compile(r".*(?:tool|function|thinking|reasoning).*")
_TURN_EXAMPLE = 'A turn is a string or a dict such as {"speaker": "Ana", "text": "Hi"}'


class Turn(TypedDict):
    """One speaker's text, with its gold labels where they are known."""

    speaker: str | None
    text: str
    act: str | None
    sentiment: str | None


class Turns(list[Turn]):
    """Turns that are parsed already, which `as_turns` gives back as they are."""


class Dialogue(TypedDict):
    """Turns in the order in which they were said.

    `positions` gives each turn's place in its table, counted from 0, and `extras` the input's other columns, with a
    value for each turn. Readers add them so that results can be joined back to the input.
    """

    id: NotRequired[str]
    turns: list[Turn]
    positions: NotRequired[list[int]]
    extras: NotRequired[dict[str, list[Any]]]


def well_formed(text: str) -> str:
    """Replace lone surrogates, which no tokenizer or file takes, with U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(value: Any) -> str:
    """Read a single value as the text that a person sees: 7.0 is `7`, and a missing value is empty."""
    if isinstance(value, str):
        if len(value) > MAX_CHARACTERS:
            raise InputError(f"{len(value):,} characters are over the limit of {MAX_CHARACTERS:,} a turn. Split it.")
        return well_formed(value)
    if isinstance(value, Iterable):
        raise InputError(f"Found a {type(value).__name__} where one value belongs. Give a string.")
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_name(value: Any) -> str | None:
    """Read a speaker or an id. An empty one is unknown, and `é` is the same however it is composed."""
    if value is None:
        return None
    name = " ".join(as_text(value).split())
    # Composing takes quadratic time on a long run of accents, which no name has.
    return (normalize("NFC", name) if len(name) < 1000 else name) or None


def as_label(value: Any) -> str | None:
    """Read a label, so that `Positive` and `positive` are one, as are `1` and `1.0`, or `a | b` and `a|b`.

    `NA`, `#N/A` and their like are no label.
    """
    if (name := as_name(value)) is None:
        return None
    pieces = (piece for piece in split_label(name) if not _MISSING.fullmatch(piece))
    names = (number[1] if (number := _INTEGER.fullmatch(piece)) else piece.casefold() for piece in pieces)
    return "|".join(dict.fromkeys(names)) or None


def split_label(label: str | None) -> list[str]:
    """The labels that a gold label names: none, itself, or `a` and `b` for `a|b`."""
    return [name for piece in (label or "").split("|") if (name := piece.strip())]


def is_message(keys: Container[str]) -> bool:
    """Whether these are the keys of an OpenAI, an OpenTelemetry or a ShareGPT message."""
    chat = "role" in keys and ("content" in keys or "parts" in keys)
    return "text" not in keys and (chat or ("from" in keys and "value" in keys))


def from_message(message: Mapping[str, Any], prompts: bool = True) -> dict[str, Any] | None:
    """Rename a chat message's fields to `speaker` and `text`. Prompts, tool calls and their results give None.

    A role may be a job title. `developer` is one if it has a name or a capital, or if the log has no `prompts` because
    no assistant takes part. There, so is any other role with a capital.
    """
    rest = dict(message)
    role = as_name(rest.pop("role" if "role" in rest else "from", None))
    content = rest.pop(next((key for key in ("content", "parts") if key in rest), "value"), None)
    calls = [rest.pop(key, None) for key in ("tool_calls", "function_call")]
    rest.pop("tool_call_id", None)
    if isinstance(content, list):
        parts = [part if isinstance(part, Mapping) else {"text": part} for part in content]
        spoken = [part for part in parts if not _UNSPOKEN_PARTS.fullmatch(str(part.get("type", next(iter(part), ""))))]
        content = "\n".join(filter(None, map(_part_text, spoken))) if spoken else None
    elif not content:
        silent = "" if as_label(role) in ("user", "human") else content
        content = rest.pop("refusal", None) or rest.pop("audio.transcript", None) or _transcript(rest) or silent
    name = as_name(rest.pop("name", None)) or as_name(rest.get("speaker"))
    unspoken = (as_label(role) if prompts else role) in _UNSPOKEN_ROLES or (
        role == "developer" and prompts and not name
    )
    if unspoken or content is None or (content == "" and any(calls)) or (role is None and rest.get("type")):
        return None
    return {**rest, "speaker": name or role, "text": content}


def _part_text(part: Mapping[str, Any]) -> str:
    """A part's words. The `content` of any but a text part is data, such as a picture's."""
    content = part.get("content") if part.get("type") == "text" else None
    return as_text(part.get("text") or content or part.get("refusal") or _transcript(part))


def _transcript(item: Mapping[str, Any]) -> Any:
    holders = (item, item.get("audio"), item.get("input_audio"))
    return next(filter(None, (holder.get("transcript") for holder in holders if isinstance(holder, Mapping))), None)


def as_turn(value: Any) -> Turn:
    """Read a string, a mapping with a `text`, or a chat message as a turn."""
    if isinstance(value, str):
        return {"speaker": None, "text": as_text(value), "act": None, "sentiment": None}
    if not isinstance(value, Mapping):
        raise InputError(f"{_TURN_EXAMPLE}, not {type(value).__name__}.")
    if is_message(value) and (value := from_message(value)) is None:
        raise InputError("System prompts and tool messages are not turns. Leave this one out.")
    if not isinstance(value.get("text"), str):
        raise InputError(f"{_TURN_EXAMPLE}, whose text is a string.")
    return {
        "speaker": as_name(value.get("speaker")),
        "text": as_text(value["text"]),
        "act": as_label(value.get("act")),
        "sentiment": as_label(value.get("sentiment")),
    }


def as_turns(dialogue: Iterable[Any] | Mapping[str, Any]) -> list[Turn]:
    """Read a list of turns, or a mapping with `turns`, `messages` or `conversations`, as a dialogue's turns.

    A chat log's system and tool messages are left out.
    """
    if isinstance(dialogue, Turns):
        return dialogue
    if isinstance(dialogue, Mapping):
        dialogue = next((dialogue[key] for key in ("turns", "messages", "conversations") if key in dialogue), dialogue)
    if isinstance(dialogue, str | bytes | Mapping | Set) or not isinstance(dialogue, Iterable):
        raise InputError(f'A dialogue is a list of turns, such as ["Hi"], or a dict with `turns`. {_TURN_EXAMPLE}.')
    turns = []
    for number, value in enumerate(dialogue):
        check_length(number + 1)
        try:
            if isinstance(value, Mapping) and is_message(value) and (value := from_message(value)) is None:
                continue
            turns.append(as_turn(value))
        except InputError as error:
            raise InputError(f"Turn {number}: {error}") from None
    return turns


def speaker_key(speaker: str | None, position: int) -> str | int:
    """What tells speakers apart. Turns that name none alternate between two."""
    return position % 2 if speaker is None else speaker


def number_speakers(keys: Iterable[str | int]) -> list[int]:
    """Number speakers in the order in which they first speak, so that their names do not matter."""
    numbers: dict[str | int, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def check_length(turns: int) -> None:
    """Refuse a dialogue that is over the limit."""
    if turns > MAX_TURNS:
        raise InputError(f"A dialogue is over the limit of {MAX_TURNS:,} turns. Split it, or give its rows ids.")
