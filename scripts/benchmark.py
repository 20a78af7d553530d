"""Time turntag through the interfaces that users call, tokenisation included. Run it on an idle machine.

    python scripts/benchmark.py [SECTION ...] [--device cuda] [--bf16]

Each section runs in a process of its own, so that its peak memory is its own. A time is the median of three.
"""

import argparse
import json
import multiprocessing
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode

import turntag
from turntag.data import read_dialogues, write_rows
from turntag.modeling import HEADS
from turntag.modeling.structure import Structure

BERT, MINILM = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"


def seconds(work: Callable, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak() -> str:
    gigabyte = 2**30 if sys.platform == "darwin" else 2**20
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / gigabyte:.2f} GB"


def corpus(name: str, split: str, count: int | None = None) -> list[list[dict]]:
    return [dialogue["turns"] for dialogue in islice(read_dialogues(name, split=split), count)]


def turns_of(dialogues: Iterable) -> int:
    return sum(map(len, dialogues))


def product_rate(device: str) -> float:
    """The machine's best float32 matrix-product rate, in operations a second."""
    rows = 1024 if device == "cpu" else 16384
    inputs, weight = torch.randn(rows, 768, device=device), torch.randn(768, 768, device=device)
    if device == "cpu" and torch.backends.mkldnn.is_available():
        inputs, weight = inputs.to_mkldnn(), weight.to_mkldnn()
    best = min(seconds(lambda: torch.nn.functional.linear(inputs, weight), 1) for _ in range(500))
    return 2 * inputs.numel() * len(weight) / best


def products(model: torch.nn.Module, dialogues: list) -> int:
    """Operations that tagging needs: two for each weight of a matrix and each row that it multiplies, no padding."""
    tokens = len(model.processor(dialogues)["input_ids"])
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        model.cpu().head(torch.zeros(1, model.config.encoder_config.hidden_size), Structure(torch.zeros(1, 1).long()))
    # The counter misses LSTMs. The initial ones run once, and the tasks' ones at each step.
    runs = {"initial_lstms": 1, "task_lstms": getattr(model.config, "num_steps", 0)}
    recurrent = sum(runs.get(name.split(".")[0], 0) * w.numel() for name, w in model.head.named_parameters())
    matrices = [w for name, w in model.encoder.named_parameters() if w.ndim == 2 and "embedding" not in name]
    return 2 * tokens * sum(matrix.numel() for matrix in matrices) + turns_of(dialogues) * (
        counter.get_total_flops() + 2 * recurrent
    )


def build(head: str, data: str, encoder: str | None, **settings) -> torch.nn.Module:
    training = corpus(data, "train")
    settings |= turntag.labels_of(training)
    if encoder:
        return HEADS[head].from_encoder(encoder, normalize=True, **settings)
    return HEADS[head].from_bilstm(training, **settings)


def training_rate(model: torch.nn.Module, dialogues: list, epochs: int, options: argparse.Namespace) -> float:
    with TemporaryDirectory() as folder:
        quiet = {"eval_strategy": "no", "save_strategy": "no", "disable_tqdm": True}
        args = turntag.DialogueTrainingArguments(
            folder, num_train_epochs=epochs, use_cpu=options.device == "cpu", bf16=options.bf16, **quiet
        )
        return (
            epochs
            * turns_of(dialogues)
            / seconds(lambda: turntag.DialogueTrainer(model, args, train_dataset=dialogues).train())
        )


def tagging_rate(tagger: Callable, dialogues: list) -> float:
    texts = [[turn["text"] for turn in turns] for turns in dialogues]
    tagger(texts[:8])
    return turns_of(texts) / seconds(lambda: tagger(texts))


def taggers(model: torch.nn.Module, device: str):
    """The model as users load it: in float32 and, if it can, in int8."""
    with TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        yield "float32", turntag.load(folder, device=device)
        if device == "cpu" and not isinstance(model.config.encoder_config, turntag.BiLstmConfig):
            yield "int8", turntag.load(folder, int8=True)


def train_and_tag(options, head, data, encoder=None, *, dialogues=None, epochs=1, **settings) -> None:
    model, training = build(head, data, encoder, **settings), corpus(data, "train", dialogues)
    test, limit = corpus(data, "test", dialogues), product_rate(options.device)
    print(f"  {model.num_parameters() / 1e6:.2f} M parameters; the machine multiplies at {limit / 1e9:.0f} GFLOP/s")
    rate, work = training_rate(model, training, epochs, options), 3 * products(model, training) / turns_of(training)
    print(f"  train: {rate:.0f} turns/s, {rate * work / limit:.0%} of that rate, {peak()}")
    work = products(model.eval(), test) / turns_of(test)
    for precision, tagger in taggers(model, options.device):
        rate = tagging_rate(tagger, test)
        print(f"  tag, {precision}: {rate:.0f} turns/s, {rate * work / limit:.0%} of that rate")


def against_pipelines(options) -> None:
    """MiniLM under DARER, against one `text-classification` pipeline for each task."""
    test = corpus("dailydialog", "test", 200)
    transformers.logging.set_verbosity_error()
    pair = [
        transformers.pipeline("text-classification", MINILM, device=options.device, batch_size=32) for _ in range(2)
    ]
    baseline = tagging_rate(lambda texts: [run([text for turns in texts for text in turns]) for run in pair], test)
    print(f"  two pipelines: {baseline:.0f} turns/s")
    for precision, tagger in taggers(build("darer", "mastodon", MINILM, pooling="mean", num_steps=1), options.device):
        rate = tagging_rate(tagger, test)
        print(f"  {precision}: {rate:.0f} turns/s, {rate / baseline:.1f}x")


def long_dialogues(options, head) -> None:
    turns = [turn for dialogue in corpus("dailydialog", "train", 3000) for turn in dialogue]
    model = build(head, "dailydialog", None, hidden_size=256)
    tagger = turntag.DialogueTaggingPipeline(model, device=options.device)
    for speakers in (2, 200):
        meeting = [turn | {"speaker": str(number % speakers)} for number, turn in enumerate(turns[:20_000])]
        # Ten different short dialogues against one of the same turns, alternately, so that noise hits both alike.
        parts = [meeting[start : start + 2000] for start in range(0, 20_000, 2000)]
        pairs = [(seconds(partial(tagger, parts), 1) / 10, seconds(partial(tagger, meeting), 1)) for _ in range(3)]
        short, long = map(statistics.median, zip(*pairs, strict=True))
        print(f"  {speakers} speakers: 20,000 turns in {long:.2f} s, {long / short:.1f}x 2,000, {peak()}")
    rate = training_rate(model, [meeting[:3400]], 1, options)
    print(f"  training on a meeting of 3,400 turns: {rate:.0f} turns/s, {peak()}")


def latency(options) -> None:
    texts = [turn["text"] for dialogue in corpus("dailydialog", "test") for turn in dialogue]
    tagger, tens = turntag.load("tiny", device=options.device), iter(range(0, len(texts), 10))
    print(
        f"  tiny, a 10-turn dialogue: {1000 * seconds(lambda: tagger(texts[(at := next(tens)) : at + 10]), 500):.1f} ms"
    )
    conversation, stream = turntag.load(device=options.device).start(), cycle(texts)
    for turn in (100, 10_000):
        while conversation.turns < turn:
            conversation.add(next(stream))
        took = seconds(lambda: conversation.add(next(stream)), 200)
        print(f"  the default model, live, turn {turn:,}: {1000 * took:.1f} ms")


def command(options) -> None:
    def python(*arguments: str) -> float:
        return seconds(lambda: subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL), 1)

    dialogues, predict = (
        corpus("dailydialog", "train"),
        ["-m", "turntag", "predict", "--model=tiny", f"--device={options.device}"],
    )
    with TemporaryDirectory() as folder:
        lines = Path(folder, "dialogues.jsonl")
        lines.write_text(json.dumps({"turns": dialogues[0]}))
        imports = "import torch; from transformers import AutoModel, PreTrainedModel, pipeline"
        pairs = [(python("-c", imports), python(*predict, str(lines))) for _ in range(5)]
        print(
            "  imports {:.2f} s; predict on a small file {:.2f} s".format(
                *map(statistics.median, zip(*pairs, strict=True))
            )
        )
        for count in (12_800, 128_000):
            with lines.open("w") as file:
                file.writelines(json.dumps({"turns": turns}) + "\n" for turns in islice(cycle(dialogues), count))
            turns, start, most = turns_of(islice(cycle(dialogues), count)), time.perf_counter(), 0
            child = psutil.Popen([sys.executable, *predict, lines, "--format=jsonl"], stdout=subprocess.DEVNULL)
            while child.poll() is None:  # The system's own figure for a child would count this process's memory too.
                most = max(most, child.memory_info().rss)
                time.sleep(0.05)
            rate = turns / (time.perf_counter() - start)
            if child.returncode:
                sys.exit(child.returncode)
            print(f"  {turns:,} turns of JSON Lines: {rate:.0f} turns/s, peak {most / 2**30:.2f} GB")
        table, tagger = Path(folder, "turns.csv"), turntag.load("tiny", device=options.device)
        rows = (
            {"dialogue_id": number, "text": turn["text"]}
            for number, turns in enumerate(cycle(dialogues))
            for turn in turns
        )
        write_rows(list(islice(rows, 100_000)), table, None)
        reading, read = seconds(lambda: list(read_dialogues(table))), list(read_dialogues(table))
        print(f"  100,000 rows of CSV: read in {reading:.2f} s, tagged in {seconds(lambda: tagger(read), 1):.1f} s")


MASTODON = {"data": "mastodon", "hidden_size": 128, "epochs": 20}
DAILYDIALOG = {"data": "dailydialog", "hidden_size": 256, "dialogues": 3200}
SECTIONS = {
    "darer-mastodon": partial(train_and_tag, head="darer", num_steps=3, **MASTODON),
    "bcdcn-mastodon": partial(train_and_tag, head="bcdcn", **MASTODON),
    "darer-dailydialog": partial(train_and_tag, head="darer", num_steps=1, **DAILYDIALOG),
    "bcdcn-dailydialog": partial(train_and_tag, head="bcdcn", **DAILYDIALOG),
    "darer-bert": partial(
        train_and_tag, head="darer", data="mastodon", encoder=BERT, dialogues=96, hidden_size=768, num_steps=4
    ),
    "pipelines": against_pipelines,
    "darer-long": partial(long_dialogues, head="darer"),
    "bcdcn-long": partial(long_dialogues, head="bcdcn"),
    "latency": latency,
    "command": command,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"among: {', '.join(SECTIONS)}")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--bf16", action="store_true", help="train in mixed precision")
    chosen = parser.parse_args()
    for name in chosen.sections or SECTIONS:
        print(name, flush=True)
        process = multiprocessing.get_context("spawn").Process(target=SECTIONS[name], args=(chosen,))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(process.exitcode)
