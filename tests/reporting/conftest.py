import pytest


@pytest.fixture
def polarity():
    return {"joy": 1, "anger": -1}


@pytest.fixture
def dialogues():
    """Three dialogues, of which the last ends badly, with three wrong acts among their gold labels."""
    fields = ("speaker", "text", "act", "act_score", "gold_act", "sentiment", "sentiment_score")
    rows = {
        "thanks": [
            ("Ana", "Is it ready?", "question", 0.9, "question", "neutral", 0.9),
            ("Bo", "Yes, it costs $5 (net).", "inform", 0.55, "inform", "neutral", 0.9),
            ("Ana", "Lovely!", "inform", 0.7, "thank", "joy", 0.8),
        ],
        "plain": [
            (None, "Hello", "inform", 0.9, None, "neutral", 0.9),
            (None, "Hi", "inform", 0.9, None, "neutral", 0.4),
        ],
        "refund": [
            ("Cy", "Where is my refund?", "question", 0.8, "directive", "neutral", 0.7),
            ("Bo", "It is not READY.", "inform", 0.9, "inform", "neutral", 0.9),
            ("Cy", "That is a disgrace.", "inform", 0.9, "inform", "anger", 0.9),
            ("Bo", "Have a nice day!", "inform", 0.99, "thank", "joy", 0.6),
        ],
    }
    return [
        {"id": name, "turns": [{"turn": at, **dict(zip(fields, row, strict=True))} for at, row in enumerate(turns)]}
        for name, turns in rows.items()
    ]
