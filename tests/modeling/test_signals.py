import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.testing import assert_close

import turntag
from tests import tiny
from turntag import DialogueTaggingPipeline, DialogueTrainer, DialogueTrainingArguments, InputError

SIGNALS = ["risk", "repeats"]


def test_the_loss_gains_the_mean_over_known_signals_and_spares_the_head(build):
    model = build(signals=SIGNALS)
    batch = model.processor([tiny.dialogues(1)[0][:2], ["tea"]])
    labels = torch.tensor([[[1, -1], [0.25, 0]], [[-1, 1], [1, 1]]])  # The last turn is padding.
    plain, outputs = model(**batch), model(**batch, signal_labels=labels)
    known = (labels >= 0) & (batch["speaker_ids"] >= 0)[..., None]
    expected = binary_cross_entropy_with_logits(outputs.signal_logits[known], labels[known])
    assert_close(outputs.loss - plain.loss, expected)
    assert_close(model(**batch, signal_labels=-torch.ones(2, 2, 2)).loss, plain.loss)
    model(**model.processor([["a", "b"], ["tea"]]), signal_labels=labels).loss.backward()
    assert all(weight.grad is None for weight in model.head.parameters())
    assert all(weight.grad is not None for weight in model.signal_head.parameters())


@pytest.mark.parametrize("head", ["darer", "linear"])
def test_signals_are_saved_read_in_context_and_given_on_request(build, head, tmp_path):
    build(head, signals=SIGNALS).save_pretrained(tmp_path)
    tagger, dialogues = turntag.load(tmp_path), [["tea", "good"], ["tea", "bad"]]
    good, bad = (turns[0]["signals"] for turns in tagger(dialogues, signals=True))
    assert list(good) == SIGNALS
    assert good != pytest.approx(bad)
    assert bad == pytest.approx(tagger(dialogues[1], signals=True)[0]["signals"], abs=1e-5)
    assert "signals" not in tagger(["tea"])[0]
    with pytest.raises(InputError, match="full"):
        tagger(["tea"], signals=True, context="past")


def test_a_copy_for_fine_tuning_has_no_signals(build):
    model = build(signals=SIGNALS).with_labels(**tiny.LABELS)
    assert not any("signal" in name for name in model.state_dict())
    assert DialogueTaggingPipeline(model)(["tea"], signals=True)[0]["signals"] == {}


def test_the_trainer_predicts_only_the_tasks(build, tmp_path):
    trainer = DialogueTrainer(build(signals=SIGNALS), DialogueTrainingArguments(tmp_path))
    assert [logits.shape[-1] for logits in trainer.predict(tiny.dialogues(3)).predictions] == [3, 3]
