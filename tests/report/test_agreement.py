"""The figures of a report print the numbers of its tables, and its Methods tell only of what it shows."""

import re

import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import oddsbox as ob
from oddsbox import plots
from oddsbox.report.blocks import Grid, Picture

TRIAL = ob.Table(27, 268, 52, 255)
PLAN = """measures = ["rr", "rd"]
thresholds = { rr = ["< 1", "< 0.83"] }
table = { counts = [[27, 268], [52, 255]] }
priors = { flat = "beta alpha=1 beta=1", shapes = "beta alpha=0.5:2 beta=1" }
"""


def texts(picture):
    picture.draw(ax := Figure().add_subplot())
    return [each.get_text() for each in (*ax.texts, *ax.get_legend().texts)]


def blocks(document, kind):
    return [each for section in document.details().values() for each in section if isinstance(each, kind)]


def test_a_studys_forests_print_the_cells_of_its_table(tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN)
    study = ob.run_study(tmp_path / "plan.toml")
    forests = list(map(texts, blocks(study, Picture)))
    for drawn, cells in zip(forests, study.table().to_numpy().T[:2, :2], strict=True):
        assert {part for cell in cells for part in cell[:-1].split(" (")} <= set(drawn)
    assert "Threshold (0.83)" in forests[0] and "Median,\n% points" in forests[1]


@pytest.mark.parametrize("measure", ["or", "rd"])
def test_a_screens_forest_prints_the_cells_of_its_table(measure):
    frame = pd.DataFrame({"a": [3, 0], "b": [37, 20], "c": [11, 4], "d": [31, 16]})
    document = ob.screen(frame, measure=measure, rank=False).document
    [picture], [grid] = blocks(document, Picture), blocks(document, Grid)
    assert {cell for row in grid.rows for cell in row[3:5]} <= set(texts(picture))
    observed = {"or": f"{3 * 31 / (37 * 11):.2f} (", "rd": f"−{100 * (11 / 42 - 3 / 40):.1f} ("}[measure]
    assert grid.rows[0][5].startswith(observed)
    assert (grid.rows[1][5] == "not defined") == (measure == "or")


def test_a_risk_difference_is_drawn_in_percentage_points():
    # With a billion events and no others in the second group, the RD is the first risk less 1.
    result = ob.analyze([[3, 7], [1e9, 0]], ob.Beta(1, 1), "rd")
    ax = plots.pbox(result, Figure().add_subplot(), threshold=-0.5)
    low, high = 100 * (1 - stats.beta(4, 8).ppf([0.025, 0.975]))
    legend = {each.get_text() for each in ax.get_legend().texts}
    assert {f"95% interval −{low:.1f} to −{high:.1f}", "Threshold (−50)"} <= legend
    assert (ax.get_xlabel(), ax.xaxis.major.formatter(-0.2)) == ("Risk difference (percentage points)", "−20")
    chance = plots.tornado(ob.analyze(TRIAL, measure="rd"), Figure().add_subplot(), quantity="p_greater")
    assert chance.get_xlabel() == "P(RD > 0)"


@pytest.mark.parametrize("priors", [ob.Dirichlet(2), ob.Normal(0, 1)])
def test_a_tipping_point_reads_the_same_in_the_figure(priors):
    document = ob.analyze(TRIAL, priors).document()
    said = re.search(r"of ([\d.]+)", document.tipping.sentence)[1]
    assert f"Tipping point {said}" in texts(blocks(document, Picture)[-1])


def test_methods_cover_the_journals_table_and_nothing_else():
    [text] = ob.analyze(TRIAL).document().methods()
    assert "median, interval and tail probability of the OR are proved, because" in text
    assert "the median and interval of the RD, and branch and bound proved" in text
    assert not re.search("mean|variance|expected log|Conflict|baseline", text)


def test_methods_tell_of_a_conflict_that_is_shown():
    document = ob.analyze(TRIAL, ob.Normal(2, 0.2)).document()
    assert "in conflict with the data" in document.text() and "Conflict" in document.methods()[0]


def test_a_batchs_methods_tell_of_empty_cells_only_if_it_has_some():
    def methods(a):
        return ob.screen(pd.DataFrame({"a": [a], "b": [9], "c": [3], "d": [7]})).document.methods()[0]

    assert ["empty cell" in methods(a) for a in (0, 1)] == [True, False]


def test_a_study_does_not_blame_the_missing_outcomes_alone_for_what_its_priors_do(tmp_path):
    (tmp_path / "plan.toml").write_text(
        "thresholds = { or = [1, 1.1] }\ntable = { events = [0, 6], totals = [30, 28] }\n"
        'missing = { patients = [2, 3] }\npriors = { flat = "beta alpha=1 beta=1", set = "dirichlet s=2" }'
    )
    text = " ".join(repr(ob.run_study(tmp_path / "plan.toml")).split())
    assert "depends on the prior or the missing outcomes" in text
    assert "For OR against 1, the complete cases alone" in text


def test_a_pools_risk_difference_is_in_points_and_names_its_baseline():
    frame = pd.DataFrame({"a": [3, 4], "b": [17, 26], "c": [8, 9], "d": [12, 21]})
    pooled = ob.pool(frame, ob.Normal(0, 2), heterogeneity=0.3, measure="rd", baseline=0.2)
    new, (results, prediction, *_) = pooled.new_study.interval(), pooled.document().details()["Results"]
    assert results.text.endswith("at a risk of 0.2 in group 2.")
    assert f"is −{-100 * new.lower:.1f} to" in prediction.text and "percentage points" in prediction.text


def test_a_prior_keeps_a_name_that_looks_like_its_family():
    result = ob.analyze(TRIAL, {"Beta flat": ob.Beta(1, 1), "Beta firm": ob.Beta(20, 20)})
    assert [result.document().told(each) for each in result.interval().members] == ["Beta flat", "Beta firm"]


def test_a_pool_claims_no_proof_of_what_it_only_searched():
    frame = pd.DataFrame({"a": [3, 4], "b": [17, 26], "c": [8, 9], "d": [12, 21]})
    for sd, is_said in ((1, 2), True), (2, False):
        [text] = ob.pool(frame, ob.Normal(0, sd), heterogeneity=0).document().methods()
        assert ("each table alone were searched" in text) == ("With a table left out" in text) == is_said
