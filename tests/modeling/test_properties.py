"""The seven properties, for every encoder under every head."""

import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import AutoModel, AutoProcessor, pipeline

import turntag
from tests import tiny

HEADS = ["bcdcn", "darer", "linear"]
ENCODERS = ["bilstm", *tiny.FAMILIES, *(f"{family}/diabert" for family in tiny.FAMILIES)]
MAIN_ENCODERS = ["bilstm", "bert", "xlnet", "roberta/diabert"]
LONG_TURN = " ".join(tiny.WORDS * 80)


def tagger_of(model):
    tagger = pipeline("dialogue-tagging", model=model, probabilities=True)
    return lambda dialogue, **options: tiny.probabilities(tagger(dialogue, **options)), tagger


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("head", HEADS)
def test_1_a_result_is_its_own(build, head, encoder):
    alone, tagger = tagger_of(build(head, encoder))
    dialogues = [*tiny.dialogues(4), [], [{"text": ""}, {"text": LONG_TURN}], *tiny.dialogues(1, longest=40)]
    expected = [alone(dialogue) for dialogue in dialogues]
    assert_close(list(map(tiny.probabilities, tagger(dialogues))), expected, atol=1e-5, rtol=0)
    backwards = tagger(dialogues[::-1], batch_size=3)[::-1]
    assert_close(list(map(tiny.probabilities, backwards)), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("head", HEADS)
def test_1_holds_for_any_text(build, head):
    alone, tagger = tagger_of(build(head))
    turn = st.fixed_dictionaries({"text": st.text(), "speaker": st.sampled_from([None, "a", "b", "c"])})

    @given(st.lists(st.lists(turn, max_size=5), min_size=1, max_size=4))
    def check(dialogues):
        for dialogue, tagged in zip(dialogues, tagger(dialogues), strict=True):
            assert [turn["text"] for turn in tagged] == [turn["text"] for turn in dialogue]
            assert_close(tiny.probabilities(tagged), alone(dialogue), atol=1e-5, rtol=0)

    check()


@pytest.mark.parametrize("encoder", ENCODERS)
def test_2_nothing_is_dropped(build, encoder):
    probabilities, tagger = tagger_of(build("linear", encoder))
    for good, bad in [(f"{LONG_TURN} good", f"{LONG_TURN} bad"), (f"good {LONG_TURN}", f"bad {LONG_TURN}")]:
        assert (probabilities([good]) - probabilities([bad])).abs().max() > 1e-6
    texts = [f"tea {number}" for number in range(300)]
    assert [(turn["turn"], turn["text"]) for turn in tagger(texts)] == list(enumerate(texts))


class Work(TorchDispatchMode):
    """Counts the numbers that all operations produce."""

    numbers = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        if not operation.is_view and not operation._schema.is_mutable:
            tensors = [leaf for leaf in tree_leaves(result) if isinstance(leaf, torch.Tensor)]
            self.numbers += sum(tensor.numel() for tensor in tensors if tensor.dtype != torch.uint8)  # Not workspaces.
        return result


def work(model, dialogue):
    inputs = model.processor(dialogue)
    with torch.no_grad(), Work() as counter:
        model(**inputs)
    return counter.numbers


@pytest.mark.parametrize("encoder", MAIN_ENCODERS)
@pytest.mark.parametrize("head", ["bcdcn", "darer"])
def test_3_cost_is_linear(build, head, encoder):
    model = build(head, encoder)
    meetings = [[{"text": "good tea", "speaker": str(i % (n // 4))} for i in range(n)] for n in (400, 1600)]
    speeches = [[LONG_TURN * repeats] for repeats in (2, 8)]
    for small, large in (meetings, speeches):
        assert work(model, large) < 6 * work(model, small)  # Four times the input: 16 if quadratic.


@pytest.mark.parametrize("head", HEADS)
def test_3_forward_has_no_loop_over_dialogues_or_turns(build, head):
    model = build(head)

    def lines_run(count):
        inputs, events = model.processor(tiny.dialogues(count)), []

        def trace(frame, event, argument):
            events.append(event)
            return trace

        outer = sys.gettrace()
        sys.settrace(trace)
        model(**inputs)
        sys.settrace(outer)
        return len(events)

    assert lines_run(150) < 1.2 * lines_run(15)


@pytest.mark.parametrize("encoder", ["bilstm", "roberta"])
def test_4_use_matches_training(build, encoder, tmp_path):
    build("darer", encoder, normalize=True).save_pretrained(tmp_path)
    probabilities, tagger = tagger_of(str(tmp_path))
    typed = ["Good TEA!", "@ana, it’s here: https://example.org/a?b=1."]
    assert_close(probabilities(typed), probabilities(["good tea !", "<mention> , it ' s here : <url> ."]))
    assert tagger.model.config.labels == {"act": list(tiny.ACTS), "sentiment": list(tiny.SENTIMENTS)}


def test_4_a_cased_model_keeps_its_case(build, tmp_path):
    build("darer", "roberta", normalize=False).save_pretrained(tmp_path)
    probabilities, _ = tagger_of(str(tmp_path))
    assert not torch.allclose(probabilities(["GOOD"]), probabilities(["good"]))


@pytest.mark.parametrize("encoder", ENCODERS[1:])
def test_5_text_is_text(build, encoder):
    processor = build("linear", encoder).processor
    tokenizer = processor.tokenizer
    controls = torch.tensor([index for index in tokenizer.all_special_ids if index != tokenizer.unk_token_id])
    for token in tokenizer.all_special_tokens:
        ids = processor([f"a{token} {token}"])["input_ids"]
        assert torch.isin(ids, controls).sum() == 2
        assert len(ids) > 5 or token == tokenizer.unk_token


@pytest.mark.parametrize("head", HEADS)
def test_6_speakers_are_any_in_number_and_their_names_do_not_matter(build, head):
    probabilities, _ = tagger_of(build(head))
    texts = [turn["text"] for turns in tiny.dialogues(30) for turn in turns]

    def spoken_by(name):
        return probabilities([{"text": text, "speaker": name(i)} for i, text in enumerate(texts)])

    assert_close(spoken_by(lambda i: f"a{i % 40}"), spoken_by(lambda i: f"z{99 - i % 40}"))
    assert_close(spoken_by(lambda i: None), spoken_by(lambda i: "BA"[i % 2]))
    assert torch.allclose(spoken_by(lambda i: "A"), spoken_by(lambda i: None)) == (head != "darer")


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("head", HEADS)
def test_7_a_saved_folder_is_self_contained(build, head, encoder, encoders, tmp_path):
    model, dialogues = build(head, encoder), tiny.dialogues(3)
    model.save_pretrained(tmp_path)
    assert {file.suffix for file in tmp_path.iterdir()} == {".safetensors", ".json", ".md"}
    for file in [*tmp_path.glob("*.json"), tmp_path / "README.md"]:
        assert "auto_map" not in file.read_text()
        assert not any(folder in file.read_text() for folder in encoders.values())
    loaded, processor = AutoModel.from_pretrained(tmp_path), AutoProcessor.from_pretrained(tmp_path)
    assert type(loaded) is type(model)
    assert isinstance(processor, turntag.DialogueProcessor)
    assert_close(dict(loaded(**processor(dialogues))), dict(model(**model.processor(dialogues))))
