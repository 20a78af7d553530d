"""Open a file and choose its reader, by content first, so that standard input and odd extensions work alike."""

import io
import os
import posixpath
import re
import shutil
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from turntag.data.readers.archives import check_size, unpacking, word_text
from turntag.data.readers.captions import is_captions, read_captions
from turntag.data.readers.decoding import MAX_BYTES, TOO_LARGE, check_encoding, decode, stream_lines
from turntag.data.readers.folders import JSON, NO_DIALOGUES, PIECE, SUFFIXES, export_files, name_splits
from turntag.data.readers.frames import read_parquet
from turntag.data.readers.jsonfiles import parse_json, read_json
from turntag.data.readers.paths import find
from turntag.data.readers.published import MASTODON_LINE, MRDA_LINE, read_dailydialog, read_mastodon, read_mrda
from turntag.data.readers.reading import Reading, at
from turntag.data.readers.records import read_document
from turntag.data.readers.sheets import has_header, read_csv
from turntag.data.readers.transcripts import opens_chat, read_transcript
from turntag.data.readers.workbooks import read_workbook, without_gaps
from turntag.data.schema import Dialogue
from turntag.errors import InputError, require

# Opens a file by its name within a folder or an archive.
Opener = Callable[[str], IO[bytes]]

STREAM_BYTES = 1 << 22
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[{"]|\]))')
_FOREIGN = {b"%PDF-": "a PDF", b"{\\rtf": "rich text", b"\x1f\x8b": "compressed", b"<!DOCTYPE": "a web page"}


def read_file(path: Path, reading: Reading, members: Sequence[str] = ()) -> Iterator[Dialogue]:
    """Read a file, a pipe, standard input for `-`, or the `members` of a folder that holds an export."""
    check_encoding(reading.encoding)
    try:
        with ExitStack() as stack:
            if members:
                yield from _read_members(members, lambda name: (path / name).open("rb"), reading)
                return
            stream: IO[bytes] = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            if str(path) == "-" or not stream.seekable():
                pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, stream)
            yield from _read_stream(stream, path.name, lambda name: (path.parent / name).open("rb"), reading)
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}). Check the path and its permissions.") from error


def _read_stream(stream: IO[bytes], name: str, opener: Opener, reading: Reading) -> Iterator[Dialogue]:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    head, suffix = stream.read(1024), Path(name).suffix.lower()
    stream.seek(0)
    for start, kind in _FOREIGN.items():
        require(not head.startswith(start), f"The file is {kind}. Save it as plain text, CSV or JSON Lines.")
    if head.startswith(b"PAR1\x15") or (suffix == ".parquet" and size):
        return read_parquet(stream, reading)
    if head.startswith(b"PK\x03\x04"):
        return _read_archive(stream, reading)
    if size > STREAM_BYTES and (suffix in JSON or _JSON_START.match(head.decode("ascii", "ignore"))):
        require(suffix != ".json" or size <= MAX_BYTES, TOO_LARGE)
        return read_json(stream_lines(stream, head, reading.encoding), reading)
    require(size <= MAX_BYTES, TOO_LARGE)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return read_workbook(stream, reading)
    text = decode(stream.read(), reading)
    if re.fullmatch(PIECE, posixpath.basename(name)) and _is_piece(name, text):
        return _read_pieces([name], opener, reading, {})
    return _read_text(text, name, lambda other: _text(opener, reading, _beside(name, other)), reading)


def _read_text(text: str, name: str, beside: Callable[[str], str | None], reading: Reading) -> Iterator[Dialogue]:
    head, suffix = text.lstrip()[:100_000], Path(name).suffix.lower()
    first = head.partition("\n")[0]
    require(head, "It is empty. Check that it is the right file and was saved in full.")
    if suffix in (".csv", ".tsv"):
        return read_csv(text, reading)
    if suffix in JSON or _JSON_START.match(head):
        return read_json(io.StringIO(text), reading)
    if suffix in (".vtt", ".srt", ".sbv") or is_captions(head):
        return read_captions(text, reading)
    if "__eou__" in first:
        return read_dailydialog(posixpath.basename(name), text, beside, reading)
    if MRDA_LINE.fullmatch(first):
        return read_mrda(text, reading)
    if MASTODON_LINE.fullmatch(first):
        return read_mastodon(text, reading)
    return (read_csv if not opens_chat(first) and has_header(text, reading.columns) else read_transcript)(text, reading)


def _read_archive(stream: IO[bytes], reading: Reading) -> Iterator[Dialogue]:
    with unpacking():
        archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if "word/document.xml" in names:
        return _read_text(word_text(archive), "", lambda name: None, reading)
    if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(names):
        check_size(archive, names)
        return read_workbook(without_gaps(archive) or stream, reading)
    check_size(archive, [name for name in names if name.lower().endswith(SUFFIXES)])
    names = sorted(name for name in names if not any(map(NO_DIALOGUES.match, name.split("/"))))
    chats = [name for name in names if re.fullmatch(r"[^/]*WhatsApp[^/]*\.txt", name)]
    if len(chats) == 1:  # Any other file is an attachment.
        reading.notes.passed["other file"] += len(names) - 1
        names = chats
    if len(set(name_splits(names))) > 1 and not export_files(names):
        raise InputError("The files in the archive are named for splits. Unpack it, and give the folder.")

    def opener(name: str) -> IO[bytes]:
        with unpacking():
            data = archive.read(name)
        zipped = data.startswith(b"PK\x03\x04") and not name.lower().endswith((".docx", ".xlsx", ".xlsm", ".ods"))
        require(not zipped, "It is an archive within an archive. Unpack the outer one.")
        return io.BytesIO(data)

    return _read_members(names, opener, reading)


def _read_members(names: Sequence[str], opener: Opener, reading: Reading) -> Iterator[Dialogue]:
    """Read the files of a folder or an archive. The pieces of one chat are read together."""
    others = export_files(names)
    users: dict[str, Any] = {}
    wanted = [name for name in names if name not in others and name.lower().endswith(SUFFIXES)]
    require(wanted, f"It holds no dialogue files. Their names end in {', '.join(SUFFIXES)}.")
    reading.notes.passed["other file"] += len(names) - len(wanted)
    chats = defaultdict(list)
    for name in wanted:
        folder, base = posixpath.split(name)
        with at(name):
            piece = re.fullmatch(PIECE, base) and _is_piece(name, _text(opener, reading, name) or "")
        chats[f"{folder}/" if piece else name].append(name)
    for name, files in chats.items():
        if name.endswith("/"):
            yield from _read_pieces(files, opener, reading, users)
            continue
        with at(name), opener(name) as stream:
            for number, dialogue in enumerate(_read_stream(stream, name, opener, reading)):
                if len(chats) > 1:
                    dialogue["id"] = f"{name}:{dialogue.get('id', number)}"
                yield dialogue


def _is_piece(name: str, text: str) -> bool:
    return '"timestamp_ms"' in text if "message_" in posixpath.basename(name) else bool(re.search(r'"ts": ?"\d', text))


def _read_pieces(names: list[str], opener: Opener, reading: Reading, users: dict[str, Any]) -> Iterator[Dialogue]:
    """Read a Slack channel's days or a Messenger chat's parts. `users` keeps each list of users that has been read."""

    def load(name: str) -> Any:
        with at(name):
            return parse_json(_text(opener, reading, name) or "null", 1)

    pieces, folder = list(map(load, names)), posixpath.dirname(names[0])
    if (root := _beside(names[0], "..")) not in users:
        users[root] = load(_beside(names[0], "../users.json")) or load(_beside(names[0], "../org_users.json"))
    messages = [message for piece in pieces for message in find({"days": piece}, "days.messages|days")]
    chat = {"id": posixpath.basename(folder), "messages": messages, "users": users[root]}
    with at(folder or names[0]):
        yield from read_document(chat, reading)


def _beside(name: str, other: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), other))


def _text(opener: Opener, reading: Reading, name: str) -> str | None:
    with suppress(FileNotFoundError, KeyError), opener(name) as stream:
        require(stream.seek(0, os.SEEK_END) <= MAX_BYTES, TOO_LARGE)
        stream.seek(0)
        return decode(stream.read(), reading)
    return None
