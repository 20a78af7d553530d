import json

import pytest
from transformers import AutoConfig

import turntag
from turntag import BcdcnConfig, DarerConfig, DiaBertConfig, InputError


@pytest.mark.parametrize(
    ("config", "settings", "message"),
    [
        (DarerConfig, {"num_step": 2}, "Did you mean 'num_steps'"),
        (DarerConfig, {"num_steps": "2"}, "num_steps"),
        (DarerConfig, {"act_labels": "question"}, "act_labels"),
        (DarerConfig, {"act_labels": ["Yes", "yes"]}, "names a label twice"),
        (DarerConfig, {"hidden_size": 7}, "even"),
        (DarerConfig, {"dropout": 1}, "below 1"),
        (DarerConfig, {"layout": "diabert"}, "needs a transformer"),
        (DarerConfig, {"layout": "dialogue"}, "layout"),
        (DarerConfig, {"sentiment_labels": ["up"], "polarity": {"down": -1}}, "polarity"),
        (BcdcnConfig, {"kernel_sizes": [3, 4, 5]}, "odd"),
        (BcdcnConfig, {"kernel_sizes": [3]}, "one context window"),
        (BcdcnConfig, {"num_heads": 3}, "must divide"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(config, settings, message):
    with pytest.raises(InputError, match=message):
        config(**settings)


@pytest.mark.parametrize(
    "config",
    [BcdcnConfig(act_labels=["a"], convolution="vanilla"), DarerConfig(num_bases=2, dropout=0), DiaBertConfig()],
)
def test_a_config_round_trips(config, tmp_path):
    config.save_pretrained(tmp_path)
    assert AutoConfig.from_pretrained(tmp_path).to_diff_dict() == config.to_diff_dict()


def test_polarity_is_filled_in_for_the_usual_names():
    assert DarerConfig(sentiment_labels=["Joy", "surprise", "anger"]).polarity == {"Joy": 1, "anger": -1}
    assert DarerConfig(sentiment_labels=["joy", "up"], polarity={"up": 1}).polarity == {"up": 1}


def test_an_unknown_format_version_is_refused(build, tmp_path):
    build().save_pretrained(tmp_path)
    saved = json.loads((tmp_path / "config.json").read_text())
    assert saved["format_version"] == turntag.configuration.FORMAT_VERSION
    (tmp_path / "config.json").write_text(json.dumps(saved | {"format_version": 99, "hidden_size": "changed"}))
    for load in (turntag.load, turntag.DarerForDialogueTagging.from_pretrained, AutoConfig.from_pretrained):
        with pytest.raises(InputError, match=r"format version 99.*Upgrade turntag"):
            load(tmp_path)
