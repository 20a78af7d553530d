import pytest
import torch
from torch.testing import assert_close
from transformers import AutoModel, AutoTokenizer

from tests import tiny
from turntag import DarerForDialogueTagging, DiaBertModel, InputError

TEXTS = ["good tea.", "the rain was very bad here!", "cat?", "is the tea here?"]


@pytest.mark.parametrize("pooling", ["cls", "mean"])
@pytest.mark.parametrize("attention", ["eager", None])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_a_turn_gets_the_vector_that_its_encoder_gives_it_alone(build, encoders, family, attention, pooling):
    model = build("linear", family, pooling=pooling)
    if attention:
        model.encoder.backbone.set_attn_implementation(attention)
    backbone, tokenizer = AutoModel.from_pretrained(encoders[family]), AutoTokenizer.from_pretrained(encoders[family])
    for text, vector in zip(TEXTS, model.encode(**model.processor(TEXTS)), strict=True):
        states = backbone(tokenizer(text, return_tensors="pt")["input_ids"])[0][0]
        expected = states.mean(0) if pooling == "mean" else states[-1 if family == "xlnet" else 0]
        assert_close(vector, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("pooling", ["cls", "mean"])
@pytest.mark.parametrize("family", ["bert", "roberta", "xlnet"])
def test_diabert_reads_the_dialogue_in_one_pass_with_alternating_segments(encoders, family, pooling, tmp_path):
    tiny.scramble(DiaBertModel.from_encoder(encoders[family], pooling=pooling)).save_pretrained(tmp_path)
    model, texts = AutoModel.from_pretrained(tmp_path), ["good", "bad tea", "cat?"]
    turns = model.processor.tokenizer(texts)["input_ids"]
    ids = torch.tensor([[token for turn in turns for token in turn]])
    segments = torch.tensor([[index % 2 for index, turn in enumerate(turns) for _ in turn]])
    states = model.encoder.backbone(ids, token_type_ids=segments)[0][0].split([len(turn) for turn in turns])
    expected = [rows.mean(0) if pooling == "mean" else rows[-1 if family == "xlnet" else 0] for rows in states]
    vectors = model(**model.processor([texts, ["tea"]])).last_hidden_state
    assert vectors.shape == (2, 3, 16)
    assert_close(vectors[0], torch.stack(expected), atol=1e-4, rtol=1e-4)


def test_robertas_second_segment_starts_as_a_copy_of_its_first(build, encoders):
    grown = build("linear", "roberta/diabert").encoder.backbone.embeddings.token_type_embeddings.weight
    assert_close(
        grown, AutoModel.from_pretrained(encoders["roberta"]).embeddings.token_type_embeddings.weight.expand(2, -1)
    )


@pytest.mark.parametrize("head", ["bcdcn", "darer", "linear"])
def test_every_weight_is_initialised(build, head, monkeypatch):
    empty = torch.empty
    monkeypatch.setattr(torch, "empty", lambda *args, **kwargs: empty(*args, **kwargs).fill_(99))
    assert all(weight.abs().max() < 10 for weight in build(head).parameters())


@pytest.mark.parametrize("header", ["", "3 4\n"])
def test_word_vectors_come_from_a_glove_or_word2vec_file(build, tmp_path, header):
    (tmp_path / "vectors.txt").write_text(f"{header}tea 1 2 3 4\n. . . 0 0 0 0\nunused 9 9 9 9\ncat -1 0 0.5 1e-2 \n")
    model = build(word_vectors=tmp_path / "vectors.txt", embedding_size=None)
    ids = model.processor.tokenize(["tea cat"])[0]
    assert_close(model.get_input_embeddings().weight[ids], torch.tensor([[1, 2, 3, 4], [-1, 0, 0.5, 0.01]]))


def test_random_word_vectors_have_the_spread_asked_for(build):
    table = build(embedding_size=500, embedding_std=0.3).get_input_embeddings().weight.detach()
    assert table.std() == pytest.approx(0.3, abs=0.02)


def test_a_damaged_vector_file_is_refused_by_line(build, tmp_path):
    (tmp_path / "vectors.txt").write_text("tea 1 2 3\ncat 1 2\n")
    with pytest.raises(InputError, match="line 2: expected a word and 3 numbers"):
        build(word_vectors=tmp_path / "vectors.txt")


@pytest.mark.parametrize("own_pieces", [False, True])
def test_word_vectors_come_from_an_encoders_table(build, encoders, own_pieces):
    folder = encoders["bert"]
    model = build(word_vectors=folder, tokenizer=folder if own_pieces else None, embedding_size=None)
    table = AutoModel.from_pretrained(folder).get_input_embeddings().weight
    source = (table - table.mean(0))[AutoTokenizer.from_pretrained(folder).convert_tokens_to_ids("tea")]
    vector = model.get_input_embeddings().weight[model.processor.tokenize(["tea"])[0][0]]
    assert torch.corrcoef(torch.stack([source, vector]))[0, 1] > 0.999
    assert build(word_vectors=folder, embedding_size=4).get_input_embeddings().weight.shape[1] == 4


def test_new_labels_keep_the_weights_of_the_labels_that_stay(build):
    old = build()
    new = old.with_labels(["thanks", "question"], [])
    assert_close(new.head.classifiers["act"].weight[1], old.head.classifiers["act"].weight[0])
    assert_close(new.encoder.state_dict(), old.encoder.state_dict())
    outputs = new(**new.processor([{"text": "tea", "act": "thanks"}]))
    assert outputs.loss.isfinite()
    assert outputs.act_logits.shape == (1, 1, 2)
    assert outputs.sentiment_logits is None


def test_a_checkpoint_of_another_head_is_not_filled_up_at_random(build, tmp_path):
    build("linear").save_pretrained(tmp_path)
    with pytest.raises(InputError, match="lacks weights of a DarerForDialogueTagging"):
        DarerForDialogueTagging.from_pretrained(tmp_path)


def test_a_trained_model_may_change_its_layout_but_not_its_size(build):
    model = build("darer", "roberta")
    whole = model.with_labels(**tiny.LABELS, layout="diabert", normalize=True).eval()
    assert_close(*(tagger(**tagger.processor(["tea"])).act_logits for tagger in (whole, model)))
    assert whole(**whole.processor(["tea", "cat"])).act_logits.isfinite().all()
    with pytest.raises(InputError, match="keeps its hidden_size"):
        model.with_labels(**tiny.LABELS, hidden_size=64)


def test_a_task_that_is_left_out_keeps_its_labels_and_calibration(build):
    old = build(temperatures={"act": 2.0, "sentiment": 3.0}, polarity={"neutral": -1})
    new = old.with_labels(["thanks", "question"])
    assert (new.config.sentiment_labels, new.config.polarity) == (list(tiny.SENTIMENTS), {"neutral": -1})
    assert new.config.temperatures == {"sentiment": 3.0}
    assert old.with_labels(sentiment_labels=["joy", "calm"]).config.polarity == {"joy": 1}
    assert new.state_dict().keys() == old.state_dict().keys()


@pytest.mark.parametrize(
    ("head", "settings", "share"),
    [("linear", {}, 1), ("darer", {"num_steps": 0}, 1), ("bcdcn", {}, 0.5)],
)
def test_label_smoothing_is_pytorchs(build, head, settings, share):
    model = tiny.scramble(build(head, **settings))
    for uncertainty in getattr(model.head, "uncertainties", {}).values():
        uncertainty.reset_parameters()
    batch = model.processor([*tiny.dialogues(3), ["no label"]])
    outputs = model(**batch, label_smoothing=0.2)
    expected = [
        torch.nn.functional.cross_entropy(outputs[f"{task}_logits"].mT, batch[f"{task}_labels"], label_smoothing=0.2)
        for task in ("act", "sentiment")
    ]
    assert_close(outputs.loss, share * sum(expected))
