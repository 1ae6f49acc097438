import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_oldest_run_pins_every_runtime_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    floors = {
        each.replace(">=", "==") for each in project["dependencies"] + extras["dask"] + extras["parquet"]
    }
    assert floors == set((ROOT / ".ci" / "oldest.txt").read_text().splitlines()[1:])
