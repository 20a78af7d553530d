import pytest

from turntag.reporting import list_actions
from turntag.reporting.joining import with_input

ACTS = {
    "?": "open_question",
    "!": "answer",
    ".": "statement",
    "~": "acknowledgement",
    "+": "commitment",
    ">": "request",
}


def sketch(text):
    """A word for each turn: its speaker's letter and its act's mark."""
    return [{"speaker": word[0], "text": word, "act": ACTS[word[1]], "act_score": 0.9} for word in text.split()]


@pytest.mark.parametrize(
    ("text", "status", "reply"),
    [
        ("A? B!", "answered", 1),
        ("A? A. B~ A. C!", "answered", 4),
        ("A? " + "A. " * 20 + "B!", "answered", 21),
        ("A? A!", "no reply", None),
        ("A? B>", "replied", 1),
        ("A? B+", "replied", 1),
        ("A? B+ A~ B!", "answered", 3),
        ("A? B.", "no clear answer", 1),
        ("A? B? C!", "no clear answer", 1),
        ("A? B~ A? B!", "no clear answer", 1),
        ("A? B. C. B. C!", "no clear answer", 1),
    ],
)
def test_a_questions_reply(text, status, reply):
    first = list_actions([sketch(text)])[0]
    assert (first["status"], first["reply_turn"]) == (status, reply)


def test_an_answer_may_follow_a_question_within_one_turn():
    turns = [turn | {"turn": min(at, 1), "sentence": max(at - 1, 0)} for at, turn in enumerate(sketch("A? B? B!"))]
    assert [(row["sentence"], row["status"]) for row in list_actions([turns])] == [(0, "answered"), (0, "no reply")]


@pytest.mark.parametrize(
    ("time", "shown"),
    [(0.0, "0:00:00"), (3725.5, "1:02:05"), (1710400060, "2024-03-14 07:07:40 UTC"), ("9:10", "9:10")],
)
def test_an_action_has_its_time_and_a_reply_that_was_not_tagged(time, shown):
    turns = sketch("A? B.")
    dialogue = {"id": "call", "turns": turns, "extras": {"time": [time, None]}}
    assert list_actions([with_input(dialogue, [turns[0] | {"turn": 0}], [])]) == [
        {
            "dialogue_id": "call",
            "turn": 0,
            "time": shown,
            "speaker": "A",
            "kind": "question",
            "text": "A?",
            "score": 0.9,
        }
        | {"status": "replied", "reply_turn": 1, "reply_speaker": "B", "reply_text": "B."}
    ]
