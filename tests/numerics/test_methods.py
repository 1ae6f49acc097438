import numpy as np
import pytest
from pytest import approx
from scipy import special

from oddsbox import ConvergenceError
from oddsbox.numerics.interpolation import Interpolant
from oddsbox.numerics.quadrature import integrate
from oddsbox.numerics.roots import climb, solve

ONES = np.ones(3)


@pytest.fixture(autouse=True)
def as_in_the_engine():
    with np.errstate(all="ignore"):
        yield


def test_roots_are_found_across_orders_of_magnitude():
    targets = np.array([0.9, 0.6, 0.999])

    def gap(rows, x):
        return x**0.001 - targets[rows], 0.001 * x**-0.999

    assert solve(gap, ONES / 2, ONES, (0, 1), 1e-13) == approx(targets**1000, rel=1e-9, abs=0)


def test_a_root_that_cannot_be_had_is_an_error():
    with pytest.raises(ConvergenceError):
        solve(lambda rows, x: (x * np.nan, x), ONES, ONES, (0, 2), 1e-9)


def test_peaks_are_found_from_far_away():
    centres, widths = np.array([1e6, -3, 0]), np.array([1, 1e-5, 1e4])
    peaks, found = climb(lambda rows, x: -(((x - centres[rows]) / widths[rows]) ** 2) / 2, ONES, ONES)
    assert (peaks - centres) / widths == approx(0, abs=1e-3)
    assert found == approx(widths, rel=1e-3)


def test_a_steep_step_at_the_end_of_a_panel_is_seen():
    steps = np.array([0.9999, 0.5, 1e-4])
    got = integrate(lambda rows, x: special.expit((x - steps[rows]) * 1e6)[None], np.array([[0.0, 1]] * 3))
    assert got[0] == approx(1 - steps, rel=1e-9)


def test_an_integral_that_does_not_converge_is_an_error():
    with pytest.raises(ConvergenceError):
        integrate(lambda rows, x: np.sin(1e9 * x * x)[None] ** 2, np.array([[0.0, 1]]))


def test_an_interpolant_stands_in_anywhere_on_the_line():
    def function(rows, x):
        return np.logaddexp(rows, x)

    rows, x = np.array([0, 1, 2, 2, 0]), np.array([0.3, -500, 9.0, 4e4, -9.0])
    assert Interpolant(function, 0 * ONES, ONES)(rows, x) == approx(function(rows, x), rel=1e-12, abs=1e-9)
