import io
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

TRIALS = "study,ai,n1i,ci,n2i\n=1+1,38,55,17,52\n[red]\x1b,27,295,52,307\nlost,,10,1,10\nquiet,0,90,0,90\n"
UNIFORM = "--prior beta --alpha 1 --beta 1"
# Under uniform priors, E[OR] = (a + 1)(d + 1) / (b c).
MEANS = [39 * 36 / (17 * 17), 28 * 256 / (268 * 52)]


@pytest.fixture(autouse=True)
def trials(oddsbox):
    Path("trials.csv").write_text(TRIALS)


def test_text(oddsbox):
    run = oddsbox("batch trials.csv")
    lines = [" ".join(line.split()) for line in run.out.splitlines()]
    assert {"greater 1 0 0 0", "less 1 0 0 0", "depends on prior 1 0 0 1", "problem 1 0 0 0"} <= set(lines)
    assert any(line.startswith("3 [red]\\x1b 27/295 52/307") and line.endswith("less") for line in lines)
    assert any(line.startswith("5 quiet") and line.endswith("depends on prior both groups") for line in lines)
    assert "events from 'ai', total from 'n1i'" in run.err
    assert "1 of 4 rows had a problem:\n  row 4: 'ai' is missing" in run.err
    assert run.status == 0 and "An interval is unbounded" in run.out


def test_csv_and_json(oddsbox):
    run = oddsbox(f"batch trials.csv {UNIFORM} --format csv")
    frame = pd.read_csv(io.StringIO(run.out))
    assert frame["mean_lower"][:2].tolist() == pytest.approx(MEANS)
    assert frame["study"][0] == "'=1+1" and "inconclusive 1 (1 where a group had no events)" in run.err
    assert frame["without_events"].fillna("").tolist() == ["", "", "", "both"]
    rows = oddsbox(f"batch trials.csv {UNIFORM} --format json").json()
    assert [row["mean_upper"] for row in rows] == [*map(pytest.approx, MEANS), None, "inf"]


@pytest.mark.parametrize("format", ["xlsx", "parquet"])
def test_binary_formats(oddsbox, monkeypatch, format):
    pytest.importorskip("pyarrow")
    read = partial(pd.read_excel, engine="openpyxl") if format == "xlsx" else pd.read_parquet
    assert oddsbox(f"batch trials.csv {UNIFORM} --out new/bounds.{format}").status == 0
    with Path("piped").open("w") as piped, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", piped)
        assert oddsbox(f"batch trials.csv {UNIFORM} --format {format}").status == 0
    for path in f"new/bounds.{format}", "piped":
        assert read(path)["mean_lower"][:2].tolist() == pytest.approx(MEANS)


def test_standard_input_with_named_columns(oddsbox, monkeypatch):
    data = "имя;z;y;x;w\nИванов;1.200;17;17;38\n".encode("cp1251")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    options = "--a w --b x --c y --d z --encoding cp1251 --decimal , --format json"
    [row] = oddsbox(f"batch - {UNIFORM} {options}").json()
    assert (row["имя"], row["mean_lower"]) == ("Иванов", pytest.approx(39 * 1201 / (17 * 17)))


def test_a_sheet(oddsbox):
    with pd.ExcelWriter("book.xlsx") as book:
        for name, events in ("death", 1), ("stroke", 38):
            pd.DataFrame([[events, 55, 17, 52]], columns=list("wxyz")).to_excel(book, sheet_name=name)
    line = f"batch book.xlsx {UNIFORM} --events1 w --total1 x --events2 y --total2 z --format json"
    assert "--sheet" in oddsbox(line).refusal()
    assert oddsbox(f"{line} --sheet stroke").json()[0]["mean_lower"] == pytest.approx(MEANS[0])


def test_a_doubtful_count_stops_the_run(oddsbox):
    Path("old.csv").write_bytes("study,a,b,c,d\nKrál,1,1.200,3,4\n".encode("cp1250"))
    assert "row 2, column 'b'" in oddsbox("batch old.csv").refusal()
    [row] = oddsbox("batch old.csv --decimal , --format json").json()
    assert (row["study"], row["b"]) == ("Král", 1200)


def test_a_long_file_shows_its_strongest_rows(oddsbox):
    rows = [f"weak {n},10,{100 + n},10,100" for n in range(300)] + ["up,50,50,10,90", "down,5,95,90,10"]
    Path("long.csv").write_text("\n".join(["name,a,b,c,d", *rows]))
    text = oddsbox("batch long.csv").out
    assert text.index("down") < text.index(" up ") < text.index("weak")
    assert text.count("weak") == 18


def test_a_terminal_gets_a_progress_bar(oddsbox, monkeypatch):
    assert "Working" not in oddsbox("batch trials.csv").err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "100%" in oddsbox("batch trials.csv").err


def test_it_fails_only_if_no_row_is_answered(oddsbox):
    Path("bad.csv").write_text("a,b,c,d\n-1,2,3,4\nx,2,3,4\n")
    assert "No row could be answered" in oddsbox("batch bad.csv --format csv").refusal()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--a ai --b n1i", "--events1 --total1 --events2 --total2\n"),
        ("--a w --b n1i --c ci --d n2i", "no column 'w'"),
        ("--alpha 1", "does not use --alpha"),
        ("--level 95", "--level"),
        ("--out trials.csv", "would overwrite"),
        ("--out trials.csv/report", "cannot write"),
        ("--out bounds.xlsx --format csv", "does not match"),
        ("--jobs 2 --scheduler unused://", "only one"),
    ],
)
def test_bad_input(oddsbox, options, message):
    assert message in oddsbox(f"batch trials.csv {options}").refusal()
    assert Path("trials.csv").read_text() == TRIALS


def test_context_and_rank(oddsbox, tmp_path):
    (tmp_path / "in.csv").write_text("name,a,b,c,d\nweak,5,5,5,5\nstrong,54,68,14,51\n")
    strong, weak = oddsbox("batch in.csv --context --rank --format json").json()
    assert (strong["name"], strong["rank"], weak["tipping_point"]) == ("strong", 1, 0)
    assert strong["sample_estimate"] == pytest.approx(54 * 51 / (68 * 14))
