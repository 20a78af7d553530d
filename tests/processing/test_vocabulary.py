import pytest
from safetensors.torch import load_file

from tests import tiny
from turntag import DarerForDialogueTagging
from turntag.processing.vocabulary import word_tokenizer

SECRET = "Zebedee Quillfeather pays with 4111111111111111 and hunter2x"


def test_a_saved_model_holds_nothing_rare_from_its_data(tmp_path):
    dialogues = [[*turns, f"order 48151623 or ab12cd, {'so ' * n}"] for n, turns in enumerate(tiny.dialogues(20))]
    dialogues += [[f"{SECRET}{'!' * n}" for n in range(9)]] * 6  # Copies of a dialogue count as one.
    DarerForDialogueTagging.from_bilstm(dialogues, **tiny.LABELS).save_pretrained(tmp_path)
    saved = "".join(file.read_text("utf-8") for file in tmp_path.glob("tokenizer*"))
    assert '"order"' in saved
    assert not [word for word in ["zebedee", "quillfeather", "4111", "hunter", "48151623"] if word in saved]


@pytest.mark.parametrize(
    "related",
    [
        [[SECRET, f"reply {n}"] for n in range(9)],
        [["Hi", SECRET, *"abcdefghi"[:n]] for n in range(9)],
        [[*"abcdefghi"[n:], SECRET, *"jklmnopqr"[:n]] for n in range(10)],
    ],
    ids=["branches of a thread", "a growing history", "a sliding window"],
)
def test_a_turn_that_related_dialogues_repeat_counts_as_rare(related):
    others = [[f"tea {name}"] for name in "abcde"]
    assert word_tokenizer(related + others, None, private=True).get_vocab().keys() <= {"[UNK]", "tea", "reply"}
    assert "tea" in word_tokenizer(others, None, private=True).get_vocab()


def test_the_vocabulary_does_not_depend_on_the_order_of_words():
    dialogues = [[turn["text"] for turn in turns] for turns in tiny.dialogues(40)]
    for size in (None, 6):
        words = word_tokenizer(dialogues, size, private=True).get_vocab()
        assert sorted(words, key=words.get)[1:] == sorted(words.keys() - {"[UNK]"})
        assert len(words) == (size or 15)


def test_counts_do_not_tell_which_rare_word_pieces_the_data_holds(encoders, tmp_path):
    for name in "xy":
        model = DarerForDialogueTagging.from_bilstm([["tea"] * 9, [name]], tokenizer=encoders["bert"], **tiny.LABELS)
        model.save_pretrained(tmp_path / name)
    first, second = (load_file(tmp_path / name / "model.safetensors")["encoder.word_counts"] for name in "xy")
    assert first.equal(second)


def test_public_data_keeps_every_word_commonest_first():
    words = word_tokenizer([["b a, a 12345"], ["c"]], None, private=False).get_vocab()
    assert sorted(words, key=words.get) == ["[UNK]", "a", "b", ",", "12345", "c"]


def test_one_long_meeting_gives_a_vocabulary_and_too_little_data_a_warning(caplog):
    meeting = [turn for turns in tiny.dialogues(100) for turn in turns]
    assert len(DarerForDialogueTagging.from_bilstm([meeting], **tiny.LABELS).processor.tokenizer) == 15
    assert not caplog.records
    DarerForDialogueTagging.from_bilstm([meeting[:9]], **tiny.LABELS)
    assert "100% of the data's words are too rare" in caplog.text
