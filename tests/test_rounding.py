import math

import pytest

from oddsbox.rounding import between, chances, nearest, needed_to_treat, rounded


@pytest.mark.parametrize(("value", "shown"), [(1.096, ["1.09", "1.10", "1.10"]), (-0.5, ["-0.5"] * 3)])
def test_rounding_down_to_the_nearest_and_up(value, shown):
    assert [rounded(value, side, 3) for side in (-1, 0, 1)] == shown


def test_only_bounds_over_a_set_are_rounded_outwards():
    assert between(0.7669855, 0.7669855) == "0.77"
    assert (between(0.547, 1.321), nearest(0.547, 1.321)) == ("0.54 to 1.33", "0.55 to 1.32")
    assert between(-math.inf, -0.0771) == "−∞ to −0.077"
    assert (chances(0.9616, 0.9616), chances(0.9616, 0.9771)) == ("0.962", "0.961 to 0.978")


def test_no_probability_is_shown_as_certain():
    assert [chances(p, p) for p in (1, 0.9996, 0.0004, 0)] == ["> 0.999", "> 0.999", "< 0.001", "< 0.001"]
    assert chances(0.9996, 0.9996, marks=(5e-5, 1 - 5e-5)) == "0.99960"


def test_rounding_never_crosses_a_threshold():
    assert nearest(0.5, 0.9996, marks=[1]) == "0.5 to 0.9996"
    assert between(1.0004, 2, marks=[1]) == "1.0004 to 2"
    assert chances(0.9748, 0.9748, marks=(0.025, 0.975)) == "0.9748"


@pytest.mark.parametrize(
    ("benefits", "is_single", "shown"),
    [
        ((0.024, 0.131), True, "7.6 to 42"),
        ((0.024, 0.131), False, "7.6 to 42"),
        ((0.03, 0.15), False, "6.6 to 34"),
        ((-0.05, 0.25), True, "4 to ∞ to −20"),
        ((-0.03, 0.15), False, "6.6 to ∞ to −33"),
        ((-0.15, -0.03), False, "−34 to −6.6"),
        ((0, 0.1), False, "10 to ∞"),
        ((-0.1, 0), False, "−∞ to −10"),
        ((1e-17, 1e-17), True, "∞"),
    ],
)
def test_the_number_needed_to_treat(benefits, is_single, shown):
    assert needed_to_treat(*benefits, is_single) == shown
