import pandas as pd
import pytest
from scipy.special import digamma

import oddsbox as ob

TABLE = ob.Table(3, 2, 1, 8)


def test_each_shape_moves_with_the_others_at_their_centres():
    frame = ob.analyze(TABLE, ob.Beta((1, 3), 1)).sensitivity("mean")
    assert frame.index.tolist() == ["alpha_2", "alpha_1"]
    # E[OR] = A / (B − 1) · D / (C − 1)
    expected = [5 / 2 * 9 / (1 + alpha - 1) for alpha in (1, 2, 3)]
    assert frame.loc["alpha_2", ["at_low", "at_centre", "at_high"]].tolist() == pytest.approx(expected)


def test_other_shares_give_way_in_proportion():
    row = ob.analyze(TABLE, ob.Dirichlet(3)).sensitivity("expected_log_or").loc["t00"]
    assert row["at_low"] == pytest.approx(digamma([3, 3, 2, 9]) @ [1, -1, -1, 1])
    assert row["at_high"] == pytest.approx(digamma([6, 2, 1, 8]) @ [1, -1, -1, 1])


def test_a_point_with_several_limits_is_missing():
    row = ob.analyze(ob.Table(0, 15, 0, 15)).sensitivity("p_greater").loc["t01"]
    assert row["at_high"] is pd.NA
    assert (row["least"], row["greatest"]) == (0, 1)


def test_a_single_prior_has_no_rows():
    assert ob.analyze(TABLE, ob.Beta(1, 1)).sensitivity().empty


def test_unknown_quantity():
    with pytest.raises(ValueError, match="Unknown quantity 'mode'"):
        ob.analyze(TABLE).sensitivity("mode")
