"""Reweighted reference posteriors, against SciPy's double integrals."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

import oddsbox as ob

EFFECTS = {"rd": (np.subtract, np.add), "rr": (np.divide, np.multiply)}
EFFECTS["log_rr"] = lambda p, q: np.log(p / q), lambda q, x: q * np.exp(x)


@pytest.mark.parametrize("measure", EFFECTS)
def test_the_mean_and_variance_under_a_step(measure):
    (effect, first_risk), cut = EFFECTS[measure], 0.1 if measure == "rd" else 0.4
    level = np.exp(cut) if measure == "rr" else cut
    nodes, weights = np.polynomial.legendre.leggauss(60)

    def sums(q):
        ends = np.array([0, min(first_risk(q, level), 1), 1])
        p = ends[:2, None] + np.diff(ends)[:, None] * (nodes + 1) / 2
        mass = np.outer(np.diff(ends) * [1, 3], weights) * stats.beta.pdf(p, 8, 14) * stats.beta.pdf(q, 7, 22)
        return np.array([(mass * effect(p, q) ** power).sum() for power in range(3)])

    total, first, second = integrate.quad_vec(sums, 0, 1, epsrel=1e-10)[0]
    prior = ob.Stepped(ob.Beta(1, 1), "rd" if measure == "rd" else "log_rr", [cut], [1, 3])
    exact = prior.exact((7, 13, 6, 21), measure, 12, 1)
    assert float(exact.mean()) == approx(first / total, rel=1e-8)
    assert float(exact.variance()) == approx(second / total - (first / total) ** 2, rel=1e-8)
