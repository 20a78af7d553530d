import threading
import zipfile
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from huggingface_hub import constants

from turntag.data import corpora, load_dialogues
from turntag.data.readers import published
from turntag.errors import InputError

DIALOGUES = [[{"utterance": "any tea ?", "sentiment": "*", "act": "Q"}]]


@pytest.fixture
def served(save, tmp_path, monkeypatch):
    """A made-up Mastodon on a loopback server. Gives its files."""
    files = [save(f"site/{corpora.CORPORA['mastodon'].address}/{name}.json", DIALOGUES) for name in ("train", "dev")]
    checksums = [f"{sha256(file.read_bytes()).hexdigest()}  mastodon/{file.name}" for file in files]
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(corpora, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(corpora, "CHECKSUMS", "\n".join(checksums))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("TURNTAG_CORPORA", raising=False)
        yield files
        server.shutdown()


def test_a_corpus_is_downloaded_once(served, tmp_path, said):
    turn = {"speaker": None, "text": "any tea ?", "act": "yes_no_question", "sentiment": "neutral"}
    assert load_dialogues("mastodon")["validation"][0]["turns"] == [turn]
    served[0].unlink()
    next((tmp_path / "cache").rglob("dev.json")).write_text("damaged")
    assert said("mastodon") == [["any tea ?"]] * 2


def test_failed_downloads_leave_nothing(served, tmp_path, monkeypatch):
    served[0].write_text("[]")
    served[1].unlink()
    for split, message in {"train": "wrong checksum", "dev": "Could not download"}.items():
        with pytest.raises(InputError, match=message):
            load_dialogues("mastodon", split)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        load_dialogues("mastodon")


def test_a_local_copy_is_checked_too(served, save, said, monkeypatch):
    monkeypatch.setenv("TURNTAG_CORPORA", str(save("local/mastodon/train.json", DIALOGUES).parents[1]))
    save("local/mastodon/dev.json", [["Changed"]])
    assert said("mastodon", split="train") == [["any tea ?"]]
    with pytest.raises(InputError, match="wrong checksum"):
        said("mastodon", split="dev")


def test_every_corpus_has_pinned_files():
    counts = {name: len(corpus.checksums) for name, corpus in corpora.CORPORA.items()}
    assert counts == {"dailydialog": 3, "mastodon": 3, "mastodon-original": 2, "meld": 3, "mrda": 75}


def test_a_corpus_is_known_by_its_name_its_folder_and_its_files():
    for source in ("Mastodon", "data/mastodon/", "mastodon/test.json", "data/mastodon-original"):
        assert corpora.find_corpus(source).protocol == "mastodon"
    assert corpora.find_corpus("data/mrda/test").name == "mrda"
    for source in ("mastodon/my_toots.csv", "chats.csv", "", ["mastodon"]):
        assert corpora.find_corpus(source) is None


def test_dailydialog_zipped_or_not(save, said, tmp_path):
    files = {"test": "Tea ? __eou__ Lovely ! __eou__\n", "act_test": "2 1 \n", "emotion_test": "0 4 \n"}
    with zipfile.ZipFile(tmp_path / "test.zip", "w") as archive:
        for name, content in files.items():
            archive.write(save(f"test/dialogues_{name}.txt", content), f"test/dialogues_{name}.txt")
    for source in (tmp_path / "test.zip", tmp_path / "test"):
        assert said(source) == [["Tea ?", "Lovely !"]]
        assert said(source, "act") == [["question", "inform"]]
        assert said(source, "sentiment") == [["neutral", "happiness"]]


def test_dailydialog_labels_never_shift(save, said, monkeypatch):
    texts = list("abcdefghijkl")
    path = save("dialogues_train.txt", " __eou__ ".join([*texts, ""]))
    save("dialogues_act_train.txt", "1 " * 11)
    with pytest.raises(InputError, match="line 1: There are 12 turns but 11 act labels"):
        said(path)
    monkeypatch.setattr(published, "_SPLIT_TURN", {sha256("\n".join(texts).encode()).hexdigest(): 4})
    assert said(path)[0][3:6] == ["d", "e f", "g"]


def test_mastodon_as_first_published(save, said):
    path = save("data.txt", "0 *_Q Any tea ? \n1 +_W Plenty \n0 -_I Rain : again \n")
    assert said(path) == [["Any tea ?", "Plenty"], ["Rain : again"]]
    assert said(path, "act") == [["yes_no_question", "answer"], ["statement"]]


def test_mrda_has_three_tag_sets(save, said):
    path = save("meeting.txt", "me001|thanks a lot.|S|s|ft\nfe002|so um|F|fh|fh\n")
    assert said(path) == [["me001: thanks a lot.", "fe002: so um"]]
    assert said(path, "act") == [["thanking", "floor_holder"]]
    assert said(path, "act", columns={"act": "general"}) == [["statement", "floor_holder"]]
    assert said(path, "act", columns={"act": "basic"}) == [["statement", "floor_grabber"]]
