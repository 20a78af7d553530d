import pytest
from hypothesis import given
from hypothesis import strategies as st

from turntag import InputError
from turntag.teaching import lesson
from turntag.teaching.lesson import read_lesson


def dialogue(*labels, **fields):
    return [[{"text": f"turn {at}", "topic": label, **fields} for at, label in enumerate(labels)]]


@pytest.mark.parametrize("task", ["act", "Sentiment", "text", "turn", "emotion", "dialogue_id", "x_score", "gold_x"])
def test_a_fields_name_is_refused(task):
    with pytest.raises(InputError, match="is the name of a field"):
        read_lesson(task, dialogue("a", "b"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "nothing to teach from"),
        (dialogue(None, " ", "NA"), "column 'topic' is empty"),
        ([[{"text": "a", "subject": "b"}]], "no column 'topic'. Its other columns are 'subject'"),
        (dialogue("a", "b", topic_score=0.9), "taken for predictions"),
        (dialogue("a", "A"), "only the label 'a'"),
        (dialogue("none", "none"), "no label but none"),
        (dialogue("a", "a|b"), r"turn 1 has the labels \['a', 'b'\]. Keep one, or use --multiple"),
        (dialogue(*map(str, range(501))), "over the limit"),
    ],
)
def test_data_that_cannot_teach_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read_lesson("topic", data)


def test_another_separator_is_refused():
    with pytest.raises(InputError, match=r"Write them as 'a\|b'"):
        read_lesson("topic", dialogue("a", "a; b"), multiple=True)


def test_gold_beside_predictions_is_read_and_a_lone_example_is_named(caplog):
    data = [[{"text": "a", "topic": "x", "topic_score": 1, "Gold Topic": label} for label in ("A", "a", "b", None)]]
    assert read_lesson("topic", data).labels == ["a", "b"]
    assert "Only one example has the label 'b'." in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no labels"),
        ("a: b\nc: [d?, e]", "labels.yaml, line 2: It is not valid YAML"),
        ("a: b\na: c", "'a' stands twice"),
        ("a: b\nA: c", "stands twice"),
        ("a|b: c", "cannot name a label"),
        ("a: {example: [b]}", "Did you mean 'examples'"),
        ("a:\n- note: b", "in quotes"),
    ],
)
def test_a_bad_yaml_file_is_refused(tmp_path, text, message):
    (tmp_path / "labels.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lesson("topic", labels=tmp_path / "labels.yaml")


def test_yaml_values_stay_text(tmp_path):
    (tmp_path / "labels.yaml").write_text("no: [no, 007]\nlate_order:\n")
    read = read_lesson("topic", labels=tmp_path / "labels.yaml")
    assert read.labels == ["late_order", "no", "none"]
    assert [rows[0].turn["text"] for rows in read.excerpts[:3]] == ["no", "007", "late order"]


@given(st.lists(st.sampled_from([None] * 8 + ["a", "b"]), max_size=60), st.integers(0, 600))
def test_each_labelled_turn_is_read_after_the_turn_before_it_and_the_rest_is_bounded(labels, budget):
    labels = [*labels, "a", "b"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lesson, "_CHARACTERS", budget)
        excerpts = read_lesson("topic", dialogue(*labels)).excerpts
    numbers = [[int(row.turn["text"][5:]) for row in rows] for rows in excerpts]
    assert all(own == list(range(own[0], own[-1] + 1)) for own in numbers)
    assert all(
        rows[0].kind == "context" and not rows[0].labels for rows, own in zip(excerpts, numbers, strict=True) if own[0]
    )
    assert [row.labels[0] for rows in excerpts for row in rows if row.labels] == list(filter(None, labels))
    assert sum(map(len, numbers)) <= max(2 * sum(map(bool, labels)), budget // 16)
