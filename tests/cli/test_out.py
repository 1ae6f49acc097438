"""The commands that write folders."""

import html
import re
from pathlib import Path

import pandas as pd
import pytest

UNIFORM = "--prior beta --alpha 1 --beta 1"
STUDY = Path(__file__).parents[2] / "examples" / "study.toml"


def test_analyze(oddsbox):
    run = oddsbox(f"analyze 54/122 14/65 {UNIFORM} --threshold 1.25 --format json --out new/folder")
    assert run.json()["verdict"] == "greater" and "report.html" in run.err
    assert "1.25" in Path("new/folder/report.html").read_text(encoding="utf-8")
    summary = pd.read_csv("new/folder/summary.csv", index_col=0)
    assert summary.loc["mean", "lower"] == pytest.approx(55 / 68 * 52 / 14)


def test_batch(oddsbox):
    Path("trials.csv").write_text("a,b,c,d\n54,68,14,51\n")
    assert oddsbox(f"batch trials.csv {UNIFORM} --format xlsx --out folder").status == 0
    assert {"report.html", "results.xlsx"} <= {path.name for path in Path("folder").iterdir()}
    assert pd.read_csv("folder/results.csv")["mean_lower"][0] == pytest.approx(55 / 68 * 52 / 14)


def test_run(oddsbox):
    assert "verdict" in oddsbox(f"run '{STUDY}' --format json").json()[0]
    assert "absent.toml" in oddsbox("run absent.toml").refusal()


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("results.csv", "batch results.csv --out ."),
        ("results.csv", "batch results.csv --out results.csv"),
        ("verdicts.csv", "batch verdicts.csv --out ."),
        ("results.xlsx", "batch results.xlsx --out . --format xlsx"),
        ("summary.csv", "analyze --data summary.csv --group a --outcome b --event 1 --reference 1 --out ."),
    ],
)
def test_the_input_is_never_overwritten(oddsbox, name, line):
    data = "a,b,c,d\n1,1,3,4\n2,2,3,4\n"
    Path(name).write_text(data)
    assert "would overwrite" in oddsbox(f"{line} {UNIFORM}").refusal()
    assert [path.read_text() for path in Path().iterdir()] == [data]


def test_the_printed_code_reads_the_file_as_the_command_did(oddsbox):
    Path("trials.csv").write_text("a;b;c;d\n1.200;68;14;51\n")
    assert oddsbox("batch trials.csv --decimal , --out folder").status == 0
    page, names = Path("folder/report.html").read_text(encoding="utf-8"), {}
    exec(html.unescape(re.search("<pre>(.*)</pre>", page, re.DOTALL)[1]), names)
    assert names["frame"]["a"].tolist() == [1200]
