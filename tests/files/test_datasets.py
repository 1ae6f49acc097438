import pandas as pd
import pyreadstat
import pytest

import oddsbox as ob
from oddsbox.files import read_records, read_tables, write_frame

CODES = pd.DataFrame({"arm": [1.0, 1, 1, 2, 2, 2], "died": [1, 0, 0, 1, 0, None]})
LABELS = {"arm": {1: "laser", 2: "sham"}, "died": {0: "no", 1: "yes"}}
TABLES = {"id": [2**60 + 1, None], "a": [7, None], "b": [43, 1], "c": ["2", "1,200"], "d": [58.0, 1.0]}


def read(path, event, reference):
    return read_records(path, group="arm", outcome="died", event=event, reference=reference)


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
@pytest.mark.parametrize("named", [("yes", "sham"), ("1", "2"), (1.0, 2)])
def test_values_by_label_or_by_code(tmp_path, write, named):
    write(CODES, str(tmp_path / "data"), variable_value_labels=LABELS)
    table = read(tmp_path / "data", *named)
    assert (table, table.missing) == (ob.Table(1, 2, 1, 1, ("laser", "sham"), "yes"), (0, 1))


def test_a_label_that_is_another_value_s_code(tmp_path):
    labels = {"died": {1: "0", 2: "1"}}
    pyreadstat.write_sav(
        CODES.assign(died=CODES.died + 1), str(tmp_path / "data"), variable_value_labels=labels
    )
    with pytest.warns(UserWarning, match="taken as a label"):
        assert read(tmp_path / "data", "1", "2").counts == (1, 2, 1, 1)


def test_spss_s_own_missing_values(tmp_path):
    pyreadstat.write_sav(CODES.fillna(9), str(tmp_path / "data"), missing_ranges={"died": [9]})
    assert read(tmp_path / "data", 1, 2).missing == (0, 1)


@pytest.mark.parametrize("version", [5, 8])
def test_sas(tmp_path, version):
    pyreadstat.write_xport(CODES, str(tmp_path / "data"), file_format_version=version)
    assert read(tmp_path / "data", 1, 2).counts == (1, 2, 1, 1)


@pytest.mark.parametrize("version", [114, 118])
def test_labels_name_a_table_and_leave_its_counts_alone(tmp_path, version):
    frame = pd.DataFrame({"study": [1], "a": [1], "b": [2], "c": [3], "d": [4]})
    frame.to_stata(
        tmp_path / "data",
        write_index=False,
        version=version,
        value_labels={"study": {1: "Ash"}, "a": {1: "one"}},
    )
    assert read_tables(tmp_path / "data")[0].to_numpy().tolist() == [["Ash", 1, 2, 3, 4]]


def test_parquet_s_integers_stay_integers(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pyarrow.table(TABLES), tmp_path / "data")
    write_frame(read_tables(tmp_path / "data")[0], tmp_path / "out.parquet")
    assert parquet.read_table(tmp_path / "out.parquet")["id"].to_pylist() == TABLES["id"]


@pytest.mark.parametrize(
    ("library", "maker"), [("polars", "DataFrame"), ("polars", "LazyFrame"), ("pyarrow", "table")]
)
def test_other_libraries_frames(library, maker):
    make = getattr(pytest.importorskip(library), maker)
    results = ob.analyze_many(make(TABLES), ob.Beta(1, 1))
    assert results["mean_lower"][0] == pytest.approx(8 / 43 * 59 / 2)
    assert results["id"][0] == TABLES["id"][0] and "'a' is missing" in results["problem"][1]
    assert read_tables(make(TABLES))[0]["c"].tolist() == [2, 1200]
    records = make({"arm": ["x", "x", "y", "y", None], "died": [True, False, False, None, True]})
    table = ob.Table.from_records(records, group="arm", outcome="died", event=True, reference="y")
    assert (table.counts, table.missing, table.left_out) == ((1, 1, 0, 1), (0, 1), 2)
