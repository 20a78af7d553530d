"""The manual's examples run, page by page and in order, and print what the manual says. So do the docstrings'.

The output of a `sh` block's `turntag` commands is the `text` block right after it. That of a Python block is in the
comment lines right under its `print` calls. Decimals may be 0.01 off, and `...` stands for anything.

Offline, `tiny` stands in for the models that download their encoder, and what those print is not checked. To check it
too, set TURNTAG_TEST_HUB_CACHE to a folder for the download.
"""

import inspect
import os
import re
import shlex
import shutil
from itertools import takewhile

import pytest
from huggingface_hub import constants

import turntag
from tests.launch import ROOT
from turntag.cli import main
from turntag.inference import loading
from turntag.modeling import base

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("model_cards/*.md"))]
TEXTS = {
    **{str(page.relative_to(ROOT)): page.read_text("utf-8") for page in PAGES},
    **{name: inspect.cleandoc(getattr(turntag, name).__doc__ or "") for name in turntag.__all__},
    "turntag": turntag.__doc__,
}
BLOCK = re.compile(
    r'^```(python|sh|yaml)(?: title="(.+?)")?\n(.*?)^```$(?:\n+```text\n(.*?)^```)?', re.DOTALL | re.MULTILINE
)
DECIMAL = r"\d+\.\d+"
HUB_CACHE = os.environ.get("TURNTAG_TEST_HUB_CACHE")
STAND_INS = {
    "google-bert/bert-base-uncased": "bert",
    "sentence-transformers/all-MiniLM-L6-v2": "bert",
    "FacebookAI/xlm-roberta-base": "xlm-roberta",
}


def shown_output(language, code, after):
    if after or language != "python":
        return after
    lines = code.splitlines()
    below = (lines[at + 1 :] for at, line in enumerate(lines) if "print(" in line)
    return "\n".join(line[2:] for rest in below for line in takewhile(lambda line: line.startswith("#"), rest))


def agrees(shown, printed):
    """Whether two texts are the same but for their spacing, the last digits of decimals, and what `...` leaves out."""
    shown, printed = " ".join(shown.split()), " ".join(printed.split())
    parts = (f"({DECIMAL})".join(map(re.escape, re.split(DECIMAL, part.strip()))) for part in shown.split("..."))
    match = re.fullmatch(".*?".join(parts), printed)
    pairs = zip(re.findall(DECIMAL, shown), match.groups(), strict=True) if match else None
    return bool(match) and all(abs(float(a) - float(b)) < 0.011 for a, b in pairs)


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if BLOCK.search(text)])
def test_the_examples_run_and_print_what_is_shown(name, encoders, tmp_path, monkeypatch, capsys):
    """A tiny encoder stands in for each one on the Hub."""
    blocks = [
        (kind, title, code, shown_output(kind, code, after)) for kind, title, code, after in BLOCK.findall(TEXTS[name])
    ]
    shows_python = any(shown for kind, _, _, shown in blocks if kind == "python")
    load_compact, stand_ins = base.load_compact, []

    def load(*arguments, **options):
        if HUB_CACHE and (shows_python if language == "python" else shown):
            with monkeypatch.context() as online:
                online.chdir(ROOT)  # Away from the stand-ins.
                online.setattr(constants, "HF_HUB_OFFLINE", False)
                online.setattr(constants, "HF_HUB_CACHE", str(ROOT / HUB_CACHE))
                return load_compact(*arguments, **options)
        model = loading.load_model("tiny")
        model.encoder.register_forward_pre_hook(lambda *_: stand_ins.append("tiny"))
        stand_ins.append("tiny")
        return model

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(base, "load_compact", load)
    shutil.copytree(ROOT / "examples", "examples")
    for encoder, family in STAND_INS.items():
        shutil.copytree(encoders[family], encoder)
    names = {"turntag": turntag}
    for language, title, code, shown in blocks:
        stand_ins[:] = [encoder for encoder in STAND_INS if encoder in code]
        capsys.readouterr()
        if title:
            (tmp_path / title).write_text(code)
        elif language == "python":
            exec(compile(code, name, "exec"), names)
        else:
            for command in re.findall(r"\bturntag (\w+ .*)", code):
                assert main(shlex.split(command, comments=True)) == 0, command
        printed = capsys.readouterr().out
        if shown and not stand_ins:
            assert agrees(shown, printed), f"{name} shows\n{shown}\nbut this prints\n{printed}"


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("offer  0.94 x\nend", True), ("offer 0.96 end", False), ("request 0.93 end", False), ("offer 0.93", False)],
)
def test_a_wrong_output_is_noticed(printed, verdict):
    shown = shown_output("python", "# A remark\nprint(a)  # Another\n# offer 0.93\n# ... end\n", "")
    assert agrees(shown, printed) == verdict


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
