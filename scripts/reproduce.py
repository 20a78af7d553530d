"""Reproduce the papers' tables over seeds, and write each mean and spread beside the published figure.

    python scripts/reproduce.py                 every table that suits a CPU
    python scripts/reproduce.py data-scale      the named tables of tables.yaml
    python scripts/reproduce.py --check ...     one training step of each row, to see that it starts

Each finished run is added to results/runs.jsonl and is not repeated. A run that is cut off goes on from its checkpoint.
The tables go into docs/reproduction.md, below its introduction.
"""

import argparse
import hashlib
import json
import multiprocessing
import resource
import shutil
import statistics
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import yaml
from scipy.stats import ttest_ind

import turntag
from turntag.training import Recipe, run_recipe
from turntag.training.run import build_trainer, load_splits, recipe_arguments

ROOT = Path(__file__).parents[1]
TABLES = yaml.safe_load(Path(__file__).with_name("tables.yaml").read_text())
TASKS = ("sentiment", "act")
METRICS = ("f1", "precision", "recall")
COST = "cost"  # Stands for the seed, in a run that `measure` made.
BARE = {"eval_strategy": "no", "save_strategy": "no", "disable_tqdm": True}
MARK = "<!-- scripts/reproduce.py writes all that follows, from scripts/tables.yaml and results/runs.jsonl. -->\n"
NOT_RUN = """## Not run

`python scripts/reproduce.py TABLE` runs one of these. With `--check`, each of its rows takes one training step.
All rows pass that check, XLNet's on a tiny model with random weights.
"""

Key = tuple[str, int | str, str]  # A run's settings, seed and series.


def fingerprint(row: str) -> str:
    """Rows with equal settings share their runs, and a changed recipe starts afresh."""
    settings = {name: value for name, value in asdict(Recipe.load(*row.split())).items() if value}
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def train_and_score(row: str, seed: int, threads: int, series: str = "") -> dict:
    torch.set_num_threads(threads)
    recipe = Recipe.load(*row.split(), training={"seed": seed, "save_strategy": "best", "disable_tqdm": True})
    folder = ROOT / "runs" / f"{fingerprint(row)}-{seed}"
    run_recipe(recipe, folder, resume=True)
    tagger = turntag.load(folder)
    run = {"row": row, "settings": fingerprint(row), "seed": seed, "device": tagger.device.type}
    if series:
        run["series"] = series
    for split in ("validation", "test"):
        scores = turntag.evaluate(tagger, recipe.sources[0].name, split=split)
        run[split] = {task: {name: round(100 * scores[task][name], 2) for name in METRICS} for task in scores}
    shutil.rmtree(folder)
    return run


def measure(row: str) -> dict:
    """What training costs, over 10 epochs in a process of its own."""
    recipe = Recipe.load(*row.split())
    with TemporaryDirectory() as folder:
        args = recipe_arguments(recipe, num_train_epochs=10, output_dir=folder, **BARE)
        trainer = build_trainer(recipe, args, load_splits(recipe, args)[0], [])
        seconds = trainer.train().metrics["train_runtime"] / args.num_train_epochs
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cost = {"parameters": trainer.model.num_parameters(), "seconds": round(seconds, 3), "megabytes": round(peak)}
    return {"row": row, "settings": fingerprint(row), "seed": COST, "device": args.device.type, **cost}


def check(row: str) -> None:
    """One update on a few dialogues."""
    with TemporaryDirectory() as folder:
        try:
            recipe = Recipe.load(*row.split())
            args = recipe_arguments(recipe, max_steps=1, output_dir=folder, **BARE)
            build_trainer(recipe, args, load_splits(recipe, args)[0][:4], []).train()
            print(f"starts: {row}", flush=True)
        except turntag.InputError as error:
            print(f"FAILS:  {row}: {error}", flush=True)


def keys(table: dict, row: str) -> list[Key]:
    seeds = range(table["seeds"]) if "seeds" in table else [COST]
    return [(fingerprint(row), seed, table.get("series", "")) for seed in seeds]


def read_runs(path: Path) -> dict[Key, dict]:
    runs = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {(run["settings"], run["seed"], run.get("series", "")): run for run in runs}


def record(jobs: list[Future], path: Path) -> None:
    """Keep each run as it ends. One that cannot start, as when its encoder is out of reach, does not stop the rest."""
    for job in as_completed(jobs):
        if isinstance(job.exception(), turntag.InputError):
            print(f"Not run: {job.exception()}", file=sys.stderr, flush=True)
            continue
        with path.open("a") as file:
            print(json.dumps(job.result()), file=file)


def cell(scores: list[float], baseline: list[float]) -> str:
    if len(scores) < 2:
        return slashed(scores)
    differs = len(baseline) > 1 and scores != baseline and ttest_ind(scores, baseline, equal_var=False).pvalue < 0.05
    return f"{statistics.mean(scores):.1f} ± {statistics.stdev(scores):.1f}" + " \\*" * bool(differs)


def slashed(scores: list[float]) -> str:
    return " / ".join(f"{score:.1f}" for score in scores)


def published_scores(figures: list) -> dict[str, list[float]]:
    """For each task that has any: F1, and perhaps precision and recall."""
    return {
        task: each if isinstance(each, list) else [each] for task, each in zip(TASKS, figures, strict=False) if each
    }


def score_rows(table: dict, found: dict[str, list[dict]]) -> Iterator[list[str]]:
    """A task has columns for precision and recall if the table has published ones for it."""

    def scores(label: str, task: str, metric: str = "f1") -> list[float]:
        return [split[task][metric] for run in found[label] if task in (split := run[table.get("split", "test")])]

    published = {label: published_scores(figures) for label, (_, *figures) in table["rows"].items()}
    detailed = {task for row in published.values() for task in row if len(row[task]) > 1}
    header = ["Model", "Seeds"]
    for task in TASKS:
        header += [task.capitalize(), "Published", *["Precision / recall", "Published"] * (task in detailed)]
    yield header
    for label in found:
        cells = [label, str(len(found[label]) or "not run")]
        for task in TASKS:
            baseline = scores(next(iter(found)), task) if table.get("compare") else []
            theirs = published[label].get(task, [])
            cells += [cell(scores(label, task), baseline), slashed(theirs[:1])]
            if task in detailed:
                ours = [statistics.mean(each) for metric in METRICS[1:] if (each := scores(label, task, metric))]
                cells += [slashed(ours), slashed(theirs[1:])]
        yield cells


def cost_rows(table: dict, found: dict[str, list[dict]]) -> Iterator[list[str]]:
    yield ["Model", "Parameters", "Time per epoch", "Peak memory"]
    for label, runs in found.items():
        for run in runs:
            yield [label, f"{run['parameters'] / 1e6:.2f} M", f"{run['seconds']:.2f} s", f"{run['megabytes']} MB"]


def render(runs: dict[Key, dict]) -> str:
    lines, not_run = [MARK], []
    for name, table in TABLES.items():
        found = {
            label: [runs[key] for key in keys(table, row) if key in runs] for label, (row, *_) in table["rows"].items()
        }
        if sum(map(bool, found.values())) <= len(found) / 2:  # The few that have runs are those of other tables.
            not_run.append(f"- `{name}`: {table['title']}")
            continue
        columns = zip(*(score_rows if "seeds" in table else cost_rows)(table, found), strict=True)
        header, *rows = zip(*(column for column in columns if any(column[1:])), strict=True)
        lines.append(f"## {table['title']} (`{name}`)\n")
        lines += [f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows)]
        lines += ["", *([table["note"], ""] if "note" in table else [])]
    return "\n".join([*lines, *([NOT_RUN, *not_run, ""] if not_run else [])])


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
    wanted = {key: row for table in tables for row, *_ in table["rows"].values() for key in keys(table, row)}
    if options.check:
        for row in dict.fromkeys(wanted.values()):
            check(row)
        return
    if options.jobs:
        done, threads = read_runs(options.runs), max(1, torch.get_num_threads() // options.jobs)
        due = [(row, *key[1:]) for key, row in wanted.items() if key not in done]
        options.runs.parent.mkdir(exist_ok=True)
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(options.jobs, spawn) as pool:
            record(
                [pool.submit(train_and_score, row, seed, threads, series) for row, seed, series in due if seed != COST],
                options.runs,
            )
        with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
            record([pool.submit(measure, row) for row, seed, _ in due if seed == COST], options.runs)
    introduction = options.page.read_text("utf-8").partition(MARK)[0] if options.page.exists() else ""
    options.page.write_text(introduction + render(read_runs(options.runs)), encoding="utf-8")


if __name__ == "__main__":
    main()
