import numpy as np
import pandas as pd
import pytest

from oddsbox.data.records import Coding, stratify
from oddsbox.data.table import Table

ARMS = ["drug"] * 3 + ["control"] * 7
DIED = ["yes", "no", "no"] + ["yes"] * 3 + ["no"] * 4


def tabulate(arms=ARMS, died=DIED, dtype=None, **names):
    frame = pd.DataFrame({"arm": arms, "died": died}, index=[0] * len(arms), dtype=dtype)
    defaults = {"group": "arm", "outcome": "died", "event": "yes", "reference": "control"}
    return Table.from_records(frame, **defaults | names)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_the_user_orients_the_table(dtype):
    assert tabulate(dtype=dtype) == Table(1, 2, 3, 4, ("drug", "control"), "yes")
    assert tabulate(dtype=dtype, event="no", reference="drug") == Table(4, 3, 2, 1, ("control", "drug"), "no")


def test_missing_rows_are_counted():
    table = tabulate([*ARMS, None, "drug", "drug"], [*DIED, "yes", None, " "])
    assert (table.counts, table.left_out) == ((1, 2, 3, 4), 3)
    assert str(table).endswith("(3 left out as missing)")


@pytest.mark.parametrize(("yes", "no", "event"), [(1.0, 0.0, 1), (True, False, True)])
def test_coded_outcomes(yes, no, event):
    assert tabulate(died=[yes if x == "yes" else no for x in DIED], event=event).counts == (1, 2, 3, 4)


def test_everyone_may_have_the_event():
    assert tabulate(died=["yes"] * 10).counts == (3, 0, 7, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"arms": ["other", *ARMS[1:]]}, "must hold two groups"),
        ({"arms": ["control"] * 10}, "must hold two groups"),
        ({"event": "Yes"}, "event 'Yes' does not occur in column 'died', which holds 'yes', 'no'"),
        ({"reference": "placebo"}, "reference 'placebo' does not occur"),
        ({"died": ["lost", *DIED[1:]]}, "not clear who was free"),
        ({"died": ["yes", "Yes"] * 5}, "not clear who was free"),
        ({"died": ["yes", "unknown"] * 5}, "not clear who was free"),
        ({"group": "rx"}, "no columns are named 'rx'.*'arm', 'died'"),
        ({"group": "died"}, "two different columns"),
    ],
)
def test_doubtful_records_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        tabulate(**change)


@pytest.mark.parametrize(
    ("yes", "no", "event"),
    [("1.0", "0.0", "1"), (True, False, "TRUE"), ("TRUE", "FALSE", 1), ("1,00", ",00", 1)],
)
def test_one_code_has_many_spellings(yes, no, event):
    assert tabulate(died=[yes if x == "yes" else no for x in DIED], event=event).counts == (1, 2, 3, 4)


def test_one_name_has_many_unicode_forms():
    arms = ["cr\u00e8me", "cre\u0300me", "cr\u00e8me\u200b", *ARMS[3:]]
    assert tabulate(arms).counts == (1, 2, 3, 4)


@pytest.mark.parametrize("blank", ["", None, " "])
def test_a_flag_must_say_what_its_blanks_mean(blank):
    died = [x if x == "yes" else blank for x in DIED]
    with pytest.raises(ValueError, match=r'--non-event "".*--unknown ""'):
        tabulate(died=died)
    assert tabulate(died=died, non_event="").counts == (1, 2, 3, 4)
    table = tabulate(died=died, unknown="")
    assert (table.counts, table.missing) == ((1, 0, 3, 0), (2, 4))


def test_a_flag_that_nobody_raised():
    assert tabulate(died=[""] * 10, non_event="").counts == (0, 3, 0, 7)


def test_graded_outcomes():
    died = ["0", "1", "2", "0", "3", "3", "lost", "1", "2", "2"]
    table = tabulate(died=died, event=[0, 1], non_event=[2, 3, 4], unknown="lost")
    assert (table.counts, table.missing, table.event) == ((2, 1, 2, 4), (0, 1), "0 or 1")
    with pytest.raises(ValueError, match="not clear who was free"):
        tabulate(died=died, event=[0, 1], non_event=[2, 3])
    with pytest.raises(ValueError, match="two meanings"):
        tabulate(died=died, event=[0, 1], non_event=[1, 2])


def test_a_third_group_is_neither_counted_nor_missing():
    table = tabulate([*ARMS, "other", "other"], [*DIED, "lost", None], compare="drug")
    assert (table.counts, table.left_out) == ((1, 2, 3, 4), 0)
    with pytest.raises(ValueError, match="spelled one way"):
        tabulate([*ARMS, "Drug"], [*DIED, "no"], compare="drug")


CODING = {"group": "arm", "outcome": "died", "event": "yes", "reference": "control"}
CELLS = {"arm": ["drug", "drug", "control", "control"], "died": ["yes", "no"] * 2}


def count(columns, **options):
    return Table.from_records(pd.DataFrame(columns), **CODING | options)


@pytest.mark.parametrize("name", ["Freq", "n", "COUNT", "_FREQ_", "Anzahl", "weight"])
@pytest.mark.parametrize("sites", [1, 2])
def test_a_row_a_cell(name, sites):
    columns = {key: cells * sites for key, cells in (CELLS | {name: [7, 43, 2, 58]}).items()}
    columns |= {name: [7, 43, 2, 58, 0, 9, 1, 5][: 4 * sites], "place": sorted("ab"[:sites] * 4)}
    with pytest.raises(ValueError, match=f"--count {name} "):
        count(columns)
    assert count(columns, count=name).counts == [(7, 43, 2, 58), (7, 52, 3, 63)][sites - 1]
    assert count(columns, count="").counts == (sites,) * 4


@pytest.mark.parametrize("counts", [[1, 2, 3, 4], [1, 0, 1, 1], ["1.200", "1.500", "9.000", "7"]])
def test_counts_that_look_like_something_else(counts):
    with pytest.raises(ValueError, match="--count Freq"):
        count(CELLS | {"id": range(4), "Freq": counts})


def test_cells_of_which_the_empty_ones_were_left_out():
    columns = {name: (cells * 3)[:11] for name, cells in CELLS.items()} | {"x": sorted([1, 2, 3] * 4)[:11]}
    with pytest.raises(ValueError, match="--count y"):
        count(columns | {"y": [7, 43, 2, 58, 3, 9, 1, 5, 4, 6, 8]})


def test_matched_pairs_are_not_cells():
    columns = {
        "pair": sorted([*range(6)] * 2),
        "arm": ["drug", "control"] * 6,
        "died": ["yes", "no", "no"] * 4,
    }
    frame = pd.DataFrame(columns | {"pulse": range(60, 96, 3)})
    assert stratify(frame, Coding(**CODING), "pair")[1].counts == (2, 4, 2, 4)


def test_cells_that_are_missing_or_empty():
    columns = {"arm": [*CELLS["arm"], "drug", "unused"], "died": [*CELLS["died"], None, "no"]}
    table = count(columns | {"n": [7, 43, 2, 58, 5, 0]}, count="n")
    assert (table.counts, table.missing) == ((7, 43, 2, 58), (5, 0))
    with pytest.raises(ValueError, match="row 1: 'n' is negative"):
        count(CELLS | {"n": [7, -1, 2, 58]}, count="n")


@pytest.mark.parametrize("name", ["age", "body_weight", "Weight (kg)", "age_years", "id"])
def test_measurements_are_not_counts(name):
    assert count(CELLS | {name: [71, 43, 62, 58]}).counts == (1, 1, 1, 1)
    assert count({"arm": ARMS, "died": DIED, name: range(20, 50, 3)}).counts == (1, 2, 3, 4)


@pytest.mark.parametrize("name", ["weight", "wt", "time_count"])
@pytest.mark.parametrize("counts", [[71, 43, 62, 58], ["71 (62.3)", "43 (37.7)", "62 (51.7)", "58 (48.3)"]])
def test_what_may_be_a_count_or_a_measurement_is_refused(name, counts):
    with pytest.raises(ValueError, match=f"--count {name} "):
        count(CELLS | {name: counts})
    assert count(CELLS | {name: counts, "patient": list("pqrs")}).counts == (1, 1, 1, 1)


def test_a_count_is_known_by_its_name_among_sparse_cells():
    with pytest.raises(ValueError, match="--count n_pat "):
        count({"arm": ARMS, "died": DIED, "site": list("abcdefghij"), "n_pat": [4, 2] * 5})


@pytest.mark.parametrize(
    "others",
    [
        {"weight": range(60, 90, 3)},
        {"Number": range(101, 111)},
        {"Patients": range(1, 11)},
        {"PT": [11, 12] * 5},
        {"week": range(10), "age": [30, 30, 30, 41, 41, 41, 52, 52, 52, 52]},
    ],
)
def test_no_false_alarm(others):
    assert count({"arm": ARMS, "died": DIED} | others).counts == (1, 2, 3, 4)


@pytest.mark.parametrize("name", ["Patient #", "id_patient", "study_id", "RANDNO", "Name"])
def test_other_names_for_a_patient(name):
    columns = {"arm": ARMS * 2, "died": DIED * 2, name: [*range(10)] * 2}
    with pytest.raises(ValueError, match=f"--subject '?{name}'? "):
        count(columns)
    with pytest.warns(UserWarning, match="any 'PARAMCD' of 'OS', 'PFS'"):
        assert count(columns | {"PARAMCD": ["OS"] * 10 + ["PFS"] * 10}, subject=name).counts == (1, 2, 3, 4)


def test_a_flag_with_a_stray_no():
    columns = {"arm": ARMS, "died": ["yes", "", "", "yes", "no", "", "", "", "", ""]}
    with pytest.raises(ValueError, match="as a flag does"):
        count(columns)
    assert count(columns, non_event=["", "no"]).counts == (1, 2, 1, 6)
    assert count(columns, unknown="").counts == (1, 0, 1, 1)


@pytest.mark.parametrize("gap", [".a", "#VALUE!", "#DIV/0!"])
def test_a_program_s_word_for_a_gap_is_no_outcome(gap):
    with pytest.raises(ValueError, match="--unknown"):
        tabulate(died=[each.replace("no", gap) for each in DIED])


def test_a_patient_s_own_count():
    assert count({"id": range(10), "arm": ARMS, "died": DIED, "count": [4, 2] * 5}).counts == (1, 2, 3, 4)


VISITS = {
    "arm": ["drug", None, "drug", "drug", "control", "control", "control", "control"],
    "died": ["no", "yes", "no", None, "yes", "yes", None, None],
}


@pytest.mark.parametrize("name", ["USUBJID", "Patient ID", "id"])
def test_several_rows_a_subject(name):
    columns = (
        VISITS | {name: list("ppqqrrss"), "record_id": range(8)}
        if name != "id"
        else VISITS | {name: list("ppqqrrss")}
    )
    with pytest.raises(ValueError, match=f"--subject '?{name}'? "):
        count(columns)
    table = count(columns, subject=name)
    assert (table.counts, table.missing, table.left_out) == ((1, 1, 1, 0), (0, 1), 1)
    assert count(columns, subject="").counts == (0, 2, 2, 0)


def test_a_subject_is_known_by_its_visits():
    columns = VISITS | {"arm": sorted(["drug", "control"] * 4), "who": list("ppqqrrss"), "visit": [1, 2] * 4}
    with pytest.raises(ValueError, match="--subject who"):
        count(columns)


def test_a_study_s_name_is_no_subject():
    assert count({"STUDYID": "A1", "arm": ARMS, "died": DIED}).counts == (1, 2, 3, 4)


def test_a_number_within_a_site_is_no_repeat():
    assert count({"arm": ARMS, "died": DIED, "SUBJID": [1, 2] * 5, "USUBJID": range(10)}).counts == (
        1,
        2,
        3,
        4,
    )


def test_a_subject_in_both_groups():
    columns = CELLS | {"subject": [1, 2, 2, 1]}
    for options in {}, {"subject": "subject"}:
        with pytest.raises(ValueError, match="--strata subject"):
            count(columns, **options)
    tables, _ = stratify(pd.DataFrame(columns), Coding(**CODING, subject="subject"), "subject")
    assert tables.to_numpy().tolist() == [["1", 1, 0, 0, 1], ["2", 0, 1, 1, 0]]


def test_strata_agree_with_a_crosstab():
    draw = np.random.default_rng(1).choice
    levels = {"site": [*"pqr", None], "arm": ["drug", "control", "other"], "died": ["yes", "no", None]}
    frame = pd.DataFrame({name: draw(np.array(each, object), 400) for name, each in levels.items()})
    tables, total = stratify(frame, Coding(**CODING, compare="drug"), "site")
    expected = pd.crosstab(frame.site, [frame.arm, frame.died])[list(zip(*CELLS.values(), strict=True))]
    assert (
        tables.set_index("site").sort_index()[list("abcd")].to_numpy().tolist()
        == expected.to_numpy().tolist()
    )
    assert tuple(tables[["missing1", "missing2"]].sum()) == total.missing
    assert sum(total.totals) + total.left_out == (frame.arm != "other").sum()


@pytest.mark.parametrize("counts", [[3.5, 20.25, 7.5, 15], [1, 2, 3, 4]])
def test_four_cells_are_not_four_patients(counts):
    cells = pd.DataFrame({"arm": list("aabb"), "died": list("ynyn"), "k": counts})
    coding = {"group": "arm", "outcome": "died", "event": "y", "reference": "b"}
    with pytest.raises(ValueError, match="Give --count k"):
        Table.from_records(cells, **coding)
    assert list(Table.from_records(cells, count="k", **coding).counts) == counts
