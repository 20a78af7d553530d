import csv
import json
import shutil

import pytest
import torch
from transformers import AutoModel

import turntag
from tests import launch, tiny

SUPPORT = str(launch.ROOT / "examples/support.txt")


@pytest.mark.parametrize("context", ["full", "past"])
def test_predict_writes_what_the_pipeline_gives_beside_the_gold(command, model, context):
    rows = list(
        map(json.loads, command(f"predict data.jsonl --model model --format jsonl --context {context}").splitlines())
    )
    expected = [turn for turns in model(tiny.dialogues(30), context=context) for turn in turns]
    assert [{key: row[key] for key in expected[0]} for row in rows] == [
        pytest.approx(turn, abs=1e-4) for turn in expected
    ]
    assert [row["gold_act"] for row in rows] == [turn["act"] for turns in tiny.dialogues(30) for turn in turns]


def test_predict_maps_columns_and_keeps_the_others(command, model, tmp_path):
    (tmp_path / "in.csv").write_text("Case;Said;Agent\n7;good tea;x\n8;bad cat;y\n7;rain;z\n")
    command("predict in.csv --model model --column text=Said --column dialogue_id=Case --output out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["dialogue_id"], row["turn"], row["text"]) for row in rows] == [
        ("7", "0", "good tea"),
        ("8", "0", "bad cat"),
        ("7", "1", "rain"),
    ]


def test_report_writes_a_page_and_the_summaries(command, model, tmp_path):
    command("report data.jsonl --model model --output report.html --dialogues dialogues.csv --speakers speakers.jsonl")
    assert tiny.dialogues(30)[0][0]["text"] in (tmp_path / "report.html").read_text("utf-8")
    assert len((tmp_path / "dialogues.csv").read_text("utf-8").splitlines()) == 31
    assert {json.loads(line)["speaker"] for line in (tmp_path / "speakers.jsonl").read_text().splitlines()} == {
        "Ana",
        "Ben",
        "Cy",
    }


def test_evaluate_agrees_with_the_trainer(command, model):
    scores = json.loads(command("evaluate --data data.jsonl --model model --protocol mastodon --json"))
    args = turntag.DialogueTrainingArguments("out", protocol="mastodon")
    metrics = turntag.DialogueTrainer(model.model, args, eval_dataset=tiny.dialogues(30)).evaluate()
    assert (scores["act"]["f1"], scores["sentiment"]["f1"]) == (metrics["eval_act_f1"], metrics["eval_sentiment_f1"])
    table = command("evaluate --data data.jsonl --model model --protocol mastodon --task act")
    assert f"{100 * scores['act']['f1']:.1f}" in table
    assert "sentiment" not in table
    assert command.messages.count("30 dialogues") == 1


def test_evaluate_can_leave_out_dialogues_that_training_saw(command, model, tmp_path):
    (tmp_path / "splits").mkdir()
    tiny.write_dialogues(tmp_path / "splits/train.jsonl", tiny.dialogues(3))
    tiny.write_dialogues(tmp_path / "splits/test.jsonl", tiny.dialogues(5))
    scores = json.loads(command("evaluate --data splits --model model --unseen --json"))
    assert scores["act"]["turns"] == sum(map(len, tiny.dialogues(5)[3:]))


@pytest.mark.parametrize("head", ["bcdcn", "darer"])
def test_train_reports_its_data_and_leaves_one_clean_folder(command, head, tmp_path):
    line = f"train {head}-mastodon --data data.jsonl --dev-data data.jsonl --output-dir out"
    line += " --epochs 1 --set config.hidden_size=8"
    assert command(line) == ""
    assert "sentiment: " in command.messages
    assert "30 development dialogues also stand in the training data" in command.messages
    config = turntag.load("out").model.config
    assert (config.model_type, config.hidden_size, config.provenance["data"]) == (f"turntag-{head}", 8, ["own-data"])
    assert all(file.is_file() for file in (tmp_path / "out").iterdir())
    assert "holds a finished model" in command(line, status=2)
    command(line, "--resume")
    assert "nothing to resume" in command.messages
    command(line, "--overwrite", "--set=config.hidden_size=16")
    assert turntag.load("out").model.config.hidden_size == 16


@pytest.mark.parametrize(("rank", "times"), [("0", 1), ("1", 0)])
def test_only_the_first_process_names_the_finished_model(command, monkeypatch, rank, times):
    monkeypatch.setenv("RANK", rank)
    command("train --data data.jsonl --output-dir out --epochs 1")
    assert command.messages.count("The model is in out") == times


def test_the_vocabulary_has_no_development_words(command, tmp_path):
    data = [[{"text": f"word{chr(97 + number)}", "act": "ab"[number % 2]}] for number in range(20)]
    command(
        f"train --data {tiny.write_dialogues(tmp_path / 'words.jsonl', data)} --output-dir out --epochs 1",
        "--set=config.private_vocabulary=false",
    )
    assert len(turntag.load("out").model.processor.tokenizer) == 18 + 1


def test_train_fine_tunes_a_model_on_new_labels(command, model, tmp_path):
    data = [
        [{"text": turn["text"], "act": f"is_{turn['sentiment']}"} for turn in turns] for turns in tiny.dialogues(20)
    ]
    command(
        f"train --model model --data {tiny.write_dialogues(tmp_path / 'new.jsonl', data)} --output-dir out --epochs 1"
    )
    tuned = turntag.load("out").model
    assert tuned.config.labels == {
        "act": ["is_negative", "is_neutral", "is_positive"],
        "sentiment": list(tiny.SENTIMENTS),
    }
    assert 0 < (tuned.get_input_embeddings().weight - model.model.get_input_embeddings().weight).abs().max() < 0.01


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_train_takes_the_output_of_pretrain(command, encoders, family):
    assert command(f"pretrain --data data.jsonl --encoder {encoders[family]} --output-dir encoder --epochs 1") == ""
    before, after = (
        AutoModel.from_pretrained(name).get_input_embeddings().weight for name in (encoders[family], "encoder")
    )
    assert 0 < (before - after).abs().max() < 0.01
    line = "train --data data.jsonl --encoder encoder --layout diabert --output-dir out --epochs 1"
    command(line, "--set=training.freeze_layers=0")
    assert torch.equal(turntag.load("out").model.get_input_embeddings().weight, after)


def test_pretrain_refuses_an_encoder_without_masked_words(command, encoders):
    line = f"pretrain --data data.jsonl --encoder {encoders['xlnet']} --output-dir out"
    assert "xlnet has no masked-word head" in command(line, status=2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict missing.csv --model nothing", "missing.csv"),
        ("predict data.jsonl --model nothing", "nothing: no such model"),
        ("predict data.jsonl --model .", "config.json is missing"),
        ("predict data.jsonl --model model --output data.jsonl", "data.jsonl"),
        ("predict data.jsonl --model model --device gpu", "no device 'gpu'"),
        ("predict data.jsonl --model model --device cuda:99", "no device 'cuda:99'"),
        ("report data.jsonl --model model --output data.jsonl", "data.jsonl"),
        (f"evaluate --data {SUPPORT} --model model", "has no act or sentiment labels"),
        ("evaluate --data data.jsonl --model model --task topic", "no task 'topic'"),
        ("train --output-dir out", "nothing to train on"),
        (f"train --data {SUPPORT} --output-dir out", "no act or sentiment labels"),
        ("train nothing --output-dir out", "no such recipe"),
        ("train --data data.jsonl --output-dir data.jsonl", "is a file"),
        ("train --data data.jsonl --output-dir out --layout diabert", "needs a transformer"),
        ("train --data data.jsonl --output-dir out --encoder no/such", "no/such: cannot load this encoder"),
        ("train --data data.jsonl --output-dir out --model model --head bcdcn", "has its own head"),
        ("train --data data.jsonl --output-dir out --set training.epochs=3", "no setting 'epochs'"),
        ("train --data data.jsonl --output-dir out --set training.learning_rate=fast", "learning_rate"),
        ("train --data data.jsonl --output-dir out --set training.lora_rank=4", "LoRA needs a transformer"),
        ("train --data data.jsonl --output-dir out --set config.hidden=3", "Did you mean 'hidden_size'"),
        ("train --data data.jsonl --output-dir out --set training.weight_decay=abc", "weight_decay"),
        ("train --data data.jsonl --output-dir out --set training.metric_for_best_model=accuracy", "act_accuracy"),
        ("train --data data.jsonl --output-dir out --set training.activation_checkpointing=true", "needs a trans"),
        ("train --set data=data.jsonl --output-dir out --column text=Note", "Note"),
        ("report data.jsonl --output a.csv --dialogues a.csv", "a file of their own"),
        ("push . ana/tagger", "no finished turntag model"),
        ("push model ana/tagger", "cannot reach the Hub"),
    ],
)
def test_bad_input_gets_status_2_and_one_message(command, model, line, message):
    assert message in command(line, status=2)


@pytest.mark.parametrize("content", [None, b"", b"[]", b'{"cut o', b"{}"])
@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "processor_config.json", "tokenizer.json"])
def test_a_damaged_checkpoint_is_refused(command, model, tmp_path, name, content):
    folder = shutil.copytree(tmp_path / "model", tmp_path / "damaged")
    (folder / name).unlink() if content is None else (folder / name).write_bytes(content)
    assert "damaged" in command("predict data.jsonl --model damaged", status=2)


def test_labels_that_cannot_be_scored_are_left_out(command, model, tmp_path):
    turns = [{"text": "tea", "act": "question|request"}, {"text": "cat", "act": "question"}]
    tiny.write_dialogues(tmp_path / "mastodon_posts.jsonl", [turns])
    scores = json.loads(command("evaluate --data mastodon_posts.jsonl --model model --json"))
    assert (scores["protocol"], scores["act"]["turns"]) == ("macro", 1)
    tiny.write_dialogues(tmp_path / "other.jsonl", [[{"text": "tea", "act": "rant"}]])
    assert "other.jsonl: In dialogue 0, turn 0" in command("evaluate --data other.jsonl --model model", status=2)
    command("report other.jsonl --model model --output report.html")
    assert "the model lacks the act 'rant'" in command.messages


def test_the_report_keeps_the_gold_labels_beside_a_coarse_one(command, model, tmp_path, monkeypatch):
    turns = [{"text": "tea", "act": "question|request"}, {"text": "cat", "act": "question"}]
    tiny.write_dialogues(tmp_path / "coarse.jsonl", [turns])
    monkeypatch.setattr("turntag.reporting.render_report", lambda dialogues, *_, **__: json.dumps(dialogues))
    command("report coarse.jsonl --model model --output report.html")
    (dialogue,) = json.loads((tmp_path / "report.html").read_text())
    assert [turn["gold_act"] for turn in dialogue["turns"]] == [None, "question"]


def test_the_report_spells_gold_labels_as_the_model_does(command, build, tmp_path, monkeypatch):
    build(act_labels=[act.title() for act in tiny.ACTS]).save_pretrained(tmp_path / "cased")
    monkeypatch.setattr("turntag.reporting.render_report", lambda dialogues, *_, **__: json.dumps(dialogues))
    command("report data.jsonl --model cased --output report.html")
    dialogues = json.loads((tmp_path / "report.html").read_text())
    expected = [turn["act"].title() for turns in tiny.dialogues(30) for turn in turns]
    assert [turn["gold_act"] for dialogue in dialogues for turn in dialogue["turns"]] == expected
