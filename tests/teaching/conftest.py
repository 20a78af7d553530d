import random

import pytest

import turntag
from tests.cli.conftest import command  # noqa: F401

TOPICS = {"drink": "tea", "pet": "cat", "weather": "rain"}


def _topical(count, seed=0, share=1.0, most=1):
    """Dialogues in which a word gives away each of a turn's topics. A `share` of the turns has its labels."""
    chance = random.Random(seed)

    def turn():
        topics = chance.sample(list(TOPICS), chance.randint(most == 1, most))
        words = [*chance.choices(["the", "is", "was", "very"], k=2), *(TOPICS[topic] for topic in topics), "here"]
        label = "|".join(topics) or "none" if chance.random() < share else None
        return {"speaker": chance.choice(["Ana", "Ben"]), "text": " ".join(words), "topic": label}

    return [[turn() for _ in range(chance.randint(2, 6))] for _ in range(count)]


@pytest.fixture(scope="session")
def topical():
    return _topical


@pytest.fixture(scope="session")
def tagger(build):
    return turntag.DialogueTaggingPipeline(build("darer", "bert", signals=["repeats"]))


@pytest.fixture(scope="session")
def taught(tagger):
    """It has `topic`, and `about` with multiple labels."""
    several = tagger.teach(_topical(20, most=2), task="about", multiple=True, columns={"about": "topic"})
    return several.teach(_topical(20, share=0.4), task="topic")
