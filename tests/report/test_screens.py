import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import contingency

import oddsbox as ob
from oddsbox.files import read_tables

CSV = """reaction,a,b,c,d
one report,1,1999,2,999998
broken,-1,5,5,5
none,0,2000,40,999960
=1+1,12,1988,150,999850
too few,1,1999,9000,991000
ordinary,3,1997,1400,998600
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "reports.csv").write_text(CSV)
    return path


def test_context_and_rank(file):
    frame = ob.screen(file, measure="rr", level=0.9).frame
    assert list(frame["reaction"].iloc[[0, 4, 5]]) == ["=1+1", "none", "broken"]
    assert (
        list(frame["rank"][:5]) == [1, 2, 3, 4, 5] and frame.iloc[-1][["rank", "tipping_point"]].isna().all()
    )
    strength = np.maximum(frame["interval_lower"], 1 / frame["interval_upper"])
    assert strength[:4].is_monotonic_decreasing
    row, katz = frame.iloc[0], contingency.relative_risk(12, 2000, 150, 1000000)
    assert list(row[["sample_estimate", "sample_lower", "sample_upper"]]) == pytest.approx(
        [katz.relative_risk, *katz.confidence_interval(0.9)]
    )
    assert row["expected_events"] == pytest.approx(
        contingency.expected_freq([[12, 1988], [150, 999850]])[0, 0]
    )
    assert row["tipping_point"] == pytest.approx(
        ob.tipping_point(ob.Table(12, 1988, 150, 999850), "rr", level=0.9).value
    )


def test_without_either_it_is_a_batch():
    frame = pd.read_csv(io.StringIO(CSV)).assign(rank=3)
    pd.testing.assert_frame_equal(ob.screen(frame, context=False, rank=False).frame, ob.analyze_many(frame))
    with pytest.raises(ValueError, match="already have columns named rank"):
        ob.screen(frame)


def test_the_workbook_records_how_it_was_made(file):
    screen = ob.screen(file, ob.Beta((0.5, 1), 1), measure="rr", level=0.9, threshold=2)
    (path,) = screen.write(file.with_name("screen.xlsx"))
    book, first = openpyxl.load_workbook(path), path.read_bytes()
    about, sheet = dict(book["about"].values), book["results"]
    assert [about[key] for key in ("Source file", "Level", "Threshold")] == ["reports.csv", "0.9", "2"]
    assert about["Priors"].startswith("Beta(alpha=(0.5, 1), beta=1)") and "risk ratio" in about["Measure"]
    assert ob.__version__ in about["Version"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
    assert (sheet["A3"].value, sheet["A3"].data_type, sheet["F2"].number_format) == ("=1+1", "s", "0.0")
    assert sheet["F2"].value == pytest.approx(screen.frame["mean_lower"].iloc[0], rel=1e-15)
    assert book.properties.created.year == 1980 and screen.write(path)[0].read_bytes() == first
    assert len(read_tables(path)[0]) == 6
    with pytest.raises(ValueError, match=r"reports\.csv"):
        screen.write(file)


def test_the_code_repeats_it(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    screen, names = ob.screen(file, threshold=2, context=False), {}
    *lines, last = screen.document.code().splitlines()
    exec("\n".join(lines), names)
    pd.testing.assert_frame_equal(eval(last, names).frame, screen.frame)
    assert "Every table, ranked by" in screen.document.html()
