import re

import pytest
from huggingface_hub import ModelCard, constants
from hypothesis import given, settings
from hypothesis import strategies as st

import turntag
from tests import launch, tiny
from tests.sharing.stand_in import TOKEN, card_errors, serve
from turntag import DialogueTrainer, DialogueTrainingArguments, InputError
from turntag.cli import main
from turntag.sharing.card import describe, render_card, write_card
from turntag.sharing.credits import OPEN_DATA
from turntag.sharing.hub import push_folder

UPLOADED = {
    "README.md",
    "config.json",
    "model.safetensors",
    "processor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
}
SECRET = "the tea was very zzyzx"


@pytest.fixture
def hub(monkeypatch):
    with serve() as server:
        files = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server


@pytest.fixture
def trainer(build, tmp_path):
    data = [*tiny.dialogues(20), [{"text": SECRET, "act": "statement"}]]
    args = DialogueTrainingArguments(tmp_path / "run", num_train_epochs=1, hub_model_id="ana/tagger", disable_tqdm=True)
    trainer = DialogueTrainer(build("bcdcn", "bert/diabert"), args, train_dataset=data)
    trainer.train()
    return trainer


@pytest.mark.parametrize("way", ["model", "trainer", "command", "on save"])
def test_a_push_is_private_complete_and_holds_nothing_else(hub, trainer, way, tmp_path, encoders):
    (tmp_path / "run/data.json").write_text(SECRET)
    if way == "model":
        assert trainer.model.push_to_hub("tagger") == f"{hub.url}/ana/tagger"
    elif way == "trainer":
        trainer.push_to_hub()
    else:
        trainer.args.push_to_hub = way == "on save"
        trainer.save_model()
        assert way == "on save" or main(["push", str(tmp_path / "run"), "ana/tagger"]) == 0
    repo = hub.repos["ana/tagger"]
    assert repo["private"]
    assert repo["files"]["model.safetensors"] in hub.large_files.values()
    assert repo["files"].keys() == UPLOADED
    for private in ("zzyzx", str(tmp_path.parent), encoders["bert"], TOKEN):
        assert not any(private.encode() in content for content in repo["files"].values())


def test_a_colleague_runs_the_cards_snippet_in_a_clean_process(hub, trainer, tmp_path):
    trainer.push_to_hub()
    snippet = re.search(r"```python\n(.*?)```", hub.repos["ana/tagger"]["files"]["README.md"].decode(), re.DOTALL)[1]
    snippet += "import transformers; transformers.AutoProcessor.from_pretrained('ana/tagger').collate"
    printed = launch.run("-c", snippet, **hub.environment, HF_HOME=str(tmp_path / "home")).splitlines()
    expected = turntag.DialogueTaggingPipeline(trainer.model)(["Is it ready?", "Yes, thanks!"])
    assert [eval(line) for line in printed] == [pytest.approx(turn) for turn in expected]


def test_the_card_has_valid_metadata_and_the_facts_of_the_run(trainer, tmp_path):
    trainer.model.config.provenance |= {"base_model": "ana/encoder", "earlier_data": ["dailydialog"]}
    trainer.save_model()
    card = ModelCard.load(tmp_path / "run/README.md")
    results = {result.metric_name: result.metric_value for result in card.data.eval_results}
    assert results["act f1 (macro protocol)"] == pytest.approx(trainer.evaluate()["eval_act_f1"], abs=1e-4)
    assert (card.data.base_model, card.data.license) == ("ana/encoder", "cc-by-nc-sa-4.0")
    for fact in (
        "`question`, `request`",
        "| training | 18 |",
        "| learning_rate | `5e-05` |",
        "non-commercial",
        "COLING",
    ):
        assert fact in card.text


def test_a_label_stays_text_in_the_card(build, tmp_path):
    build(act_labels=["`<img src=x>\n# a", "b"]).save_pretrained(tmp_path)
    assert "`'<img src=x> # a`, `b`" in (tmp_path / "README.md").read_text()


def test_a_repository_is_public_only_on_request(hub, build, tmp_path):
    build().save_pretrained(tmp_path)
    assert main(["push", str(tmp_path), "ana/open", "--public"]) == main(["push", str(tmp_path), "ana/open"]) == 0
    assert not hub.repos["ana/open"]["private"]
    build().processor.push_to_hub("ana/words")
    assert hub.repos["ana/words"]["private"]


@pytest.mark.parametrize(
    ("repo", "options", "message"),
    [
        ("ana/tagger", {"token": False}, "hf auth login"),
        ("ben/tagger", {}, "may not write there"),
        ("nobody/tagger", {}, "no such repository"),
        ("ana/tagger", {"revision": "refs/pr/7"}, "no such repository, namespace or branch"),
        ("a/b/c/d", {}, "cannot push"),
    ],
)
def test_the_hubs_refusals_become_clear_messages(hub, build, repo, options, message):
    with pytest.raises(InputError, match=message):
        build().push_to_hub(repo, **options)


def test_loading_a_repository_that_does_not_exist(hub):
    with pytest.raises(InputError, match=r"ana/missing: cannot load.*not a valid model identifier"):
        turntag.load("ana/missing")


def test_an_edited_card_survives_saves_and_goes_up(hub, trainer, tmp_path):
    trainer.save_model()
    card = tmp_path / "run/README.md"
    trainer.model.config.provenance["base_model"] = "ana/encoder"
    trainer.save_model()
    assert "ana/encoder" in card.read_text()
    card.write_text(card.read_text().replace("## Limits", "## Our own words"))
    trainer.push_to_hub()
    assert b"## Our own words" in hub.repos["ana/tagger"]["files"]["README.md"]


def card_of(hub, branch="main"):
    return ModelCard(hub.repos["ana/tagger"]["branches"][branch]["README.md"].decode())


def with_results(config, data):
    scores = {"act": {"f1": 0.5, "accuracy": 0.5, "turns": 2}}
    result = {"data": "+".join(data), "split": "development", "protocol": "macro", "scores": scores}
    config.provenance |= {"data": data, "results": [result]}
    return config


def test_a_model_of_open_data_goes_up_with_its_licence_and_every_credit(hub, build):
    model = build()
    with_results(model.config, list(OPEN_DATA)).language = ["en", "de"]
    model.push_to_hub("ana/tagger")
    card = card_of(hub)
    assert (card.data.license, card.data.datasets) == ("apache-2.0", list(OPEN_DATA))
    assert (card.data.pipeline_tag, card.data.language) == ("text-classification", ["en", "de"])
    assert all(credit in card.text for credit in OPEN_DATA.values())


@pytest.mark.parametrize(
    ("earlier", "license"),
    [([], "unknown"), (["ami"], "unknown"), (["meld"], "gpl-3.0"), (["meld", "dailydialog"], "cc-by-nc-sa-4.0")],
)
def test_no_licence_is_granted_on_a_users_behalf(build, earlier, license):
    config = build().config
    config.provenance |= {"data": ["own-data"], "earlier_data": earlier}
    card = ModelCard(render_card(config))
    assert card.data.license == license
    assert ("The AMI Meeting Corpus" in card.text) == ("ami" in earlier)


@settings(max_examples=15)
@given(st.lists(st.text(max_size=8), max_size=3))
def test_the_hub_takes_the_card_whatever_the_data_is_called(names):
    config = turntag.LinearTaggerConfig(encoder_config=turntag.BiLstmConfig(), act_labels=["a", "b"])
    assert card_errors(render_card(with_results(config, names))) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("type: ami-xed", "type: ami+xed", "dataset.type"),
        ("license: apache-2.0", "license: Apache", "license"),
        ("license: apache-2.0", "license: [", "not valid YAML"),
    ],
)
def test_a_refused_card_leaves_no_repository(hub, build, tmp_path, old, new, message):
    model, card = build(), tmp_path / "README.md"
    with_results(model.config, ["ami", "xed"])
    model.save_pretrained(tmp_path)
    card.write_text(card.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        push_folder(tmp_path, "ana/tagger")
    assert not hub.repos


def test_a_branch_tags_and_a_description(hub, build, tmp_path):
    for tag in ("first", "second"):
        build().push_to_hub("ana/tagger", revision="try/1", tags=[tag], commit_message="A", commit_description="B")
    repo = hub.repos["ana/tagger"]
    assert (repo["files"], repo["branches"]["try/1"].keys()) == ({}, UPLOADED)
    assert repo["commits"] == [{"summary": "A", "description": "B"}] * 2
    assert {"second", "dialogue-tagging"} <= set(card_of(hub, "try/1").data.tags)
    assert turntag.load("ana/tagger", revision="try/1", cache_dir=tmp_path)(["tea"])


def test_a_push_in_the_background_takes_the_model_as_it_was(hub, build, tmp_path):
    build().save_pretrained(tmp_path)
    weights = (tmp_path / "model.safetensors").read_bytes()
    hub.may_commit.clear()
    future = push_folder(tmp_path, "ana/tagger", blocking=False)
    (tmp_path / "model.safetensors").write_bytes(b"")
    assert not future.done()
    hub.may_commit.set()
    assert future.result() == f"{hub.url}/ana/tagger"
    assert hub.repos["ana/tagger"]["files"]["model.safetensors"] == weights


@pytest.mark.parametrize("edited", [False, True])
def test_what_a_user_says_reaches_the_card(build, tmp_path, edited):
    model, path = build(), tmp_path / "README.md"
    model.save_pretrained(tmp_path)
    path.write_text(path.read_text() + "Our own words" * edited)
    describe(model.config, license="mit", tags="support", language=None)
    describe(model.config, tags=["email"], dataset_tags="ana/chats", finetuned_from="ana/base")
    write_card(model.config, tmp_path)
    model.save_pretrained(tmp_path)
    card = ModelCard.load(path)
    assert (card.data.license, card.data.datasets, card.data.base_model) == ("mit", "ana/chats", "ana/base")
    assert (card.data.tags[-2:], "Our own words" in card.text) == (["support", "email"], edited)
    with pytest.raises(InputError, match="licence"):
        describe(model.config, licence="mit")


def test_no_older_weights_outlive_a_save_or_a_push(hub, build, tmp_path):
    (tmp_path / "notes.safetensors").write_text("mine")
    (tmp_path / "adapter_config.json").write_text("{}")
    for step, size in enumerate(["1GB", "2KB", "8KB", "1GB"]):
        model, fresh = build(), tmp_path / f"fresh-{step}"
        model.get_input_embeddings().weight.data.fill_(step)
        for folder in (tmp_path, fresh):
            model.save_pretrained(folder, max_shard_size=size)
        assert turntag.load(tmp_path).model.get_input_embeddings().weight.mean() == step
        push_folder(tmp_path, "ana/tagger")
        names = {file.name for file in fresh.iterdir()}
        assert ("model.safetensors" in names) == (size == "1GB")
        assert {file.name for file in tmp_path.iterdir() if file.is_file()} == names | {"notes.safetensors"}
        assert hub.repos["ana/tagger"]["files"].keys() == names
