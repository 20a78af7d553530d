import json

import pytest
import torch
from peft import IA3Config, LoraConfig, get_peft_model
from torch.testing import assert_close
from transformers import pipeline

import turntag
from tests import tiny
from turntag import DialogueTaggingPipeline, InputError
from turntag.modeling.lora import adapters, merge_adapters
from turntag.modeling.tagger import unwrap

DIALOGUE = tiny.dialogues(1)[0]
CONFIGS = {
    "lora": lambda: LoraConfig(r=2, target_modules=["query", "value"], modules_to_save=["head"]),
    "dora": lambda: LoraConfig(r=2, target_modules="all-linear", use_dora=True, task_type="TOKEN_CLS"),
    "embeddings": lambda: LoraConfig(r=2, target_modules=["word_embeddings"], task_type="FEATURE_EXTRACTION"),
    "ia3": lambda: IA3Config(target_modules=["value"], feedforward_modules=[]),
}


def tag(model, **options):
    tagger = model if isinstance(model, DialogueTaggingPipeline) else DialogueTaggingPipeline(model)
    return tiny.probabilities(tagger(DIALOGUE, probabilities=True, **options))


def nudge(model):
    """Stand in for training: move the weights that would learn."""
    torch.manual_seed(0)
    for weight in model.parameters():
        if weight.requires_grad:
            weight.data.add_(0.2 * torch.randn_like(weight))
    return model


@pytest.fixture
def base(build, tmp_path):
    build("darer", "bert").save_pretrained(tmp_path / "base")
    return turntag.load(str(tmp_path / "base")).model


@pytest.mark.parametrize("kind", CONFIGS)
def test_a_peft_model_tags_saves_and_reloads(base, kind, tmp_path):
    before = tag(base)
    model = nudge(get_peft_model(base, CONFIGS[kind]()))
    expected, past = tag(model), tag(model, context="past")
    assert not torch.allclose(expected, before, atol=1e-3)
    DialogueTaggingPipeline(model).save_pretrained(tmp_path / "merged")
    model.save_pretrained(tmp_path / "adapter", save_embedding_layers=False)
    for same in (model, turntag.load(tmp_path / "merged"), turntag.load(tmp_path / "adapter")):
        assert_close((tag(same), tag(same, context="past")), (expected, past), atol=1e-4, rtol=0)


def test_transformers_opens_an_adapters_folder(base, tmp_path):
    model = nudge(get_peft_model(base, CONFIGS["lora"]()))
    model.save_pretrained(tmp_path / "adapter")
    assert_close(tag(pipeline("dialogue-tagging", model=str(tmp_path / "adapter"))), tag(model), atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["lora", "ia3"])
def test_a_model_with_add_adapter_is_saved_merged(base, kind, tmp_path):
    base.add_adapter(CONFIGS[kind](), "mine")
    expected = tag(nudge(base))
    base.save_pretrained(tmp_path / "merged", state_dict=base.state_dict())
    copy = base.with_labels(**tiny.LABELS)
    assert adapters(base)
    merge_adapters(base)
    assert not adapters(base)
    for same in (base, copy, turntag.load(tmp_path / "merged")):
        assert_close(tag(same), expected, atol=1e-4, rtol=0)
    base.add_adapter(CONFIGS[kind](), "mine")


def test_an_adapter_names_a_bundled_base_by_its_name(tmp_path):
    model = nudge(get_peft_model(turntag.load("tiny").model, LoraConfig(r=2, target_modules=["classifiers.act"])))
    model.save_pretrained(tmp_path, save_embedding_layers=False)
    assert json.loads((tmp_path / "adapter_config.json").read_text())["base_model_name_or_path"] == "tiny"
    assert_close(tag(turntag.load(tmp_path)), tag(model), atol=1e-4, rtol=0)
    assert unwrap(model).config is model.config


def test_an_adapter_whose_base_was_never_saved_is_refused(build, tmp_path):
    get_peft_model(build("linear", "bert"), CONFIGS["lora"]()).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="never saved"):
        turntag.load(tmp_path)
