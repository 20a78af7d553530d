"""Reproduce the papers' tables over seeds, and write each mean and spread beside the published figure.

    python scripts/reproduce.py                 every table that suits a CPU
    python scripts/reproduce.py data-scale      the named tables of tables.yaml
    python scripts/reproduce.py --check ...     one training step of each row, to see that it starts

Each finished run is added to results/runs.jsonl and is not repeated. A run that is cut off goes on from its last epoch.
"""

import argparse
import hashlib
import json
import multiprocessing
import shutil
import statistics
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import yaml
from scipy.stats import ttest_ind

import turntag
from turntag.data import read_dialogues
from turntag.evaluation import score_tagged, with_gold
from turntag.training import Recipe, run_recipe

ROOT = Path(__file__).parents[1]
TABLES = yaml.safe_load(Path(__file__).with_name("tables.yaml").read_text())
TASKS = ("sentiment", "act")
INTRODUCTION = """# Reproducing the papers

`python scripts/reproduce.py` trains these runs and writes this page from `results/runs.jsonl`. It needs the `dev`
extra. Figures are F1 on the test split by each corpus's protocol: the mean and standard deviation over seeds, of the
epoch that scored best on the development split. A star marks a difference from a table's first row at p < 0.05
(Welch's test, uncorrected, so about one comparison in twenty earns a star by chance).
"""


def fingerprint(row: str) -> str:
    """Rows with equal settings share their runs, and a changed recipe starts afresh."""
    settings = {name: value for name, value in asdict(Recipe.load(*row.split())).items() if value}
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def train_and_score(row: str, seed: int, threads: int) -> dict:
    torch.set_num_threads(threads)
    recipe = Recipe.load(*row.split(), training={"seed": seed, "disable_tqdm": True})
    folder = ROOT / "runs" / f"{fingerprint(row)}-{seed}"
    run_recipe(recipe, folder, resume=True)
    tagger = turntag.load(folder)
    run = {"row": row, "settings": fingerprint(row), "seed": seed, "device": tagger.device.type}
    for split in ("validation", "test"):
        dialogues = list(read_dialogues(recipe.sources[0].name, split=split))
        scores = score_tagged(list(map(with_gold, dialogues, tagger(dialogues))), recipe.training["protocol"])
        run[split] = {task: round(100 * values["f1"], 2) for task, values in scores.items()}
    shutil.rmtree(folder)
    return run


def check(row: str) -> None:
    one_step = {"max_steps": 1, "eval_strategy": "no", "save_strategy": "no", "disable_tqdm": True}
    with TemporaryDirectory() as folder:
        try:
            run_recipe(Recipe.load(*row.split(), training=one_step), folder)
            print(f"starts: {row}")
        except turntag.InputError as error:
            print(f"FAILS:  {row}: {error}")


def read_runs(path: Path) -> dict[tuple[str, int], dict]:
    runs = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {(run["settings"], run["seed"]): run for run in runs}


def cell(scores: list[float], baseline: list[float]) -> str:
    if len(scores) < 2:
        return "".join(f"{score:.1f}" for score in scores)
    differs = len(baseline) > 1 and scores != baseline and ttest_ind(scores, baseline, equal_var=False).pvalue < 0.05
    return f"{statistics.mean(scores):.1f} ± {statistics.stdev(scores):.1f}" + " \\*" * bool(differs)


def render(runs: dict[tuple[str, int], dict]) -> str:
    lines, not_run = [INTRODUCTION], []
    for name, table in TABLES.items():
        rows, baseline = [], {}
        for label, (row, *published) in table["rows"].items():
            found = [
                runs[key][table.get("split", "test")]
                for seed in range(table["seeds"])
                if (key := (fingerprint(row), seed)) in runs
            ]
            scores = {task: [run[task] for run in found if task in run] for task in TASKS}
            baseline = baseline or (scores if table.get("compare") else {})
            figures = [f"{figure:.1f}" if figure else "" for figure in [*published, None, None][:2]]
            cells = [
                f"{cell(scores[task], baseline.get(task, []))} | {figure}"
                for task, figure in zip(TASKS, figures, strict=True)
            ]
            rows.append((len(found), f"| {label} | {len(found) or 'not run'} | {' | '.join(cells)} |"))
        if sum(count > 0 for count, _ in rows) < min(2, len(rows)):  # One row may have run for another table.
            not_run.append(f"- `{name}`: {table['title']}")
            continue
        lines += [f"## {table['title']} (`{name}`)\n", "| Model | Seeds | Sentiment | Published | Act | Published |"]
        lines += ["|---|---|---|---|---|---|", *(line for _, line in rows), ""]
    return "\n".join([*lines, *(["## Not run\n", *not_run, ""] if not_run else [])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"among: {', '.join(TABLES)}")
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time; 0 only rewrites the page")
    parser.add_argument("--runs", type=Path, default=ROOT / "results/runs.jsonl")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/reproduction.md")
    options = parser.parse_args()
    if unknown := set(options.tables) - TABLES.keys():
        parser.error(f"no such table: {', '.join(unknown)}")
    tables = [TABLES[name] for name in options.tables] or [table for table in TABLES.values() if not table.get("large")]
    wanted = {
        (fingerprint(row), seed): row
        for table in tables
        for row, *_ in table["rows"].values()
        for seed in range(table["seeds"])
    }
    if options.check:
        for row in dict.fromkeys(wanted.values()):
            check(row)
        return
    if options.jobs:
        done, threads = read_runs(options.runs), max(1, torch.get_num_threads() // options.jobs)
        options.runs.parent.mkdir(exist_ok=True)
        with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
            jobs = [
                pool.submit(train_and_score, row, key[1], threads) for key, row in wanted.items() if key not in done
            ]
            for job in as_completed(jobs):
                with options.runs.open("a") as file:
                    print(json.dumps(job.result()), file=file)
    options.page.write_text(render(read_runs(options.runs)), encoding="utf-8")


if __name__ == "__main__":
    main()
