import io
import subprocess
import sys

import datasets
import pytest

from turntag.data import load_dialogues, read_dialogues
from turntag.errors import InputError


def test_rows_have_one_shape():
    dataset = load_dialogues([["Hi"], {"id": 7, "turns": [{"speaker": "A", "text": "Yo", "act": "Greet", "x": 1}]}])
    assert dataset.to_list() == [
        {"id": "0", "turns": [{"speaker": None, "text": "Hi", "act": None, "sentiment": None}]},
        {"id": "7", "turns": [{"speaker": "A", "text": "Yo", "act": "greet", "sentiment": None}]},
    ]
    assert load_dialogues(dataset, "test").to_list() == dataset.to_list()


def test_dialogues_of_different_files_stay_distinct(save, tmp_path):
    paths = [save(name, "chat_id,text\n1,Hi\n") for name in ("a/x.csv", "b/x.csv", "test_call.csv")]
    for name in ("README.txt", ".hidden.csv", "~$lock.xlsx", "call.wav"):
        save(name, b"\0")
    assert load_dialogues(tmp_path, "test")["id"] == ["a/x.csv:1", "b/x.csv:1", "test_call.csv:1"]
    assert load_dialogues(paths)["id"] == [f"{path}:1" for path in paths]


def test_folders_named_for_splits(save, said, tmp_path):
    for name in ("train/a.txt", "train/test.txt", "chats_dev.txt", "datatestJoint.txt"):
        save(name, name)
    assert load_dialogues(tmp_path).num_rows == {"train": 2, "validation": 1, "test": 1}
    assert said(tmp_path, split="val") == [["chats_dev.txt"]]
    with pytest.raises(InputError, match="no 'holdout' split"):
        load_dialogues(tmp_path, "holdout")
    save("more.txt", "Hi")
    with pytest.raises(InputError, match=r"more\.txt: The files beside"):
        load_dialogues(tmp_path, "test")
    assert len(said(tmp_path)) == 5


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Split,chat_id,text\ntrain,1,a\n,1,b\nTest,2,c\n"),
        ("a.csv", "split,chat_id,turn,text\ntrain,1,0,a\ntest,1,0,c\ntrain,1,1,b\n"),
        ("a.csv", "split,text\ntrain,a\ntrain,b\ntest,c\n"),
        ("a.jsonl", [{"split": "train", "turns": ["a", "b"]}, {"split": "test", "turns": ["c"]}]),
    ],
)
def test_a_split_column_makes_splits(name, content, save, said):
    path = save(name, content)
    assert (said(path, split="train"), said(path, split="test")) == ([["a", "b"]], [["c"]])
    assert load_dialogues(path).num_rows == {"train": 1, "test": 1}
    with pytest.raises(InputError, match="no 'dev' split"):
        said(path, split="dev")


def test_a_split_column_may_be_about_something_else_but_has_no_gaps(save, said):
    assert said(save("a.csv", "split,text\nsales,a\nbilling,b\n"), split="test") == [["a", "b"]]
    with pytest.raises(InputError, match="Dialogue 2 has no split"):
        said(save("a.csv", "split,chat_id,text\ntrain,1,a\n,2,b\n"), split="train")


@pytest.mark.parametrize(
    "names",
    [("dev-standup", "sales-training"), ("dev-standup", "sales-training", "budget"), ("test", "license-renewal")],
)
def test_words_within_names_make_no_splits(names, save, tmp_path):
    for name in (*names, "LICENSE"):
        save(f"{name}.txt", "Hi")
    assert len(load_dialogues(tmp_path, "train")) == len(names)


def test_hub_and_saved_datasets(monkeypatch, tmp_path, said):
    rows = datasets.Dataset.from_dict({"dialog_id": [0], "utterance": ["Hi"], "turn_type": [2], "emotion": [4]})
    splits = datasets.DatasetDict(train=rows, dev=rows)
    splits.save_to_disk(tmp_path)

    def load_dataset(name):
        if name != "someone/chats":
            raise FileNotFoundError(name)
        return splits

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    for source in ("someone/chats", tmp_path, splits):
        assert list(load_dialogues(source)) == ["train", "validation"]
        assert said(source, "act", split="dev") == [["question"]]
    with pytest.raises(InputError, match="no Hub dataset"):
        load_dialogues("someone/else")


def test_standard_input(monkeypatch, said):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("speaker\ttext\nZoë\tHi\n".encode("utf-16"))))
    assert said(["-"]) == [["Zoë: Hi"]]


@pytest.mark.parametrize(
    "text",
    ["Café", "Café… yes", "I paid £30.", "„Viele Grüße, ein Gruß“", "Já, það"],
)
def test_windows_text_is_not_taken_for_damaged_utf8(text, save, said):
    assert said(save("chat.txt", text.encode("cp1252"))) == [[text]]


@pytest.mark.parametrize(
    ("text", "encoding", "word"),
    [
        ("Аня: Привет как дела", "cp1251", "Аня"),
        ("Li: 我的订单在哪里", "gb18030", "我的订单在哪里"),
        ("Ana: It’s", "cp1252", "It’s"),
    ],
)
def test_a_guessed_encoding_is_shown_with_a_word(text, encoding, word, save, said, caplog):
    assert said(save("chat.txt", text.encode())) == [[text]]
    assert "is a guess" not in caplog.text
    assert said(save("chat.txt", text.encode(encoding))) == [[text]]
    assert f"as in '{word}" in caplog.text


@pytest.mark.parametrize(
    ("data", "word"),
    [
        ("A: très bien\n".encode() + b"B: caf\xc3\n", "trÃ¨s"),
        ("Chloé: It’s the café".encode("mac_roman"), "Chlo"),
        ("“Café”".encode("cp1252"), "af"),
    ],
)
def test_damaged_or_unusual_text_gets_a_warning_that_shows_it(data, word, save, said, caplog):
    said(save("chat.txt", data))
    assert [record.levelname for record in caplog.records if word in record.message.partition("as in")[2]] == [
        "WARNING"
    ]


def test_other_encodings_are_named(save, said):
    path = save("chat.txt", "Иван: Привет".encode("cp1251"))
    assert said(path, encoding="cp1251") == [["Иван: Привет"]]
    for encoding, message in {"utf-8": "line 1: .*not utf-8", "klingon": "no encoding", "hex": "no encoding"}.items():
        with pytest.raises(InputError, match=message):
            said(path, encoding=encoding)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b" \n", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("a.txt", "Zoë: Hi\nBen: Café".encode()[:-1], "line 2: .*cut off or not utf-8"),
        ("a.txt", "Ana: Hi".encode("utf-16")[:-1], "cut off or not UTF-16"),
        ("a.txt", b"%PDF-1.7", "a PDF"),
        ("a.xlsx", b"PK\x03\x04\x14\0", "cut off"),
        ("a.parquet", b"PAR1\x15\x04", "cut off"),
    ],
)
def test_files_that_hold_no_dialogue(name, content, message, save, said):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        said(save(name, content))


@pytest.mark.parametrize("source", ["missing.csv", "folder/missing.csv", "", "x" * 5000, None], ids=range(5))
def test_a_missing_source_is_refused_before_reading(source):
    with pytest.raises(InputError):
        read_dialogues(source)


def test_small_files_need_no_slow_imports(save, pytestconfig):
    paths = [save("a.txt", "A: Hi"), save("a.csv", "time,text\n9:00,Hi"), save("a.jsonl", [{"turns": ["Hi"]}])]
    script = (
        # The top-level package registers the models, so a bare one stands in for it.
        "import sys, types; top = sys.modules['turntag'] = types.ModuleType('turntag'); top.__path__ = ['turntag'];"
        "import turntag.data as data; list(data.read_dialogues(sys.argv[1:]));"
        "assert not {'datasets', 'pandas', 'pyarrow', 'numpy', 'torch', 'pooch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *paths], check=True, cwd=pytestconfig.rootpath)
