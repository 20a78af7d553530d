"""Each head, batched, against the papers' equations written loop by loop: outputs, losses and gradients."""

import pytest
import torch
from torch.testing import assert_close

from tests import plain, tiny

ONE_TASK = [{"act_labels": []}, {"sentiment_labels": []}]
BCDCN = [
    {},
    {"context_windows": [1, 1, 1]},
    {"generator_scale": 0.125},
    {"position_embedding": False},
    {"channel_interaction": False},
    {"convolution": "lightweight"},
    {"convolution": "depthwise"},
    {"convolution": "vanilla"},
    {"uncertainty_weighting": False},
    *ONE_TASK,
]
SWITCHES = ["label_embeddings", "constraint_loss", "speaker_graph", "task_graph", "task_lstms"]
DARER = [
    {},
    {"num_steps": 0},
    {"num_bases": 3},
    *({name: False} for name in [*SWITCHES, "temporal_speaker_graph", "temporal_task_graph"]),
    *ONE_TASK,
]


@pytest.fixture
def batch():
    """Some turns unlabelled, and one with a coarse label."""
    dialogues = tiny.dialogues(4, seed=3)
    dialogues[0][0]["act"] = dialogues[1][0]["sentiment"] = None
    dialogues[2][0]["act"] = "question|request"
    return dialogues


def gold_probabilities(model, task, dialogues, logits):
    labels = model.config.labels[task]
    return [
        sum(row.softmax(0)[labels.index(name)] for name in turn[task].split("|"))
        for turns, rows in zip(dialogues, logits, strict=True)
        for turn, row in zip(turns, rows, strict=True)
        if turn[task]
    ]


def assert_same_loss(model, loss, expected):
    assert_close(loss, expected, atol=1e-4, rtol=1e-4)
    weights = list(model.parameters())  # `grad` also fails if the loss leaves a weight unused, as DDP would.
    assert_close(torch.autograd.grad(loss, weights), torch.autograd.grad(expected, weights), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("settings", BCDCN, ids=str)
def test_bcdcn(build, batch, settings):
    model = tiny.scramble(build("bcdcn", **settings))
    outputs = model(**model.processor(batch), explain=True)
    logits, kernels = zip(*(plain.bcdcn(model, turns) for turns in batch), strict=True)
    loss = 0
    for task in model.config.labels:
        for index, turns in enumerate(batch):
            assert_close(outputs[f"{task}_logits"][index, : len(turns)], logits[index][task])
            expected = [kernel for kernel in kernels[index][task] if kernel is not None]
            assert_close([layer[index, : len(turns)] for layer in outputs.kernel_weights[task]], expected)
        gold = gold_probabilities(model, task, batch, [result[task] for result in logits])
        entropy = -sum(p.log() for p in gold) / len(gold)
        if len(model.config.labels) == 1:
            loss = entropy
        elif model.config.uncertainty_weighting:
            sigma = model.head.uncertainties[task].log_variance.exp().sqrt()
            loss += entropy / (2 * sigma**2) + sigma.log()
        else:
            loss += 0.5 * entropy
    assert_same_loss(model, outputs.loss, loss)


@pytest.mark.parametrize("settings", DARER, ids=str)
def test_darer(build, batch, settings):
    model = tiny.scramble(build("darer", **settings))
    outputs = model(**model.processor(batch), explain=True)
    results = [plain.darer(model, turns) for turns in batch]
    loss, last = 0, model.config.num_steps
    for task in model.config.labels:
        for index, turns in enumerate(batch):
            assert_close(outputs[f"{task}_logits"][index, : len(turns)], results[index][-1][task])
            expected = [step[task].softmax(-1) for step in results[index]]
            assert_close([step[index, : len(turns)] for step in outputs.step_probabilities[task]], expected)
        gold = [gold_probabilities(model, task, batch, [steps[t][task] for steps in results]) for t in range(last + 1)]
        total = -sum(p.log() for p in gold[last])
        for t in range(last if model.config.constraint_loss else 0):
            total -= sum(p.log() for p in gold[t])
            total += model.config.margin_weight * sum(max(0, p - q) for p, q in zip(gold[t], gold[t + 1], strict=True))
        loss += total / len(gold[0])
    assert_same_loss(model, outputs.loss, loss)


def test_the_linear_head_classifies_each_turn_alone(build, batch):
    model = build("linear")
    expected = model.head.classifiers["act"](plain.turn_vectors(model, batch[1]))
    assert_close(model(**model.processor(batch)).act_logits[1, : len(batch[1])], expected)


def test_a_word_is_dropped_by_its_frequency(build):
    encoder = build().encoder
    encoder.word_counts[1:3] = torch.tensor([0, 15])
    dropped = encoder.drop_words(torch.tensor([[1], [2]]).expand(-1, 50_000)) == encoder.config.unk_token_id
    assert dropped.float().mean(1).tolist() == pytest.approx([1 / 5, 1 / 20], abs=0.01)


def test_corrections_change_the_logits_but_not_the_loss(build, batch):
    model = build()
    inputs = model.processor(batch)
    before = model(**inputs)
    model.config.logit_offsets, model.config.temperatures = {"act": [0.0, 1.0, 2.0]}, {"act": 2.0}
    after = model(**inputs)
    assert_close(after.act_logits[0, 0], (before.act_logits[0, 0] + torch.tensor([0, 1, 2])) / 2)
    assert_close(after.loss, before.loss)


@pytest.mark.parametrize("label", [3, -1, -7])
def test_an_impossible_label_index_is_refused(build, batch, label):
    model = build()
    inputs = model.processor(batch)
    inputs["sentiment_labels"][0, 0] = label
    with pytest.raises(ValueError, match="index below 3"):
        model(**inputs)
