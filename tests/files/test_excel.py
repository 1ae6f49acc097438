import zipfile
from datetime import datetime

import pytest
import xlsxwriter

from oddsbox.data.counts import read_counts
from oddsbox.files import read_records, read_tables

TRIALS = [["study", "a", "b", "c", "d"], ["Ash", 7, 43, 2, 58]]
OLD = [["study", "a", "b", "c", "d"], ["Ash", 1, 1, 1, 1]]
CODING = {"group": "arm", "outcome": "died", "event": "TRUE", "reference": "sham"}


def counts(path, **options):
    return read_counts(*read_tables(path, **options))[0].tolist()


def hide(book):
    book["old"].sheet_state = "hidden"


def test_a_hidden_sheet_is_read_only_by_name(save):
    path = save({"old": OLD, "new": TRIALS}, change=hide)
    assert (counts(path), counts(path, sheet="old")) == ([[7, 43, 2, 58]], [[1, 1, 1, 1]])
    with pytest.raises(ValueError, match="The columns are 'w', 'x'"):
        read_tables(save({"old": OLD, "new": [list("wxyz"), [1, 2, 3, 4]]}, change=hide))
    with pytest.raises(ValueError, match="give --sheet 'old'"):
        read_tables(save({"old": OLD}, change=hide))


def test_hidden_rows_are_read_aloud(save):
    path = save({"s": TRIALS}, change=lambda book: book["s"].row_dimensions.group(2, hidden=True))
    with pytest.warns(UserWarning, match="hides 1 of its rows"):
        assert counts(path) == [[7, 43, 2, 58]]


def test_merged_cells_cover_their_rows(save):
    rows = [["arm", "died"], ["laser", True], [None, False], [None, False], ["sham", True], [None, False]]
    path = save({"s": rows}, change=lambda book: list(map(book["s"].merge_cells, ["A2:A4", "A5:A6"])))
    assert read_records(path, **CODING).counts == (1, 2, 1, 1)
    with pytest.raises(ValueError, match="fill it down"):
        read_records(save({"s": rows}), **CODING)


def test_a_merged_count_is_counted_once(save):
    rows = [["arm", "died", "n"], [1, True, 7], [None, False, 43], ["sham", True, 2], ["sham", False, None]]
    path = save({"s": rows}, change=lambda book: list(map(book["s"].merge_cells, ["A2:A3", "C4:C5"])))
    with pytest.raises(ValueError, match="row 5: 'n' is missing"):
        read_records(path, **CODING, count="n")
    assert read_records(path, **CODING, count="").counts == (1, 1, 1, 1)


@pytest.mark.parametrize("asks", [True, False])
def test_a_formula_with_no_value(save, asks):
    rows = [TRIALS[0], ["Ash", 7, 43, 2, "=60-D2"]]
    path = save({"s": rows}, change=lambda book: setattr(book.calculation, "fullCalcOnLoad", asks))
    with pytest.raises(ValueError, match="row 2, column 'd' is a formula that was never calculated"):
        read_tables(path)


def test_a_flag_with_no_value_is_not_a_blank(save):
    path = save({"s": [["arm", "died"], ["laser", True], ["sham", "=1>0"]]})
    with pytest.raises(ValueError, match="never calculated"):
        read_records(path, **CODING, non_event="")


def test_a_stored_zero_is_no_value_unless_it_was_calculated(tmp_path):
    def written(value, calculated):
        with xlsxwriter.Workbook(tmp_path / "data") as book:
            book.calc_on_load = not calculated
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, [*"abcd", "unused"])
            sheet.write_row(1, 0, [7, 43, 2, None, "=A2/B2"])
            sheet.write_formula(1, 3, "=X1", None, value)
        return tmp_path / "data"

    assert counts(written(58, calculated=False)) == [[7, 43, 2, 58]]
    assert counts(written(0, calculated=True)) == [[7, 43, 2, 0]]
    with pytest.raises(ValueError, match="never calculated"):
        read_tables(written(0, calculated=False))


def test_errors_and_dates_have_their_true_cause(save):
    path = save(
        {"s": [["x", "drug", "placebo"], ["Ash", "7/50", "2/60"], ["Elm", datetime(1950, 12, 1), "1/9"]]}
    )
    assert "is a date" in read_counts(*read_tables(path))[1][1]
    path = save({"s": [["arm", "died"], ["laser", True], ["sham", "#REF!"]]})
    with pytest.raises(ValueError, match="#REF!"):
        read_records(path, **CODING, non_event="")


def test_a_stray_cell_far_away(save):
    path = save({"junk": [["x"]], "s": TRIALS}, change=lambda book: book["junk"].cell(1_048_576, 201, 1))
    with pytest.warns(UserWarning, match="passed over"):
        assert counts(path) == [[7, 43, 2, 58]]
    with pytest.raises(ValueError, match="reaches row 1,048,576 and column 201"):
        read_tables(path, sheet="junk")


def test_a_stray_cell_in_an_open_document(tmp_path):
    with zipfile.ZipFile(tmp_path / "data", "w") as book:
        book.writestr(
            "content.xml",
            '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
            '<table:table-row><table:table-cell table:number-columns-repeated="200"/>'
            '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>',
        )
    with pytest.raises(ValueError, match="row 1,000,001 and column 201"):
        read_tables(tmp_path / "data")
