import pytest
import torch
from torch.testing import assert_close

from tests import tiny
from turntag import DialogueTaggingPipeline
from turntag.serving import cache


@pytest.mark.parametrize("size", [2, 100])
@pytest.mark.parametrize("encoder", ["bilstm", "bert", "bert/diabert"])
def test_it_changes_no_result_and_stays_within_its_size(build, encoder, size, monkeypatch):
    monkeypatch.setattr(cache, "SIZE", size)
    tagger = DialogueTaggingPipeline(build("darer", encoder))
    vectors, turns = cache.VectorCache(tagger.model), ["tea", "", "cat " * 99, "tea", "rain?", "", "cat " * 98]
    for end in range(1, len(turns) + 1):
        batch = [turns[:end], turns[end - 1 :: -1]]
        with vectors.in_use():
            found = tagger(batch, probabilities=True)
        expected = tagger(batch, probabilities=True)
        assert_close(*(torch.cat(list(map(tiny.probabilities, tagged))) for tagged in (found, expected)))
    assert len(vectors._vectors) == (0 if "diabert" in encoder else min(size, 5))
