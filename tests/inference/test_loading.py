import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers as hf
from safetensors.torch import load_file, save_file
from transformers.pipelines import PIPELINE_REGISTRY

import turntag
from tests import tiny
from turntag import DarerForDialogueTagging, DialogueTaggingPipeline, InputError
from turntag.inference import loading
from turntag.modeling.compact import save_compact

FORMAT_1 = Path(__file__).parents[1] / "checkpoints/format-1"


@pytest.fixture
def cache(encoders, tmp_path):
    """A Hub cache that alone holds the encoder `someone/bert`."""
    repository = tmp_path / "cache/models--someone--bert"
    shutil.copytree(encoders["bert"], repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    return {"cache_dir": tmp_path / "cache", "local_files_only": True}


@pytest.fixture
def chat(build, encoders, tmp_path, monkeypatch):
    """The folder of a tiny compact model that stands in for the default."""
    model = build("darer", "bert")
    model.config.provenance |= {"base_model": encoders["bert"], "base_revision": None}
    save_compact(model, tmp_path / "chat")
    monkeypatch.setattr(loading, "CHECKPOINTS", tmp_path)
    return tmp_path / "chat"


def test_the_hubs_options_reach_an_encoder_and_a_bundled_models_base(chat, cache):
    model = DarerForDialogueTagging.from_encoder("someone/bert", **tiny.LABELS, **cache, dtype="bfloat16", device=-1)
    assert {weight.dtype for weight in model.parameters()} == {torch.bfloat16}
    config = json.loads((chat / "config.json").read_text())
    config["provenance"]["base_model"] = "someone/bert"
    (chat / "config.json").write_text(json.dumps(config))
    assert turntag.load(**cache)(["tea"])
    with pytest.raises(InputError, match="needs someone/bert"):
        turntag.load()


@pytest.mark.parametrize("dtype", ["bfloat16", torch.float16, torch.float64])
def test_dtype_and_device_work_for_names_and_folders(chat, build, dtype, tmp_path):
    build("bcdcn", "bert", pooling="attention", signals=["risk"]).save_pretrained(tmp_path / "folder")
    for name in ("chat", FORMAT_1 / "darer-bilstm", tmp_path / "folder"):
        tagger = turntag.load(name, dtype=dtype, device=-1, local_files_only=True)
        assert str(tagger.model.dtype).endswith(str(dtype))
        exact, cast = (
            tiny.probabilities(t(["good tea", "cat?"], probabilities=True)) for t in (turntag.load(name), tagger)
        )
        assert (exact - cast).abs().max() < 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cachedir": "x"}, "Did you mean 'cache_dir'"),
        ({"devise": "cpu"}, "Did you mean 'device'"),
        ({"dtype": "int8"}, "floating-point"),
        ({"revision": "v2"}, "no revision"),
        ({"device": "abacus"}, "no device"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        turntag.load("tiny", **options)


def test_the_pipeline_without_a_model_is_the_default(chat, monkeypatch):
    default = PIPELINE_REGISTRY.check_task("dialogue-tagging")[1]["default"]
    assert Path(default["model"][0], "config.json").exists()
    monkeypatch.setitem(default, "model", (str(chat), None))
    assert hf.pipeline("dialogue-tagging", local_files_only=True)(["tea"]) == turntag.load()(["tea"])


@pytest.mark.parametrize("value", [torch.nan, -torch.inf])
def test_damaged_weights_are_refused(build, value, tmp_path):
    model = build()
    model.save_pretrained(tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    weights["encoder.embedding.weight"][3, 1] = value
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match=r"encoder\.embedding\.weight holds NaN"):
        turntag.load(tmp_path)
    model.head.classifiers["act"].bias.data[0] = value
    with pytest.raises(InputError, match="NaN"):
        DialogueTaggingPipeline(model)(["tea"])


@pytest.mark.parametrize("encoder", ["bilstm", "bert"])
def test_another_models_tokenizer_is_refused_even_at_the_same_size(build, encoder, tmp_path):
    model = build("linear", encoder)
    model.save_pretrained(tmp_path)
    file = tmp_path / "tokenizer.json"
    file.write_text(file.read_text("utf-8").replace('"tea"', '"coffee"'), "utf-8")
    with pytest.raises(InputError, match="tokenizer belongs to another model"):
        turntag.load(tmp_path)
    with pytest.raises(InputError, match="tokenizer belongs to another model"):
        DialogueTaggingPipeline(model, turntag.DialogueProcessor.from_pretrained(tmp_path))


@pytest.mark.parametrize(("name", "other"), [("darer-bilstm", "linear-bert"), ("linear-bert", "darer-bilstm")])
def test_format_1_refuses_a_tokenizer_of_another_kind(name, other, tmp_path):
    shutil.copytree(FORMAT_1 / name, tmp_path, dirs_exist_ok=True)
    for file in (FORMAT_1 / other).glob("tokenizer*"):
        shutil.copy(file, tmp_path)
    with pytest.raises(InputError, match="tokenizer belongs to another model"):
        turntag.load(tmp_path)


@pytest.mark.parametrize(
    ("family", "works"),
    [
        ("convbert", False),
        ("gpt2", False),
        ("t5", False),
        ("electra", True),
        ("mpnet", True),
        ("deberta-v2", True),
        ("albert", True),
    ],
)
def test_an_encoder_that_would_give_wrong_vectors_is_refused(encoders, family, works, tmp_path):
    torch.manual_seed(0)
    tokenizer = hf.AutoTokenizer.from_pretrained(encoders["bert"])
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = hf.AutoConfig.for_model(family, vocab_size=len(tokenizer), embedding_size=16, **sizes)
    hf.AutoModel.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    if works:
        assert DialogueTaggingPipeline(DarerForDialogueTagging.from_encoder(tmp_path, **tiny.LABELS))(["tea"])
    else:
        with pytest.raises(InputError, match=r"wrong vectors|cannot load this encoder"):
            DarerForDialogueTagging.from_encoder(tmp_path, **tiny.LABELS)


def test_the_default_loads_in_int8(chat):
    assert turntag.load(int8=True)(["tea"])


def test_new_labels_at_loading_are_pointed_to_with_labels(build, tmp_path):
    build().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="with_labels"):
        hf.AutoModel.from_pretrained(tmp_path, act_labels=["a", "b"], ignore_mismatched_sizes=True)


def test_added_tokens_get_rows_and_are_saved(build, tmp_path):
    model = build("linear", "bert")
    model.processor.tokenizer.add_tokens(["zork"])
    model.resize_token_embeddings(len(model.processor.tokenizer), mean_resizing=False)
    model.save_pretrained(tmp_path)
    tagger = turntag.load(tmp_path)
    assert tagger.processor.tokenize(["zork"]) == [[model.get_input_embeddings().num_embeddings - 1]]
    assert tagger(["zork"]) == DialogueTaggingPipeline(model)(["zork"])
