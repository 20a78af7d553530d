import csv
import io
import json
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from turntag.data import as_turns, load_dialogues, read_dialogues, write_rows, write_tagged
from turntag.data.readers.decoding import decode
from turntag.data.readers.reading import Notes, Reading
from turntag.errors import InputError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=HealthCheck)

KEYS = (
    "turns messages dialog segments text content role from value speaker act id chat_id turn time date reply_to start"
    " input output type ts mapping chunks timestamp results items attributes spanId response parts comments"
)
PIECES = [
    *KEYS.split(),
    *(
        "WEBVTT",
        "00:01.000 --> 00:02.000",
        "<v A>",
        "Ana: ",
        "10:30",
        "1/2/2024",
        "1/2/24, 10:30 - ",
        "Ana  0:03",
        "<a> ",
        "\u200e",
        "__eou__",
        "0 +_I ",
        "|S|s|s",
    ),
    *("\n", "\n\n", "\r", "\t", " ", '"', ",", ";", ":", "[", "]", "{", "}", "-", "1", "²", "é", "\x1b"),
]
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*PIECES, "", "\ud800"])
keys = st.sampled_from(KEYS.split())
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4))
turns = st.lists(st.builds(dict.__or__, st.just({"text": "Hi"}), st.dictionaries(keys, scalars | values, max_size=3)))
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), min_size=1)


def ends_well(path, format="jsonl"):
    """Reading and writing give a result or one of our own errors."""
    with suppress(InputError):
        results = (
            (dialogue, [{"turn": 0, "speaker": turn["speaker"], "text": turn["text"]} for turn in dialogue["turns"]])
            for dialogue in read_dialogues(path)
        )
        write_tagged(results, path.with_name("output"), format)


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join).map(str.encode) | st.binary())
def test_any_file_ends_well(save, content):
    for suffix in ("txt", "csv", "jsonl", "vtt"):
        ends_well(save(f"input.{suffix}", content))


@seeded
@given(values | turns, st.sampled_from(["table", "jsonl", "csv", "xlsx", "parquet"]))
def test_any_value_ends_well(save, value, format):
    ends_well(save("input.json", json.dumps(value)), format)
    with suppress(InputError):
        as_turns(value)
    with suppress(InputError):
        load_dialogues([{"turns": value}])


@seeded
@given(st.sampled_from(["xlsx", "parquet"]), st.integers(0, 10_000), st.integers(0, 255), st.booleans())
def test_any_damage_ends_well(tmp_path, format, place, byte, cut):
    write_rows([{"speaker": "A", "text": "Hi", "turn": 1}], path := tmp_path / f"input.{format}")
    data = bytearray(path.read_bytes())
    data[place % len(data)] = byte
    path.write_bytes(data[: place % len(data)] if cut else data)
    ends_well(path)


@seeded
@given(texts, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_misread(text, encoding):
    assert decode(text.encode(encoding), Reading((), None, Notes())) == text


@seeded
@given(
    st.lists(st.sampled_from(["café", "it’s", "€15", "“ok”", "…", "Größe", "¿Qué?", "!!!", "£3", "Ana:"]), min_size=1)
)
def test_other_text_is_never_guessed_at_in_silence(words):
    reading, data = Reading((), None, Notes()), " ".join(words).encode("cp1252")
    text = decode(data, reading)
    encoding, _, word = reading.notes.guess.partition(", as in ")
    assert text == data.decode(encoding or "ascii")
    assert word[1:-1] in text and bool(word) != data.isascii()


@seeded
@given(st.lists(st.tuples(st.integers(0, 2), texts), min_size=1), st.sampled_from(",;\t"), st.randoms())
def test_shuffled_rows_come_back_in_order(save, said, rows, delimiter, random):
    numbered = [(key, number, text) for number, (key, text) in enumerate(rows)]
    shuffled = random.sample(numbered, len(numbered))
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([("chat_id", "turn", "text"), *shuffled])
    expected = [[text for own, text in rows if own == key] for key in dict.fromkeys(row[0] for row in shuffled)]
    assert said(save("input.csv", file.getvalue())) == expected


@pytest.mark.parametrize("piece", [" ", "a", "1:", "<v ", "(", "'", '"', "A: b\n", "1/2/24, 9:00 - ", "\u200e<"])
def test_long_repeats_end_well(piece, save):
    body = piece * (50_000 // len(piece))
    files = {"a.txt": f"{body}x\n", "a.vtt": f"00:01.0 --> 00:02.0\nx{body}x", "a.csv": f"time,text\n{body}x,{body}x"}
    for name, content in files.items():
        ends_well(save(name, content), "csv")


def spoil(value, random, other):
    """Replace one part of a JSON value."""
    if not isinstance(value, dict | list) or not value or random.random() < 0.15:
        return other
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy = value.copy()
    copy[key] = spoil(value[key], random, other)
    return copy


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("exports").glob("*_*.json")), ids=lambda path: path.stem
)
def test_any_spoiled_export_ends_well(path):
    document, random = json.loads(path.read_bytes()), Random(0)
    for other in [None, 7, "x", True, [], {}, [[1]], {"a": {}}, [None, "x"], 1e400] * 8:
        with suppress(InputError):
            list(
                read_dialogues(
                    [spoil(document, random, other)]
                    if isinstance(document, dict)
                    else [*document[1:], spoil(document[0], random, other)]
                )
            )
