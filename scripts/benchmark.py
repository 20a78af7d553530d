"""Time turntag through the interfaces that users call, tokenisation included. Run it on an idle machine.

    python scripts/benchmark.py [SECTION ...] [--model chat] [--device cuda] [--bf16]

Each section runs in a process of its own, so that its peak memory is its own. A time is the median of three.
The `peers` section needs `pip install onnx onnxruntime`.
"""

import argparse
import json
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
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

BERT = "google-bert/bert-base-uncased"
WRITTEN = Path(__file__).parents[1] / "bundled/chat/written"
TURNTAG = sys.executable, "-m", "turntag"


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


def texts_of(dialogues: Iterable) -> list[list[str]]:
    return [[turn["text"] for turn in turns] for turns in dialogues]


def written(key: str, value: str) -> list[list[dict]]:
    """The example dialogues of a kind or in a language."""
    lines = (line for path in sorted(WRITTEN.glob("*.jsonl")) for line in path.read_bytes().splitlines())
    return [dialogue["turns"] for dialogue in map(json.loads, lines) if dialogue[key] == value]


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
    texts = texts_of(dialogues)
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


def precisions(options) -> dict[str, turntag.DialogueTaggingPipeline]:
    found = {"float32": turntag.load(options.model, device=options.device)}
    return found | ({"int8": turntag.load(options.model, int8=True)} if options.device == "cpu" else {})


def onnx_classifiers(encoder: str, folder: Path) -> Callable:
    """A classifier for each task in ONNX Runtime, with dynamic int8, over batches sorted by length."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    tokenizer, names = transformers.AutoTokenizer.from_pretrained(encoder), ["input_ids", "attention_mask"]
    model = transformers.AutoModelForSequenceClassification.from_pretrained(encoder, attn_implementation="eager")
    example, axes = (
        tokenizer(["a b", "a"], padding=True, return_tensors="pt"),
        {name: {0: "n", 1: "t"} for name in names},
    )
    exact, small = str(folder / "float32.onnx"), str(folder / "int8.onnx")
    torch.onnx.export(model, tuple(map(example.get, names)), exact, input_names=names, dynamic_axes=axes, dynamo=False)
    optimize_model(exact, opt_level=0).save_model_to_file(exact)
    quantize_dynamic(exact, small, op_types_to_quantize=["MatMul", "Attention"], extra_options={"DefaultTensorType": 1})
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = torch.get_num_threads()
    settings.add_session_config_entry("session.force_spinning_stop", "1")  # An idle session is to leave the cores free.
    sessions = [onnxruntime.InferenceSession(small, settings, providers=["CPUExecutionProvider"]) for _ in range(2)]

    def classify(dialogues: list[list[str]]) -> None:
        ids = sorted(tokenizer([text for texts in dialogues for text in texts])["input_ids"], key=len)
        batches = [
            tokenizer.pad({"input_ids": ids[at : at + 16]}, return_tensors="np") for at in range(0, len(ids), 16)
        ]
        for session in sessions:
            for batch in batches:
                session.run(None, dict(batch))

    return classify


def peers(options) -> None:
    """The model against one classifier for each task, on the same encoder. They take turns, so noise hits all alike."""
    texts, runs = texts_of(corpus("dailydialog", "test", 100)), precisions(options)
    model = runs["float32"].model
    encoder = model.config.provenance["base_model"]
    transformers.logging.set_verbosity_error()
    with TemporaryDirectory() as folder:
        runs["two int8 classifiers in ONNX Runtime"] = onnx_classifiers(encoder, Path(folder))
    rounds = [[seconds(partial(run, texts), 1) for run in runs.values()] for _ in range(5)]
    rates = {name: turns_of(texts) / statistics.median(times) for name, *times in zip(runs, *rounds, strict=True)}
    pair = [transformers.pipeline("text-classification", encoder, device=options.device, batch_size=32) for _ in "ab"]
    flat = [text for turns in texts for text in turns]
    rates["two text-classification pipelines"] = len(flat) / seconds(lambda: [run(flat) for run in pair], 1)
    for name, rate in rates.items():
        print(f"  {name}: {rate:.0f} turns/s")
    limit, work = product_rate(options.device), products(model, texts) / len(flat)
    print(f"  float32 reaches {rates['float32'] * work / limit:.0%} of {limit / 1e9:.0f} GFLOP/s")


def interfaces(options) -> None:
    """Each way to tag. Rates in tokens show which of them cost more than their text explains."""
    daily, taggers = corpus("dailydialog", "test"), precisions(options)
    some, replies = (
        texts_of(daily[200:300]),
        [text for texts in texts_of(written("kind", "assistant")) for text in texts],
    )
    answers = ["\n\n".join(replies[at : at + 30]) for at in range(0, 720, 30)]
    cases = {
        "DailyDialog": (some, {}),
        "past context": (some, {"context": "past"}),
        "sentences": (some, {"unit": "sentence"}),
        "probabilities and signals": (some, {"probabilities": True, "signals": True}),
        "long answers": ([["Why?", answer] for answer in answers], {}),
        "Chinese": (texts_of(written("language", "zh")[:100]), {}),
        "a meeting": (texts_of(corpus("mrda", "test", 1)), {}),
    }
    for precision, tagger in taggers.items():
        for name, (dialogues, keywords) in cases.items():
            took, tokens = seconds(partial(tagger, dialogues, **keywords)), tagger.processor(dialogues)
            rates = turns_of(dialogues) / took, len(tokens["input_ids"]) / took
            print("  {}, {}: {:.0f} turns/s, {:.0f} tokens/s".format(precision, name, *rates))
    lesson = [[{"text": turn["text"], "kind": turn["act"]} for turn in turns] for turns in daily[:12]]
    taught = taggers["float32"].teach(lesson, task="kind")
    print(f"  float32, with a taught task: {turns_of(some) / seconds(partial(taught, some)):.0f} turns/s")
    taggers["tiny"] = turntag.load("tiny", device=options.device)
    for name, tagger in taggers.items():
        short = statistics.median(seconds(partial(tagger, texts), 1) for texts in texts_of(daily[300:400]))
        add, texts = tagger.start().add, [text for texts in texts_of(daily[400:440]) for text in texts]
        live = statistics.median(seconds(partial(add, text), 1) for text in texts)
        print(f"  {name}: one dialogue in {1000 * short:.1f} ms, a live turn in {1000 * live:.1f} ms")


def server(options) -> None:
    """`turntag serve` on loopback. Its clients share the machine's cores with it."""
    daily = texts_of(corpus("dailydialog", "test"))
    dialogues, stream = daily[:192], [text for texts in daily[400:440] for text in texts]
    for precision, tagger in precisions(options).items():
        settings = [f"--model={options.model}", "--int8" if precision == "int8" else f"--device={options.device}"]
        with psutil.Popen([*TURNTAG, "serve", "--port=0", *settings], stderr=subprocess.PIPE, text=True) as process:
            try:
                port = next(int(line.rpartition(":")[2]) for line in process.stderr if line.startswith("Serving"))
                shares = [[{"inputs": texts} for texts in dialogues[first::16]] for first in range(16)]
                with ThreadPoolExecutor(16) as pool:
                    clients = partial(pool.map, partial(send, port), shares)
                    runs = partial(tagger, dialogues), lambda clients=clients: list(clients())
                    rounds = [[seconds(run, 1) for run in runs] for _ in range(3)]
                direct, served = map(statistics.median, zip(*rounds, strict=True))
                print(f"  {precision}, 16 clients: {turns_of(dialogues) / served:.0f} turns/s, {direct / served:.0%}")
                growing = send(port, [{"inputs": stream[:end], "live": True} for end in range(1, len(stream))])
                fresh = send(
                    port,
                    [
                        {"inputs": [t for texts in daily[at : at + 8] for t in texts], "live": True}
                        for at in range(500, 900, 8)
                    ],
                )
                middle, slow = (1000 * statistics.quantiles(growing, n=20)[at] for at in (9, 18))
                print(f"  {precision}, a live turn: {middle:.0f} ms, 95% within {slow:.0f} ms")
                print(f"  {precision}, the same with an unseen history: {1000 * statistics.median(fresh):.0f} ms")
                print(f"  {precision}, memory: {process.memory_info().rss / 2**30:.2f} GB")
            finally:
                process.terminate()


def send(port: int, bodies: list[dict]) -> list[float]:
    """One client's requests, and how long each took."""

    def post(body: dict) -> None:
        connection.request("POST", "/tag", json.dumps(body).encode(), {"Content-Type": "application/json"})
        answer = connection.getresponse()
        result = json.load(answer)
        if answer.status != 200:
            raise RuntimeError(result)

    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        return [seconds(partial(post, body), 1) for body in bodies]


def start_up(options) -> None:
    """Commands from start to end."""

    def time_of(*command: str | Path, status: int = 0) -> float:
        def run() -> None:
            if (done := subprocess.run(command, capture_output=True, text=True)).returncode != status:
                raise RuntimeError(done.stderr)

        return seconds(run)

    dialogues, model = corpus("dailydialog", "test", 100), f"--model={options.model}"
    with TemporaryDirectory() as folder:
        bad, small, large, output = (Path(folder, name) for name in ("bad.jsonl", "1.jsonl", "100.jsonl", "out"))
        bad.write_text('{"turns": 4}')
        for path, part in ((small, dialogues[:1]), (large, dialogues)):
            path.write_text("".join(json.dumps({"turns": texts}) + "\n" for texts in texts_of(part)))
        imports = "import torch; from transformers import AutoModel, PreTrainedModel, pipeline"
        times = {
            "--help": time_of(*TURNTAG, "--help"),
            "a refused file": time_of(*TURNTAG, "predict", bad, status=2),
            "importing torch and transformers": time_of(sys.executable, "-c", imports),
            "predict, one dialogue, tiny": time_of(*TURNTAG, "predict", small, "--model=tiny"),
            "predict, one dialogue": time_of(*TURNTAG, "predict", small, model),
            "predict, one dialogue, int8": time_of(*TURNTAG, "predict", small, model, "--int8"),
            f"predict, {turns_of(dialogues):,} turns": time_of(*TURNTAG, "predict", large, model),
            "report, the same": time_of(*TURNTAG, "report", large, model, f"--output={output}.html"),
        }
    for name, took in times.items():
        print(f"  {name}: {took:.2f} s")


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


def command(options) -> None:
    dialogues = corpus("dailydialog", "train")
    predict = [*TURNTAG, "predict", "--model=tiny", f"--device={options.device}"]
    with TemporaryDirectory() as folder:
        lines = Path(folder, "dialogues.jsonl")
        for count in (12_800, 128_000):
            with lines.open("w") as file:
                file.writelines(json.dumps({"turns": turns}) + "\n" for turns in islice(cycle(dialogues), count))
            turns, start, most = turns_of(islice(cycle(dialogues), count)), time.perf_counter(), 0
            child = psutil.Popen([*predict, lines, "--format=jsonl"], stdout=subprocess.DEVNULL)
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
    "peers": peers,
    "interfaces": interfaces,
    "server": server,
    "start": start_up,
    "darer-mastodon": partial(train_and_tag, head="darer", num_steps=3, **MASTODON),
    "bcdcn-mastodon": partial(train_and_tag, head="bcdcn", **MASTODON),
    "darer-dailydialog": partial(train_and_tag, head="darer", num_steps=1, **DAILYDIALOG),
    "bcdcn-dailydialog": partial(train_and_tag, head="bcdcn", **DAILYDIALOG),
    "darer-bert": partial(
        train_and_tag, head="darer", data="mastodon", encoder=BERT, dialogues=96, hidden_size=768, num_steps=4
    ),
    "darer-long": partial(long_dialogues, head="darer"),
    "bcdcn-long": partial(long_dialogues, head="bcdcn"),
    "command": command,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"among: {', '.join(SECTIONS)}")
    parser.add_argument("--model", default="chat", help="for peers, interfaces, server and start")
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
