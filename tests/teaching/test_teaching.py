import json

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

import turntag
from tests import tiny
from turntag import InputError
from turntag.teaching import lesson
from turntag.teaching.discriminant import _precision, any_of, one_of


def chances(tagged):
    return torch.tensor(
        [[p for task in ("topic", "about") for p in t[f"{task}_probabilities"].values()] for t in tagged]
    )


@pytest.mark.parametrize("model", ["linear bilstm", "bcdcn bert/diabert", "darer xlm-roberta"])
def test_any_model_learns_a_task_and_keeps_its_own(build, topical, model):
    tagger, test = turntag.DialogueTaggingPipeline(build(*model.split())), topical(10, seed=1)
    before = tagger(test)
    taught = tagger.teach(topical(20, share=0.5), task="topic")
    assert turntag.evaluate(taught, test)["topic"]["f1"] > 0.9
    assert turntag.evaluate(taught, test, context="past")["topic"]["f1"] > 0.9
    assert [[{key: turn[key] for key in before[0][0]} for turn in turns] for turns in taught(test)] == before
    assert tagger(test) == before


def test_a_turn_may_have_any_number_of_labels(taught, topical):
    tagged = taught(["the is cat rain here", "the very here"])
    assert [sorted(turn["about"]) for turn in tagged] == [["pet", "weather"], []]
    assert 1 >= tagged[0]["about_score"][0] >= tagged[0]["about_score"][1] > 0.5
    test = [[{"text": "the is cat rain here", "about": ["pet", "drink"]}, {"text": "the very here", "about": []}]]
    scores = turntag.evaluate(taught, test)["about"]
    assert (scores["accuracy"], scores["f1"], scores["turns"]) == (0.5, pytest.approx(1 / 3), 2)


def test_a_label_may_depend_on_the_turn_before(tagger):
    words = [" ".join(pair) for pair in zip(tiny.WORDS * 3, tiny.WORDS[3:] * 5, strict=False)]
    data = [
        [{"text": words[at - shift]}, {"text": words[at], "move": "new" if shift else "repeat"}]
        for at in range(len(words))
        for shift in (0, 4)
    ]
    assert turntag.evaluate(tagger.teach(data[:32], task="move"), data[32:])["move"]["f1"] > 0.9


def test_a_saved_model_loads_to_the_same_labels_and_holds_no_text(tagger, taught, topical, tmp_path):
    secret = {"zebra": {"description": "Quokka sighting", "examples": ["my pin is 90417"]}}
    model = taught.teach([[{"text": "Wombat", "speaker": "Xiomara", "kind": "other"}]], task="kind", labels=secret)
    model.save_pretrained(tmp_path)
    test = topical(3)
    assert transformers.pipeline("dialogue-tagging", model=str(tmp_path))(test) == model(test)
    assert torch.allclose(*(chances(each(test[0], probabilities=True)) for each in (model, taught)), atol=1e-5)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir()).lower()
    assert not any(word in stored for word in (b"quokka", b"my pin", b"wombat", b"xiomara"))
    assert "**kind** (taught from a few examples): `other`, `zebra`, `none`" in (tmp_path / "README.md").read_text()
    assert json.loads((tmp_path / "config.json").read_text())["taught"]["topic"]["scores"]["pet"]["f1"] > 0.9


@settings(max_examples=5)
@given(
    st.lists(
        st.lists(st.sampled_from(["", "cat", "[SEP]", "tea " * 60, "rain is bad"]), min_size=1), min_size=1, max_size=3
    )
)
def test_a_result_is_its_dialogues_own_and_live_is_past(taught, dialogues):
    together, alone = taught(dialogues, probabilities=True)[-1], taught(dialogues[-1], probabilities=True)
    assert torch.allclose(chances(together), chances(alone), atol=1e-4)
    conversation, past = taught.start(probabilities=True), taught(dialogues, context="past", probabilities=True)[-1]
    assert torch.allclose(chances(map(conversation.add, dialogues[-1])), chances(past), atol=1e-4)


def test_int8_tags_taught_tasks_and_cannot_be_taught(taught, topical, tmp_path):
    taught.save_pretrained(tmp_path)
    small = turntag.load(tmp_path, int8=True)
    assert turntag.evaluate(small, topical(10, seed=1))["topic"]["f1"] > 0.9
    if type(small.model.encoder).__name__ == "Int8Encoder":
        with pytest.raises(InputError, match="without int8"):
            small.teach(topical(5), task="topic")


def test_teaching_a_task_again_replaces_it_alone(taught, caplog):
    again = taught.teach(task="topic", labels={"yes": ["good"], "no": ["bad"]}, allow_none=False)
    assert "replaces the task topic" in caplog.text
    (turn,) = again(["bad"])
    assert (turn["topic"], turn["about_score"]) == ("no", pytest.approx(taught(["bad"])[0]["about_score"]))
    assert taught.model.config.taught["topic"]["labels"] == ["drink", "pet", "weather"]


@pytest.mark.parametrize("way", ["with_labels", "trainer", "loop"])
def test_fine_tuning_drops_taught_tasks_aloud(tagger, topical, caplog, tmp_path, way):
    model = tagger.teach(topical(5), task="topic").model
    if way == "with_labels":
        model = model.with_labels(["a", "b"])
    elif way == "loop":
        model.train()(**model.processor(tiny.dialogues(2)))
    else:
        args = turntag.DialogueTrainingArguments(str(tmp_path / "run"), max_steps=1, dev_fraction=0)
        turntag.DialogueTrainer(model, args, train_dataset=tiny.dialogues(2)).train()
    assert "drops them: topic" in caplog.text
    model.save_pretrained(tmp_path)
    assert "topic" not in turntag.load(tmp_path)(["cat"])[0]
    assert "topic" not in tagger(["cat"])[0]


@pytest.mark.parametrize("multiple", [False, True])
def test_a_turn_that_fits_no_label_gets_none(tagger, multiple):
    labels = {"pet": ["cat", "the cat", "cat is here"], "drink": ["tea", "the tea", "tea is here"]}
    taught = tagger.teach(task="topic", labels=labels, multiple=multiple)
    given = [turn["topic"] for turn in taught(["the cat", "Could you spell that for me?"])]
    assert given == ([["pet"], []] if multiple else ["pet", "none"])
    background = [[row.turn for row in rows] for rows in lesson.read_lesson("topic", labels=labels).excerpts[6:]]
    alarms = [turn["topic"] not in ("none", []) for turns in taught(background) for turn in turns]
    assert sum(alarms) / len(alarms) == pytest.approx(taught.model.config.taught["topic"]["false_alarms"], abs=0.005)


def test_a_label_that_everyday_turns_have_is_still_given(tagger):
    labels = {"thanks": ["Thanks.", "Thank you.", "Thanks a lot!", "okay thanks"], "pet": ["cat", "the cat"]}
    taught = tagger.teach(task="topic", labels=labels)
    assert [taught([text])[0]["topic"] for text in labels["thanks"]] == ["thanks"] * 4


def test_a_description_alone_works(tagger):
    taught = tagger.teach(task="topic", labels={"pet": "the cat", "rain": None}, allow_none=False)
    assert [turn["topic"] for turn in taught(["the cat", "rain"])] == ["pet", "rain"]


def test_cross_validation_is_not_fooled_by_random_labels(tagger):
    data = [[turn | {"coin": "ab"[at % 2]}] for at, (turn, *_) in enumerate(tiny.dialogues(60))]
    taught = tagger.teach(data, task="coin")
    assert turntag.evaluate(taught, data, tasks="coin")["coin"]["f1"] > 0.7
    assert taught.model.config.taught["coin"]["scores"]["a"]["f1"] < 0.62


def test_any_of_is_one_of_two_for_each_label():
    torch.manual_seed(0)
    features, targets = torch.randn(30, 8), (torch.rand(30, 3) < 0.3).float()
    for scores, has in zip(any_of(features, targets)(features).T, targets.T, strict=True):
        assert torch.allclose(
            scores, one_of(features, torch.stack([1 - has, has], 1))(features).diff()[:, 0], atol=1e-4
        )


def test_both_ways_to_invert_the_scatter_agree():
    torch.manual_seed(0)
    residuals, means = torch.randn(10, 20), torch.randn(3, 20)
    padded = torch.cat([residuals, torch.zeros(15, 20)])
    assert torch.allclose(_precision(residuals)(means), _precision(padded)(means), atol=1e-4)
