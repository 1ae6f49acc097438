import numpy as np
import pytest
from scipy import integrate, optimize, stats

import oddsbox as ob
from oddsbox.analysis import strengths
from oddsbox.analysis.criterion import Criterion
from oddsbox.analysis.strengths import tipping_points

TABLES = np.array(
    [
        [54, 68, 14, 51],
        [9, 0, 6, 4],
        [0, 2000, 400, 1e7],
        [0, 9, 0, 9],
        [5, 5, 5, 5],
        [2, 4e3, 90, 6e7],
        [3, 90, 40, 60],
    ]
)


@pytest.mark.parametrize(
    ("measure", "level", "threshold"),
    [("or", 0.95, None), ("rr", 0.9, 1.2), ("rd", 0.95, -0.02), ("log_or", 0.9999, 0.1)],
)
def test_each_is_that_of_its_table_alone(measure, level, threshold):
    alone = [ob.tipping_point(ob.Table(*each), measure, threshold, level).value for each in TABLES]
    assert tipping_points(TABLES, Criterion.of(measure, level, threshold)) == pytest.approx(alone, rel=1e-6)


def test_against_an_integral():
    def doubt(s):
        # With far more non-events in the first group than events in the second, all the weight goes to those.
        first, second = stats.beta(12, 1988), stats.beta(3 + s, 9997)
        return integrate.quad(lambda p: second.pdf(p) * first.cdf(p), 0, 0.02)[0] - 0.025

    (found,) = tipping_points(np.array([[12.0, 1988, 3, 9997]]), Criterion.of())
    assert found == pytest.approx(optimize.brentq(doubt, 1, 100), rel=1e-6)


def test_a_root_that_the_search_puts_too_high_is_found_again(monkeypatch):
    roots, criterion = strengths._Doubts.roots, Criterion.of("rr", 0.95, 1.2)
    right = tipping_points(TABLES[:1], criterion)
    monkeypatch.setattr(
        strengths._Doubts, "roots", lambda *given: roots(*given) * (1 + (given[-1] == "search"))
    )
    assert tipping_points(TABLES[:1], criterion) == pytest.approx(right)
