import json
import math
from pathlib import Path

import pytest
from pytest import approx

import oddsbox as ob

CASES = json.loads(Path(__file__).with_name("stored_values.json").read_text(encoding="utf-8"))
FAMILIES = {"beta": ob.Beta, "kumaraswamy": ob.Kumaraswamy}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['name']}-{case['measure']}")
def test_the_engine_matches_mpmath(case):
    prior = ob.Arms(*(FAMILIES[family](*shapes) for family, *shapes in (case["first"], case["second"])))
    result = ob.analyze(ob.Table(*case["table"]), prior, case["measure"])
    variance = float(case["variance"])
    spread = 0 if "moments" in case else math.sqrt(variance)
    assert result.mean().lower == approx(float(case["mean"]), rel=1e-9, abs=1e-9 * spread)
    assert result.variance().lower == approx(variance, rel=1e-8, abs=0)
    for order, moment in case.get("moments", []):
        assert result.moment(order).upper == approx(float(moment), rel=1e-9, abs=0)
    for x, below, above, density in case.get("points", []):
        for got, want in ((result.cdf(x).lower, below), (result.probability(x).lower, above)):
            assert abs(got - want) <= min(1e-9, 1e-6 * want)
        assert result.density(x).lower == approx(density, rel=1e-7, abs=0)
        if 1e-100 <= below < 0.99:
            assert result.quantile(below).lower == approx(x, rel=1e-15, abs=1e-8 * below / density)
