import io
import sys

import pandas as pd
import pytest

from oddsbox.data.table import Table
from oddsbox.files import read_records, read_tables

CLEAN = "study,a,b,c,d\nNA,1,12,3,1200\n007,5,6,7,8\nMuñoz – São,0,1,2,3\n"
EXPECTED = [["NA", 1, 12, 3, 1200], ["007", 5, 6, 7, 8], ["Muñoz – São", 0, 1, 2, 3]]
SHEET = [["study", "a", "b", "c", "d"], *EXPECTED]
GUESSED = pytest.mark.filterwarnings("ignore:the file is not Unicode")


def rows(path, **options):
    return read_tables(path, **options)[0].to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,,,\n"),
        "Trials, 1990 to 2020\n\n" + CLEAN.replace(",", ";"),
        "Trials,drug,drug,control,control\n" + CLEAN,
        CLEAN.replace(",12,", ",12.0,"),
        CLEAN.replace("1200", "1.200E+03"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace(",", ";").replace("1200", "1\u00a0200"),
        CLEAN.replace(",", ";").replace("1200", "1.200,0"),
    ],
)
def test_files_as_people_save_them(save, text):
    assert rows(save(text)) == EXPECTED


@GUESSED
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(save, encoding):
    assert rows(save(CLEAN, encoding)) == EXPECTED


@GUESSED
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("label", ["€", "fée€", "Sørensen", "I²"])
def test_one_odd_sign_in_a_short_file(save, encoding, label):
    assert rows(save(f"s,a,b,c,d\n{label},1,2,3,4\n", encoding)) == [[label, 1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("label", "encoding"), [("Иванов", "cp1251"), ("Dvořák", "cp1250"), ("山田", "cp932")]
)
def test_a_guessed_code_page_is_named(save, label, encoding):
    path = save(f"study,a,b,c,d\n{label},1,2,3,4\n", encoding)
    with pytest.warns(UserWarning, match=r"was read as \S+: .*--encoding"):
        read_tables(path)
    assert rows(path, encoding=encoding) == [[label, 1, 2, 3, 4]]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert rows("-") == EXPECTED


def test_rows_keep_their_numbers_and_columns_get_names(save):
    path = save("Title\n\n,a,b,c,d,note,note\nx,1,2,3,4\n\ny,5,6,7,8,p,q\n")
    assert read_tables(path)[0]["a"].to_dict() == {4: 1, 6: 5}
    assert list(read_tables(path)[0]) == ["column 1", "a", "b", "c", "d", "note", "note (2)"]


def test_an_ambiguous_count_is_reported_with_its_row(save):
    path = save("Title\n" + CLEAN.replace(",", ";").replace("1200", "1.200"))
    with pytest.raises(ValueError, match=r"row 3, column 'd'.*'1\.200'.*1200 or 1\.2\..*--decimal"):
        read_tables(path)
    assert rows(path, decimal=",") == EXPECTED


def test_workbooks(save):
    assert rows(save({"notes": [["Read me"]], "trials": [["Title"], [], *SHEET]})) == EXPECTED
    assert rows(save({"weighted": [SHEET[0], [1984, 1.234, 2, "3", 4]]})) == [["1984", 1.234, 2, 3, 4]]


def test_a_choice_of_sheets(save):
    path = save({"death": SHEET, "stroke": SHEET[:2]})
    assert rows(path, sheet="stroke") == EXPECTED[:1]
    for sheet in None, "bleeding":
        with pytest.raises(ValueError, match="'death', 'stroke'"):
            read_tables(path, sheet=sheet)


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    pd.DataFrame(EXPECTED, columns=SHEET[0]).set_index("study").to_parquet(tmp_path / "data")
    assert rows(tmp_path / "data") == EXPECTED


def test_parquet_without_pyarrow(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ValueError, match=r"oddsbox\[parquet\]"):
        read_tables(save("PAR1\x15"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b,c,d\n", "no rows below"),
        ("Title\nw,x,y,z\n1,2,3,4\n", "The columns are 'w', 'x', 'y', 'z'"),
        ("a,b,c,d,a\n1,2,3,4,5\n", "fits 2 columns"),
        (CLEAN.replace("1200", "1,200"), "row 2 has 6 cells"),
        (CLEAN.replace("1200", "1,200").replace("\n", ",\n"), "row 2 has 7 cells"),
        (CLEAN.replace("007", '"007'), "row 3 is not valid CSV"),
        (CLEAN.replace("007", "0\0"), "line 3 holds a NUL"),
        ("PK\x03\x04 cut short", "not a readable workbook"),
        ("%PDF-1.7", "is a PDF"),
        ("$FL2@(#) cut short", "SPSS file cannot be read"),
        ("a,b,c,d" + ",x" * 17_000 + "\n1,2,3,4\n", "at most 16,384 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(save, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_tables(save(text))


def test_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"cannot read .*absent\.csv"):
        read_tables(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "contents",
    [
        "Patients\nArm;Died\nA;0\nA;1\nB ;1\nB;1\nB;0\nNA;1\nB;\nA;NA\n",
        {"s": [["Arm", "Died"], *zip("AABBB BA", [0, 1, 1, 1, 0, 1, None, "NA"], strict=True)]},
    ],
)
def test_patients(save, contents):
    table = read_records(save(contents), group="arm", outcome="Died", event="1", reference="A")
    assert (table, table.left_out) == (Table(2, 1, 1, 1, ("B", "A"), "1"), 3)


def test_a_group_may_be_called_na(save):
    path = save("region,died\nNA,y\nEU,n\n")
    assert read_records(path, group="region", outcome="died", event="y", reference="NA").counts == (
        0,
        1,
        1,
        0,
    )


def test_the_encoding_is_named(save, caplog):
    with caplog.at_level("INFO", "oddsbox"):
        read_tables(save(CLEAN, "utf-16"))
    assert "utf-16" in caplog.text.lower()


def test_many_columns_of_one_name(save):
    frame, _ = read_tables(save("a,b,c,d,x (3)" + ",x" * 300 + "\n1,2,3,4\n"))
    assert list(frame)[4:8] == ["x (3)", "x", "x (2)", "x (4)"] and frame.columns.is_unique


def test_in_a_file_na_is_neither_a_group_nor_a_blank(save):
    path = save("arm,stopped\nA,Y\nA,\nA,NA\nNA,Y\nB,\nB,\nB,Y\n")
    table = read_records(path, group="arm", outcome="stopped", event="Y", reference="B", non_event="")
    assert (table.counts, table.missing, table.left_out) == ((1, 1, 1, 2), (1, 0), 2)


def test_cell_counts_have_a_decimal_mark_too(save):
    path = save("arm;died;Freq\nA;y;1.200\nA;n;3\nB;y;4\nB;n;5\n")
    coding = {"group": "arm", "outcome": "died", "event": "y", "reference": "B", "count": "Freq"}
    with pytest.raises(ValueError, match="ambiguous"):
        read_records(path, **coding)
    assert read_records(path, **coding, decimal=",").counts == (1200, 3, 4, 5)
