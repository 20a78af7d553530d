import re
from pathlib import Path

import pytest

from turntag.data import label_counts, read_dialogues

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r'```\w+ title="(.+?)"\n(.*?)```', PAGE, re.DOTALL))
CONVERSATION = [["Ana: Is it ready?", "Ben: Yes, it left at 10:30."]]


def test_the_page_shows_each_format():
    assert {Path(name).suffix for name in EXAMPLES} == {".jsonl", ".json", ".csv", ".txt", ".vtt", ".srt"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_is_the_same_conversation_however_it_is_saved(name, save, said):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        for newline in ("\n", "\r\n", "\r"):
            content = EXAMPLES[name].replace("\n", newline).encode(encoding)
            assert said(save(name, content)) == said(save("no-extension", content)) == CONVERSATION


def test_the_samples_read(said):
    lengths = {path.name: list(map(len, said(path))) for path in (ROOT / "examples").iterdir() if path.suffix != ".py"}
    assert (lengths["support.txt"], lengths["tickets.csv"], lengths["meeting.vtt"]) == ([8], [3, 2], [4])
    counts = label_counts(read_dialogues(ROOT / "examples" / "labelled.jsonl"))
    assert (len(counts["act"]), len(counts["sentiment"])) == (12, 3)
