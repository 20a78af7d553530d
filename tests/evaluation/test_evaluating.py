import pytest
from sklearn.metrics import f1_score

import turntag
from tests import tiny


@pytest.fixture(scope="module")
def tagger(build):
    return turntag.DialogueTaggingPipeline(tiny.scramble(build(act_labels=[act.title() for act in tiny.ACTS])))


@pytest.mark.parametrize("context", ["full", "past"])
def test_the_scores_are_those_of_the_taggers_labels_and_the_input_is_untouched(tagger, context):
    dialogues = tiny.dialogues(20)
    scores = turntag.evaluate(tagger, dialogues, context=context)
    assert dialogues == tiny.dialogues(20)
    for task in ("act", "sentiment"):
        gold, guessed = (
            [t[task].lower() for d in ds for t in d] for ds in (dialogues, tagger(dialogues, context=context))
        )
        assert scores[task]["f1"] == pytest.approx(f1_score(gold, guessed, average="macro"))


def test_any_source_gives_the_same_scores_and_a_corpus_has_its_own_protocol(tagger, tmp_path):
    dialogues, folder = tiny.dialogues(8), tmp_path / "mastodon"
    folder.mkdir()
    tiny.write_dialogues(folder / "train.jsonl", tiny.dialogues(3, seed=1))
    path = tiny.write_dialogues(folder / "test.jsonl", dialogues)
    macro, mastodon = (turntag.evaluate(tagger, dialogues, protocol=name) for name in ("macro", "mastodon"))
    for source in (path, iter(dialogues), turntag.load_dialogues(folder), turntag.load_dialogues(path)):
        assert turntag.evaluate(tagger, source) == macro
    assert turntag.evaluate(tagger, folder) == mastodon != macro
    assert turntag.evaluate(tagger, dialogues, tasks="act") == {"act": macro["act"]}


@pytest.mark.parametrize(
    ("turn", "options", "message"),
    [
        ({}, {}, "no act or sentiment labels"),
        ({"act": "question"}, {"tasks": ["sentiment"]}, "no sentiment labels"),
        ({"act": "question", "act_score": 0.9}, {}, "no act or sentiment labels"),
        ({"act": "rant"}, {}, "turn 0: the model lacks the act 'rant'"),
        ({"act": "question | request"}, {}, "only coarse labels"),
        ({"act": "question"}, {"protocol": "micro"}, "Unknown protocol"),
        ({"act": "question"}, {"tasks": "topic"}, "no task 'topic'"),
    ],
)
def test_what_cannot_be_scored_is_refused(tagger, turn, options, message):
    with pytest.raises(turntag.InputError, match=message):
        turntag.evaluate(tagger, [[{"text": "tea", **turn}]], **options)
