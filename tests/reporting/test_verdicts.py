import pytest

from turntag.reporting import summarize_dialogues
from turntag.reporting.verdicts import REASONS

SIGNS = {"+": 1, "-": -1}
QUIET = dict.fromkeys(["risk", "customer", "deciding", *REASONS.keys() - {"upset"}], 0.0)


def turn(speaker, sentiment=".", act="statement", role=None, **signals):
    labels = {"act": act, "act_score": 0.9, "sentiment": sentiment, "sentiment_score": 0.99}
    return {"speaker": speaker, "role": role, "text": "", **labels} | ({"signals": QUIET | signals} if signals else {})


def judged(*turns, **options):
    return summarize_dialogues([turns], SIGNS, **options)[0]


@pytest.mark.parametrize(
    ("speakers", "customer"),
    [
        (["Agent", "CUSTOMER"], "CUSTOMER"),
        (["user", "assistant"], "user"),
        (["Customer Support", "Ana"], "Ana"),
        (["ShopBot", "Ana", "agent_7"], "Ana"),
        (["Ben", "Kunde", "Cy"], "Kunde"),
        (["客服", "客户"], "客户"),
        (["Customer"], "Customer"),
        (["User 1", "User 2"], None),
        (["Ana", "Abbot"], None),
        (["Ana", "Ben", "Cy"], None),
        (["Ana", "Ben", "Cy", "Notes bot"], None),
    ],
)
def test_the_customer_is_found_by_role_names(speakers, customer):
    row = judged(*map(turn, speakers))
    assert (row["customer"], row["customer_basis"]) == (customer, "role" if customer else "everyone")


@pytest.mark.parametrize(
    ("turns", "given", "expected"),
    [
        ([turn("Ana", role="agent"), turn("Ben", role="end-user")], None, ("Ben", "role")),
        ([turn("Ana", customer=0.2), turn("Ben", customer=0.9)], None, ("Ben", "inferred")),
        ([turn(None, customer=0.9), turn(None, customer=0.1)], None, ("Speaker 1", "inferred")),
        ([turn("Ana", customer=0.5), turn("Ben", customer=0.55)], None, (None, "everyone")),
        ([turn("Ana", act="apology"), turn("Ben")], None, ("Ben", "inferred")),
        ([turn("Customer"), turn("Ben")], " BEN", ("Ben", "given")),
        ([turn("Ana"), turn("Ben"), turn("Cy")], ["cy", "ana"], ("Ana, Cy", "given")),
        ([turn("Customer"), turn("Ben")], "Ana", ("Customer", "role")),
        ([turn("Customer"), turn("Ben")], "everyone", (None, "everyone")),
        ([turn("Ana"), {"speaker": "Agent", "text": "", "tagged": False}], None, ("Ana", "role")),
        ([turn("Agent"), {"speaker": "Customer", "text": "", "tagged": False}], None, (None, None)),
        ([turn("Ana", customer=0.9), {"speaker": "Ben", "text": "", "tagged": False}], None, ("Ana", "inferred")),
        ([turn("Ana", customer=0.1), {"speaker": "Ben", "text": "", "tagged": False}], None, (None, None)),
    ],
)
def test_the_customer_is_given_or_inferred(turns, given, expected):
    row = judged(*turns, customer=given)
    assert (row["customer"], row["customer_basis"]) == expected


def test_an_agents_apology_or_cheer_changes_nothing():
    pleased = judged(turn("Customer"), turn("Agent"), turn("Customer", "+"), turn("Agent", "-"))
    angry = judged(turn("Customer", "-"), turn("Customer", "-"), *[turn("Agent")] * 3, turn("Agent", "+"))
    assert (pleased["outcome"], pleased["deciding_turn"], pleased["reasons"]) == ("ends well", 2, "")
    assert (angry["outcome"], angry["deciding_turn"], angry["reasons"]) == ("ends badly", 1, "is upset (turn 0)")
    assert pleased["risk"] < 0.25 and angry["risk"] > 0.75


def test_signals_give_the_risk_the_deciding_turn_and_reasons_on_their_own_sides():
    row = judged(
        turn("Customer", risk=1, refused=1),
        turn("Agent", risk=0.9, refused=0.99, deciding=1, asks_for_person=1),
        turn("Customer", risk=0.8, asks_for_person=0.99, deciding=0.5),
        turn("Customer", risk=0.9),
    )
    assert (row["outcome"], row["deciding_turn"]) == ("ends badly", 2)
    assert row["risk"] == pytest.approx((0.85 + 0.5) / 2, abs=1e-4)
    assert row["reasons"] == "is refused (turn 1); asks for a person (turn 2)"


@pytest.mark.parametrize(("score", "reasons"), [(0.85, ""), (0.95, "is upset (turn 0)")])
def test_only_a_clearly_negative_turn_is_a_reason(score, reasons):
    assert judged(turn("Customer", "-") | {"sentiment_score": score})["reasons"] == reasons


def test_a_hint_of_annoyance_raises_the_risk():
    hinting = turn("Customer", risk=0.2) | {"sentiment_probabilities": {".": 0.5, "-": 0.45, "+": 0.05}}
    assert judged(hinting)["risk"] == pytest.approx((0.2 + 0.7) / 2)


def test_a_meeting_is_judged_by_everyones_tone_and_not_by_signals():
    said = [("Ana", "+"), ("Ben", "."), ("Cy", "-"), ("Ana", ".")]
    assert judged(*(turn(*each, risk=0, refused=1) for each in said)) == judged(*(turn(*each) for each in said))
    assert judged(*(turn(*each) for each in said))["outcome"] == "ends badly"


def test_a_dialogue_that_was_not_understood_is_not_ranked_and_its_guesses_do_not_count():
    unknown = turn("Customer", "-") | {"understood": False}
    rows = summarize_dialogues([[unknown, turn("Agent")], [*[turn("Customer", "+")] * 19, unknown]], SIGNS)
    assert [(row["dialogue_id"], row["rank"], row["outcome"]) for row in rows] == [
        ("1", 1, "ends well"),
        ("0", None, None),
    ]
    assert [row["not_understood"] for row in rows] == [1, 1]
    assert list(rows[0]) == list(rows[1]) and "sentiment_-" not in rows[0]
    assert judged(unknown).items() >= {"risk": None, "tone": None, "not_understood": 1}.items()
