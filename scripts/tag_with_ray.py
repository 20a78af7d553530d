"""Tag a Parquet data set that has a row for each dialogue, with Ray Data.

    python scripts/tag_with_ray.py dialogues/ tagged/ --workers 2

Each row keeps its columns, and gains `tagged`: the pipeline's result for its `turns`.
"""

import argparse
import os

if "RAY_ADDRESS" not in os.environ:  # Keep a local Ray on loopback. Ray reads this as it is imported.
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import pyarrow as pa
import ray


class Tagger:
    """One worker's copy of the model."""

    def __init__(self, model: str, int8: bool) -> None:
        import turntag
        from turntag.data.tagged import tasks_of

        self.tagger = turntag.load(model, int8=int8)
        # Every file gets the same type, also one in which no turn has a speaker or is in an unknown language.
        (example,) = self.tagger([{"speaker": "Ana", "text": "Hi"}])
        for task in tasks_of(example):
            if example[task] == []:  # A task with several labels a turn.
                example |= {task: [""], f"{task}_score": [0.0]}
        self.type = pa.list_(pa.scalar(example | {"understood": False}).type)

    def __call__(self, rows: pa.Table) -> pa.Table:
        tagged = self.tagger.stream(turns or [] for turns in rows["turns"].to_pylist())
        return rows.append_column("tagged", pa.array(list(tagged), self.type))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help="a Parquet file or folder")
    parser.add_argument("output", help="a new folder")
    parser.add_argument("--model", default="chat")
    parser.add_argument("--int8", action="store_true")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--gpus", type=float, default=0, help="for each worker")
    args = parser.parse_args()

    if "RAY_ADDRESS" not in os.environ:  # Reading and writing need a CPU that no worker holds.
        ray.init("local", num_cpus=args.workers + 1, include_dashboard=False)
    ray.data.read_parquet(args.input).map_batches(
        Tagger,
        fn_constructor_args=(args.model, args.int8),
        compute=ray.data.ActorPoolStrategy(size=args.workers),
        num_cpus=1,
        num_gpus=args.gpus,
        batch_format="pyarrow",
        batch_size=256,
    ).write_parquet(args.output, mode=ray.data.SaveMode.ERROR)
