import os
import tempfile

os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HOME": tempfile.mkdtemp()}
os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("TURNTAG_TEST_GPU", "")
os.environ.pop("HF_TOKEN", None)

import pytest
from hypothesis import HealthCheck, settings

from tests import tiny

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_hub_client(monkeypatch):
    """transformers keeps its first client, which would carry one test's stand-in Hub into the next."""
    monkeypatch.setattr("transformers.utils.hub._hf_api", None)


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """A folder with a tiny real encoder of each family."""
    return {family: tiny.save_encoder(family, tmp_path_factory.mktemp(family)) for family in tiny.FAMILIES}


@pytest.fixture(scope="session")
def build(encoders):
    """Build an untrained tagger in evaluation mode, from an encoder such as "bilstm", "bert" or "bert/diabert"."""

    def build(head="darer", encoder="bilstm", **settings):
        family, _, layout = encoder.partition("/")
        if family == "bilstm":
            return tiny.bilstm_tagger(head, **settings)
        return tiny.transformer_tagger(head, encoders[family], layout=layout or "utterance", **settings)

    return build
