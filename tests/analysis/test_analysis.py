import math
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import oddsbox as ob
from oddsbox.rounding import rounded

MAMMOGRAPHY = ob.Table.from_totals(54, 122, 14, 65, groups=("benign", "malignant"), event="clear scan")
BOX = ob.Kumaraswamy((0.5, 2), (0.5, 2))


def test_the_mammography_example():
    summary = ob.analyze(MAMMOGRAPHY, BOX).summary()
    want = [[2.71824, 3.28524], [0.94079, 1.12678], [1.32843, 6.26109]]
    assert summary.loc[["mean", "expected_log_or", "interval"], ["lower", "upper"]].to_numpy() == approx(
        np.array(want), abs=5e-6
    )
    assert summary["method"].tolist() == ["theorem"] * 5 + ["search"]
    assert summary.loc["mean", "upper_prior"] == ob.Arms(ob.Kumaraswamy(2, 0.5), ob.Kumaraswamy(0.5, 2))


def test_andrades_prior():
    result = ob.analyze(MAMMOGRAPHY, ob.Kumaraswamy(1.1, 1.1))
    assert (result.mean().lower, result.cdf(2).upper) == approx((2.9893416598, 0.1627649314), abs=1e-10)


def test_a_negative_moment_is_bounded_by_the_opposite_corner():
    bounds = ob.analyze(ob.Table(5, 3, 2, 6), ob.Beta((1, 2), 1), "rr").moment(-1)
    assert (bounds.lower, bounds.upper) == approx((10 / 6 * 3 / 10, 9 / 5 * 4 / 11))


def test_the_ends_of_the_support():
    result = ob.analyze(MAMMOGRAPHY, BOX)
    assert (result.quantile(0).upper, result.quantile(1).lower) == (0, math.inf)
    assert (result.cdf(-3).upper, result.cdf(math.inf).lower, result.density(0).upper) == (0, 1, 0)
    assert result.probability(0, 2) == result.cdf(2)


@pytest.mark.parametrize(
    ("counts", "threshold", "want"),
    [
        ((54, 68, 14, 51), None, "greater"),
        ((14, 51, 54, 68), None, "less"),
        ((50, 50, 48, 52), None, "inconclusive"),
        ((9, 0, 6, 4), None, "depends on prior"),
        ((500, 500, 480, 520), 1.5, "less"),
    ],
)
def test_verdicts(counts, threshold, want):
    assert ob.analyze(ob.Table(*counts)).verdict(threshold) == want


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda r: r.interval(95), "For 95%, give 0.95"),
        (lambda r: r.quantile(-0.1), "from 0 to 1"),
        (lambda r: r.cdf("2"), "must be a number"),
        (lambda r: r.cdf(math.nan), "NaN"),
        (lambda r: r.probability(2, 1), "reversed"),
        (lambda r: r.verdict(threshold=0), "possible odds ratio"),
        (lambda r: r.sweep(interior=-1), "whole number"),
        (lambda r: r.sweep(n_jobs=0), "n_jobs"),
        (lambda r: ob.analyze(r.table, measure="hr"), "Unknown measure 'hr'"),
        (lambda r: ob.analyze(r.table, "beta"), "set of priors"),
        (lambda r: ob.analyze(r.table, measure="rd").moment(2), "use mean and variance"),
    ],
)
def test_bad_questions_name_their_cause(ask, words):
    with pytest.raises((ValueError, TypeError), match=words):
        ask(ob.analyze(MAMMOGRAPHY))


def test_the_text_names_everything_before_any_result():
    text = " ".join(repr(ob.analyze(MAMMOGRAPHY, BOX)).split())
    assert all(
        text.index(words) < text.index("Verdict")
        for words in ("malignant", "clear scan", "Kumaraswamy", "odds ratio")
    )
    assert "E[OR] 2.71823 3.28524" in text


@pytest.mark.parametrize(
    ("counts", "measure", "words"),
    [
        ((9, 0, 6, 4), "or", "upper bounds are infinite because cell b (group 1, not event) is empty"),
        ((0, 9, 6, 4), "rr", "lower bounds are 0 because cell a (group 1, event) is empty"),
        ((9, 0, 6, 4), "rd", "E[log OR] is unbounded because cell b"),
        ((9, 5, 1, 4), "or", "mean and variance are infinite because cell c (group 2, event) holds only 1"),
    ],
)
def test_an_infinite_bound_is_explained(counts, measure, words):
    text = " ".join(repr(ob.analyze(ob.Table(*counts), measure=measure)).split())
    assert words in text
    assert "gives a finite bound" in text


def test_labels_stay_text():
    result = ob.analyze(ob.Table(5, 6, 7, 8, groups=("<b>A&B</b>", "\x1b[31m")))
    assert "&lt;b&gt;A&amp;B" in result._repr_html_()
    assert "\x1b" not in repr(result)


def test_a_frame_keeps_its_labels_and_a_result_pickles():
    frame = pd.DataFrame([[54, 68], [14, 51]], index=["new", "old"], columns=["cured", "ill"])
    result = ob.analyze(frame, BOX)
    assert (result.table.groups, result.table.event) == (("new", "old"), "cured")
    assert result.mean() == pickle.loads(pickle.dumps(result)).mean()


@pytest.mark.parametrize(
    ("value", "down", "up"),
    [
        (2.718237, "2.71823", "2.71824"),
        (-1.0000001, "-1.00001", "-1.00000"),
        (1 - 1e-15, "0.999999", "1.00000"),
        (1.5e-30, "1.5e-30", "1.5e-30"),
    ],
)
def test_bounds_are_rounded_outwards(value, down, up):
    assert (rounded(value, -1), rounded(value, 1)) == (down, up)


def test_an_analysis_does_not_import_the_heavy_libraries():
    code = "import sys, oddsbox as ob; ob.analyze([[1, 2], [3, 4]]).summary(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"matplotlib", "mpmath", "typer"} & set(loaded)
