from collections import Counter

import pytest

from turntag.data import as_label, as_turn, as_turns, label_counts, schema, shared_dialogues, split_label
from turntag.errors import InputError


def test_turns_take_any_speaker_and_fold_labels():
    turn = as_turn({"speaker": 0, "text": " Hi \ud800", "act": " Greeting", "sentiment": float("nan")})
    assert turn == {"speaker": "0", "text": " Hi \ufffd", "act": "greeting", "sentiment": None}
    assert as_turn({"speaker": "Zoe\u0308", "text": "Hi"})["speaker"] == "Zoë"


def test_one_class_has_one_spelling():
    assert {as_label(value) for value in ("NA", "#N/A", "n/a", "NaN", "NULL", "<NA>", " | ", "")} == {None}
    assert {as_label(value) for value in (1, 1.0, "1.0", "1,00", "+1")} == {"1"}
    assert {as_label(value) for value in ("A | b", "a|b|", "a|b|a", "a|NA|b")} == {"a|b"}
    for label in ("na", "none", "no", "-1", "1.10", "0.5", "+", "%"):
        assert as_label(label) == label
    assert [split_label(label) for label in ("a | b", "a", None)] == [["a", "b"], ["a"], []]


def test_chat_messages_become_turns():
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url"}, {"type": "text", "text": "here"}]
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "name": "Ana", "content": parts},
        {"role": "assistant", "content": None},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "1"}]},
        {"role": "user", "content": [{"type": "tool_result"}]},
        {"from": "gpt", "value": "Nice."},
        {"speaker": "system", "text": "Still a turn."},
    ]
    turns = [(turn["speaker"], turn["text"]) for turn in as_turns({"messages": messages})]
    assert turns == [("Ana", "Look\nhere"), ("gpt", "Nice."), ("system", "Still a turn.")]


@pytest.mark.parametrize("dialogue", ["Hi", None, 3, {"text": "Hi"}, [None], [{"text": 3}], [["Hi"]], {"a", "b"}])
def test_other_values_are_refused(dialogue):
    with pytest.raises(InputError):
        as_turns(dialogue)


def test_limits(monkeypatch):
    assert len(as_turns(["Hi"] * 100_000 + ["x" * 2**20])) == 100_001
    with pytest.raises(InputError, match=r"Turn 1: .* over the limit"):
        as_turns(["Hi", "x" * (schema.MAX_CHARACTERS + 1)])
    monkeypatch.setattr(schema, "MAX_TURNS", 10)
    with pytest.raises(InputError, match="limit of 10 turns"):
        as_turns(iter(lambda: "Hi", None))


def test_shared_dialogues_ignore_case_and_punctuation_in_any_script():
    train = [["Hello , there !", "Hi"], ["Привет!"], ["😀"], ["कि"]]
    test = [["hello there"], ["ПРИВЕТ"], ["HELLO THERE", "hi."], ["Пока"], ["😡"], ["का"]]
    assert shared_dialogues(train, test) == [1, 2]


def test_label_counts():
    turns = [{"text": "a", "act": "Inform"}, {"text": "b", "act": "inform"}, "c"]
    assert label_counts([{"turns": turns}]) == {"act": Counter(inform=2), "sentiment": Counter()}
