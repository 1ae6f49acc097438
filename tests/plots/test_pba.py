import numpy as np
import pba
import pytest
from scipy.stats import norm

import oddsbox as ob


def test_pba_takes_the_quantiles():
    # With no data the p-box is that of the priors themselves.
    box = ob.analyze(ob.Table(0, 0, 0, 0), ob.Normal((-1, 1), 1), "log_or").pbox()
    handed = pba.Pbox(*box.quantiles(np.linspace(0.0001, 0.9999, 200)))
    chance, median = handed.get_probability(0.5), handed.get_interval(0.5)
    assert (chance.left, chance.right) == pytest.approx(norm.cdf([-0.5, 1.5]), abs=0.006)
    assert (median.left, median.right) == pytest.approx((-1, 1), abs=0.01)
