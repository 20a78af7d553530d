"""Read logged calls to a language model: Langfuse traces, OpenTelemetry spans, and requests with their responses."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from turntag.data.readers.columns import quoted
from turntag.data.readers.paths import find, first, holds
from turntag.data.readers.reading import Notes, at
from turntag.data.schema import as_text, from_message, is_message
from turntag.errors import InputError

_SPANS = "resourceSpans.scopeSpans.spans|spans|trace"
_MARKS = "resourceSpans|spans.attributes|observations.type|input.role|output.role|request.messages"
_INPUT = "instruction+gen_ai_input_messages|gen_ai_prompt|llm_input_messages|input|request|messages"
_OUTPUT = "gen_ai_output_messages|gen_ai_completion|llm_output_messages|output|response|choices|completion"
_INSIDE = "messages|choices.message|message|output|input|body|kwargs|args|question|query|prompt|answer|response|text"
_SESSION = "sessionId|session_id|gen_ai_conversation_id|conversation_id|traceId|trace_id|context.trace_id"
_TIME = "timestamp|startTime|start_time|startTimeUnixNano|created_at"
_NUMBERED = re.compile(r"(gen_ai_(?:prompt|completion)|llm_(?:in|out)put_messages)_(\d+)_(?:message_)?(role|content)")


def is_trace(record: Any) -> bool:
    if not isinstance(record, dict) or "turns" in record or isinstance(record.get("text"), str):
        return False
    call = _call(record)
    chat = holds(call, _INPUT) and (holds(call, _OUTPUT) or {"input", "output"} <= call.keys())
    chat = chat and holds(call, "messages") == holds(call, "messages.role")
    span = "attributes" in call and holds(call, "spanId|span_id|context.span_id")
    return chat or span or holds(call, f"{_MARKS}|gen_ai_input_messages")


def read_traces(records: Iterable[tuple[str, Any]], notes: Notes) -> Iterator[tuple[str, dict[str, Any]]]:
    """Make a dialogue of each session. The history that each call repeats is read once."""
    sessions = defaultdict(list)
    for place, record in records:
        spans = find(record, _SPANS) or [record]
        if not holds(spans[0], _INPUT) and isinstance(spans[0], dict):
            spans += [spans[0] | inner for inner in find(record, "observations") if isinstance(inner, dict)]
        for call in map(_call, spans):
            sessions[first(call, _SESSION) or (place, first(call, "id"))].append((place, call))
    for session, calls in sessions.items():
        turns: list[dict[str, Any]] = []
        said: list[Any] = []
        calls = [pair for pair in calls if holds(pair[1], "type=GENERATION")] or calls
        for place, call in sorted(calls, key=lambda pair: str(first(pair[1], _TIME))):
            with at(place):
                asked, answered = _messages(find(call, _INPUT), "user"), _messages(find(call, _OUTPUT), "assistant")
                asked = [] if holds(call, "output.messages") and len(answered) > len(asked) else asked  # A full state.
                new = list(filter(None, map(from_message, asked + answered)))
            notes.passed["prompt or tool message"] += len(asked + answered) - len(new)
            keys = [(turn["speaker"], turn["text"]) for turn in new]
            known = _repeated(said, keys)
            turns += [{"time": first(call, _TIME)} | turn for turn in new[known:]]
            said += keys[known:]
        name = session[1] if isinstance(session, tuple) else session
        yield place, {"id": name, "turns": turns} | {key: call[key] for key in ("split", "tags") if key in call}


def _repeated(said: list[Any], new: list[Any]) -> int:
    """How many of a call's messages are history: the end of the dialogue so far, or all but a regenerated reply."""
    if len(new) > 2 and said[: len(new) - 1] == new[:-1]:
        return len(new) - (said[len(new) - 1 : len(new)] != new[-1:])
    counts = range(min(len(said), len(new)), 0, -1)
    return next((count for count in counts if said[-count] == new[0] and said[-count:] == new[:count]), 0)


def _call(span: Any) -> dict[str, Any]:
    """A span with its attributes among its fields, with `_` for `.`, and with numbered attributes as lists."""
    if not isinstance(span, dict):
        return {}
    attributes = _plain({"kvlistValue": {"values": own}}) if isinstance(own := span.get("attributes"), list) else own
    fields = span | attributes if isinstance(attributes, dict) else span
    call = {str(key).replace(".", "_"): value for key, value in fields.items()}
    lists: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for match in filter(None, map(_NUMBERED.fullmatch, call)):
        lists[match[1]][match[2].zfill(9)][match[3]] = call[match[0]]
    return call | {name: [{"content": None} | items[key] for key in sorted(items)] for name, items in lists.items()}


def _plain(value: Any) -> Any:
    """One of OTLP's typed values as a plain one."""
    if holds(value, "kvlistValue"):
        pairs = find(value, "kvlistValue.values")
        return {first(pair, "key"): _plain(inner) for pair in pairs for inner in find(pair, "value")}
    return list(map(_plain, find(value, "arrayValue.values"))) or first(value, "stringValue|intValue")


def _messages(values: list[Any], role: str) -> list[dict[str, Any]]:
    """The messages in a call's input or output: plain text, messages, objects around them, or any of these as JSON."""
    messages = []
    for value in values:
        if isinstance(value, str) and value.startswith(("[", "{", '"')):
            with suppress(ValueError, RecursionError):
                messages += _messages(find({"parsed": json.loads(value)}, "parsed"), role)
                continue
        if not isinstance(value, dict | list):
            messages.append({"role": role, "content": as_text(value)})
        elif isinstance(value, list):
            messages += _messages(value, role)
        elif is_message(value) or "content" in value or ("type" in value and "text" not in value):
            kind = {"human": "user", "ai": "assistant"}.get(as_text(value.get("type", role)), value.get("type", role))
            messages.append({"role": kind if kind in ("user", "assistant") else "tool"} | value)
        elif inner := find(value, _INSIDE):
            messages += _messages(inner, first(value, "role") or role)
        elif value and "role" not in value:
            raise InputError(f"There is no message among {quoted(list(value))}. Log the text, or a list of messages.")
    return messages
