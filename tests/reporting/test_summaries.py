import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turntag.errors import InputError
from turntag.reporting import render_report, summarize_dialogues, summarize_speakers

SIGNS = {"+": 1, "-": -1}


def sketch(sentiments, score=1.0):
    """A dialogue between two unnamed speakers, a character for each turn's sentiment."""
    return [{"speaker": None, "text": "", "sentiment": each, "sentiment_score": score} for each in sentiments]


def test_a_dialogues_row(dialogues, polarity):
    rows = summarize_dialogues(dialogues, polarity)
    assert [row["dialogue_id"] for row in rows] == ["refund", "plain", "thanks"]
    assert rows[0] == {
        "dialogue_id": "refund",
        "rank": 1,
        "risk": 0.75,
        "customer": None,
        "customer_basis": "everyone",
        "deciding_turn": 2,
        "deciding_text": "That is a disgrace.",
        "reasons": "is upset (turn 2)",
        "not_understood": 0,
        "outcome": "ends badly",
        "ending": -0.9,
        "first_half": 0,
        "second_half": -0.15,
        "turns": 4,
        "speakers": 2,
        "tone": -0.075,
        "negative_share": 0.25,
        "positive_share": 0.25,
        "act_inform": 3,
        "act_question": 1,
        "sentiment_anger": 1,
        "sentiment_joy": 1,
        "sentiment_neutral": 2,
    }


def test_a_speakers_row(dialogues, polarity):
    rows = summarize_speakers(dialogues, polarity)
    assert [row["speaker"] for row in rows] == ["Bo", None, "Ana", "Cy"]
    assert rows[0] == {
        "speaker": "Bo",
        "dialogues": 2,
        "turns": 3,
        "not_understood": 0,
        "tone": 0.2,
        "negative_share": 0,
        "positive_share": 0.3333,
        "act_inform": 3,
        "act_question": 0,
        "sentiment_anger": 0,
        "sentiment_joy": 1,
        "sentiment_neutral": 2,
    }


@pytest.mark.parametrize(
    ("sentiments", "outcome"),
    [
        ("-", "ends badly"),
        ("-+", "ends badly"),
        ("....-+.+", "ends badly"),  # The other speaker's cheer hides nothing.
        ("++....--....", "turns sour"),
        ("-...", "ends neutral"),
        ("", "ends neutral"),
        ("-.-.-.+.", "recovers"),  # The angry speaker's own last word counts.
        ("..++", "ends well"),
    ],
)
def test_outcomes(sentiments, outcome):
    rows = summarize_dialogues([sketch(sentiments), sketch(".")], SIGNS)
    assert {row["dialogue_id"]: row["outcome"] for row in rows}["0"] == outcome


def test_lasting_and_confident_anger_ranks_first():
    worst_first = [sketch("..------"), sketch("-"), sketch("-", 0.5), sketch("......--...."), sketch("."), sketch("+")]
    rows = summarize_dialogues(reversed(worst_first), SIGNS)
    assert [row["dialogue_id"] for row in rows] == list("543210")


@pytest.mark.parametrize("unknown", [None, {}])
def test_unknown_polarity_gives_the_mix_and_no_ranking(dialogues, unknown):
    rows = summarize_dialogues(dialogues, unknown)
    assert [row["dialogue_id"] for row in rows] == ["thanks", "plain", "refund"]
    assert rows[2]["sentiment_anger"] == 1
    assert not {"rank", "outcome", "tone"} & {*rows[0], *summarize_speakers(dialogues, unknown)[0]}


def test_an_act_model_has_no_sentiment_columns():
    turns = [{"speaker": 7, "text": "Hi", "act": "greet", "act_score": 1.0}]
    counts = {"turns": 1, "not_understood": 0, "act_greet": 1}
    assert summarize_dialogues(turns, SIGNS) == [{"dialogue_id": "0", "speakers": 1, **counts}]
    assert summarize_speakers(turns, SIGNS) == [{"speaker": "7", "dialogues": 1, **counts}]


def test_a_taught_task_gets_columns_with_one_label_or_several():
    one, several = {"topic": "bill", "topic_score": 0.9}, {"tags": ["a", "b"], "tags_score": [0.9, 0.8]}
    turns = [turn | one | several for turn in sketch("+.")]
    turns[1] |= {"tags": [], "tags_score": []}
    assert summarize_dialogues([turns])[0].items() >= {"topic_bill": 2, "tags_a": 1, "tags_b": 1}.items()


turns = st.fixed_dictionaries(
    {
        "speaker": st.sampled_from([None, "", "Ana", "Bo", "Agent", "Customer"]),
        "sentiment": st.sampled_from("+-."),
        "sentiment_score": st.floats(0.3, 1),
    }
)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.lists(turns, max_size=9), min_size=1, max_size=5).filter(any))
def test_every_turn_is_counted_once_and_a_row_is_its_dialogues_own(dialogues):
    rows = summarize_dialogues(dialogues, SIGNS)
    for table in (rows, summarize_speakers(dialogues, SIGNS)):
        assert len({tuple(row) for row in table}) == 1
        assert sum(row["turns"] for row in table) == sum(map(len, dialogues))
        assert all(row["turns"] == sum(row.get(f"sentiment_{label}", 0) for label in "+-.") for row in table)
    assert [row["rank"] for row in rows] == list(range(1, len(dialogues) + 1))
    risks = [row["risk"] for row in rows]
    assert risks[0] <= 1 and risks == sorted(risks, reverse=True) and risks[-1] >= 0
    for row in rows:
        (alone,) = summarize_dialogues([dialogues[int(row["dialogue_id"])]], SIGNS)
        assert {**alone, "rank": row["rank"], "dialogue_id": row["dialogue_id"]}.items() <= row.items()


@pytest.mark.parametrize("function", [summarize_dialogues, summarize_speakers, render_report])
def test_gold_labels_do_not_pass_for_predictions(function):
    with pytest.raises(InputError, match="not a list of tagged turns"):
        function([{"turns": [{"text": "Hi", "sentiment": "joy"}]}])
