import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import tiny
from turntag import DialogueProcessor, InputError
from turntag.processing.normalization import is_corpus_spelling, normalize
from turntag.processing.windows import overlapping_windows


@pytest.mark.parametrize(
    ("typed", "corpus"),
    [
        ("Thanks!", "thanks !"),
        ("I’m here.Are you?", "I ’ m here . Are you ?"),
        ("See https://example.org/a_(b)?c=1, or www.example.org.", "see <url> , or <url> ."),
        ("@ana@example.social hi (really)", "<MENTION> hi ( really )"),
        ("wlan0 is $5,000", "wlan 0 is $ 5 , 000"),
        ("ok👌🏽❤️", "ok 👌 🏽 ❤"),
    ],
)
def test_typed_and_corpus_spellings_become_one(typed, corpus):
    assert normalize(typed) == normalize(corpus)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great😀 , I ' m in !", "great grinning face, i'm in!"),
        ("ana@example.org", "ana @ example. org"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
    ],
)
def test_the_one_spelling(text, expected):
    assert normalize(text) == expected


@given(st.text(st.characters(codec="ascii", categories=["L", "N", "P", "Zs"], exclude_characters="@/")))
def test_normalising_keeps_every_character_but_spaces(text):
    assert normalize(text).replace(" ", "") == text.lower().replace(" ", "")


def test_corpus_spelling_is_told_from_typed_text():
    assert is_corpus_spelling(["thanks !", "is it ?", "ok"])
    assert not is_corpus_spelling(["Thanks!", "Is it?", "Vraiment ?", ""])


@given(st.lists(st.integers(1, 20), max_size=60), st.integers(20, 60))
def test_each_piece_is_read_in_the_window_where_it_has_most_context(lengths, limit):
    windows, best = overlapping_windows(lengths, limit)
    sizes = [sum(lengths[piece] for piece in window) for window in windows]
    assert all(size <= limit for size in sizes)
    assert sum(sizes) <= 3 * sum(lengths)
    assert len(windows) == 1 or not 0 < sum(lengths) <= limit

    def context(piece, window):
        before = sum(lengths[window.start : piece]) if window.start else 10**6
        return min(before, sum(lengths[piece + 1 : window.stop]) if window.stop < len(lengths) else 10**6)

    for piece, own in enumerate(best):
        assert piece in windows[own]
        assert context(piece, windows[own]) == max(context(piece, window) for window in windows if piece in window)


def test_windows_overlap_by_half():
    assert overlapping_windows([10] * 8, 40)[0] == [range(4), range(2, 6), range(4, 8)]


@pytest.mark.parametrize("encoder", ["bert", "bert/diabert", "roberta/diabert"])
def test_every_token_belongs_to_its_turn_exactly_once(build, encoder):
    processor = build("linear", encoder).processor
    controls = set(processor.tokenizer.all_special_ids)

    @given(st.lists(st.lists(st.sampled_from(tiny.WORDS), max_size=120).map(" ".join), min_size=1, max_size=6))
    def check(texts):
        batch = processor(texts)
        assert batch["sequence_lengths"].max() <= tiny.WINDOW
        for turn, ids in enumerate(processor.tokenize(texts)):
            assert [
                token for token in batch["input_ids"][batch["turn_ids"] == turn].tolist() if token not in controls
            ] == ids

    check()


def test_a_tokenizers_own_truncation_and_padding_are_ignored(build):
    processor = build("linear", "bert").processor
    processor.tokenizer.backend_tokenizer.enable_truncation(4)
    processor.tokenizer.backend_tokenizer.enable_padding(length=50)
    assert list(map(len, processor.tokenize(["tea " * 9, "tea"]))) == [9, 1]


def test_labels_are_looked_up_whatever_their_case(build):
    processor = build().processor
    batch = processor([[{"text": "a", "act": "Request"}, {"text": "b", "act": "question|statement"}], ["c"]])
    assert batch["act_labels"].tolist() == [[1, -1], [-100, -100]]
    assert batch["act_choices"][0, 1].tolist() == [True, False, True]
    assert "act_labels" not in processor(["no labels"])
    with pytest.raises(InputError, match="act 'shout', which the model lacks"):
        processor([{"text": "a", "act": "shout"}])


def test_the_processors_settings_survive_saving(build, tmp_path):
    processor = build("linear", "roberta/diabert", normalize=True).processor
    processor.save_pretrained(tmp_path)
    loaded = DialogueProcessor.from_pretrained(tmp_path)
    assert (loaded.layout, loaded.max_length, loaded.normalize) == ("diabert", tiny.WINDOW, True)
    assert loaded.act_labels == list(tiny.ACTS)
