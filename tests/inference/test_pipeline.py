import itertools

import pandas as pd
import pytest
import torch
from torch.testing import assert_close
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

import turntag
from tests import tiny
from turntag import DialogueTaggingPipeline, InputError
from turntag.inference.past import HISTORY
from turntag.inference.pipeline import batched

FIELDS = ["turn", "speaker", "text", "act", "act_score", "sentiment", "sentiment_score"]


@pytest.fixture
def tagger(build):
    return DialogueTaggingPipeline(build())


def test_a_tagged_turn_has_the_public_fields(tagger):
    first, second = tagger([{"speaker": "Ana", "text": " Good TEA "}, "cat?"])
    assert list(first) == FIELDS
    assert (first["turn"], first["speaker"], first["text"]) == (0, "Ana", " Good TEA ")
    assert (second["turn"], second["speaker"]) == (1, None)
    (turn,) = tagger("tea", probabilities=True)
    assert turn["act_probabilities"][turn["act"]] == turn["act_score"] == max(turn["act_probabilities"].values())
    assert sum(turn["sentiment_probabilities"].values()) == pytest.approx(1)


def test_a_one_task_model_leaves_out_the_other_task(build):
    assert list(DialogueTaggingPipeline(build(sentiment_labels=[]))(["tea"])[0]) == FIELDS[:5]


def test_one_dialogue_is_told_from_many(tagger):
    one = tagger(["tea", "cat"])
    assert tagger({"turns": ["tea", "cat"]}) == tagger(iter(["tea", "cat"])) == one
    assert tagger([["tea", "cat"]]) == tagger(turntag.load_dialogues([["tea", "cat"]])) == [one]
    assert (tagger([]), tagger([[], []])) == ([], [[], []])
    messages = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "tea"}]
    assert [(turn["speaker"], turn["text"]) for turn in tagger(messages)] == [("user", "tea")]


@pytest.mark.parametrize("inputs", [None, 7, [7], [["a"], "b"], [{"speaker": "Ana"}], pd.DataFrame({"text": ["a"]})])
def test_what_is_not_a_dialogue_is_refused(tagger, inputs):
    with pytest.raises(InputError):
        tagger(inputs)


@pytest.mark.parametrize("options", [{"context": "future"}, {"probability": True}])
def test_a_wrong_option_is_refused(tagger, options):
    with pytest.raises(InputError):
        tagger(["tea"], **options)


def test_streaming_reads_no_further_than_a_batch(tagger):
    read = itertools.count()
    next(tagger.stream(["tea"] for _ in read))
    assert next(read) < 2000


def test_a_saved_pipeline_loads_without_remote_code(tagger, tmp_path):
    pipeline("dialogue-tagging", model=tagger.model).save_pretrained(tmp_path)
    assert (
        pipeline("dialogue-tagging", model=str(tmp_path))(["tea"]) == turntag.load(tmp_path)(["tea"]) == tagger(["tea"])
    )


@pytest.mark.parametrize("encoder", ["bilstm", "bert", "xlnet/diabert"])
@pytest.mark.parametrize("head", ["bcdcn", "darer", "linear"])
def test_past_context_and_live_tagging_see_only_the_last_turns(build, head, encoder):
    tagger = DialogueTaggingPipeline(build(head, encoder), probabilities=True)
    dialogue = [turn for turns in tiny.dialogues(7) for turn in turns]
    assert len(dialogue) > HISTORY + 2
    cut = [dialogue[max(0, end - HISTORY) : end] for end in range(1, len(dialogue) + 1)]
    expected = tiny.probabilities([turns[-1] for turns in tagger(cut)])
    _, past = tagger([dialogue[:3], dialogue], context="past")
    conversation = tagger.start(probabilities=True)
    live = [conversation.add(turn["text"], speaker=turn["speaker"]) for turn in dialogue]
    for tagged in (past, live):
        assert_close(tiny.probabilities(tagged), expected, atol=1e-5, rtol=0)
        assert [(turn["turn"], turn["speaker"]) for turn in tagged] == [
            (i, t["speaker"]) for i, t in enumerate(dialogue)
        ]


def test_a_live_conversation_reads_each_turn_once_and_alternates_unnamed_speakers(tagger):
    texts, reads = [f"tea {'cat ' * number}" for number in range(HISTORY + 5)], []
    expected = tagger(texts, context="past", probabilities=True)
    tagger.model.encoder.register_forward_hook(lambda module, inputs, vectors: reads.append(len(vectors)))
    conversation = tagger.start(probabilities=True)
    assert_close(tiny.probabilities([conversation.add(text) for text in texts]), tiny.probabilities(expected))
    assert reads == [1] * len(texts)


@pytest.mark.parametrize("context", ["full", "past"])
def test_another_language_scores_no_more_than_chance(build, context, caplog):
    tagger = DialogueTaggingPipeline(tiny.scramble(build(language="en")), context=context)
    english = ["I'll try again, and see https://example.org/de/hilfe", "ok lol", "great 😀\x00", "Oh, I'm sorry."]
    assert all(turn["act_score"] > 0.34 and "understood" not in turn for turn in tagger(english))
    for opening in [
        ["Hi, I’m Priya"],
        ["Hi José"],
        ["Hello Siobhan Kowalski"],
        ["Um, uh-huh.", "Mm-hmm.", "Uh, yeah."],
    ]:
        tagger(opening)
    assert not caplog.records
    french = ["Bonjour, ma commande n'est pas arrivée.", "Merci"]
    mixed = [*english, "Mi pedido no ha llegado todavía y estoy muy enfadado"]
    for turn in [*tagger(french), *tagger(["спасибо"]), tagger(mixed)[-1]]:
        assert turn["act_score"] == pytest.approx(1 / 3)
        assert turn["understood"] is False
    assert len(caplog.records) == 1


@pytest.mark.parametrize("encoder", ["bert", "bert/diabert"])
def test_every_way_to_tag_goes_through_forward(build, encoder):
    tagger = DialogueTaggingPipeline(build("darer", encoder))

    @tagger.model.register_forward_hook
    def prefer_requests(model, inputs, outputs):
        outputs.act_logits[..., 1] += 100

    turns = [*tagger(["tea", "cat"]), *tagger(["tea", "cat"], context="past"), tagger.start().add("tea")]
    assert {(turn["act"], turn["act_score"]) for turn in turns} == {("request", 1)}


def test_a_compiled_model_tags_and_trains(build):
    model, dialogues = build("darer", "bert", num_steps=1), tiny.dialogues(3)
    compiled, batch = torch.compile(model, backend="eager"), model.processor(dialogues)
    assert_close(*(torch.autograd.grad(m(**batch).loss, [*model.parameters()]) for m in (compiled, model)))
    assert_close(
        *(tiny.probabilities(DialogueTaggingPipeline(m)(dialogues[0], probabilities=True)) for m in (compiled, model))
    )


def test_a_key_datasets_items_are_separate_inputs(tagger):
    rows = [{"turns": ["tea", "cat"], "text": "good"}, {"turns": ["bad"], "text": "rain"}]
    assert tagger(KeyDataset(rows, "turns")) == tagger([["tea", "cat"], ["bad"]])
    assert tagger(KeyDataset(rows, "text")) == tagger([["good"], ["rain"]])


def test_forward_takes_return_dict_and_refuses_a_mistyped_label(build):
    model = build()
    batch = model.processor(tiny.dialogues(2))
    assert_close(model(**batch, return_dict=False), model(**batch, return_dict=True).to_tuple())
    with pytest.raises(InputError, match="act_label"):
        model(**batch, act_label=batch["act_labels"])


def test_one_long_dialogue_does_not_pad_many_short_ones():
    batches = list(batched([[0] * 500] + [[0]] * 500, budget=1000))
    assert sum(map(len, batches)) == 501
    assert max(len(batch) * len(batch[0]) for batch in batches) <= 32_000
