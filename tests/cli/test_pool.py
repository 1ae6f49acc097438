import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import oddsbox as ob

TRIALS = """trial,year,dose,ai,n1i,ci,n2i
Ash,1990,low,3,20,8,19
Ash,1994,high,0,9,2,12
Birch,1991,low,,40,5,41
Cedar,1992,high,0,30,0,31
Elm,1995,low,5,65,14,64
"""
REVMAN = """Comparison Number,Outcome Number,Subgroup Number,Name,Data Type,Events 1,Total 1,Events 2,Total 2
1,1,0,Death,DIC,8,85,22,83
1,1,0,Ash,,3,20,8,19
1,1,0,Elm,,5,65,14,64
1,2,0,Rash,DIC,9,20,2,19
1,2,0,Ash,,9,20,2,19
"""
ONE = '--prior "normal mean=0 sd=2"'


@pytest.fixture(autouse=True)
def inputs(oddsbox):
    Path("trials.csv").write_text(TRIALS)
    Path("review.csv").write_text(REVMAN)


def test_a_row_with_missing_counts_is_named_in_every_output(oddsbox):
    line, name = f'pool trials.csv {ONE} --heterogeneity "half-normal scale=0.5"', "Birch 1991 (row 4)"
    text = " ".join(oddsbox(f"{line} --out out").out.split())
    assert name in text and "1 study had no events in either group" in text and "prediction interval" in text
    for file in ("report.html", "studies.csv", "forest.svg"):
        assert name in Path("out", file).read_text(encoding="utf-8")
    assert pd.read_csv("out/leave_one_out.csv")["left_out"].tolist() == [
        "Ash 1990",
        "Ash 1994",
        "Cedar 1992",
        "Elm 1995",
    ]
    assert set(pd.read_csv(io.StringIO(oddsbox(f"{line} --format csv").out))["left_out"]) == {name}
    found = oddsbox(f"{line} --format json").json()
    assert (found["left_out"], found["uninformative"]) == ([name], 1)

    # The report's own code gives its numbers.
    code = (
        ob.pool(pd.read_csv("trials.csv"), ob.Normal(0, 2), heterogeneity=ob.HalfNormal(0.5))
        .document()
        .code()
    )
    exec(code.rpartition("\n")[0], names := {})
    assert names["result"].new_study.interval().upper == pytest.approx(found["prediction_interval"]["upper"])
    Path("out/forest.png").write_text("edited")
    assert "forest.png (edited" in oddsbox(f"{line} --out out").refusal()


def test_a_pool_for_each_subgroup(oddsbox):
    run = oddsbox(f"pool trials.csv {ONE} --heterogeneity 0 --by dose --format csv --out out")
    pools = pd.read_csv(io.StringIO(run.out), index_col="pool")
    low = ob.pool(pd.read_csv("trials.csv").query("dose == 'low'"), ob.Normal(0, 2), heterogeneity=0)
    assert pools.loc["dose = low", "median_lower"] == pytest.approx(low.quantile(0.5).lower)
    assert pools["left_out"].notna().tolist() == [True, False] and "Birch" in run.err
    assert "same side" in Path("out/report.html").read_text(encoding="utf-8")


def test_a_subgroup_with_no_counts_is_still_named(oddsbox):
    run = oddsbox(f"pool trials.csv {ONE} --heterogeneity 0 --by trial --format json")
    assert [(each["pool"], each["tables"], each["left_out"]) for each in run.json()][2:] == [
        ("trial = Elm", 1, ""),
        ("(no pool)", 0, "Birch 1991 (row 4)"),
    ]


def test_revman_outcomes_are_never_pooled_together(oddsbox):
    line = f"pool review.csv {ONE} --heterogeneity 0"
    assert re.search("2 outcomes.*--by outcome", oddsbox(line).refusal())
    pools = oddsbox(f"{line} --by outcome --format json").json()
    assert [(each["pool"], each["tables"]) for each in pools] == [("1.1 Death", 2), ("1.2 Rash", 1)]
    assert len(oddsbox(f'{line} --by "Subgroup Number" --format json').json()) == 2
    assert oddsbox(f"{line} --outcome 1.2 --format json").json()["event"] == "outcome 1.2 (Rash)"
    assert "--outcome must be the number of one of" in oddsbox(f"{line} --outcome 1").refusal()


def test_strata_answer_matched_pairs(oddsbox):
    outcomes = [("yes", "no")] * 9 + [("no", "yes")] * 2 + [("yes", "yes")] * 4
    rows = "".join(f"{pair},drug,{a}\n{pair},placebo,{b}\n" for pair, (a, b) in enumerate(outcomes))
    Path("pairs.csv").write_text(f"pair,arm,ill\n{rows}")
    line = f"analyze --data pairs.csv --group arm --reference placebo --outcome ill --event yes {ONE}"
    found = oddsbox(f"{line} --strata pair --format json").json()

    def kernel(x):
        return stats.binom.pmf(9, 11, 1 / (1 + np.exp(-x))) * stats.norm.pdf(x, 0, 2)

    above, below = integrate.quad(kernel, 0, 20)[0], integrate.quad(kernel, -20, 0)[0]
    assert found["quantities"]["p_greater"]["lower"] == pytest.approx(above / (above + below), abs=1e-8)
    assert (found["heterogeneity"], found["tables"], found["uninformative"]) == (0, 15, 4)
    assert "give --strata" in oddsbox(f"{line} --heterogeneity 0.5").refusal()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pool trials.csv --prior dirichlet", "Use Normal"),
        ("pool trials.csv --measure rd", "--baseline is needed"),
        ("pool trials.csv --heterogeneity 1:0", "--heterogeneity is a reversed"),
        ("pool trials.csv --by colour", "no columns are named 'colour'"),
        ("analyze 1/10 2/10 --strata site", "--strata is a column of --data"),
    ],
)
def test_refusals(oddsbox, line, message):
    assert message in oddsbox(line).refusal()


def test_a_bad_row_stops_the_pool_with_its_number(oddsbox):
    Path("trials.csv").write_text(TRIALS.replace("5,65", "75,65"))
    assert "Row 6 cannot be pooled" in oddsbox("pool trials.csv").refusal()
