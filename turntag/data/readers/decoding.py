"""Bytes to text."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from turntag.data.readers.reading import Reading, placed
from turntag.errors import InputError

MAX_BYTES = 1 << 30
TOO_LARGE = "It is over the limit of 1 GiB. Split it, or save it as JSON Lines with a dialogue a line."

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932", "gb18030"]
_REMEDY = "Save it as UTF-8, or name its encoding with --encoding."


def check_encoding(encoding: str | None) -> None:
    """Refuse an encoding that Python does not know."""
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Give one such as utf-8, cp1251 or shift_jis.") from None


def decode(data: bytes, reading: Reading) -> str:
    """Decode a file, with no byte-order mark and with `\\n` for each line break."""
    from chardet import detect

    encoding = reading.encoding or detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(encoding := encoding or "utf-8")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise placed(f"line {line}", f"The file is binary, cut off or not {encoding} text. {_REMEDY}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise placed(f"line {line}", f"A NUL byte shows that the file is binary or damaged. {_REMEDY}")
    if not reading.encoding and "utf" not in encoding.lower():
        word = re.search(r"[A-Za-z]{0,20}[^\0-\x7f][^\s,;\"]{0,20}", text)
        reading.notes.guess = f"{encoding}, as in {word[0]!r}" if word else reading.notes.guess
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def stream_lines(stream: IO[bytes], head: bytes, encoding: str | None) -> Iterator[str]:
    """Decode JSON that is too large to hold, a line at a time."""
    text, number = io.TextIOWrapper(stream, encoding or json.detect_encoding(head)), 0
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_BYTES), ""), 1):
            if len(line) == MAX_BYTES:
                raise placed(f"line {number}", TOO_LARGE)
            yield line
    except UnicodeError:
        raise placed(f"after line {number}", f"The file is cut off or not {text.encoding} text. {_REMEDY}") from None
