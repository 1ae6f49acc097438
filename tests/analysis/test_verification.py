import dataclasses

import pandas as pd
import pytest

import oddsbox as ob


@pytest.mark.parametrize(
    ("counts", "priors", "measure"),
    [
        ((54, 68, 14, 51), ob.Kumaraswamy((0.5, 2), (0.5, 2)), "or"),
        ((0, 0, 2, 2), ob.Dirichlet(1), "rd"),
        ((0, 0, 1, 0), ob.NearIgnorance(1.5), "or"),
    ],
)
def test_both_routes_agree(counts, priors, measure):
    checks = ob.analyze(ob.Table(*counts), priors, measure).verify(digits=9)
    assert checks["check"].value_counts().to_dict() == {"mpmath": 12, "interior": 12}
    assert checks["agrees"].all()


def test_a_bound_that_is_too_narrow_is_caught(monkeypatch):
    result = ob.analyze(ob.Table(5, 4, 3, 6), ob.Beta((1, 2), (1, 2)), "log_or")
    found = result.quantities()
    found["mean"] = dataclasses.replace(found["mean"], upper=found["mean"].lower + 0.1)
    monkeypatch.setattr(type(result), "attempt", lambda *_: (found, {}))
    failed = result.verify(digits=9).query("not agrees")
    assert failed[["quantity", "side", "check"]].to_numpy().tolist() == [
        ["mean", "upper", "mpmath"],
        ["mean", "upper", "interior"],
    ]


def test_a_median_of_zero_agrees_where_a_limit_has_no_spread():
    assert ob.analyze(ob.Table(1, 0, 0, 1), measure="rd").verify(digits=9)["agrees"].all()


def test_a_prior_on_the_risk_ratio_is_verified_without_events():
    result = ob.analyze(ob.Table(0, 10, 0, 12), ob.Normal(0.2, 1, on="rr"), "rr")
    assert result.verify()["agrees"].all()


def test_a_pools_quantile_is_verified_at_the_ceiling_of_the_risk_ratio():
    frame = pd.DataFrame([(1, 0, 0, 1), (3, 97, 0, 90)], columns=list("abcd"))
    result = ob.pool(frame, ob.Normal(0, 2), heterogeneity=100, measure="rr", baseline=0.1).new_study
    assert result.interval().upper == pytest.approx(10, rel=1e-14)
    assert result.verify()["agrees"].all()


def test_a_pools_moments_are_verified_over_a_density_ratio_class():
    tables = [(0, 10, 0, 12), (1, 0, 0, 1), (0, 36, 4, 27), (3, 1997, 0, 1900)]
    priors = ob.DensityRatio(ob.Normal(0, 2), 2)
    frame = pd.DataFrame(tables, columns=list("abcd"))
    result = ob.pool(frame, priors, heterogeneity=ob.HalfNormal(0.5), measure="rr", baseline=0.1)
    assert result.verify()["agrees"].all()


def test_a_prior_on_the_risk_ratio_is_verified():
    result = ob.analyze(ob.Table(44, 80, 57, 68), ob.Normal(-0.25, 0.15, on="rr"), "rr")
    assert result.verify(threshold=0.8, digits=9)["agrees"].all()
