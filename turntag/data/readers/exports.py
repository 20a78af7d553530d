"""The JSON that other programs export, each described by paths, and turned into turntag's own records."""

import html
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from turntag.data.readers.paths import find, first, holds
from turntag.data.readers.reading import Notes
from turntag.data.schema import as_text

Record = dict[str, Any]


class Export(NamedTuple):
    """How to recognise a dialogue, by conditions that all hold, and the paths to its parts. See `paths`."""

    name: str
    when: str
    turns: str | Callable[[Record], list[Any]]
    speaker: str
    text: str
    time: str
    end: str = ""  # Only speech has one. Its pieces are joined into turns.
    per_second: int = 1
    words: bool = False
    needs: str = ""  # What a turn has, and a notice has not.
    skip: str = ""  # What only a notice has.
    order: str = ""  # What to sort the turns by, if the export's own order is not that of speaking.
    predicts: bool = False  # Whether a turn's sentiment is the program's own guess.
    people: str = ""  # The paths to a list of people, and to the id and the name of each.
    joiner: str = "\n"
    clean: Callable[[str, dict[Any, Any]], str] = lambda text, names: text


def _branch(nodes: dict[Any, Any], last: Any, parent: str) -> list[Any]:
    """Edited and regenerated messages make a tree. This is the way from its root to the message last shown."""
    branch = []
    while node := nodes.pop(last, None):
        branch.append(node)
        last = first(node, parent)
    return branch[::-1]


def _chatgpt_branch(chat: Record) -> list[Any]:
    nodes = dict(chat["mapping"]) if isinstance(chat["mapping"], dict) else {}
    last = first(chat, "current_node") or next(reversed(nodes), None)
    return find({"nodes": _branch(nodes, last, "parent")}, "nodes.message")


def _claude_branch(chat: Record) -> list[Any]:
    """Older exports give no parents, and then every message is read."""
    nodes = {first(message, "uuid"): message for message in find(chat, "chat_messages")}
    parents = {first(message, "parent_message_uuid") for message in nodes.values()}
    if None in parents or not len(parents - nodes.keys()) == 1 < len(parents):
        return find(chat, "chat_messages")
    last = first(chat, "current_leaf_message_uuid")
    return _branch(nodes, last if last in nodes else next(reversed(nodes)), "parent_message_uuid")


def _amazon_words(job: Record) -> list[Any]:
    """Punctuation has no time or speaker of its own, and older jobs give speakers by the time of each word."""
    labels = find(job, "results.speaker_labels.segments.items")
    speakers = {first(item, "start_time"): first(item, "speaker_label") for item in labels}
    words: list[Record] = []
    for channel in find(job, "results.channel_labels.channels|results"):
        for item in find(channel, "items"):
            text, start = as_text(first(item, "alternatives.content")), first(item, "start_time")
            if start is None and words:
                words[-1]["text"] += text
            else:
                speaker = first(item, "speaker_label") or speakers.get(start) or first(channel, "channel_label")
                words.append({"speaker": speaker, "text": text, "start": start, "end": first(item, "end_time")})
    return words


def _deepgram_words(job: Record) -> list[Any]:
    channels = [find(channel, "alternatives")[:1] for channel in find(job, "results.channels")]
    return [
        word | {"speaker": number} if len(channels) > 1 and isinstance(word, dict) else word
        for number, best in enumerate(channels)
        for word in find({"best": best}, "best.words")
    ]


def _slack_markup(text: str, names: dict[Any, Any]) -> str:
    def shown(link: re.Match[str]) -> str:
        return link[1].replace("!", "@") + str(link[3] or names.get(link[2], link[2]))

    return html.unescape(re.sub(r"<([@#!]|(?=\w+:))([^<>|]+)(?:\|([^<>]*))?>", shown, text))


def _latin1_escapes(text: str, names: dict[Any, Any]) -> str:
    """Meta writes each byte of UTF-8 as a character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _html_text(text: str, names: dict[Any, Any]) -> str:
    lines = re.sub(r"</?[a-z][^<>]*>", "", re.sub(r"<(?:br|/p|/div|/li|/h\d)\b[^<>]*>", "\n", text)).split("\n")
    return html.unescape("\n".join(filter(None, map(str.strip, lines))))


# fmt: off
EXPORTS = (
    Export("Slack", r"messages.type=message messages.ts=\d+\.\d+", "messages", "user|username|bot_id",
           "text|attachments.fallback", "ts", order="thread_ts|ts+ts", people="users+messages user|id real_name|"
           "profile.real_name|user_profile.real_name|user_profile.name|bot_profile.name|name", clean=_slack_markup,
           skip="subtype=(?!(bot|me)_message|(thread|reply)_broadcast|file_(share|comment)).*"),
    Export("Telegram", "messages.type=message|service messages.date|messages.date_unixtime "
           "messages.from|messages.actor", "messages", "from|from_id", "text", "date|date_unixtime",
           needs="type=message", joiner=""),
    Export("Messenger", "messages.sender_name messages.timestamp_ms", "messages", "sender_name", "content",
           "timestamp_ms", order="timestamp_ms", clean=_latin1_escapes, skip="call_duration is_unsent=True "
           r"type=(Uns|S)ubscribe content=Liked\sa\smessage|.*[Rr]eacted\s\S+\sto\syour\smessage\.?\s?"),
    Export("ChatGPT", "mapping current_node|conversation_id|title", _chatgpt_branch, "author.role", "content.parts",
           "create_time", needs="content.parts",
           skip="author.role=system|tool recipient=(?!all$).* metadata.is_visually_hidden_from_conversation=True"),
    Export("Claude", "chat_messages.sender=human|assistant", _claude_branch, "sender", "content.text|text",
           "created_at"),
    Export("Intercom", "type=conversation source|conversation_message|conversation_parts",
           "source|conversation_message+conversation_parts.conversation_parts", "author.name|author.id", "body",
           "created_at", needs="body|attachments", clean=_html_text),
    Export("Zendesk", "comments.author_id comments.audit_id|comments.public", "comments", "author_id",
           "body|plain_body|data.transcription_text", "created_at", order="created_at", people="users id name"),
    Export("Zendesk Chat", r"history.type=chat\.\w+", "history", "name|nick", "msg", "timestamp",
           needs=r"type=chat\.(msg|file)"),
    Export("Zendesk Chat", "type=offline_msg", lambda chat: [chat], "visitor.name", "message", "timestamp"),
    Export("Contact Lens", "Transcript.ParticipantRole|Transcript.ParticipantId|Segments.Transcript.Content",
           "Transcript|Segments.Transcript", "ParticipantRole|ParticipantId", "Content",
           "AbsoluteTime|BeginOffsetMillis", skip="Type=EVENT",
           people="Participants ParticipantId ParticipantRole", predicts=True),
    Export("Amazon Transcribe", "results.audio_segments", "results.audio_segments", "speaker_label|channel_label",
           "transcript", "start_time", "end_time"),
    Export("Amazon Transcribe", "results.transcripts", _amazon_words, "speaker", "text", "start", "end", words=True),
    Export("Deepgram", r"results.utterances.channel=[1-9]\d*", "results.utterances", "channel", "transcript", "start",
           "end"),
    Export("Deepgram", "results.utterances", "results.utterances", "speaker", "transcript", "start", "end"),
    Export("Deepgram", "results.channels.alternatives.words", _deepgram_words, "speaker", "punctuated_word|word",
           "start", "end", words=True),
    Export("Deepgram", "results.channels.alternatives", "results.channels.alternatives.paragraphs.paragraphs|"
           "results.channels.alternatives", "speaker", "sentences.text|transcript", "start", "end", joiner=" "),
    Export("AssemblyAI", "status|audio_url utterances.start words|audio_url|text", "utterances", "speaker|channel",
           "text", "start", "end", 1000),
    Export("AssemblyAI", "status|audio_url words.start words.text", "words", "speaker|channel", "text", "start", "end",
           1000, words=True),
    Export("Rev", "monologues.elements", "monologues", "speaker_name|speaker_info.display_name|speaker",
           "elements.value", "elements.ts|elements.timestamp", "elements.end_ts|elements.end_timestamp", joiner=""),
    Export("Whisper", "chunks.text chunks.timestamp", "speakers|chunks", "speaker", "text", "timestamp",
           "timestamp"),
    Export("whisper.cpp", "transcription.offsets", "transcription", "speaker", "text", "offsets.from", "offsets.to",
           1000),
)
# fmt: on
# Where exports keep their lists of dialogues.
LISTS = "chats.list|chats|conversations|tickets|ticket|traces|data+left_chats.list"


def find_export(records: list[Any]) -> Export | None:
    """The export that one of the records comes from."""
    fits = (kind for record in records for kind in EXPORTS if all(holds(record, part) for part in kind.when.split()))
    return next(fits, None)


def convert(export: Export, record: Record, notes: Notes) -> Record:
    """An export's dialogue as `{"id", "turns"}`, or as `{"id", "segments"}` if it is speech."""
    items = find(record, export.turns) if isinstance(export.turns, str) else export.turns(record)
    if export.order and items:
        keys = [[str(key).zfill(20) for key in find(item, export.order)] for item in items]
        rows = range(len(items))[:: -1 if keys[0] > keys[-1] else 1]  # Newest first, ties are reversed too.
        items = [items[row] for row in sorted(rows, key=keys.__getitem__)]
    needs, skips = export.needs.split(), export.skip.split()
    spoken = [
        item
        for item in items
        if isinstance(item, dict) and all(holds(item, c) for c in needs) and not any(holds(item, c) for c in skips)
    ]
    notes.passed["notice"] += len(items) - len(spoken)
    people, key, name = export.people.split() or ("", "", "")
    names = {first(person, key): found for person in find(record, people)[::-1] if (found := first(person, name))}
    names.pop(None, None)
    turns = []
    for item in spoken:
        parts = (first(part, "text") if isinstance(part, dict) else part for part in find(item, export.text))
        text = export.joiner.join(as_text(part) for part in parts if part is not None)
        speaker = first(item, export.speaker)
        turn: Record = {"speaker": export.clean(as_text(names.get(speaker, speaker)), {})}
        turn["text"] = export.clean(text, names)
        if export.end:
            turn["start"] = _number(item, export.time, 0, export.per_second)
            turn["end"] = _number(item, export.end, -1, export.per_second)
        else:
            turn["time"] = first(item, export.time)
        if not export.words:
            read = (export.text.split("|")[0], export.time, *turn)
            turn |= {key: cell for key, cell in item.items() if key not in read and not isinstance(cell, dict | list)}
        turns.append(turn)
    if export.end and all(turn["start"] is not None for turn in turns):  # Channels may come one after the other.
        turns.sort(key=lambda turn: turn["start"])
    if export.words and any(turn["speaker"] for turn in turns):
        runs = [list(run) for _, run in groupby(turns, lambda turn: turn["speaker"])]
        turns = [run[0] | {"text": " ".join(word["text"] for word in run), "end": run[-1]["end"]} for run in runs]
    fields = {"id": "id|uuid|conversation_id|thread_path|jobName", "title": "title|name|subject", "split": "split"}
    known = {field: export.clean(as_text(value), {}) for field in fields if (value := first(record, fields[field]))}
    return known | {"segments" if export.end else "turns": turns}


def _number(item: Any, path: str, index: int = 0, unit: int = 1) -> float | None:
    with suppress(IndexError, TypeError, ValueError, OverflowError):
        return float(find(item, path)[index]) / unit
    return None
