import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import turntag
from tests import launch, tiny


def test_two_workers_tag_a_parquet_data_set_as_the_pipeline_does(build, tmp_path, monkeypatch):
    for name in ("RAY_ADDRESS", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "RAY_USAGE_STATS_ENABLED"):
        monkeypatch.delenv(name, raising=False)
    build("linear").save_pretrained(tmp_path / "model")
    dialogues = [*tiny.dialogues(599), []]
    for turns in dialogues[:300]:  # One file names no speaker.
        for turn in turns:
            turn["speaker"] = None
    table = pa.Table.from_pylist([{"id": number, "turns": turns} for number, turns in enumerate(dialogues)])
    pq.write_to_dataset(table, tmp_path / "in", max_rows_per_file=300, row_group_size=300)
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")  # Or Ray asks the cloud's metadata addresses.

    with tempfile.TemporaryDirectory() as short:  # Ray's sockets need a short path.
        arguments = tmp_path / "in", tmp_path / "out", "--model", tmp_path / "model", "--workers=2"
        launch.run(launch.ROOT / "scripts/tag_with_ray.py", *arguments, HOME=str(tmp_path), RAY_TMPDIR=short)

    assert len({str(pq.read_schema(path)) for path in (tmp_path / "out").iterdir()}) == 1
    rows = pq.read_table(tmp_path / "out").sort_by("id").to_pylist()
    assert [row["turns"] for row in rows] == dialogues
    for row, expected in zip(rows, turntag.load(tmp_path / "model")(dialogues), strict=True):
        assert row["tagged"] == [pytest.approx({"understood": None} | turn, abs=1e-4) for turn in expected]
