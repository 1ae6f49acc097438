import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from oddsbox.files import frame_to_text, write_frame

FRAME = pd.DataFrame(
    {
        "=study": ["=1+1", "007", None],
        "a": pd.array([1, None, -3], dtype="Int64"),
        "bound": [-1 / 4, np.inf, np.nan],
        "mixed": [np.float64(-np.inf), pd.NA, "é"],
    }
)
ROWS = [["=1+1", 1, -0.25, "-inf"], ["007", None, "inf", None], [None, -3, None, "é"]]


def test_csv():
    assert frame_to_text(FRAME, "csv") == "'=study,a,bound,mixed\n'=1+1,1,-0.25,-inf\n007,,inf,\n,-3,,é\n"


def test_json():
    assert json.loads(frame_to_text(FRAME, "json")) == [dict(zip(FRAME, row, strict=True)) for row in ROWS]
    assert json.loads(frame_to_text(FRAME[:0], "json")) == []


def test_xlsx(tmp_path):
    write_frame(FRAME, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(map(list, sheet.values)) == [list(FRAME), *ROWS]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    write_frame(FRAME, tmp_path / "out", "parquet")
    assert frame_to_text(pd.read_parquet(tmp_path / "out"), "json") == frame_to_text(FRAME, "json")
    assert FRAME["mixed"].dtype == object


@pytest.mark.parametrize(
    ("label", "written"),
    [
        *((x, "'" + x) for x in ("+A1", "-1+1", "@SUM(A1)", " =A1", "\tx")),
        ("-0.7", "-0.7"),
        ("x\r=1", "x\n=1"),
    ],
)
def test_labels_in_csv(label, written):
    text = frame_to_text(pd.DataFrame({"x": [label]}), "csv")
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["x"], [written]]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_every_digit_and_the_same_bytes(tmp_path, format):
    write_frame(pd.DataFrame({"x": [0.1 + 0.2, -0.0]}), tmp_path / f"out.{format}")
    text = frame_to_text(pd.DataFrame({"x": [0.1 + 0.2, 0.0]}), format)
    assert "0.30000000000000004" in text
    assert (tmp_path / f"out.{format}").read_bytes() == text.encode()


def test_an_index_of_labels_is_written():
    frame = pd.DataFrame({"lower": [1.5]}, index=pd.Index(["mean"], name="quantity"))
    assert frame_to_text(frame, "csv") == "quantity,lower\nmean,1.5\n"


def test_an_unknown_format(tmp_path):
    with pytest.raises(ValueError, match="csv, json, xlsx, parquet"):
        write_frame(FRAME, tmp_path / "out.doc")


def test_a_label_that_looks_like_rich_text(tmp_path):
    write_frame(pd.DataFrame({"study": ["<r>a & b</r>"]}), tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == "<r>a & b</r>"
