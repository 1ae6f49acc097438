"""The logic that the studies add to the library's."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import digamma, logit
from scipy.stats import binom, fisher_exact

import oddsbox as ob


@pytest.fixture
def study(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "studies")
    return import_module


def test_enumeration_matches_a_plain_sum_over_unequal_groups(study):
    rates, design, risks = study("error_rates"), (4, 7), np.array([0.15, 0.5, 0.8])
    tables = rates.outcomes(design)
    greater, _ = rates.fisher(tables)
    expected = [
        fisher_exact([[a, m - a], [c, n - c]], alternative="greater").pvalue for a, m, c, n in tables.values
    ]
    assert greater == pytest.approx(expected)

    lower, upper = tables.events1 - tables.events2 - 0.5, tables.events1 / 2 + 0.1
    coverage, power = (
        rates.coverage(lower, upper, design, risks),
        rates.operating(design, rates.ALTHAM)["power"],
    )
    for i, j in np.ndindex(coverage.shape):
        chance = binom.pmf(tables.events1, 4, risks[i]) * binom.pmf(tables.events2, 7, risks[j])
        truth = logit(risks[i]) - logit(risks[j])
        at_control = binom.pmf(tables.events1, 4, risks[i]) * binom.pmf(tables.events2, 7, rates.CONTROL)
        assert power[rates.at(risks[i])] == pytest.approx(at_control[greater <= 0.025].sum())
        assert coverage[i, j] == pytest.approx(chance[(lower <= truth) & (truth <= upper)].sum())


def test_census_tells_no_gap_from_finite_and_infinite_gaps(study):
    census = study("extreme_points")
    tables = pd.DataFrame([(5, 4, 1, 1), (5, 0, 4, 1), (3, 4, 1, 3), (0, 4, 1, 0)], columns=list("abcd"))
    gaps = census.shortfall(tables, ob.Dirichlet(2), census.vertices(2), "log_or")
    assert gaps["mean"].tolist() == pytest.approx([0, 0, 2 * digamma(4) - digamma(5) - digamma(3), np.inf])
