"""Time the report at 100,000 turns, in Python and in Chromium: `python scripts/benchmark_report.py`."""

import os
import random
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from turntag.reporting import render_report

TURNS = 100_000
SHAPES = [(10, 2), (1, 2), (TURNS, 2), (10, 20_000), (TURNS, 20_000)]  # (turns in a dialogue, speakers)
LABELS = {"act": ["inform", "question", "directive", "commissive"], "sentiment": ["neutral", "positive", "negative"]}
WORDS = [f"w{number}" for number in range(5000)]
DRAWN = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
FILTER = """const box = document.querySelector('{}'); box.value = '{}';
    box.dispatchEvent(new Event('input', {{bubbles: true}}))"""
STEPS = [
    "location.hash = 'dialogues'",
    FILTER.format("[aria-label=Search]", "w"),
    FILTER.format("[aria-label=Search]", "w4999"),
    FILTER.format("[aria-label=Act]", "question"),
    "location.hash = 'actions'",
    "location.hash = 'speakers'",
    "location.hash = 'scores'",
]


def random_turn(speakers):
    turn = {"speaker": f"speaker {random.randrange(speakers)}", "text": " ".join(random.choices(WORDS, k=12))}
    for task, labels in LABELS.items():
        turn[task], turn[f"gold_{task}"] = random.choices(labels, k=2)
        turn[f"{task}_score"] = random.uniform(0.4, 1)
    return turn


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def main():
    random.seed(0)
    print("| Dialogues | Speakers | Write | Size | Open | Slowest tab, search or filter |")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
        )
        for length, speakers in SHAPES:
            dialogues = [[random_turn(speakers) for _ in range(length)] for _ in range(TURNS // length)]
            source, writing = timed(render_report, dialogues, {"positive": 1, "negative": -1})
            path = Path(folder, "report.html")
            path.write_text(source, encoding="utf-8")
            with browser.new_page() as page:
                opening = timed(page.goto, path.as_uri())[1] + timed(page.evaluate, f"async () => {{ {DRAWN} }}")[1]
                slowest = max(timed(page.evaluate, f"async () => {{ {step}; {DRAWN}; {DRAWN} }}")[1] for step in STEPS)
            print(
                f"| {len(dialogues):,} | {speakers:,} | {writing:.1f} s | {path.stat().st_size / 1e6:.0f} MB "
                f"| {opening:.1f} s | {slowest:.2f} s |"
            )


if __name__ == "__main__":
    main()
